"""The fields of a `labels.v1` line. Unknown ones are ignored, and null means absent."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from cervello_tui.domain.change import Exclusion, FileStatus
from cervello_tui.domain.finding import Category, Severity
from cervello_tui.domain.label import FIRST_DATE, LabelKind, Verdict
from cervello_tui.domain.label_file import microseconds
from cervello_tui.domain.run import Outcome
from cervello_tui.domain.text import one_line
from cervello_tui.importers.json_input import ANY_SPELLING

#: Labels or marks on one line.
_MAX_LOG = 1000


def _name(text: str) -> str:
    return text if text.isprintable() and "  " not in text else one_line(text)


def _plausible(time: datetime) -> datetime:
    if time.year >= 9999 or (time.year <= 1970 and microseconds(time) < FIRST_DATE):
        raise ValueError("should be a time between 1970 and 9998")
    return time


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300), AfterValidator(_name)]
Time = Annotated[datetime, AfterValidator(_plausible)]
Count = Annotated[int, Field(ge=0, lt=1 << 40)]
Amount = Annotated[float, Field(ge=0, lt=1 << 40)]
LineNumber = Annotated[int, Field(ge=1, lt=1 << 40)]
Hash = Annotated[str, StringConstraints(pattern="^[0-9a-f]{0,64}$")]


class _Fields(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)


class LabelFields(_Fields):
    by: Name
    kind: Annotated[LabelKind, ANY_SPELLING]
    #: It may not be left out: a misspelt key would otherwise take a label back.
    label: Annotated[Literal[Verdict, "withdrawn"], ANY_SPELLING]
    blind: bool = True
    seen: tuple[Name, ...] = ()
    at: Time | None = None
    reason: str = ""


class MarkFields(_Fields):
    kind: Annotated[Literal["note", "confirm", "dismiss", "restore", "shown"], ANY_SPELLING]
    by: Name
    text: str = ""
    at: Time | None = None


class ReadFields(_Fields):
    kind: Annotated[Literal["read", "unread"], ANY_SPELLING]
    by: Name
    at: Time | None = None


class RunFields(_Fields):
    id: Name
    reviewer: Name
    outcome: Annotated[Outcome, ANY_SPELLING]
    claims: Count = 0
    invalid_location: Count = 0
    input_tokens: Count = 0
    output_tokens: Count = 0
    dollars: Amount | None = None
    seconds: Amount = 0
    at: Time | None = None


class FileFields(_Fields):
    path: str
    old_path: str | None = None
    status: FileStatus
    added: Count | None = None
    removed: Count | None = None
    excluded: Exclusion | None = None
    executable: bool = False
    digest: Hash = ""
    adds_secret: Hash = ""
    diff: str = ""
    diff_base64: str = ""


class CodeFields(_Fields):
    base: Hash | None = None
    head: Hash | None = None
    title: str = ""
    guidelines: str = ""
    files: list[FileFields]


class ChangeFields(_Fields):
    id: Name
    runs: tuple[RunFields, ...] = ()
    marks: tuple[ReadFields, ...] = Field(default=(), max_length=_MAX_LOG)
    code: CodeFields | None = None


class LocationFields(_Fields):
    path: str = Field(min_length=1)
    start_line: LineNumber
    end_line: LineNumber | None = None


class EvidenceFields(_Fields):
    """`status` is left unread on purpose: only a reproduction that ran here verifies a finding."""

    kind: Literal["test", "trace", "check"]
    summary: str = ""
    command: str = ""
    exit_code: int | None = None
    output: str = ""
    details: dict[str, str] = Field(default_factory=dict)


class ChangesLine(_Fields):
    version: Annotated[Literal["labels.v1"], ANY_SPELLING] = Field(alias="schema")
    changes: tuple[ChangeFields, ...] = ()


class FindingLine(ChangesLine):
    id: Name
    change: Name
    reviewer: Name
    location: LocationFields
    category: Annotated[Category, ANY_SPELLING]
    severity: Annotated[Severity, ANY_SPELLING] | None = None
    title: str
    labels: list[LabelFields] = Field(max_length=_MAX_LOG)
    marks: tuple[MarkFields, ...] = Field(default=(), max_length=_MAX_LOG)
    alarm: Name | None = None
    run: Name | None = None
    rule: str = ""
    confidence: float | None = Field(default=None, ge=0, le=1)
    explanation: str = ""
    refutation: str = ""
    suggestion: str = ""
    evidence: tuple[EvidenceFields, ...] = ()
