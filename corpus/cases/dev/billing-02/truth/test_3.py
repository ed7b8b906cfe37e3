from billing.models import Account, CreditReason
from tests.support import JAN_1, eur, make_billing, subscribe


def test_a_declined_refund_is_still_owed():
    app, processor = make_billing()
    subscribe(app)
    [invoice_id] = app.nightly.run(JAN_1).paid
    processor.decline_with = "closed_account"
    note = app.credit_notes.issue(invoice_id, "ticket-1", CreditReason.WITHDRAWAL, JAN_1)
    assert note.refunded_on is None
    assert app.ledger.balance(Account.CASH, "EUR") == eur("37.51")
