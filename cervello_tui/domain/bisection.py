"""A bisection: what was asked, what each run of the command showed, and what that adds up to."""

import secrets
import shlex
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from cervello_tui.domain.clock import now
from cervello_tui.domain.errors import CervelloError

MAX_JOBS = 64
MAX_REPEAT = 1000

Result = Literal["pass", "fail", "skip", "timeout", "abort"]
#: `end` checks GOOD, BAD or a merge base; `search` narrows the range; `confirm` runs a commit again, on its own.
#: `sealed` runs one again where it can share no file or socket with another; only a pass counts there.
Purpose = Literal["end", "search", "confirm", "sealed"]
Ending = Literal["found", "ambiguous", "bad_passes", "good_fails", "untestable_end", "fixed_elsewhere", "flaky"]


def result_of(exit_code: int | None) -> Result:
    """git's conventions. No exit code means that time ran out."""
    if exit_code is None:
        return "timeout"
    if exit_code in (0, 125):
        return "skip" if exit_code else "pass"
    return "fail" if 0 < exit_code < 128 else "abort"


@dataclass(frozen=True)
class Plan:
    """What to bisect. GOOD and BAD are as the user named them."""

    good: str
    bad: str
    command: tuple[str, ...]
    jobs: int = 1
    #: A commit is bad if any of this many runs fails.
    repeat: int = 1
    #: Seconds for each run.
    timeout: float | None = None
    #: Paths in the working tree, from its root, to carry into every candidate.
    carry: tuple[str, ...] = ()
    #: Where the command runs, from the root.
    directory: str = "."
    #: A verified finding whose test runs in the sandbox, in place of a command.
    finding: str | None = None
    #: Whether to mount candidates over the working tree, where the machine allows it.
    mounts: bool = True

    def __post_init__(self) -> None:
        if not self.good or not self.bad:
            raise CervelloError("Name GOOD, a commit that passes, and BAD, one that fails.")
        if not self.command and not self.finding:
            raise CervelloError("Give a command that exits 0 where the code is good, and 1 where it is bad.")
        if not 1 <= self.jobs <= MAX_JOBS:
            raise CervelloError(f"Jobs must be from 1 to {MAX_JOBS}.")
        if not 1 <= self.repeat <= MAX_REPEAT:
            raise CervelloError(f"Repeat must be from 1 to {MAX_REPEAT:,}.")
        if self.timeout is not None and not 0 < self.timeout < float("inf"):
            raise CervelloError("The time-out must be a number of seconds above 0.")

    @property
    def check(self) -> str:
        """What is run, as it would be typed."""
        return f"--finding {self.finding}" if self.finding else shlex.join(self.command)


@dataclass(frozen=True)
class Observation:
    commit: str
    result: Result
    purpose: Purpose = "search"
    round: int = 0
    #: No other run could reach it.
    alone: bool = True
    exit_code: int | None = None
    seconds: float = 0.0
    #: The end of what the command printed, with keys masked.
    output: str = ""


class Conclusion(NamedTuple):
    ending: Ending
    #: The culprit; or the commits that could be, newest first; or the commit that the refusal is about.
    commits: tuple[str, ...]


class Hypothesis(NamedTuple):
    cause: str
    evidence: str
    experiment: str


@dataclass(frozen=True)
class Bisection:
    plan: Plan
    #: The full ids that the plan's names had at the start.
    good: str
    bad: str
    #: Names all that decides a run's result. An unfinished bisection with the same key is resumed.
    key: str
    conclusion: Conclusion | None = None
    #: Why there is no culprit, if that is known: the cause, then the cure.
    problem: str = ""
    notices: tuple[str, ...] = ()
    hypotheses: tuple[Hypothesis, ...] = ()
    #: The model that gave the hypotheses.
    model: str = ""
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    at: int = field(default_factory=now)

    @property
    def candidates(self) -> tuple[str, ...]:
        narrowed = self.conclusion and self.conclusion.ending in ("found", "ambiguous")
        return self.conclusion.commits if self.conclusion and narrowed else ()

    @property
    def first_bad(self) -> str | None:
        return self.candidates[0] if len(self.candidates) == 1 else None
