"""The card processor's client."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from billing.money import Money

Transport = Callable[[str, dict[str, Any], dict[str, str]], dict[str, Any]]

FINAL_DECLINES = frozenset({"stolen_card", "closed_account", "no_card"})


@dataclass(frozen=True)
class Outcome:
    approved: bool
    reference: str | None = None
    decline_code: str | None = None

    @property
    def worth_retrying(self) -> bool:
        return not self.approved and self.decline_code not in FINAL_DECLINES


class Gateway:
    """The processor answers a repeated key with its first answer, and moves no money for it."""

    def __init__(self, transport: Transport, attempts: int = 3) -> None:
        self._transport = transport
        self._attempts = attempts

    def charge(self, card_token: str, amount: Money, key: str) -> Outcome:
        return self._call("/charges", {"card": card_token, "amount": amount.minor, "currency": amount.currency}, key)

    def refund(self, charge_id: str, amount: Money, key: str) -> Outcome:
        return self._call("/refunds", {"charge": charge_id, "amount": amount.minor}, key)

    def _call(self, path: str, body: dict[str, Any], key: str) -> Outcome:
        answer = self._send(path, body, {"Idempotency-Key": key})
        if answer["status"] == "succeeded":
            return Outcome(approved=True, reference=answer["id"])
        return Outcome(approved=False, decline_code=answer.get("code", "declined"))

    def _send(self, path: str, body: dict[str, Any], headers: dict[str, str]) -> dict[str, Any]:
        for _ in range(self._attempts - 1):
            try:
                return self._transport(path, body, headers)
            except (TimeoutError, ConnectionError):
                continue
        return self._transport(path, body, headers)
