"""An evaluation: the cases, the configurations compared on them, and what each one answered."""

import secrets
from dataclasses import dataclass, field
from typing import Literal

from cervello_tui.domain.clock import now
from cervello_tui.domain.finding import Category, Claim, Location
from cervello_tui.domain.run import Outcome
from cervello_tui.domain.spend import Usage
from cervello_tui.domain.text import digest

Split = Literal["dev", "val", "heldout"]
SPLITS: tuple[Split, ...] = ("dev", "val", "heldout")
STATIC = "static checks"


@dataclass(frozen=True)
class Defect:
    location: Location
    #: None where the case does not say, so that any category will do.
    category: Category | None
    description: str
    #: Lines outside the change that a reviewer must see to spot it.
    needs: tuple[Location, ...] = ()


@dataclass(frozen=True)
class Case:
    """What the grader knows of a case. With no defects, it is a clean control."""

    id: str
    split: Split
    summary: str
    #: Names everything that the reviewer sees, and nothing else.
    fingerprint: str
    defects: tuple[Defect, ...]


@dataclass(frozen=True)
class Configuration:
    #: None for the static checks, which have neither strategy nor guidelines.
    model: str | None = None
    strategy: str | None = None
    #: The variant's name and its text. No text means each case's own `REVIEW.md`.
    variant: str = ""
    guidelines: str | None = None

    @property
    def name(self) -> str:
        return " ".join(filter(None, (self.model or STATIC, self.strategy, self.variant and f"+{self.variant}")))


@dataclass(frozen=True)
class Attempt:
    """One configuration's run on one case. A run that was stopped leaves none."""

    configuration: str
    case: str
    #: From 1. It is also a local model's seed.
    repeat: int
    outcome: Outcome
    #: Refuted ones included, although they are not graded.
    claims: tuple[Claim, ...] = ()
    #: How many claims were made, and how many of those were dropped for citing no real place.
    made: int = 0
    invalid_location: int = 0
    problems: tuple[str, ...] = ()
    #: `seconds` is the whole review's wall time.
    usage: Usage = field(default_factory=Usage)
    #: By reviewer, whose name holds the model id and the prompt version.
    settings: dict[str, dict[str, str | int | float | None]] = field(default_factory=dict)


@dataclass(frozen=True)
class Evaluation:
    cases: tuple[Case, ...]
    configurations: tuple[Configuration, ...]
    repeat: int
    #: What every configuration shares, such as Cervello's version and the time-out.
    settings: dict[str, str | int | float] = field(default_factory=dict)
    #: By case: why it could not be laid out.
    unavailable: dict[str, str] = field(default_factory=dict)
    #: Why it ended before every run was made.
    stopped: str = ""
    #: How many runs the held-out log had, this one included. 0 where no case is held out.
    heldout_runs: int = 0
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    at: int = field(default_factory=now)

    @property
    def corpus_hash(self) -> str:
        return digest(self.cases)

    @property
    def key(self) -> str:
        """Names what decides the answers. Only an evaluation with the same key is resumed."""
        seen = [(case.id, case.fingerprint) for case in self.cases]
        return digest(seen, self.configurations, self.repeat, sorted(self.settings.items()))
