"""Customer accounts."""

import re

from billing.errors import InvalidRequest
from billing.events import Outbox
from billing.models import Customer
from billing.money import DECIMAL_PLACES
from billing.store import Store

MAX_PAYMENT_TERMS_DAYS = 90
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")
_COUNTRY = re.compile(r"[A-Z]{2}")
_VAT_NUMBER = re.compile(r"[A-Z]{2}[0-9A-Z]{8,12}")


class Customers:
    def __init__(self, store: Store, outbox: Outbox) -> None:
        self._store = store
        self._outbox = outbox

    def register(self, name: str, email: str, country: str, currency: str) -> Customer:
        name, email, country = name.strip(), email.strip().lower(), country.upper()
        if not name:
            raise InvalidRequest("a customer needs a name")
        if not _EMAIL.fullmatch(email):
            raise InvalidRequest(f"{email!r} is not an email address")
        if not _COUNTRY.fullmatch(country):
            raise InvalidRequest(f"{country!r} is not a two-letter country code")
        if currency not in DECIMAL_PLACES:
            raise InvalidRequest(f"unsupported currency {currency!r}")
        with self._store.transaction():
            customer = Customer(self._store.next_id("cus"), name, email, country, currency)
            self._outbox.emit("customer.registered", customer=customer.id)
            return self._store.customers.add(customer)

    def set_card(self, customer_id: str, token: str | None) -> None:
        with self._store.transaction():
            customer = self._store.customers.get(customer_id)
            customer.card_token = token
            self._store.customers.save(customer)
            self._outbox.emit("customer.card_changed", customer=customer.id)

    def set_vat_number(self, customer_id: str, number: str) -> None:
        number = re.sub(r"[\s.-]", "", number).upper()
        with self._store.transaction():
            customer = self._store.customers.get(customer_id)
            if not _VAT_NUMBER.fullmatch(number) or not number.startswith(customer.country):
                raise InvalidRequest(f"{number!r} is not a VAT number of {customer.country}")
            customer.vat_number = number
            self._store.customers.save(customer)

    def set_payment_terms(self, customer_id: str, days: int) -> None:
        if not 0 <= days <= MAX_PAYMENT_TERMS_DAYS:
            raise InvalidRequest(f"payment terms run from 0 to {MAX_PAYMENT_TERMS_DAYS} days")
        with self._store.transaction():
            customer = self._store.customers.get(customer_id)
            customer.payment_terms_days = days
            self._store.customers.save(customer)
