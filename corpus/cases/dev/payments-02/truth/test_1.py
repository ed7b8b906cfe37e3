from payments.api import Api
from payments.app import App
from payments.http import Request
from payments.money import Money


def test_capturing_zero_charges_nothing():
    app = App.sandbox()
    merchant, key = app.merchants.register("Shop", "USD", "bank_1")
    payment = app.charges.authorize(merchant, "card_1", Money(10_000, "USD"))
    Api(app).handle(Request("POST", f"/payments/{payment.id}/capture", key, {"amount": 0}))
    assert app.payments.get(payment.id).captured.minor == 0
