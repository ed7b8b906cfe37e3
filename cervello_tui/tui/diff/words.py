"""Which words changed between a removed line and the added line that replaces it."""

import re
from bisect import bisect_right
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate

from cervello_tui.domain.diff import FileDiff

Spans = tuple[tuple[int, int], ...]
_WORD = re.compile(r"\w+|\s+|.")
_LONGEST = 600
#: Below this likeness a line was rewritten, and marking its words would be noise.
_ALIKE = 0.5
#: How far from its own position in the edit a line's counterpart is looked for.
_REACH = 3


def changed_words(diff: FileDiff, row: int) -> Spans:
    edit = diff.edits[bisect_right(diff.edits, row, key=lambda edit: edit.start) - 1]
    middle = diff.kinds.find("+", edit.start, edit.stop)
    if middle <= edit.start:
        return ()
    removed, added = range(edit.start, middle), range(middle, edit.stop)
    own, others = (removed, added) if row < middle else (added, removed)
    other = _counterpart(diff, row, own, others)
    if other is None or _counterpart(diff, other, others, own) != row:
        return ()
    return _differences(diff.lines[min(row, other)], diff.lines[max(row, other)])[row >= middle]


def _counterpart(diff: FileDiff, row: int, own: range, others: range) -> int | None:
    offset = row - own.start
    near = others[max(0, offset - _REACH) : offset + _REACH + 1]
    words = _vocabulary(diff.lines[row])

    def likeness(other: int) -> float:
        theirs = _vocabulary(diff.lines[other])
        return 2 * len(words & theirs) / (len(words) + len(theirs) or 1)

    best = max(near, key=lambda other: (likeness(other), -abs(other - others.start - offset)), default=None)
    return best if best is not None and likeness(best) >= _ALIKE else None


@lru_cache(maxsize=256)
def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text) if len(text) <= _LONGEST else ())


@lru_cache(maxsize=256)
def _differences(old: str, new: str) -> tuple[Spans, Spans]:
    old_words, new_words = _WORD.findall(old), _WORD.findall(new)
    old_at, new_at = (list(accumulate(map(len, words), initial=0)) for words in (old_words, new_words))
    edits = [
        edit for edit in SequenceMatcher(None, old_words, new_words, autojunk=False).get_opcodes() if edit[0] != "equal"
    ]
    return (
        tuple((old_at[start], old_at[stop]) for _, start, stop, _, _ in edits),
        tuple((new_at[start], new_at[stop]) for _, _, _, start, stop in edits),
    )
