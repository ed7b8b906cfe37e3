"""What the warehouse needs to know about the things that it ships."""

from dataclasses import dataclass

from fulfilment.errors import InvalidRequest


@dataclass(frozen=True)
class Size:
    length_mm: int
    width_mm: int
    height_mm: int

    def __post_init__(self) -> None:
        if min(self.sides) <= 0:
            raise InvalidRequest("every side must be longer than zero")

    @property
    def sides(self) -> list[int]:
        return sorted((self.length_mm, self.width_mm, self.height_mm))

    @property
    def volume_mm3(self) -> int:
        return self.length_mm * self.width_mm * self.height_mm

    def fits_in(self, other: "Size") -> bool:
        return all(mine <= theirs for mine, theirs in zip(self.sides, other.sides, strict=True))


@dataclass(frozen=True)
class Product:
    sku: str
    name: str
    grams: int
    size: Size
    value_cents: int
    tariff_code: str
    made_in: str
    hazardous: bool = False
    perishable: bool = False

    def __post_init__(self) -> None:
        if self.grams <= 0:
            raise InvalidRequest(f"{self.sku} needs a weight")
        if not (self.tariff_code.isdecimal() and 6 <= len(self.tariff_code) <= 10):
            raise InvalidRequest(f"{self.tariff_code!r} is not a tariff code")
