from contextlib import suppress

from payments.app import App
from payments.clock import DAY
from payments.errors import PaymentsError
from payments.money import Money


def scheduled_merchant(app, bank_account):
    merchant, _ = app.merchants.register("Shop", "USD", bank_account)
    payment = app.charges.authorize(merchant, "card_1", Money(10_000, "USD"))
    app.charges.capture(merchant, payment.id)
    app.payout_schedules.set(merchant, "daily", 0)


def test_a_closed_account_does_not_stop_the_run():
    app = App.sandbox()
    scheduled_merchant(app, "bank_bad")
    scheduled_merchant(app, "bank_2")
    app.clock.sleep(DAY)
    with suppress(PaymentsError):
        app.payout_schedules.run_due()
    assert [account for account, _ in app.gateway.transfers] == ["bank_2"]
