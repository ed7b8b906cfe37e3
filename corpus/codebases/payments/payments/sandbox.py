"""An in-process processor for development. Cards and accounts that end in "_bad" are refused."""

from collections.abc import Callable
from dataclasses import dataclass

from payments.clock import Clock
from payments.gateway import GatewayRejected, GatewayTimeout, Notice, Receipt
from payments.ids import new_id
from payments.money import Money


@dataclass
class Hold:
    authorized: Money
    settled: Money
    open: bool = True


class SandboxGateway:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._outcomes: dict[str, Receipt] = {}
        self._notices: list[Notice] = []
        self._cases: dict[str, Notice] = {}
        self.holds: dict[str, Hold] = {}
        self.transfers: list[tuple[str, Money]] = []
        self.evidence: dict[str, dict[str, str]] = {}
        self.answers_to_drop = 0

    def authorize(self, request_key: str, card: str, amount: Money) -> Receipt:
        def act() -> Receipt:
            if card.endswith("_bad"):
                raise GatewayRejected("the card was declined")
            reference = new_id("auth")
            self.holds[reference] = Hold(amount, Money.zero(amount.currency))
            return Receipt(reference, amount)

        return self._once(request_key, act)

    def capture(self, request_key: str, reference: str, amount: Money) -> Receipt:
        def act() -> Receipt:
            hold = self.holds[reference]
            if not hold.open or amount > hold.authorized:
                raise GatewayRejected("the authorization does not cover this capture")
            hold.open, hold.settled = False, amount
            self._announce("capture", reference, amount)
            return Receipt(reference, amount)

        return self._once(request_key, act)

    def void(self, request_key: str, reference: str) -> Receipt:
        def act() -> Receipt:
            hold = self.holds[reference]
            if not hold.open:
                raise GatewayRejected("the authorization is closed")
            hold.open = False
            return Receipt(reference, hold.authorized)

        return self._once(request_key, act)

    def refund(self, request_key: str, reference: str, amount: Money) -> Receipt:
        def act() -> Receipt:
            hold = self.holds[reference]
            if amount > hold.settled:
                raise GatewayRejected("the refund exceeds what is left of the capture")
            hold.settled -= amount
            self._announce("refund", reference, amount)
            return Receipt(new_id("credit"), amount)

        return self._once(request_key, act)

    def transfer(self, request_key: str, bank_account: str, amount: Money) -> Receipt:
        def act() -> Receipt:
            if bank_account.endswith("_bad"):
                raise GatewayRejected("the bank account is closed")
            self.transfers.append((bank_account, amount))
            return Receipt(new_id("wire"), amount)

        return self._once(request_key, act)

    def contest(self, request_key: str, case: str, evidence: dict[str, str]) -> Receipt:
        def act() -> Receipt:
            self.evidence[case] = dict(evidence)
            return Receipt(case, self._cases[case].amount)

        return self._once(request_key, act)

    def feed(self, after: int) -> list[Notice]:
        return self._notices[after:]

    def charge_back(self, reference: str, reason: str) -> str:
        """Act as a cardholder who disputes a charge, and return the case number."""
        case = new_id("case")
        self._cases[case] = self._announce("chargeback", reference, self.holds[reference].settled, case, reason)
        return case

    def decide(self, case: str, won: bool) -> None:
        opening = self._cases[case]
        self._announce("chargeback_won" if won else "chargeback_lost", opening.reference, opening.amount, case)

    def _announce(self, kind: str, reference: str, amount: Money, case: str = "", reason: str = "") -> Notice:
        notice = Notice(len(self._notices) + 1, kind, reference, amount, self._clock.now() * 1000, case, reason)
        self._notices.append(notice)
        return notice

    def _once(self, request_key: str, act: Callable[[], Receipt]) -> Receipt:
        if request_key not in self._outcomes:
            self._outcomes[request_key] = act()
        if self.answers_to_drop:
            self.answers_to_drop -= 1
            raise GatewayTimeout(request_key)
        return self._outcomes[request_key]
