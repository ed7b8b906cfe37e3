
from payments.app import App
from payments.clock import DAY
from payments.money import Money


def scheduled_merchant(app, bank_account):
    merchant, _ = app.merchants.register("Shop", "USD", bank_account)
    payment = app.charges.authorize(merchant, "card_1", Money(10_000, "USD"))
    app.charges.capture(merchant, payment.id)
    app.payout_schedules.set(merchant, "daily", 0)


def test_every_merchant_is_reached():
    app = App.sandbox()
    for _ in range(100):
        app.merchants.register("Idle", "USD", "bank_1")
    scheduled_merchant(app, "bank_2")
    app.clock.sleep(DAY)
    assert len(app.payout_schedules.run_due().sent) == 1
