"""Calendar arithmetic for billing cycles."""

from __future__ import annotations

import calendar
from dataclasses import dataclass
from datetime import date
from enum import Enum
from fractions import Fraction

from billing.errors import InvalidRequest


class Interval(Enum):
    MONTH = 1
    QUARTER = 3
    YEAR = 12

    @property
    def months(self) -> int:
        return self.value


@dataclass(frozen=True, order=True)
class Period:
    """The days from ``start`` up to ``end``, which is the first day of the following period."""

    start: date
    end: date

    def __post_init__(self) -> None:
        if self.end <= self.start:
            raise InvalidRequest(f"period ending {self.end} does not follow its start, {self.start}")

    def __contains__(self, day: date) -> bool:
        return self.start <= day < self.end

    @property
    def days(self) -> int:
        return (self.end - self.start).days

    def overlap(self, other: Period) -> Period | None:
        start, end = max(self.start, other.start), min(self.end, other.end)
        return Period(start, end) if start < end else None

    def share_remaining(self, day: date) -> Fraction:
        """The part of the period that is still unused at the start of the day."""
        left = (self.end - max(day, self.start)).days
        return Fraction(max(left, 0), self.days)


def add_months(day: date, months: int) -> date:
    """Move by whole months, stopping at the last day of a shorter one."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    last_day = calendar.monthrange(year, month + 1)[1]
    return date(year, month + 1, min(day.day, last_day))


def cycle(anchor: date, interval: Interval, index: int) -> Period:
    # Counting from the anchor each time brings a 31 January start back to the 31st after February.
    return Period(add_months(anchor, index * interval.months), add_months(anchor, (index + 1) * interval.months))


def calendar_month(day: date) -> Period:
    first = day.replace(day=1)
    return Period(first, add_months(first, 1))
