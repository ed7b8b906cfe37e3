"""What the tools return. Every finding goes through `Finding.to_json`, which holds no pre-label."""

from typing import Any

from pydantic import BaseModel, Field

from cervello_tui.domain.finding import Category, Finding, Lifecycle, Severity, Status
from cervello_tui.domain.label import Verdict
from cervello_tui.domain.run import Outcome

#: A list of paths is cut to this, so that a big change cannot flood an agent's context.
MOST_PATHS = 50


class Place(BaseModel):
    path: str
    start_line: int
    end_line: int


class FindingResult(BaseModel, extra="allow"):
    """`finding.v1`."""

    id: str
    reviewer: str
    status: Status
    lifecycle: Lifecycle
    location: Place
    category: Category
    severity: Severity
    title: str
    explanation: str
    suggestion: str
    confidence: float | None = Field(description="Reported by the model, not measured.")
    evidence: list[dict[str, Any]]
    label: Verdict | None = Field(description="The owner's verdict.")
    confirmed: bool
    marked_by: str | None = Field(description="Who confirmed or dismissed it.")
    reason: str | None = Field(description="The reason that they gave.")


class Explained(FindingResult):
    code: str = Field(description="The cited lines and a few around them, as they were reviewed.")


class Page(BaseModel):
    checkpoint: str
    title: str
    findings: list[FindingResult] = Field(description="Gravest first. `explain` gives their evidence in full.")
    total: int
    hidden: int = Field(description="Left out as dismissed, refuted or known to be false.")
    next_cursor: str | None = Field(description="Pass it to `findings` for the next page.")


class Reviewed(Page):
    outcome: Outcome = Field(description="Anything but `complete` is not a clean review.")
    problems: list[str]
    not_reviewed: list[str] = Field(description=f"Files that a reviewer failed on; the first {MOST_PATHS}.")
    unread: list[str] = Field(description=f"Files checked only for secrets; the first {MOST_PATHS}.")
    files: list[dict[str, Any]] = Field(description=f"The first {MOST_PATHS} changed files, excluded ones first.")
    file_count: int
    invalid_location: int
    notices: list[str]
    dollars: float | None


def fields_of(finding: Finding) -> dict[str, Any]:
    verb = finding.verb
    return finding.to_json() | {"marked_by": verb and verb.by, "reason": (verb and verb.text) or None}


def whole(finding: Finding) -> FindingResult:
    return FindingResult(**fields_of(finding))


def brief(finding: Finding) -> FindingResult:
    """Without the tests and output behind it."""
    fields = fields_of(finding)
    kept = ("kind", "summary", "command", "exit_code")
    fields["evidence"] = [{name: item[name] for name in kept} for item in fields["evidence"]]
    return FindingResult(**fields)
