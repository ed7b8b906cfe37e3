"""Value added tax on digital services, which follows the customer's country."""

from datetime import date
from fractions import Fraction

from billing.models import Customer
from billing.money import Money

SELLER_COUNTRY = "NL"

# Basis points, each with the day on which it took effect, oldest first.
RATES: dict[str, list[tuple[date, int]]] = {
    "CH": [(date(2018, 1, 1), 770), (date(2024, 1, 1), 810)],
    "EE": [(date(2009, 7, 1), 2000), (date(2024, 1, 1), 2200), (date(2025, 7, 1), 2400)],
    "FI": [(date(2013, 1, 1), 2400), (date(2024, 9, 1), 2550)],
    "DE": [(date(2021, 1, 1), 1900)],
    "FR": [(date(2014, 1, 1), 2000)],
    "GB": [(date(2011, 1, 4), 2000)],
    "IE": [(date(2021, 3, 1), 2300)],
    "JP": [(date(2019, 10, 1), 1000)],
    "NL": [(date(2012, 10, 1), 2100)],
}


def is_reverse_charged(customer: Customer) -> bool:
    """A business abroad accounts for the tax itself."""
    return customer.vat_number is not None and customer.country != SELLER_COUNTRY


def rate_for(customer: Customer, day: date) -> Fraction:
    """The rate in force on the day, given the customer's present registration."""
    if is_reverse_charged(customer):
        return Fraction(0)
    in_force = [points for since, points in RATES.get(customer.country, []) if since <= day]
    return Fraction(in_force[-1], 10_000) if in_force else Fraction(0)


def tax_on(net: Money, customer: Customer, day: date) -> Money:
    return net.times(rate_for(customer, day))
