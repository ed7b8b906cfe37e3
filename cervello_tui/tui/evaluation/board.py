"""The scoreboard: each configuration's intervals on one scale, above what chance would score."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from rich.style import Style

from cervello_tui.domain.spend import money
from cervello_tui.evaluation import sentences
from cervello_tui.evaluation.report import Row
from cervello_tui.evaluation.scores import Measure
from cervello_tui.stats.wording import DASH, percent, span
from cervello_tui.tui.canvas import Part
from cervello_tui.tui.line_list import RowParts
from cervello_tui.tui.metrics.drawing import interval_bar, padded
from cervello_tui.tui.palette import BOLD, Palette

_FIGURES, _COUNTS, _NOISE, _COST = 14, 9, 8, 18
_LEAST_BAR, _FAIR_BAR, _MOST_BAR = 6, 10, 31
_LEAST_NAME = 14


class Entry(NamedTuple):
    row: Row
    kind: Literal["score", "chance", "apart"]


def entries(rows: Sequence[Row], selected: Row | None, *, every_chance: bool) -> list[Entry]:
    found = []
    for index, row in enumerate(rows):
        if row.exploratory and not (index and rows[index - 1].exploratory):
            found.append(Entry(row, "apart"))
        found.append(Entry(row, "score"))
        if every_chance or row is selected:
            found.append(Entry(row, "chance"))
    return found


class Columns(NamedTuple):
    """Widths. What a narrow terminal has no room for is 0."""

    name: int
    bar: int
    counts: int
    noise: int
    cost: int

    @classmethod
    def fitting(cls, rows: Sequence[Row], width: int) -> "Columns":
        longest = max([_LEAST_NAME, *(len(_label(row)) for row in rows)])
        name = min(longest + 2, width - 2 * (_FIGURES + _LEAST_BAR + 1))
        spare = width - name - 2 * (_FIGURES + 1)
        # Each further column, in this order, is shown if it leaves both bars a fair width.
        taken = []
        for size in (2 * _COUNTS, _NOISE, _COST):
            taken.append(size if spare - size >= 2 * _FAIR_BAR else 0)
            spare -= taken[-1]
        counts, noise, cost = taken
        return cls(max(name, 8), max(_LEAST_BAR, min(_MOST_BAR, spare // 2)), counts // 2, noise, cost)


def _label(row: Row) -> str:
    return row.name.removeprefix("anthropic:")


def heading(columns: Columns) -> RowParts:
    measure = columns.bar + 1 + _FIGURES + columns.counts
    left = f" {'Configuration':<{columns.name}}{'Precision':<{measure}}{'Recall':<{measure}}"
    noise = f"{'Noise':>{_NOISE}}" if columns.noise else ""
    cost = f"{'p50':>8}{'Cost':>9} " if columns.cost else ""
    return [(left, BOLD)], [(noise + cost, BOLD)]


def parts(entry: Entry, columns: Columns, palette: Palette) -> RowParts:
    row, scored = entry.row, entry.row.quality
    if entry.kind == "apart":
        return [(sentences.EXPLORATORY, palette.yellow)], []
    if entry.kind == "chance":
        left: list[Part] = [(f"{'  by chance':<{columns.name}}", palette.muted)]
        for measure in (scored.chance_precision, scored.chance_recall):
            left += _measure(measure, columns, palette.muted, palette)
        return left, []
    left = [(padded(_label(row), columns.name - 2) + "  ", BOLD)]
    left += _measure(scored.precision, columns, palette.cyan + BOLD, palette)
    left += _measure(scored.recall, columns, palette.purple + BOLD, palette)
    noise = scored.precision.n - int(scored.precision.k)
    right: list[Part] = [(f"{noise:>{_NOISE},}", palette.yellow if noise else palette.muted)] if columns.noise else []
    if columns.cost:
        right.append((f"{sentences.seconds(row.cost.p50):>8}{money(row.cost.total.dollars):>9} ", palette.muted))
    return left, right


def _measure(measure: Measure, columns: Columns, ink: Style, palette: Palette) -> list[Part]:
    rate = measure.rate
    counts = sentences.counts(measure) if rate and columns.counts else ""
    return [
        *interval_bar(rate, columns.bar, ink, palette),
        (f" {percent(rate.value) if rate else DASH:>4}", ink),
        (f" {span(rate) if rate else '':<9}{counts:<{columns.counts}}", palette.muted),
    ]
