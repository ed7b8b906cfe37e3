from billing.models import Account, CreditReason
from tests.support import JAN_1, eur, make_billing, subscribe


def test_both_partial_credits_reach_the_ledger():
    app, _ = make_billing()
    subscribe(app)
    [invoice_id] = app.nightly.run(JAN_1).paid
    for ticket in ("ticket-1", "ticket-2"):
        app.credit_notes.issue(invoice_id, ticket, CreditReason.OUTAGE, JAN_1, {0: eur("10")})
    assert app.ledger.balance(Account.REVENUE, "EUR") == eur("-11")
