"""What a review came to, and what one would send."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.finding import Finding, Severity, at_least
from cervello_tui.domain.reviewer import BUILTIN, is_exploratory, model_of
from cervello_tui.domain.run import Outcome, Problem, Run
from cervello_tui.domain.spend import Usage, money
from cervello_tui.domain.text import count


class Progress(NamedTuple):
    """Sent when a reviewer starts, and whenever it has stored more."""

    reviewer: str
    done: int
    total: int
    message: str

    @property
    def is_worth_telling(self) -> bool:
        """The built-in checks are done before anyone could read of them."""
        return not self.reviewer.startswith(BUILTIN)


@dataclass(frozen=True)
class Report:
    checkpoint: Checkpoint
    runs: tuple[Run, ...]
    #: What this review's reviewers raised, in the diff's order, less what is hidden.
    findings: tuple[Finding, ...]
    #: Dismissed, refuted, or known to be false.
    hidden: tuple[Finding, ...]
    #: The files that none of these reviewers can read, such as Go files with no model.
    unread: tuple[str, ...]
    notices: tuple[str, ...]
    #: What was paid now. A run that came from the store adds nothing.
    usage: Usage
    #: Why further model calls would fail too, if they would.
    stopped: str = ""
    #: Whether the spending cap is that reason.
    capped: bool = False

    @property
    def outcome(self) -> Outcome:
        """Failed where the reviewers that the user chose read nothing at all."""
        if all(run.outcome == "complete" for run in self.runs):
            return "complete"
        chosen = [run for run in self.runs if not run.reviewer.startswith(BUILTIN)]
        return "failed" if chosen and all(run.outcome == "failed" for run in chosen) else "incomplete"

    @property
    def problems(self) -> list[Problem]:
        """Each names its reviewer, unless it starts with the model's name already."""
        return [
            problem
            if problem.message.startswith(f"{model_of(run.reviewer)} ")
            else Problem(f"{run.reviewer}: {problem.message}", problem.paths)
            for run in self.runs
            for problem in run.problems
        ]

    @property
    def not_reviewed(self) -> list[str]:
        """The files that a reviewer failed on."""
        return sorted({path for problem in self.problems for path in problem.paths})

    @property
    def invalid_location(self) -> int:
        return sum(run.invalid_location for run in self.runs)

    def blocking(self, threshold: Severity) -> list[Finding]:
        """The findings that stop a push or fail a build."""
        return [finding for finding in self.findings if at_least(finding.severity, threshold)]

    def to_json(self) -> dict[str, Any]:
        return {
            "checkpoint": self.checkpoint.id,
            "title": self.checkpoint.title,
            "outcome": self.outcome,
            "files": [file.to_json() for file in self.checkpoint.listed],
            "findings": [finding.to_json() for finding in self.findings],
            "hidden": len(self.hidden),
            "invalid_location": self.invalid_location,
            "unread": list(self.unread),
            "not_reviewed": self.not_reviewed,
            "problems": [{"message": problem.message, "paths": list(problem.paths)} for problem in self.problems],
            "notices": list(self.notices),
            "runs": [
                {name: getattr(run, name) for name in ("id", "reviewer", "outcome", "claims", "invalid_location")}
                | {"exploratory": is_exploratory(run.reviewer), "settings": run.settings, "cost": asdict(run.usage)}
                for run in self.runs
            ],
            "cost": asdict(self.usage),
        }


@dataclass(frozen=True)
class Preview:
    checkpoint: Checkpoint
    reviewer: str
    #: Where the prompts would go, or None for this machine.
    destination: str | None
    #: The instructions, which every request repeats.
    system: str
    requests: int
    #: One for each request, or a sample of them.
    prompts: tuple[str, ...]
    #: Unchanged files that the prompts quote from.
    context_files: tuple[str, ...]
    tokens: int
    #: For the first pass, with answers of the usual length, as if none were stored. None where the price is unknown.
    dollars: float | None
    cap: float
    problems: tuple[Problem, ...]
    #: Whether each finding takes further requests, to check or to verify it.
    has_second_pass: bool

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(file.path for file in self.checkpoint.included)

    @property
    def summary(self) -> str:
        if self.dollars is None:
            cost = "an unknown price"
        else:
            cost = f"about {money(self.dollars)}" if self.dollars else "free"
        more = ", then more for each finding" if self.has_second_pass else ""
        return (
            f"{count(self.requests, 'request')} to {self.destination or 'this machine'}, "
            f"about {self.tokens:,} tokens: {cost}{more}. The spending cap is {money(self.cap)}."
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "checkpoint": self.checkpoint.id,
            "files": [file.to_json() for file in self.checkpoint.listed],
            "problems": [asdict(problem) for problem in self.problems],
            "reviewer": self.reviewer,
            "destination": self.destination,
            "context_files": self.context_files,
            "requests": self.requests,
            "tokens": self.tokens,
            "dollars": self.dollars,
            "cap": self.cap,
            "system": self.system,
            "prompts": self.prompts,
        }
