"""The double-entry ledger. Debits are positive and credits negative."""

from collections import Counter
from dataclasses import dataclass

from payments.clock import Clock
from payments.db import Database
from payments.money import Money

PROCESSOR = "assets:processor"
FEE_INCOME = "income:fees"


def merchant_account(merchant_id: str) -> str:
    return f"liabilities:merchant:{merchant_id}"


@dataclass(frozen=True)
class Posting:
    account: str
    amount: Money


def debit(account: str, amount: Money) -> Posting:
    return Posting(account, amount)


def credit(account: str, amount: Money) -> Posting:
    return Posting(account, -amount)


@dataclass(frozen=True)
class Movement:
    reference: str
    kind: str
    amount: Money
    posted_at: int


class Ledger:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db = db
        self._clock = clock

    def post(self, reference: str, kind: str, postings: list[Posting]) -> bool:
        """Record a balanced entry. Returns False, and records nothing, if `reference` is already in the journal."""
        totals: Counter[str] = Counter()
        for posting in postings:
            totals[posting.amount.currency] += posting.amount.minor
        if any(totals.values()):
            raise ValueError(f"entry {reference} does not balance: {dict(totals)}")
        with self._db.transaction():
            if self._db.one("SELECT 1 FROM journal WHERE reference = ?", reference):
                return False
            seq = self._db.insert("journal", reference=reference, kind=kind, posted_at=self._clock.now())
            for posting in postings:
                amount = posting.amount
                self._db.insert(
                    "postings", journal_seq=seq, account=posting.account, currency=amount.currency, amount=amount.minor
                )
        return True

    def balance(self, account: str, currency: str, before: int | None = None) -> Money:
        """Debits less credits, over entries posted strictly before `before` if it is given."""
        total = self._db.scalar(
            "SELECT COALESCE(SUM(amount), 0) FROM postings JOIN journal ON seq = journal_seq"
            " WHERE account = ? AND currency = ? AND (? IS NULL OR posted_at < ?)",
            account,
            currency,
            before,
            before,
        )
        return Money(total, currency)

    def owed_to(self, merchant_id: str, currency: str) -> Money:
        return -self.balance(merchant_account(merchant_id), currency)

    def movements(self, account: str, currency: str, start: int, end: int) -> list[Movement]:
        """Each entry's net effect on `account`, for `start <= posted_at < end`, oldest first."""
        rows = self._db.all(
            "SELECT reference, kind, SUM(amount) AS net, posted_at FROM postings JOIN journal ON seq = journal_seq"
            " WHERE account = ? AND currency = ? AND posted_at >= ? AND posted_at < ? GROUP BY seq ORDER BY seq",
            account,
            currency,
            start,
            end,
        )
        return [Movement(row["reference"], row["kind"], Money(row["net"], currency), row["posted_at"]) for row in rows]
