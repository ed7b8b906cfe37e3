"""Putting products into boxes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fulfilment.errors import Unshippable
from fulfilment.products import Product, Size

# Padding and awkward shapes take the rest.
USABLE_PERCENT = 80


@dataclass(frozen=True)
class Box:
    code: str
    size: Size
    own_grams: int
    max_grams: int

    def takes(self, products: Sequence[Product]) -> bool:
        return (
            all(product.size.fits_in(self.size) for product in products)
            and sum(product.grams for product in products) <= self.max_grams
            and sum(product.size.volume_mm3 for product in products) * 100 <= self.size.volume_mm3 * USABLE_PERCENT
        )


BOXES = (
    Box("XS", Size(200, 150, 80), 60, 2_000),
    Box("S", Size(300, 220, 120), 140, 5_000),
    Box("M", Size(400, 300, 200), 320, 12_000),
    Box("L", Size(600, 400, 400), 750, 25_000),
)


@dataclass(frozen=True)
class Parcel:
    box: Box
    contents: tuple[Product, ...]

    @property
    def grams(self) -> int:
        return self.box.own_grams + sum(product.grams for product in self.contents)

    @property
    def hazardous(self) -> bool:
        return any(product.hazardous for product in self.contents)

    @property
    def quantities(self) -> Counter[Product]:
        return Counter(self.contents)


def pack(units: Iterable[Product]) -> list[Parcel]:
    """First fit, largest unit first. Hazardous goods never share a box with other goods."""
    largest = BOXES[-1]
    piles: list[list[Product]] = []
    for unit in sorted(units, key=lambda product: (-product.size.volume_mm3, product.sku)):
        if not largest.takes([unit]):
            raise Unshippable(f"{unit.sku} fits none of our boxes")
        for pile in piles:
            if pile[0].hazardous == unit.hazardous and largest.takes([*pile, unit]):
                pile.append(unit)
                break
        else:
            piles.append([unit])
    return [Parcel(next(box for box in BOXES if box.takes(pile)), tuple(pile)) for pile in piles]
