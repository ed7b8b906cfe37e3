"""What a run's findings would score if they were placed at random on the changed lines."""

import random
from collections.abc import Sequence
from functools import lru_cache

from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.evaluation import Defect
from cervello_tui.domain.finding import Category, Claim, Location
from cervello_tui.evaluation.grading import fits, is_near, match

DRAWS = 1000
#: Each changed line, as a path and a number.
Lines = tuple[tuple[str, int], ...]


def changed_lines(checkpoint: Checkpoint) -> Lines:
    return tuple((file.path, line) for file in checkpoint.included for line in sorted(file.diff.changed_lines))


def expected_hits(defects: tuple[Defect, ...], claims: Sequence[Claim], lines: Lines) -> float:
    """Each finding keeps its category and its length, since a wide finding is luckier."""
    shapes = sorted((claim.location.end_line - claim.location.start_line, claim.category) for claim in claims)
    return _mean_hits(defects, tuple(shapes), lines) if defects and claims and lines else 0.0


@lru_cache(maxsize=4096)
def _mean_hits(defects: tuple[Defect, ...], shapes: tuple[tuple[int, Category], ...], lines: Lines) -> float:
    lucky = {shape: _lucky_places(defects, *shape, lines) for shape in set(shapes)}
    hopeful = [(lucky[length, category], category) for length, category in shapes if lucky[length, category]]
    if len(hopeful) < 2:
        return sum(len(places) / len(lines) for places, _ in hopeful)
    # Findings compete for defects, so the mean is simulated. Only the draws that land near one need matching.
    draw, hits = random.Random(0).random, 0
    for _ in range(DRAWS):
        # Each finding draws one of the changed lines. Its lucky places stand for the first of those.
        landed = [(places[at], kind) for places, kind in hopeful if (at := int(draw() * len(lines))) < len(places)]
        hits += len(match(defects, landed)) if len(landed) > 1 else len(landed)
    return hits / DRAWS


def _lucky_places(defects: Sequence[Defect], extra: int, category: Category, lines: Lines) -> list[Location]:
    """The places, centred on a changed line, at which such a finding would hit."""
    fitting = [defect for defect in defects if fits(defect, category)]
    paths = {defect.location.path for defect in fitting}
    places = (Location(path, line - extra // 2, line - extra // 2 + extra) for path, line in lines if path in paths)
    return [place for place in places if any(is_near(defect, place) for defect in fitting)]
