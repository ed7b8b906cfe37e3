"""How much of what a reviewer needs to see, outside the change, a prompt really holds."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cervello_tui.domain.evaluation import Case, Defect
from cervello_tui.domain.finding import Location
from cervello_tui.domain.text import count
from cervello_tui.evaluation.document import Section
from cervello_tui.stats.intervals import Rate, proportion, rate_json
from cervello_tui.stats.wording import rate_text

#: By path, a file's lines.
Files = Mapping[str, Sequence[str]]


class Seen(NamedTuple):
    case: str
    need: Location
    #: Of its lines that are not empty.
    shown: int
    lines: int


def seen_in(prompts: Sequence[str], case: Case, files: Files) -> list[Seen]:
    return [
        Seen(case.id, need, *_shown(prompts, defect, need, files)) for defect in case.defects for need in defect.needs
    ]


def _shown(prompts: Sequence[str], defect: Defect, need: Location, files: Files) -> tuple[int, int]:
    """Only a request that also shows the defect counts, since each is answered on its own."""
    beside = [prompt for prompt in prompts if any(_holds(prompt, defect.location, files))]
    shown = max((sum(_holds(prompt, need, files)) for prompt in beside), default=0)
    return shown, len(_filled_lines(need, files))


def _holds(prompt: str, place: Location, files: Files) -> list[bool]:
    """For each line that is not empty, whether the prompt has its whole text, under its own number."""
    return [
        place.path in prompt and bool(re.search(rf"(?m)^ *{number} [+ \t]*{re.escape(text)}\s*$", prompt))
        for number, text in _filled_lines(place, files)
    ]


def _filled_lines(place: Location, files: Files) -> list[tuple[int, str]]:
    lines = enumerate(files[place.path][place.start_line - 1 : place.end_line], place.start_line)
    return [(number, text.strip()) for number, text in lines if text.strip()]


@dataclass(frozen=True)
class Coverage:
    strategy: str
    seen: Sequence[Seen]
    #: For each case, the tokens beyond those of the `diff` strategy.
    added_tokens: Sequence[int]

    @property
    def lines(self) -> tuple[Rate | None, int, int]:
        return _pooled([(each.case, each.shown, each.lines) for each in self.seen])

    @property
    def passages(self) -> tuple[Rate | None, int, int]:
        return _pooled([(each.case, each.shown == each.lines, 1) for each in self.seen])

    @property
    def lacking(self) -> list[Seen]:
        return [each for each in self.seen if each.shown < each.lines]


def _pooled(counts: Sequence[tuple[str, int, int]]) -> tuple[Rate | None, int, int]:
    shown, wanted = defaultdict[str, int](int), defaultdict[str, int](int)
    for case, k, n in counts:
        shown[case] += k
        wanted[case] += n
    return proportion((shown[case], n) for case, n in wanted.items()), sum(shown.values()), sum(wanted.values())


@dataclass(frozen=True)
class Retrieval:
    corpus_hash: str
    #: For each case, the tokens of all the files outside its change.
    outside_tokens: Mapping[str, int]
    strategies: Sequence[Coverage]

    def sections(self) -> list[Section]:
        table = [("Strategy", "Needed lines shown", "Passages shown whole", "Added tokens, mean", "Most")]
        for each in self.strategies:
            tokens = f"{sum(each.added_tokens) // len(each.added_tokens):,}", f"{max(each.added_tokens):,}"
            table.append((each.strategy, rate_text(*each.lines), rate_text(*each.passages), *tokens))
        sizes = self.outside_tokens.values()
        scope = (
            f"{count(len(sizes), 'cross-file case')}, corpus {self.corpus_hash}. "
            f"Their unchanged files hold {min(sizes):,} to {max(sizes):,} tokens."
        )
        lacking = [
            f"{seen.case}: {seen.need} ({seen.shown} of {count(seen.lines, 'line')} shown)"
            for each in self.strategies
            if each.strategy == "context"
            for seen in each.lacking
        ]
        found = [Section("What the prompts hold", table, [scope])]
        return [*found, Section("What context lacks", lines=lacking)] if lacking else found

    def to_json(self) -> dict[str, object]:
        strategies = [
            {
                "name": each.strategy,
                **{
                    name: {"rate": rate_json(rate), "shown": shown, "needed": needed}
                    for name, (rate, shown, needed) in (("lines", each.lines), ("passages", each.passages))
                },
                "added_tokens": dict(zip(self.outside_tokens, each.added_tokens, strict=True)),
                "lacking": [{"case": seen.case, "location": seen.need._asdict()} for seen in each.lacking],
            }
            for each in self.strategies
        ]
        return {"corpus_hash": self.corpus_hash, "outside_tokens": self.outside_tokens, "strategies": strategies}
