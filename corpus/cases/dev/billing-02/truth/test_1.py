from datetime import date

from billing.models import CreditReason
from tests.support import make_billing, subscribe


def test_a_full_credit_after_a_rate_change_returns_what_was_paid():
    app, _ = make_billing()
    subscribe(app, country="EE", day=date(2025, 6, 25))
    [invoice_id] = app.nightly.run(date(2025, 6, 25)).paid
    note = app.credit_notes.issue(invoice_id, "ticket-1", CreditReason.WITHDRAWAL, date(2025, 7, 2))
    assert note.total == app.store.invoices.get(invoice_id).total
