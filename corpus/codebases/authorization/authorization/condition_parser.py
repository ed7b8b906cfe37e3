"""Parses conditions such as `ip within "10.0.0.0/8" and not (hour < 8 or hour >= 18)`.

`not` binds tightest, then `and`, then `or`.
"""

import ipaddress
import re
from collections import deque

from authorization.conditions import OPERATORS, AllOf, AnyOf, Compare, Condition, InNetwork, Not, Value
from authorization.errors import Invalid

TOKEN = re.compile(r'\s*("[^"]*"|[0-9]+|[a-z_][a-z0-9_.]*|[=!<>]=|[<>()])')
KEYWORDS = {"and", "or", "not", "within", "true", "false"}
MAX_TOKENS = 200


def parse_condition(text: str) -> Condition:
    parser = _Parser(_tokenize(text.strip()))
    condition = parser.disjunction()
    if parser.tokens:
        raise Invalid(f"unexpected {parser.tokens[0]!r} after the condition")
    return condition


def _tokenize(text: str) -> deque[str]:
    tokens: deque[str] = deque()
    position = 0
    while position < len(text):
        found = TOKEN.match(text, position)
        if found is None:
            raise Invalid(f"cannot read the condition from column {position + 1}")
        if len(tokens) == MAX_TOKENS:
            raise Invalid("the condition is too long")
        tokens.append(found[1])
        position = found.end()
    return tokens


class _Parser:
    def __init__(self, tokens: deque[str]) -> None:
        self.tokens = tokens

    def disjunction(self) -> Condition:
        operands = [self._conjunction()]
        while self._accept("or"):
            operands.append(self._conjunction())
        return operands[0] if len(operands) == 1 else AnyOf(tuple(operands))

    def _conjunction(self) -> Condition:
        operands = [self._term()]
        while self._accept("and"):
            operands.append(self._term())
        return operands[0] if len(operands) == 1 else AllOf(tuple(operands))

    def _term(self) -> Condition:
        if self._accept("not"):
            return Not(self._term())
        if self._accept("("):
            inner = self.disjunction()
            if not self._accept(")"):
                raise Invalid("a parenthesis is not closed")
            return inner
        return self._comparison()

    def _comparison(self) -> Condition:
        attribute = self._take("an attribute")
        if attribute in KEYWORDS or not attribute[0].isidentifier():
            raise Invalid(f"expected an attribute, not {attribute!r}")
        operator = self._take("an operator")
        value = self._value()
        if operator == "within":
            try:
                return InNetwork(attribute, ipaddress.ip_network(str(value)))
            except ValueError as error:
                raise Invalid(str(error)) from None
        if operator not in OPERATORS:
            raise Invalid(f"unknown operator {operator!r}")
        return Compare(attribute, operator, value)

    def _value(self) -> Value:
        token = self._take("a value")
        if token.startswith('"'):
            return token[1:-1]
        if token.isdigit():
            return int(token)
        if token in ("true", "false"):
            return token == "true"
        raise Invalid(f"expected a value, not {token!r}")

    def _accept(self, token: str) -> bool:
        if self.tokens and self.tokens[0] == token:
            self.tokens.popleft()
            return True
        return False

    def _take(self, expected: str) -> str:
        if not self.tokens:
            raise Invalid(f"the condition ends where {expected} should be")
        return self.tokens.popleft()
