"""The record of one model call."""

import secrets
from dataclasses import dataclass, field
from typing import Protocol

from cervello_tui.domain.clock import now
from cervello_tui.domain.spend import Usage


@dataclass(frozen=True)
class Call:
    #: Names everything that decides the answer, so that an equal call can reuse it.
    key: str
    #: The job and its prompt's version, such as `review-v1`.
    purpose: str
    model: str
    system: str
    prompt: str
    answer: str
    usage: Usage
    #: Why the answer is of no use. Empty for a good one.
    error: str = ""
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    at: int = field(default_factory=now)


class Ledger(Protocol):
    """Where calls are kept."""

    def find(self, key: str) -> Call | None:
        """The latest call with this key that succeeded."""

    def record(self, call: Call) -> None: ...
