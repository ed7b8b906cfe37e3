from payments.api import Api
from payments.app import App
from payments.http import Request
from payments.money import Money


def test_another_merchant_cannot_list_the_disputes():
    app = App.sandbox()
    merchant, _ = app.merchants.register("Shop", "USD", "bank_1")
    payment = app.charges.authorize(merchant, "card_1", Money(10_000, "USD"))
    app.charges.capture(merchant, payment.id)
    app.gateway.charge_back(payment.processor_ref, "fraud")
    app.housekeeping()
    _, other_key = app.merchants.register("Other", "USD", "bank_2")
    assert Api(app).handle(Request("GET", f"/payments/{payment.id}/disputes", other_key)).status == 404
