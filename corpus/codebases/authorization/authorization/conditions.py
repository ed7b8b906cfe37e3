"""Conditions on bindings, as trees that are evaluated against a request's attributes.

Evaluation is three-valued: None means that the request lacks an attribute that the answer depends on.
"""

import ipaddress
import operator
from collections.abc import Mapping
from dataclasses import dataclass

Value = str | int | bool
Attributes = Mapping[str, Value]

OPERATORS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True)
class Compare:
    attribute: str
    operator: str
    value: Value

    def evaluate(self, attributes: Attributes) -> bool | None:
        actual = attributes.get(self.attribute)
        if type(actual) is not type(self.value):
            return None
        return OPERATORS[self.operator](actual, self.value)


@dataclass(frozen=True)
class InNetwork:
    attribute: str
    network: ipaddress.IPv4Network | ipaddress.IPv6Network

    def evaluate(self, attributes: Attributes) -> bool | None:
        try:
            address = ipaddress.ip_address(str(attributes[self.attribute]))
        except (KeyError, ValueError):
            return None
        # Dual-stack listeners report IPv4 clients as ::ffff:a.b.c.d.
        return (getattr(address, "ipv4_mapped", None) or address) in self.network


@dataclass(frozen=True)
class Not:
    operand: "Condition"

    def evaluate(self, attributes: Attributes) -> bool | None:
        result = self.operand.evaluate(attributes)
        return None if result is None else not result


@dataclass(frozen=True)
class AllOf:
    operands: tuple["Condition", ...]

    def evaluate(self, attributes: Attributes) -> bool | None:
        results = {operand.evaluate(attributes) for operand in self.operands}
        if False in results:
            return False
        return None if None in results else True


@dataclass(frozen=True)
class AnyOf:
    operands: tuple["Condition", ...]

    def evaluate(self, attributes: Attributes) -> bool | None:
        results = {operand.evaluate(attributes) for operand in self.operands}
        if True in results:
            return True
        return None if None in results else False


Condition = Compare | InNetwork | Not | AllOf | AnyOf
