"""Five-field cron expressions, evaluated in UTC."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from jobqueue.errors import Invalid

ALIASES = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}
RANGES = [("minute", 0, 59), ("hour", 0, 23), ("day", 1, 31), ("month", 1, 12), ("weekday", 0, 7)]
PART = re.compile(r"(?:\*|(?P<low>[0-9]+)(?:-(?P<high>[0-9]+))?)(?:/(?P<step>[0-9]+))?")

# Long enough to reach 29 February across a century year that has none.
HORIZON = timedelta(days=366 * 8)


def _parse_field(text: str, name: str, first: int, last: int) -> frozenset[int]:
    values: set[int] = set()
    for part in text.split(","):
        found = PART.fullmatch(part)
        if found is None:
            raise Invalid(f"cannot read {part!r} in the {name} field")
        step = int(found["step"] or 1)
        if found["low"] is None:
            low, high = first, last
        else:
            low = int(found["low"])
            high = int(found["high"] or (last if found["step"] else low))
        if step < 1 or not first <= low <= high <= last:
            raise Invalid(f"{part!r} is out of range: the {name} is {first} to {last}")
        values.update(range(low, high + 1, step))
    return frozenset(values)


@dataclass(frozen=True)
class Cron:
    minutes: frozenset[int]
    hours: frozenset[int]
    days: frozenset[int]
    months: frozenset[int]
    weekdays: frozenset[int]
    either_day: bool

    @classmethod
    def parse(cls, expression: str) -> "Cron":
        fields = ALIASES.get(expression.strip(), expression).split()
        if len(fields) != len(RANGES):
            raise Invalid("a cron expression has five fields: minute, hour, day, month and weekday")
        minutes, hours, days, months, weekdays = (
            _parse_field(text, *limits) for text, limits in zip(fields, RANGES, strict=True)
        )
        # By tradition, when both day fields are restricted, a match of either is enough.
        either_day = not fields[2].startswith("*") and not fields[4].startswith("*")
        return cls(minutes, hours, days, months, frozenset(day % 7 for day in weekdays), either_day)

    def next_after(self, moment: float) -> float:
        """The first matching minute strictly after `moment`."""
        candidate = datetime.fromtimestamp(moment, UTC).replace(second=0, microsecond=0) + timedelta(minutes=1)
        limit = candidate + HORIZON
        while candidate < limit:
            if not self._matches_date(candidate):
                candidate = candidate.replace(hour=0, minute=0) + timedelta(days=1)
            elif candidate.hour not in self.hours:
                candidate = candidate.replace(minute=0) + timedelta(hours=1)
            elif candidate.minute not in self.minutes:
                candidate += timedelta(minutes=1)
            else:
                return candidate.timestamp()
        raise Invalid("the expression never matches")

    def _matches_date(self, moment: datetime) -> bool:
        matches = (moment.day in self.days, moment.isoweekday() % 7 in self.weekdays)
        return moment.month in self.months and (any(matches) if self.either_day else all(matches))
