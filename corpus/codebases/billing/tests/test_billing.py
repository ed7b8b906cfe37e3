from datetime import date, timedelta

from billing.documents import render_invoice
from billing.models import Account, Coupon, SubscriptionStatus
from billing.periods import Interval, cycle
from tests.support import JAN_1, eur, make_billing, subscribe


def test_allocation_loses_nothing():
    assert eur("1.00").allocate([1, 1, 1]) == [eur("0.34"), eur("0.33"), eur("0.33")]


def test_cycles_return_to_their_anchor():
    assert cycle(date(2025, 1, 31), Interval.MONTH, 1).end == date(2025, 3, 31)


def test_a_second_run_charges_nothing():
    app, processor = make_billing()
    subscribe(app, seats=2)
    app.nightly.run(JAN_1)
    app.nightly.run(JAN_1)
    assert processor.moved == [("/charges", 7502)]
    assert app.ledger.balance(Account.RECEIVABLE, "EUR") == eur("0")


def test_renewal_has_usage_and_added_seats():
    app, _ = make_billing()
    subscription = subscribe(app)
    app.nightly.run(JAN_1)
    for _ in range(2):
        app.meter.record(subscription.id, "batch-1", "calls", 1300, date(2025, 1, 9))
    app.subscriptions.set_seats(subscription.id, 2, date(2025, 1, 22))
    [invoice] = app.invoicing.renew(subscription.id, date(2025, 2, 1))
    assert [line.amount for line in invoice.lines] == [eur("11"), eur("10"), eur("62")]
    assert "01 Feb 2025 to 28 Feb 2025" in render_invoice(invoice, app.store.customers.get(invoice.customer_id))


def test_a_coupon_runs_out():
    app, _ = make_billing()
    subscription = subscribe(app)
    app.coupons.create(Coupon("half", percent_off=50, cycles=1))
    app.coupons.redeem(subscription.id, "HALF", JAN_1)
    invoices = app.invoicing.renew(subscription.id, date(2025, 2, 1))
    assert [invoice.subtotal for invoice in invoices] == [eur("15.50"), eur("31")]


def test_an_unpaid_invoice_ends_the_subscription():
    app, processor = make_billing()
    processor.decline_with = "insufficient_funds"
    subscription = subscribe(app)
    for offset in range(31):
        app.nightly.run(JAN_1 + timedelta(days=offset))
    assert len(processor.answers) == 4
    assert app.store.subscriptions.get(subscription.id).status is SubscriptionStatus.CANCELLED
    assert app.ledger.balance(Account.BAD_DEBT, "EUR") == eur("37.51")
