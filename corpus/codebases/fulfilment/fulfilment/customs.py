"""Declarations for parcels that cross a customs border."""

from typing import Any

from fulfilment.packing import Parcel

# Above this value, the short postal form gives way to the full one.
SHORT_FORM_LIMIT_CENTS = 35_000


def declare(parcel: Parcel) -> dict[str, Any]:
    goods = [
        {
            "description": product.name,
            "tariff_code": product.tariff_code,
            "origin": product.made_in,
            "quantity": quantity,
            "grams": product.grams * quantity,
            "value_cents": product.value_cents * quantity,
        }
        for product, quantity in parcel.quantities.items()
    ]
    value = sum(product.value_cents for product in parcel.contents)
    return {
        "form": "CN22" if value <= SHORT_FORM_LIMIT_CENTS else "CN23",
        "currency": "EUR",
        "value_cents": value,
        "goods": goods,
    }
