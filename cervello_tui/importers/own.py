"""Reads `finding.v1`: our own JSON output, and the simplest format for a script to write."""

from typing import Annotated

from pydantic import BaseModel, Field

from cervello_tui.domain.finding import Category, Severity
from cervello_tui.importers.json_input import ANY_SPELLING, Value
from cervello_tui.importers.result import MAX_TITLE, Place, Result, clipped, title_and_explanation


class _Location(BaseModel):
    path: str
    start_line: int
    end_line: int | None = None


class _Finding(BaseModel):
    """`id`, `status`, `label` and `evidence` are left unread on purpose."""

    location: _Location
    title: str
    reviewer: str = ""
    category: Annotated[Category, ANY_SPELLING] = "other"
    severity: Annotated[Severity, ANY_SPELLING] = "minor"
    explanation: str = ""
    suggestion: str = ""
    rule: str = ""
    confidence: float | None = Field(default=None, ge=0, le=1, allow_inf_nan=False)
    lifecycle: str = "open"


def result(value: Value) -> Result:
    finding = value.parse(_Finding)
    title, explanation = title_and_explanation(finding.title, finding.explanation)
    return Result(
        tool=clipped(finding.reviewer, MAX_TITLE) or "findings",
        places=(Place((finding.location.path,), finding.location.start_line, finding.location.end_line),),
        title=title,
        explanation=explanation,
        suggestion=clipped(finding.suggestion),
        rule=clipped(finding.rule, MAX_TITLE),
        category=finding.category,
        severity=finding.severity,
        confidence=finding.confidence,
        # Their lines are those of code that has since changed or moved.
        withdrawn="outdated" if finding.lifecycle in ("stale", "superseded") else "",
    )
