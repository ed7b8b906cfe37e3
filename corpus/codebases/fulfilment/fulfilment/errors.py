"""Errors that callers of the fulfilment services are expected to handle."""


class FulfilmentError(Exception):
    """Base class of every error raised on purpose."""


class NotFound(FulfilmentError):
    def __init__(self, kind: str, key: str) -> None:
        super().__init__(f"no {kind} {key!r}")


class InvalidRequest(FulfilmentError):
    """The arguments can never be accepted."""


class InvalidState(FulfilmentError):
    """The record is not in a state that allows the operation."""


class OutOfStock(FulfilmentError):
    def __init__(self, sku: str, wanted: int, available: int) -> None:
        super().__init__(f"{wanted} of {sku} wanted, {available} available")
        self.sku = sku
        self.wanted = wanted
        self.available = available


class Unshippable(FulfilmentError):
    """No box or no carrier service takes the goods."""


class CarrierError(FulfilmentError):
    """The carrier refused a request, or could not be reached."""
