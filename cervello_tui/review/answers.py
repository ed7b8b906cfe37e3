"""What a reviewing model answers, and the claims that are left once its places are checked."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator

from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.finding import CATEGORIES, Category, Claim, Location, Severity
from cervello_tui.domain.text import one_line
from cervello_tui.providers.fields import ANY_CASE, about
from cervello_tui.review.quotes import locate

_OR_OTHER = BeforeValidator(lambda category: category if category in CATEGORIES else "other")
#: Asked for in the schema, but an answer without one of them is still of use.
_WANTED = ("quote", "suggestion", "confidence")


def _require_all(schema: dict[str, Any]) -> None:
    schema["required"] = list(schema["properties"])
    for name in _WANTED:
        del schema["properties"][name]["default"]


class Suspicion(BaseModel, json_schema_extra=_require_all):
    path: str
    quote: str = about(300, default="")
    start_line: int
    end_line: int
    title: str = about(120)
    explanation: str = about(900)
    suggestion: str = about(400, default="")
    category: Annotated[Category, _OR_OTHER, ANY_CASE]
    severity: Annotated[Severity, ANY_CASE]
    confidence: float | None = None


class Review(BaseModel):
    findings: list[Suspicion]


class Check(BaseModel):
    reason: str = about(400)
    verdict: Annotated[Literal["stands", "refuted"], ANY_CASE]


def narrowed(paths: list[str], last_line: int, changed_lines: int) -> dict[str, Any]:
    """`Review`'s schema for one part. Without such bounds a small model invents files, or never stops."""
    schema = Review.model_json_schema()
    fields = schema["$defs"]["Suspicion"]["properties"]
    fields["path"]["enum"] = paths
    for name in ("start_line", "end_line"):
        fields[name] |= {"minimum": 1, "maximum": last_line}
    # Past this many, an answer would be cut off anyway; that fails the part, where a bound would pass for the end.
    if changed_lines < 50:
        schema["properties"]["findings"]["maxItems"] = changed_lines + 1
    return schema


def claims_in(review: Review, checkpoint: Checkpoint, call: str) -> list[Claim]:
    """The findings whose place and quote exist."""
    return [
        Claim(
            location=location,
            category=said.category,
            severity=said.severity,
            title=one_line(said.title) or "Untitled finding",
            explanation=said.explanation.strip(),
            suggestion=said.suggestion.strip(),
            confidence=said.confidence if said.confidence is not None and 0 <= said.confidence <= 1 else None,
            call=call,
        )
        for said in review.findings
        if (location := locate(checkpoint, Location(said.path, said.start_line, said.end_line), said.quote))
    ]
