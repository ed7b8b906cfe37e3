"""The records that billing keeps."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum

from billing.money import Money, total
from billing.periods import Interval, Period
from billing.pricing import MeteredPrice


@dataclass
class Customer:
    id: str
    name: str
    email: str
    country: str
    currency: str
    vat_number: str | None = None
    card_token: str | None = None
    payment_terms_days: int = 0


@dataclass
class Plan:
    id: str
    name: str
    seat_price: Money
    interval: Interval = Interval.MONTH
    metered: tuple[MeteredPrice, ...] = ()
    trial_days: int = 0
    min_seats: int = 1
    retired: bool = False


@dataclass
class Coupon:
    id: str
    percent_off: int | None = None
    amount_off: Money | None = None
    cycles: int | None = None
    last_day: date | None = None


class LineKind(StrEnum):
    SEATS = "seats"
    USAGE = "usage"
    PRORATION = "proration"
    DISCOUNT = "discount"


@dataclass(frozen=True)
class Line:
    kind: LineKind
    description: str
    amount: Money
    period: Period
    quantity: int = 1


class SubscriptionStatus(StrEnum):
    TRIALING = "trialing"
    ACTIVE = "active"
    PAST_DUE = "past_due"
    CANCELLED = "cancelled"


@dataclass
class Subscription:
    id: str
    customer_id: str
    plan_id: str
    seats: int
    anchor: date
    status: SubscriptionStatus
    cycles_billed: int = 0
    cancel_at_period_end: bool = False
    ended_on: date | None = None
    coupon_id: str | None = None
    coupon_cycles_used: int = 0
    pending_lines: list[Line] = field(default_factory=list)


@dataclass
class UsageRecord:
    id: str
    subscription_id: str
    metric: str
    quantity: int
    day: date


class InvoiceStatus(StrEnum):
    OPEN = "open"
    PAID = "paid"
    VOID = "void"
    WRITTEN_OFF = "written_off"


@dataclass
class Invoice:
    id: str
    customer_id: str
    subscription_id: str
    currency: str
    issued_on: date
    due_on: date
    lines: list[Line]
    tax: Money
    status: InvoiceStatus = InvoiceStatus.OPEN
    attempts: int = 0
    next_attempt_on: date | None = None
    charge_id: str | None = None
    closed_on: date | None = None

    @property
    def subtotal(self) -> Money:
        return total((line.amount for line in self.lines), self.currency)

    @property
    def total(self) -> Money:
        return self.subtotal + self.tax


class Account(StrEnum):
    CASH = "cash"
    RECEIVABLE = "receivable"
    REVENUE = "revenue"
    TAX_PAYABLE = "tax_payable"
    BAD_DEBT = "bad_debt"


@dataclass
class JournalEntry:
    id: str
    day: date
    customer_id: str
    memo: str
    postings: dict[Account, Money]


@dataclass
class Event:
    id: str
    topic: str
    payload: dict[str, str]
    delivered: bool = False
