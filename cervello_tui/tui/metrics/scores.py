"""The two panes of interval bars: the reviewers, and one reviewer's categories or severities."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from rich.cells import cell_len
from rich.style import Style

from cervello_tui.domain.label import VERDICTS
from cervello_tui.domain.text import count
from cervello_tui.stats import sentences
from cervello_tui.stats.intervals import Rate
from cervello_tui.stats.precision import NOISE_LIMIT
from cervello_tui.stats.report import Report, Reviewer, Score
from cervello_tui.stats.wording import DASH, percent, span
from cervello_tui.tui.canvas import Part, width_of
from cervello_tui.tui.metrics.drawing import GAP, PERCENTS, Sheet, axis, interval_bar, padded, window
from cervello_tui.tui.metrics.view import View
from cervello_tui.tui.palette import BOLD, PLAIN, Palette
from cervello_tui.tui.text_pane import Paragraph, wrap
from cervello_tui.tui.triage.rows import SIGNS

_LEAST_BAR, _LEAST_NOTES = 14, 4
_LEAST_NAME, _MOST_NAME = 14, 44
#: What a row needs besides its name and the digits of its counts.
_LEAST_FIGURES = 44
_COUNTS = (" real", " false", " unsure", " unlabelled")
_SIGNS = tuple(f"  {SIGNS[verdict]}" for verdict in (*VERDICTS, None))
#: From this width on, the counts have words over them, and the reviewers have a column for their cost.
_WIDE = 150


class Column(NamedTuple):
    title: str
    cells: Sequence[Sequence[Part]]
    right: bool = False

    @property
    def width(self) -> int:
        return max([len(self.title), *map(width_of, self.cells)])

    def padded(self, parts: Sequence[Part], width: int) -> list[Part]:
        gap = (" " * (width - width_of(parts)), PLAIN)
        return [gap, *parts, (" ", PLAIN)] if self.right else [*parts, gap, GAP]


def reviewers_height(view: View, width: int, palette: Palette) -> int:
    """What the pane would like. It is the same whichever reviewer is selected, so that nothing jumps."""
    notes = (_notes(view.report, one, palette, width) for one in view.reviewers if view.report)
    return 3 + len(view.reviewers) + max((len(list(wrap(said, width - 2))) for said in notes), default=1)


def draw_reviewers(sheet: Sheet, view: View) -> None:
    palette, report, chosen = sheet.palette, view.report, view.reviewer
    about = f" · {sentences.summary(report)}" if report else ""
    sheet.heading(
        "Reviewers",
        [(view.scope, PLAIN), (about, palette.muted)],
        [(" 95% intervals ", palette.muted)] if sheet.width >= _WIDE else [],
    )
    if not report or not chosen:
        sheet.add()
        sheet.write([[(sentences.NOTHING_YET if report else "Counting…", palette.muted)]])
        return
    notes = _notes(report, chosen, palette, sheet.width)
    lines = len(list(wrap(notes, sheet.width - 2)))
    rows = min(len(view.reviewers), max(sheet.room - 1 - min(lines, _LEAST_NOTES), 1))
    _draw_scores(sheet, view.reviewers, chosen, rows, partial(setattr, view, "reviewer_name"))
    if sheet.room > lines:
        sheet.add()
    sheet.write(notes)


def draw_parts(sheet: Sheet, view: View) -> None:
    name = view.reviewer.name if view.reviewer else ""
    sheet.heading(f"By {view.by}", [(name, sheet.palette.muted)])
    if view.part:
        _draw_scores(sheet, view.parts, view.part, sheet.room - 1, partial(setattr, view, "part_name"))
    elif view.detail:
        sheet.write([[], [("It has raised nothing.", sheet.palette.muted)]])


def _notes(report: Report, reviewer: Reviewer, palette: Palette, width: int) -> list[Paragraph]:
    """The most needed first, since a small screen shows only the start."""
    said: list[Part] = []
    if not reviewer.checked_changes:
        said.append((sentences.NO_YARDSTICK, palette.muted))
    said.append((sentences.precision_comparison(report, reviewer), PLAIN))
    if any(one.tally.noisy for one in report.reviewers):
        said.append((f"! means {sentences.NOISY}.", palette.orange))
    said.append((sentences.refuting(reviewer), PLAIN))
    if width >= _WIDE and reviewer.recall.rate:
        said.append((sentences.UNKNOWN_DEFECTS, palette.muted))
    said.append((sentences.recall_caveat(reviewer), palette.muted))
    if report.changes > 1 and sentences.few_changes(report):
        said.append((sentences.FEW_CHANGES, palette.muted))
    if disputes := len(report.disagreements):
        said.append((f"Owners disagree on {count(disputes, 'finding')}, counted as unsure.", palette.yellow))
    paragraphs = [_figures(reviewer, palette, width), *([(text, ink)] for text, ink in said if text)]
    return [paragraph for paragraph in paragraphs if paragraph]


def _figures(reviewer: Reviewer, palette: Palette, width: int) -> list[Part]:
    """One line of what the table has no room for."""
    recall, cost, locations = reviewer.recall, reviewer.cost, reviewer.locations
    facts = []
    if width < _WIDE:
        facts.append(("recall ", sentences.recall_text(recall), " of known defects" if recall.rate else ""))
    if cost:
        runs = f", from {cost.real:,} real in {count(cost.runs, 'fully labelled run')}"
        facts.append(("cost per real finding ", sentences.cost_text(cost), runs))
    if locations.rate:
        facts.append(("invalid locations ", sentences.locations_text(locations), ""))
    parts: list[Part] = []
    for name, value, more in facts:
        parts += [(f" · {name}" if parts else name, palette.muted), (value, PLAIN), (more, palette.muted)]
    return parts


def _draw_scores(
    sheet: Sheet, scores: Sequence[Score], chosen: Score, rows: int, select: Callable[[str], object]
) -> None:
    palette = sheet.palette
    names = [sentences.reviewer_name(one.name) if isinstance(one, Reviewer) else one.name for one in scores]
    digits = sum(len(f"{max(numbers):,}") for numbers in zip(*(one.tally.counts for one in scores), strict=True))
    name_room = max(_LEAST_NAME, min(sheet.width // 3, sheet.width - digits - _LEAST_FIGURES, _MOST_NAME))
    name_width = min(max(map(cell_len, names)), name_room)
    columns = _columns(scores, palette, sheet.width - name_width - 3, wide=sheet.width >= _WIDE)
    widths = [column.width for column in columns]
    shown = window(scores.index(chosen), len(scores), rows)
    position = f"{scores.index(chosen) + 1} of {len(scores)} ↕" if len(shown) < len(scores) else ""
    titles = (
        column.padded([(column.title, palette.muted)], width) for column, width in zip(columns, widths, strict=True)
    )
    sheet.add([(f" {padded(position, name_width)}  ", palette.accent), *(part for title in titles for part in title)])
    for index in shown:
        selected = scores[index] is chosen
        active = selected and sheet.focused
        parts = [("▌" if selected else " ", palette.accent if active else palette.faint)]
        parts += [(padded(names[index], name_width), BOLD if selected else PLAIN), GAP]
        for column, width in zip(columns, widths, strict=True):
            parts += column.padded(column.cells[index], width)
        sheet.clickable(partial(select, scores[index].name))
        if active:
            # In 256 colours the selection is a grey, and so is this ink.
            parts = [(text, PLAIN if ink is palette.muted else ink) for text, ink in parts]
        sheet.add(parts, palette.selected if active else None)


def _columns(scores: Sequence[Score], palette: Palette, width: int, *, wide: bool) -> list[Column]:
    """As many as fit. The bars share what the others leave."""
    flags = [[(" !", palette.orange + BOLD)] if score.tally.noisy else [] for score in scores]
    rates = [[*_rate(score.tally.precision, palette), *flag] for score, flag in zip(scores, flags, strict=True)]
    inks = (palette.green, palette.red, palette.yellow, PLAIN)
    counts = [
        Column(title, [[(f"{n:,}", ink if n else palette.muted)] for n in numbers], right=True)
        for title, ink, numbers in zip(
            _COUNTS if wide else _SIGNS, inks, zip(*(one.tally.counts for one in scores), strict=True), strict=True
        )
    ]
    precision = Column(" Precision", rates)
    recall = Column("   Recall", [_recall(score, palette) for score in scores])
    costs = [[(sentences.cost_text(one.cost), PLAIN)] for one in scores if wide and isinstance(one, Reviewer)]
    spare = width - precision.width - 2 - sum(column.width + 1 for column in counts) - _LEAST_BAR - 2
    extras = []
    for column in (recall, Column("Cost per real finding", costs)):
        if column.cells and spare >= column.width + 2 + (0 if wide else _LEAST_BAR // 2):
            extras.append(column)
            spare -= column.width + 2
    measured = any(score.recall.rate for score in scores)
    recall_width = (spare - 2) * 2 // 5 if extras and measured and spare >= 2 * _LEAST_BAR else 0
    bar_width = max(6, _LEAST_BAR + spare - (recall_width + 2 if recall_width else 0))
    bars = [
        interval_bar(score.tally.precision, bar_width, _ink(score, palette), palette, rule=1 - NOISE_LIMIT)
        for score in scores
    ]
    if recall_width:
        recalls = [interval_bar(score.recall.rate, recall_width, palette.blue, palette) for score in scores]
        extras.insert(1, Column(axis(recall_width, PERCENTS), recalls))
    return [precision, Column(axis(bar_width, PERCENTS), bars), *counts, *extras]


def _rate(rate: Rate | None, palette: Palette) -> list[Part]:
    if rate is None:
        return [(f"{DASH:>4}", palette.muted)]
    return [(f"{percent(rate.value):>4}", BOLD), (f" ({span(rate)})", palette.muted)]


def _recall(score: Score, palette: Palette) -> list[Part]:
    counts = f" {score.recall.found:,}/{score.recall.known:,}" if score.recall.rate else ""
    return [GAP, *_rate(score.recall.rate, palette), (counts, palette.muted)]


def _ink(score: Score, palette: Palette) -> Style:
    precision = score.tally.precision
    quiet = precision is not None and precision.low >= 1 - NOISE_LIMIT
    return palette.orange if score.tally.noisy else palette.green if quiet else palette.cyan
