"""Findings: what a reviewer claims, and what has happened to the claim since."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, get_args

from cervello_tui.domain.label import Label, Mark, MarkKind, Verdict, latest, owners_verdict
from cervello_tui.domain.reviewer import MISSED

Category = Literal[
    "logic",
    "boundary",
    "concurrency",
    "security",
    "authorization",
    "api_contract",
    "idempotency",
    "transaction",
    "error_handling",
    "resource",
    "performance",
    "tests",
    "maintainability",
    "other",
]
Severity = Literal["critical", "major", "minor"]
Status = Literal["suspected_defect", "verified_defect", "verification_gap"]
Lifecycle = Literal["open", "stale", "superseded", "dismissed"]
CATEGORIES: tuple[Category, ...] = get_args(Category)
SEVERITIES: tuple[Severity, ...] = get_args(Severity)

#: Categories under which two reviewers can fairly file one defect.
CATEGORY_PAIRS: tuple[tuple[Category, Category], ...] = (
    ("logic", "boundary"),
    ("logic", "api_contract"),
    ("security", "authorization"),
    ("idempotency", "transaction"),
    ("concurrency", "transaction"),
    ("concurrency", "idempotency"),
    ("error_handling", "resource"),
    ("error_handling", "transaction"),
    ("performance", "resource"),
)


def compatible(first: Category, second: Category) -> bool:
    return first == second or (first, second) in CATEGORY_PAIRS or (second, first) in CATEGORY_PAIRS


def at_least(severity: Severity, threshold: Severity) -> bool:
    return SEVERITIES.index(severity) <= SEVERITIES.index(threshold)


class Location(NamedTuple):
    """Lines on the new side, inclusive."""

    path: str
    start_line: int
    end_line: int

    @property
    def lines(self) -> tuple[int, int]:
        return self.start_line, self.end_line

    def __str__(self) -> str:
        return f"{self.path}:{self.start_line}" + (f"-{self.end_line}" if self.end_line > self.start_line else "")


@dataclass(frozen=True)
class Evidence:
    kind: Literal["test", "trace", "check"]
    #: One line that says what this shows.
    summary: str = ""
    command: str = ""
    exit_code: int | None = None
    output: str = ""
    #: What a reproduction that ran makes of the finding. Only our own sandbox sets it.
    status: Status | None = None
    #: Further named texts, such as a test's source. Every surface shows them under these names.
    details: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Claim:
    """What a reviewer says."""

    location: Location
    category: Category
    severity: Severity
    title: str
    explanation: str = ""
    suggestion: str = ""
    confidence: float | None = None
    evidence: tuple[Evidence, ...] = ()
    #: A static check's rule id.
    rule: str = ""
    #: Why a second pass rejected the claim. Empty where it stands.
    refutation: str = ""
    #: The model call that made the claim.
    call: str | None = None

    @property
    def status(self) -> Status:
        """One reproduction is proof, whatever other attempts did. Short of that, the latest attempt counts."""
        attempts = [item.status for item in self.evidence if item.status]
        if "verified_defect" in attempts:
            return "verified_defect"
        return attempts[-1] if attempts else "suspected_defect"


@dataclass(frozen=True, kw_only=True)
class Finding(Claim):
    """A stored claim. Records of one alarm, raised again as the code moves, share their labels and marks."""

    id: str
    alarm: str
    checkpoint: str
    reviewer: str
    run: str | None = None
    labels: tuple[Label, ...] = ()
    marks: tuple[Mark, ...] = ()
    #: Its alarm has an earlier record.
    repeated: bool = False
    #: The same reviewer has raised this alarm again since.
    superseded: bool = False
    #: The cited code has changed since.
    stale: bool = False

    @cached_property
    def label(self) -> Verdict | None:
        return owners_verdict(self.labels)

    @property
    def prelabels(self) -> dict[str, Label]:
        """By pre-labeler. A surface that shows one must first call `engine.labelling.reveal`."""
        return latest(self.labels, "model")

    def wants_prelabel(self, labeler: str) -> bool:
        """Whether it has yet to judge this. A missed defect is the owner's own, so it never does."""
        return self.reviewer != MISSED and labeler not in self.prelabels

    def shown_to(self, owner: str) -> set[str]:
        """The pre-labelers whose answers this owner has been shown."""
        return {mark.text for mark in self.marks if mark.kind == "shown" and mark.by == owner}

    def influences_on(self, owner: str) -> set[str]:
        """The pre-labelers that can sway this owner: those shown to them, and those behind a teammate's label.

        A teammate's label is always in view, so one that was made after a pre-label passes that answer on.
        """
        teammates = (label for by, label in latest(self.labels, "owner").items() if by != owner)
        return self.shown_to(owner).union(*(label.seen for label in teammates))

    @property
    def shown(self) -> tuple[str, ...]:
        """The pre-labelers whose answers have been shown to anyone."""
        return tuple(sorted({mark.text for mark in self.marks if mark.kind == "shown"}))

    @property
    def note(self) -> str:
        mark = self._last("note")
        return mark.text if mark else ""

    @property
    def verb(self) -> Mark | None:
        """The confirmation or dismissal in force."""
        mark = self._last("confirm", "dismiss", "restore")
        return mark if mark and mark.kind != "restore" else None

    @property
    def confirmed(self) -> bool:
        return self.verb is not None and self.verb.kind == "confirm"

    @property
    def lifecycle(self) -> Lifecycle:
        if self.superseded:
            return "superseded"
        if self.stale:
            return "stale"
        return "dismissed" if self.verb and self.verb.kind == "dismiss" else "open"

    @property
    def hidden(self) -> bool:
        """Whether default views leave it out: dismissed, refuted, or a known false alarm raised again."""
        if self.verb:
            return self.verb.kind == "dismiss"
        if self.label == "false_positive" and self.repeated:
            return True
        return bool(self.refutation) and self.label != "real"

    @property
    def set_aside(self) -> bool:
        """Whether a review's report leaves it out. That includes the very record that was labelled false."""
        return self.hidden or self.label == "false_positive"

    def _last(self, *kinds: MarkKind) -> Mark | None:
        return next((mark for mark in reversed(self.marks) if mark.kind in kinds), None)

    def to_json(self) -> dict[str, Any]:
        """`finding.v1`. Pre-labels are left out, so that reading it keeps the owner blind."""
        return {
            "schema": "finding.v1",
            "id": self.id,
            "checkpoint": self.checkpoint,
            "reviewer": self.reviewer,
            "status": self.status,
            "lifecycle": self.lifecycle,
            "location": self.location._asdict(),
            "category": self.category,
            "severity": self.severity,
            "title": self.title,
            "explanation": self.explanation,
            "suggestion": self.suggestion,
            "confidence": self.confidence,
            "evidence": [asdict(item) for item in self.evidence],
            "rule": self.rule or None,
            "refutation": self.refutation or None,
            "label": self.label,
            "note": self.note or None,
            "confirmed": self.confirmed,
        }


def gravest_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))
