"""Warehouses, their working days and their shelves."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

from fulfilment.addresses import Address
from fulfilment.errors import InvalidRequest

_BIN = re.compile(r"([A-Z])-(\d{2})-(\d)")
SATURDAY = 5


@dataclass(frozen=True)
class Bin:
    aisle: str
    bay: int
    shelf: int

    @classmethod
    def parse(cls, code: str) -> "Bin":
        match = _BIN.fullmatch(code.strip().upper())
        if match is None:
            raise InvalidRequest(f"{code!r} is not a bin code such as C-07-2")
        return cls(match[1], int(match[2]), int(match[3]))

    def __str__(self) -> str:
        return f"{self.aisle}-{self.bay:02d}-{self.shelf}"

    @property
    def walking_order(self) -> tuple[str, int, int]:
        """Pickers walk up one aisle and down the next."""
        upwards = (ord(self.aisle) - ord("A")) % 2 == 0
        return self.aisle, self.bay if upwards else -self.bay, self.shelf


@dataclass(frozen=True)
class Warehouse:
    code: str
    address: Address
    timezone: tzinfo
    cutoff: time = time(16)
    holidays: frozenset[date] = frozenset()

    def local_date(self, moment: datetime) -> date:
        return moment.astimezone(self.timezone).date()

    def works_on(self, day: date) -> bool:
        return day.weekday() < SATURDAY and day not in self.holidays

    def add_working_days(self, day: date, count: int) -> date:
        while count > 0:
            day += timedelta(days=1)
            if self.works_on(day):
                count -= 1
        return day

    def dispatch_day(self, ordered_at: datetime) -> date:
        """The day on which an order placed at this moment should leave."""
        local = ordered_at.astimezone(self.timezone)
        if self.works_on(local.date()) and local.time() < self.cutoff:
            return local.date()
        return self.add_working_days(local.date(), 1)
