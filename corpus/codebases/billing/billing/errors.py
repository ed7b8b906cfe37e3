"""Errors that callers of the billing services are expected to handle."""


class BillingError(Exception):
    """Base class of every error raised on purpose."""


class NotFound(BillingError):
    def __init__(self, kind: str, key: str) -> None:
        super().__init__(f"no {kind} with id {key!r}")
        self.kind = kind
        self.key = key


class AlreadyExists(BillingError):
    def __init__(self, kind: str, key: str) -> None:
        super().__init__(f"{kind} {key!r} already exists")


class InvalidRequest(BillingError):
    """The arguments can never be accepted."""


class InvalidState(BillingError):
    """The arguments are fine, but the record is not in a state that allows the operation."""


class CurrencyMismatch(BillingError):
    def __init__(self, left: str, right: str) -> None:
        super().__init__(f"cannot combine {left} with {right}")


class UnbalancedEntry(BillingError):
    """A journal entry's debits and credits differ."""
