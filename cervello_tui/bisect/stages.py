"""Each round as a picture: the range that it began with, where it probed, and what was left."""

import math
from collections.abc import Sequence
from itertools import pairwise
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
    #: The cell of each commit of the round. None for one outside the range.
    places: dict[str, int | None]


def stage(number: int, before: Knowledge, after: Knowledge, commits: Sequence[str]) -> Stage:
    window, left = before.candidates, set(after.candidates)
    letters = "".join([OPEN if commit in left else GOOD if commit in after.cleared else BAD for commit in window])
    index = {commit: place for place, commit in enumerate(window)}
    size, width = len(window), min(len(window), _CELLS)
    places = {commit: columns_of(index[commit], size, width)[-1] if commit in index else None for commit in commits}
    return Stage(number, size, scaled(letters, width), places)


def columns_of(index: int, length: int, width: int) -> range:
    """Where `scaled` puts one of so many cells."""
    end = math.ceil((index + 1) * width / length)
    return range(min(math.ceil(index * width / length), end - 1), end)


def scaled(cells: str, width: int) -> str:
    """Stretch or squeeze to a width. What is still open never drops out of sight."""
    starts = [column * len(cells) // width for column in range(width + 1)]
    groups = (cells[start : max(end, start + 1)] for start, end in pairwise(starts))
    return "".join(OPEN if OPEN in group else group[len(group) // 2] for group in groups)
