"""Checks where each result points, so that every one is accounted for: placed, invalid or skipped."""

import os
import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from cervello_tui.checkpoint.tree import Tree
from cervello_tui.domain.diff import FileDiff, Side, side_of, unchanged_body
from cervello_tui.domain.finding import Claim, Location
from cervello_tui.importers.paths import Paths
from cervello_tui.importers.result import Offsets, Place, Result

#: Which results are taken.
Scope = Literal["changed lines", "changed files", "all files"]
_BATCH = 500


@dataclass
class Placed:
    """What became of one tool's results."""

    claims: list[Claim] = field(default_factory=list)
    #: What each result cited that does not exist.
    invalid: list[str] = field(default_factory=list)
    #: How many were left out, by reason.
    skipped: Counter[str] = field(default_factory=Counter)
    #: How many of the claims cite no line that the change touches.
    on_unchanged_lines: int = 0


@dataclass(frozen=True)
class Placement:
    by_tool: dict[str, Placed]
    #: Folders elsewhere that were read as the repository's root.
    foreign_roots: tuple[str, ...]


def place(
    results: Sequence[Result], tree: Tree, *, directory: Path | None = None, scope: Scope = "changed files"
) -> Placement:
    """`directory` is where the tool ran, where that may not be the root."""
    changed = tree.checkpoint.by_path
    known = changed.keys() | tree.unchanged.keys()
    cited = {path for result in results for place in result.places for path in place.paths}
    paths = Paths(cited, known, tree.repo.root, directory or tree.repo.root)
    resolved = {path: paths.resolve(path) for path in cited}
    by_tool: dict[str, Placed] = defaultdict(Placed)
    by_file: dict[str, list[tuple[Result, Place]]] = defaultdict(list)
    for result in results:
        placed = by_tool[result.tool]
        options = [(path, place) for place in result.places for each in place.paths if (path := resolved[each])]
        # Of a result's several places, take the first that is in the change.
        best = min(options, key=lambda option: (option[0] not in changed, option[0] not in known), default=None)
        if result.withdrawn:
            placed.skipped[result.withdrawn] += 1
        elif best is None or not (best[0] in known or os.path.lexists(tree.repo.root / best[0])):
            placed.invalid.append(_cited(result.places[0]) if result.places else "no location")
        elif best[0] not in changed and scope != "all files":
            placed.skipped["outside the change"] += 1
        else:
            by_file[best[0]].append((result, best[1]))
    for path, file in _files(tree, sorted(by_file)):
        for result, cited_place in by_file[path]:
            _settle(result, cited_place, path, file, by_tool[result.tool], scope)
    return Placement(dict(by_tool), tuple(sorted(paths.foreign_roots)))


class _File:
    """One file's lines, by number, offset or content."""

    def __init__(self, body: bytes) -> None:
        self._body = body
        self._diff = FileDiff(body)

    def lines(self, place: Place) -> tuple[int, int] | None:
        """The place's first and last line on the new side."""
        if place.offsets:
            return self._at_offsets(place.offsets)
        if place.start_line is None:
            return 1, 1
        start, end = place.start_line, max(place.start_line, place.end_line or 0)
        if place.quote is not None and not self._holds(place.side, end, place.quote):
            moved = self._numbers[place.side].get(place.quote.strip(), [])
            if len(moved) == 1 and place.quote.strip():
                start, end = max(1, start + moved[0] - end), moved[0]
            elif place.outdated:
                return None
        elif place.outdated and place.quote is None:
            return None
        last = len(self._diff.old_lines) if place.side == "old" else self._last_line
        if not 1 <= start <= last:
            return None
        # Tools often end a range just past the last line.
        end = min(end, last)
        return (self._from_old(start), self._from_old(end)) if place.side == "old" else (start, end)

    def is_changed(self, start_line: int, end_line: int) -> bool:
        return not self._diff.changed_lines.isdisjoint(range(start_line, end_line + 1))

    @cached_property
    def _last_line(self) -> int:
        return self._diff.last_line

    def _side(self, side: Side) -> list[str]:
        return self._diff.old_lines if side == "old" else self._diff.new_lines

    def _holds(self, side: Side, line: int, quote: str) -> bool:
        return 1 <= line <= len(self._side(side)) and self._side(side)[line - 1].strip() == quote.strip()

    @cached_property
    def _numbers(self) -> dict[Side, dict[str, list[int]]]:
        numbers: dict[Side, dict[str, list[int]]] = {"old": defaultdict(list), "new": defaultdict(list)}
        for side, by_text in numbers.items():
            for number, text in enumerate(self._side(side), 1):
                by_text[text.strip()].append(number)
        return numbers

    def _from_old(self, line: int) -> int:
        return self._diff.nearest_new_line(bisect_left(self._diff.old_numbers, line))

    @cached_property
    def _line_ends(self) -> dict[str, list[int]]:
        """The offset just past each line, in bytes and in characters."""
        content = side_of(self._body, "new")
        texts = {"byte": content.decode("latin-1"), "char": content.decode("utf-8-sig", "replace")}
        return {unit: [line.end() for line in re.finditer(r".*\n|.+", text)] or [0] for unit, text in texts.items()}

    def _at_offsets(self, offsets: Offsets) -> tuple[int, int] | None:
        ends = self._line_ends[offsets.unit]
        if offsets.start > ends[-1]:
            return None
        first, last = (offsets.start, offsets.start + max(offsets.length - 1, 0))
        return min(bisect_right(ends, first) + 1, len(ends)), min(bisect_right(ends, last) + 1, len(ends))


def _files(tree: Tree, paths: list[str]) -> Iterator[tuple[str, _File | None]]:
    """Each file in turn, so that only one is parsed at a time. None for one that is excluded or ignored."""
    changed = tree.checkpoint.by_path
    for start in range(0, len(paths), _BATCH):
        batch = paths[start : start + _BATCH]
        contents = tree.read(path for path in batch if path not in changed)
        for path in batch:
            if path in changed and not changed[path].excluded:
                yield path, _File(changed[path].body())
            else:
                yield path, _File(unchanged_body(contents[path])) if path in contents else None


def _settle(result: Result, place: Place, path: str, file: _File | None, placed: Placed, scope: Scope) -> None:
    if file is None:
        placed.skipped["in an excluded file"] += 1
    elif lines := file.lines(place):
        is_changed = file.is_changed(*lines)
        if is_changed or scope != "changed lines":
            placed.claims.append(_claim(result, Location(path, *lines)))
            placed.on_unchanged_lines += not is_changed
        else:
            placed.skipped["on unchanged lines"] += 1
    elif place.outdated:
        placed.skipped["outdated"] += 1
    else:
        placed.invalid.append(_cited(place))


def _claim(result: Result, location: Location) -> Claim:
    return Claim(
        location=location,
        category=result.category,
        severity=result.severity,
        title=result.title,
        explanation=result.explanation,
        suggestion=result.suggestion,
        confidence=result.confidence,
        rule=result.rule,
    )


def _cited(place: Place) -> str:
    return place.paths[0][:200] + ("" if place.start_line is None else f":{place.start_line}")
