"""Snippets, and how the best of them are fitted into a budget."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cervello_tui.domain.finding import Location
from cervello_tui.domain.text import one_line
from cervello_tui.providers.prompts import estimate_tokens
from cervello_tui.retrieval.source import Source

#: Below this score a passage is more likely to distract than to help, however much room is left.
_WORTH_READING = 0.04
_MAX_LINE = 240
#: After this many passages that did not fit, the budget is as good as spent.
_MISFITS = 20


@dataclass(frozen=True)
class Snippet:
    location: Location
    #: Why it was chosen, such as `defines Ledger.post`.
    reason: str
    text: str

    def render(self) -> str:
        """The snippet as a prompt shows it. This is what the budget counts."""
        numbered = (f"{number} {line}" for number, line in enumerate(self.text.split("\n"), self.location.start_line))
        return "\n".join([one_line(f"{self.location} ({self.reason})"), *map(str.rstrip, numbered), "", ""])


class Passage(NamedTuple):
    """Lines that stand or fall together, and how much a reviewer is likely to need them."""

    score: float
    source: Source
    spans: Sequence[range]
    reason: str


def pack(passages: Iterable[Passage], budget_tokens: int, shown: Mapping[str, Collection[int]]) -> list[Snippet]:
    """The best passages that fit, less the lines already shown. Files come best first, each in its own order."""
    # Length counts against a passage, though far less than in proportion: a long one also tells more.
    ranked = sorted(
        (passage for passage in passages if passage.score >= _WORTH_READING),
        key=lambda passage: (-passage.score / (sum(map(len, passage.spans)) + 6) ** 0.3, passage.source.path),
    )
    chosen: dict[str, list[Passage]] = defaultdict(list)
    snippets: dict[str, list[Snippet]] = {}
    costs: dict[str, int] = defaultdict(int)
    seen: dict[str, set[int]] = defaultdict(set, {path: set(lines) for path, lines in shown.items()})
    misfits = 0
    for passage in ranked:
        path = passage.source.path
        if not any(_is_new(passage.source, line, seen[path]) for span in passage.spans for line in span):
            continue
        more = _snippets([*chosen[path], passage], shown.get(path, ()))
        if (cost := _cost(more) - costs[path]) <= budget_tokens:
            budget_tokens -= cost
            costs[path] += cost
            chosen[path].append(passage)
            snippets[path] = more
            seen[path].update(*passage.spans)
        elif (misfits := misfits + 1) == _MISFITS:
            break
    return [snippet for of_file in snippets.values() for snippet in of_file]


def _is_new(source: Source, line: int, shown: Collection[int]) -> bool:
    return 1 <= line <= len(source.lines) and line not in shown and bool(source.lines[line - 1].strip())


def _cost(snippets: list[Snippet]) -> int:
    return sum(estimate_tokens(snippet.render()) for snippet in snippets)


def _snippets(passages: list[Passage], shown: Collection[int]) -> list[Snippet]:
    """One file's passages. Those with only empty lines between them join, under the best one's reason."""
    source = passages[0].source
    ranks = {
        line: rank
        for rank, passage in reversed(list(enumerate(passages)))
        for span in passage.spans
        for line in span
        if _is_new(source, line, shown)
    }
    runs: list[list[int]] = []
    for line in sorted(ranks):
        between = range(runs[-1][-1] + 1, line) if runs else ()
        if not runs or any(other in shown or source.lines[other - 1].strip() for other in between):
            runs.append([])
        runs[-1].append(line)
    return [quote(source, run[0], run[-1], passages[min(map(ranks.__getitem__, run))].reason) for run in runs]


def quote(source: Source, start_line: int, end_line: int, reason: str) -> Snippet:
    text = "\n".join(map(_cut, source.lines[start_line - 1 : end_line]))
    return Snippet(Location(source.path, start_line, end_line), reason, text)


def _cut(line: str) -> str:
    return line if len(line) <= _MAX_LINE else f"{line[:_MAX_LINE]}…"
