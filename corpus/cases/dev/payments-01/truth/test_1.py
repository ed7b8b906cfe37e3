from payments.app import App
from payments.money import Money


def test_winning_returns_the_amount():
    app = App.sandbox()
    merchant, _ = app.merchants.register("Shop", "USD", "bank_1")
    payment = app.charges.authorize(merchant, "card_1", Money(10_000, "USD"))
    app.charges.capture(merchant, payment.id)
    case = app.gateway.charge_back(payment.processor_ref, "fraud")
    app.housekeeping()
    withheld = app.ledger.owed_to(merchant.id, "USD").minor
    app.gateway.decide(case, won=True)
    app.housekeeping()
    assert app.ledger.owed_to(merchant.id, "USD").minor == withheld + 10_000
