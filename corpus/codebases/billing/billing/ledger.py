"""The double-entry journal. A debit is positive and a credit is negative."""

from datetime import date

from billing.errors import UnbalancedEntry
from billing.models import Account, Invoice, JournalEntry
from billing.money import Money, total
from billing.store import Store


class Ledger:
    def __init__(self, store: Store) -> None:
        self._store = store

    def post(self, key: str, day: date, customer_id: str, memo: str, postings: dict[Account, Money]) -> None:
        """Append an entry. The key names the business event, and an event is booked once however often it is sent."""
        currency = next(iter(postings.values())).currency
        if difference := total(postings.values(), currency):
            raise UnbalancedEntry(f"{key} is out by {difference}")
        with self._store.transaction():
            if key not in self._store.journal:
                self._store.journal.add(JournalEntry(key, day, customer_id, memo, postings))

    def invoice_issued(self, invoice: Invoice) -> None:
        memo = f"Invoice {invoice.id}"
        self.post(f"issue:{invoice.id}", invoice.issued_on, invoice.customer_id, memo, _sale(invoice))

    def invoice_voided(self, invoice: Invoice, day: date) -> None:
        reversal = {account: -amount for account, amount in _sale(invoice).items()}
        self.post(f"void:{invoice.id}", day, invoice.customer_id, f"Invoice {invoice.id} voided", reversal)

    def invoice_paid(self, invoice: Invoice, day: date) -> None:
        postings = {Account.CASH: invoice.total, Account.RECEIVABLE: -invoice.total}
        self.post(f"payment:{invoice.id}", day, invoice.customer_id, f"Payment of {invoice.id}", postings)

    def invoice_written_off(self, invoice: Invoice, day: date) -> None:
        postings = {Account.BAD_DEBT: invoice.total, Account.RECEIVABLE: -invoice.total}
        self.post(f"write-off:{invoice.id}", day, invoice.customer_id, f"Invoice {invoice.id} written off", postings)

    def entries(self, account: Account, customer_id: str | None = None) -> list[JournalEntry]:
        """Entries that touch the account, by day and then in the order of posting."""
        found = self._store.journal.where(
            lambda entry: account in entry.postings and customer_id in (None, entry.customer_id)
        )
        return sorted(found, key=lambda entry: entry.day)

    def balance(self, account: Account, currency: str, customer_id: str | None = None) -> Money:
        amounts = (entry.postings[account] for entry in self.entries(account, customer_id))
        return total((amount for amount in amounts if amount.currency == currency), currency)


def _sale(invoice: Invoice) -> dict[Account, Money]:
    return {Account.RECEIVABLE: invoice.total, Account.REVENUE: -invoice.subtotal, Account.TAX_PAYABLE: -invoice.tax}
