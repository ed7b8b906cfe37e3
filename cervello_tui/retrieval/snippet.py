"""Snippets, and how the best of them are fitted into a budget."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cervello_tui.domain.diff import merge_ranges
from cervello_tui.domain.finding import Location
from cervello_tui.domain.text import one_line
from cervello_tui.providers.prompts import estimate_tokens
from cervello_tui.retrieval.source import Source

#: Below this score a passage is more likely to distract than to help, however much room is left.
_WORTH_READING = 0.04
_MAX_LINE = 240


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
    """The best passages that fit, best first. No line comes twice, and none that is already shown."""
    taken: dict[str, set[int]] = defaultdict(set, {path: set(lines) for path, lines in shown.items()})
    sized = [
        (passage, _cost(_snippets(passage, taken[passage.source.path])))
        for passage in passages
        if passage.score >= _WORTH_READING
    ]
    # Length counts against a passage, though less than in proportion: a long one also tells more.
    sized.sort(key=lambda item: (-item[0].score / (item[1] + 50) ** 0.5, item[0].source.path, item[0].spans[0].start))
    chosen: list[Snippet] = []
    for passage, _ in sized:
        snippets = _snippets(passage, taken[passage.source.path])
        if (cost := _cost(snippets)) <= budget_tokens:
            budget_tokens -= cost
            chosen += snippets
            taken[passage.source.path].update(*passage.spans)
    return chosen


def _cost(snippets: list[Snippet]) -> int:
    return sum(estimate_tokens(snippet.render()) for snippet in snippets)


def _snippets(passage: Passage, taken: set[int]) -> list[Snippet]:
    lines = passage.source.lines
    free = [range(line, line + 1) for span in passage.spans for line in span if line not in taken]
    snippets = []
    for span in merge_ranges(free):
        if filled := [line for line in span if 1 <= line <= len(lines) and lines[line - 1].strip()]:
            cut = (
                line if len(line) <= _MAX_LINE else f"{line[:_MAX_LINE]}…" for line in lines[filled[0] - 1 : filled[-1]]
            )
            snippets.append(
                Snippet(Location(passage.source.path, filled[0], filled[-1]), passage.reason, "\n".join(cut))
            )
    return snippets
