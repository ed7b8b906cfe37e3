"""Merchant accounts and their API keys."""

import sqlite3
from dataclasses import dataclass, field

from payments.db import Database
from payments.errors import InvalidRequest, NotFound, Unauthenticated
from payments.fees import PLANS
from payments.ids import digest, new_id, new_secret
from payments.money import EXPONENTS
from payments.pagination import DEFAULT_LIMIT, Page, fetch_page


@dataclass(frozen=True)
class Merchant:
    id: str
    name: str
    currency: str
    plan: str
    bank_account: str
    webhook_url: str | None
    webhook_secret: str = field(repr=False)

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "Merchant":
        return cls(**{name: row[name] for name in cls.__dataclass_fields__})


class Merchants:
    def __init__(self, db: Database) -> None:
        self._db = db

    def register(self, name: str, currency: str, bank_account: str, plan: str = "standard") -> tuple[Merchant, str]:
        """Create a merchant. The API key is returned once, and only its digest is kept."""
        if plan not in PLANS:
            raise InvalidRequest(f"unknown plan {plan!r}")
        if currency not in EXPONENTS:
            raise InvalidRequest(f"unsupported currency {currency!r}")
        merchant_id, key = new_id("mer"), new_secret("key")
        self._db.insert(
            "merchants",
            id=merchant_id,
            name=name,
            currency=currency,
            plan=plan,
            bank_account=bank_account,
            key_digest=digest(key),
            webhook_secret=new_secret("hook"),
        )
        return self.get(merchant_id), key

    def get(self, merchant_id: str) -> Merchant:
        row = self._db.one("SELECT * FROM merchants WHERE id = ?", merchant_id)
        if row is None:
            raise NotFound(f"no merchant {merchant_id}")
        return Merchant.from_row(row)

    def authenticate(self, key: str) -> Merchant:
        row = self._db.one("SELECT * FROM merchants WHERE key_digest = ? AND NOT suspended", digest(key))
        if row is None:
            raise Unauthenticated("the API key is not valid")
        return Merchant.from_row(row)

    def active(self, after: int = 0, limit: int = DEFAULT_LIMIT) -> Page[Merchant]:
        return fetch_page(self._db, "SELECT * FROM merchants WHERE NOT suspended", (), Merchant.from_row, after, limit)

    def set_webhook(self, merchant_id: str, url: str | None) -> None:
        if url is not None and not url.startswith("https://"):
            raise InvalidRequest("a webhook URL must use https")
        self._db.execute("UPDATE merchants SET webhook_url = ? WHERE id = ?", url, merchant_id)

    def suspend(self, merchant_id: str) -> None:
        self._db.execute("UPDATE merchants SET suspended = 1 WHERE id = ?", merchant_id)
