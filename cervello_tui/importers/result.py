"""What every format is read into: a tool's results, before their places are checked."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from cervello_tui.domain.diff import Side
from cervello_tui.domain.finding import Category, Severity
from cervello_tui.domain.masking import mask_text
from cervello_tui.importers.json_input import Value

MAX_RESULTS = 500_000
MAX_TITLE = 200
MAX_TEXT = 20_000


class Offsets(NamedTuple):
    unit: Literal["char", "byte"]
    start: int
    length: int


class Place(NamedTuple):
    """Where a tool says that a result is. With no line and no offsets, it means the whole file."""

    #: The ways to read its path, likeliest first.
    paths: tuple[str, ...]
    start_line: int | None = None
    end_line: int | None = None
    offsets: Offsets | None = None
    side: Side = "new"
    #: The code on its last line, where the tool quotes it.
    quote: str | None = None
    #: The lines are those of an earlier commit, so they count only where the quote bears them out.
    outdated: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """It has no status, label or evidence: a file cannot vouch for itself."""

    tool: str
    places: tuple[Place, ...]
    title: str
    explanation: str = ""
    suggestion: str = ""
    rule: str = ""
    category: Category = "other"
    severity: Severity = "minor"
    confidence: float | None = None
    #: Why the tool itself does not stand by it, such as `suppressed`. Empty where it does.
    withdrawn: str = ""


@dataclass
class Reading:
    """Everything that a file says."""

    results: list[Result] = field(default_factory=list)
    #: Tools that say they ran, perhaps with no result.
    tools: list[str] = field(default_factory=list)
    #: Those of them that say they did not finish.
    failed: set[str] = field(default_factory=set)

    def add(self, result: Result, source: Value) -> None:
        if len(self.results) >= MAX_RESULTS:
            raise source.error(f"more than {MAX_RESULTS:,} results, which is the limit for one file")
        self.results.append(result)


def clipped(text: str, limit: int = MAX_TEXT) -> str:
    text = text.replace("\r\n", "\n").strip()
    # Masking comes first, since half a key would no longer be recognised.
    return text if len(text) <= limit else mask_text(text[: limit + 4000])[: limit - 1].rstrip() + "…"


def title_and_explanation(message: str, *more: str) -> tuple[str, str]:
    """The message's first line as a title, and whatever that leaves unsaid."""
    message = clipped(message)
    first, _, rest = message.partition("\n")
    title = clipped(first, MAX_TITLE)
    parts = (rest.strip() if title == first.strip() else message, *more)
    return title or "No message", clipped("\n\n".join(part for part in parts if part and part != title))


def last_line(start_line: int | None, end_line: int | None, end_column: int | None) -> int | None:
    """A range that stops before a line's first column does not include that line."""
    return end_line - 1 if start_line and end_line and end_line > start_line and end_column == 1 else end_line
