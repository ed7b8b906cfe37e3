"""Postal addresses, and the zones that carriers price by."""

import re
from dataclasses import dataclass
from enum import IntEnum

from fulfilment.errors import InvalidRequest

POSTCODES = {
    "AT": r"\d{4}",
    "BE": r"\d{4}",
    "CH": r"\d{4}",
    "DE": r"\d{5}",
    "ES": r"\d{5}",
    "FR": r"\d{5}",
    "GB": r"[A-Z]{1,2}\d[A-Z\d]?\d[A-Z]{2}",
    "NL": r"\d{4}[A-Z]{2}",
    "PL": r"\d{2}-\d{3}",
    "US": r"\d{5}(-\d{4})?",
}
CUSTOMS_UNION = frozenset({"AT", "BE", "DE", "ES", "FR", "NL", "PL"})
MAX_LABEL_LINE = 35


class Zone(IntEnum):
    DOMESTIC = 0
    UNION = 1
    WORLD = 2


@dataclass(frozen=True)
class Address:
    name: str
    street: str
    postcode: str
    city: str
    country: str

    def lines(self) -> list[str]:
        return [self.name, self.street, f"{self.postcode} {self.city}", self.country]


def parse_address(name: str, street: str, postcode: str, city: str, country: str) -> Address:
    country = country.strip().upper()
    if country not in POSTCODES:
        raise InvalidRequest(f"we do not deliver to {country!r}")
    postcode = "".join(postcode.split()).upper()
    if not re.fullmatch(POSTCODES[country], postcode):
        raise InvalidRequest(f"{postcode!r} is not a postcode in {country}")
    return Address(
        _label_line("name", name), _label_line("street", street), postcode, _label_line("city", city), country
    )


def zone_between(origin: Address, destination: Address) -> Zone:
    if origin.country == destination.country:
        return Zone.DOMESTIC
    if {origin.country, destination.country} <= CUSTOMS_UNION:
        return Zone.UNION
    return Zone.WORLD


def _label_line(field: str, text: str) -> str:
    text = " ".join(text.split())
    if not 0 < len(text) <= MAX_LABEL_LINE:
        raise InvalidRequest(f"the {field} must have 1 to {MAX_LABEL_LINE} characters")
    return text
