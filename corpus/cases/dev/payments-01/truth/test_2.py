from payments.api import Api
from payments.app import App
from payments.clock import DAY
from payments.http import Request
from payments.money import Money


def test_late_evidence_is_refused():
    app = App.sandbox()
    merchant, key = app.merchants.register("Shop", "USD", "bank_1")
    payment = app.charges.authorize(merchant, "card_1", Money(10_000, "USD"))
    app.charges.capture(merchant, payment.id)
    case = app.gateway.charge_back(payment.processor_ref, "fraud")
    app.housekeeping()
    dispute = app.disputes.store.by_case(case)
    app.clock.sleep(15 * DAY)
    request = Request("POST", f"/disputes/{dispute.id}/evidence", key, {"evidence": {"explanation": "Genuine."}})
    assert Api(app).handle(request).status == 409
