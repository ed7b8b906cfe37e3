"""Each round as a picture: the range that it began with, where it probed, and what was left."""

from collections.abc import Sequence
from typing import NamedTuple

from cervello_tui.bisect.knowledge import Knowledge

#: More than any terminal is wide.
_CELLS = 512
GOOD, OPEN, BAD = "g", "o", "b"


class Stage(NamedTuple):
    number: int
    #: How many commits could be the culprit when the round began.
    size: int
    #: Those commits, oldest first, as GOOD, OPEN or BAD. In a long range, one letter stands for several.
    cells: str
    #: Where each commit of the round lies, from 0 to 1. None for one outside the range.
    places: dict[str, float | None]


def stage(number: int, before: Knowledge, after: Knowledge, commits: Sequence[str]) -> Stage:
    window, left = before.candidates, set(after.candidates)
    letters = "".join([OPEN if commit in left else GOOD if commit in after.cleared else BAD for commit in window])
    index = {commit: place for place, commit in enumerate(window)}
    places = {commit: (index[commit] + 0.5) / len(window) if commit in index else None for commit in commits}
    return Stage(number, len(window), scaled(letters, min(len(letters), _CELLS)), places)


def scaled(cells: str, width: int) -> str:
    """Stretch or squeeze to a width. What is still open never drops out of sight."""
    starts = [column * len(cells) // width for column in range(width + 1)]
    groups = (cells[start : max(end, start + 1)] for start, end in zip(starts, starts[1:], strict=False))
    return "".join(OPEN if OPEN in group else group[len(group) // 2] for group in groups)
