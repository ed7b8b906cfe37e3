"""A run: one reviewer's pass over one checkpoint."""

import secrets
from dataclasses import dataclass, field
from typing import Literal

from cervello_tui.domain.clock import now
from cervello_tui.domain.spend import Usage

Outcome = Literal["complete", "incomplete", "failed"]


@dataclass(frozen=True)
class Problem:
    """Why some files were not reviewed: the cause, then the cure."""

    message: str
    paths: tuple[str, ...] = ()


@dataclass(frozen=True)
class Run:
    checkpoint: str
    reviewer: str
    #: A run is stored as incomplete when it starts, so one that is killed never reads as clean.
    outcome: Outcome = "incomplete"
    #: The files that the reviewer read to the end.
    reviewed: tuple[str, ...] = ()
    problems: tuple[Problem, ...] = ()
    #: How many claims the reviewer made, and how many of those were dropped for citing no real place.
    claims: int = 0
    invalid_location: int = 0
    #: What was really paid: stored answers that were used again add nothing. `seconds` is wall time.
    usage: Usage = field(default_factory=Usage)
    settings: dict[str, str | int | float | None] = field(default_factory=dict)
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    at: int = field(default_factory=now)
