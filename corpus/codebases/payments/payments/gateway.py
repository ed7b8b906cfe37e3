"""The card processor's interface.

Every call that moves money takes a request key. The processor acts on a key once, and answers a
repeat with the first outcome.
"""

from dataclasses import dataclass
from typing import Protocol

from payments.money import Money


class GatewayError(Exception):
    pass


class GatewayRejected(GatewayError):
    """A definite refusal."""


class GatewayTimeout(GatewayError):
    """No answer arrived. The request may still have been carried out."""


@dataclass(frozen=True)
class Receipt:
    reference: str
    amount: Money


@dataclass(frozen=True)
class Notice:
    """One item of the processor's activity feed.

    `kind` is capture, refund, chargeback, chargeback_won or chargeback_lost. `reference` names the
    authorization concerned, and `case` the chargeback, if any. `created` is in epoch milliseconds.
    """

    position: int
    kind: str
    reference: str
    amount: Money
    created: int
    case: str = ""
    reason: str = ""


class Gateway(Protocol):
    def authorize(self, request_key: str, card: str, amount: Money) -> Receipt: ...

    def capture(self, request_key: str, reference: str, amount: Money) -> Receipt:
        """Take up to the authorized amount, once. Whatever is left of the hold is released."""

    def void(self, request_key: str, reference: str) -> Receipt: ...

    def refund(self, request_key: str, reference: str, amount: Money) -> Receipt: ...

    def transfer(self, request_key: str, bank_account: str, amount: Money) -> Receipt: ...

    def contest(self, request_key: str, case: str, evidence: dict[str, str]) -> Receipt: ...

    def feed(self, after: int) -> list[Notice]:
        """All notices whose position is greater than `after`, oldest first."""
