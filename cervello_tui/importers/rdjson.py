"""Reads reviewdog's diagnostics: rdjson (one object with a list of them) and rdjsonl (one a line)."""

from pydantic import BaseModel, ConfigDict, Field

from cervello_tui.importers.categories import category_of
from cervello_tui.importers.json_input import Value
from cervello_tui.importers.result import MAX_TITLE, Place, Reading, Result, clipped, last_line, title_and_explanation

# The format is defined in protobuf, which also writes a severity as its number.
_ERROR = ("ERROR", "1")
_UNNAMED = "reviewdog"


class _Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)


class _Position(_Part):
    line: int = 0
    column: int = 0


class _Range(_Part):
    start: _Position = Field(default_factory=_Position)
    end: _Position = Field(default_factory=_Position)


class _Location(_Part):
    path: str = ""
    range: _Range = Field(default_factory=_Range)


class _Source(_Part):
    name: str = ""


class _Code(_Part):
    value: str = ""
    url: str = ""


class _Suggestion(_Part):
    text: str = ""


class _Defaults(_Part):
    """What a list of diagnostics may set for all of them."""

    source: _Source = Field(default_factory=_Source)
    severity: str = ""


class _Diagnostic(_Defaults):
    message: str
    location: _Location = Field(default_factory=_Location)
    code: _Code = Field(default_factory=_Code)
    suggestions: tuple[_Suggestion, ...] = ()


def read(value: Value, reading: Reading) -> None:
    defaults = value.parse(_Defaults)
    reading.tools.append(clipped(defaults.source.name, MAX_TITLE) or _UNNAMED)
    for diagnostic in value.each("diagnostics"):
        reading.add(result(diagnostic, reading.tools[-1], defaults.severity[:20]), diagnostic)


def result(value: Value, tool: str = _UNNAMED, severity: str = "") -> Result:
    diagnostic = value.parse(_Diagnostic)
    start, end = diagnostic.location.range.start, diagnostic.location.range.end
    # Zero is protobuf's way to leave a number out.
    lines = (start.line or None, last_line(start.line, end.line or None, end.column))
    title, explanation = title_and_explanation(diagnostic.message, diagnostic.code.url)
    rule = clipped(diagnostic.code.value, MAX_TITLE)
    return Result(
        tool=clipped(diagnostic.source.name, MAX_TITLE) or tool,
        places=(Place((diagnostic.location.path,), *lines),) if diagnostic.location.path else (),
        title=title,
        explanation=explanation,
        suggestion=clipped("\n".join(filter(None, (suggestion.text for suggestion in diagnostic.suggestions)))),
        rule=rule,
        category=category_of(rule),
        severity="major" if (diagnostic.severity or severity).upper() in _ERROR else "minor",
    )
