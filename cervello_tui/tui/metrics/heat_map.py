"""The agreement pane: the 3×3 table as a heat map, and its rates as bars."""

from collections.abc import Sequence
from functools import partial

from rich.cells import cell_len
from rich.style import Style

from cervello_tui.domain.label import VERDICTS, Verdict
from cervello_tui.stats import sentences
from cervello_tui.stats.agreement import Cell, Table
from cervello_tui.stats.intervals import Rate
from cervello_tui.stats.wording import amount_text, rate_text
from cervello_tui.tui.canvas import Part, width_of
from cervello_tui.tui.metrics.drawing import GAP, PERCENTS, Sheet, axis, fitted, interval_bar, padded, tint, window
from cervello_tui.tui.metrics.view import View
from cervello_tui.tui.palette import BOLD, PLAIN, Palette
from cervello_tui.tui.text_pane import Paragraph

#: The heading, the titles, and three rows for each verdict.
TALL_HEIGHT = 11
_SHORT: dict[Verdict, str] = {"real": "real", "false_positive": "false", "unsure": "unsure"}
_MARGIN = 13
#: Beside the heat map, what the kappas must leave for the other bars, the titles and the sentence.
_OTHER_LINES = 8
#: A weak and a strong shade of each hue, from among the 256 colours.
_DARK = {"green": ("#005f00", "#008700"), "red": ("#5f0000", "#870000"), "yellow": ("#5f5f00", "#875f00")}
_LIGHT = {"green": ("#d7ffd7", "#87d787"), "red": ("#ffd7d7", "#ffafaf"), "yellow": ("#ffffd7", "#ffd787")}


def draw_agreement(sheet: Sheet, view: View) -> None:
    palette, row, table = sheet.palette, view.labeler, view.table
    if not row or not table:
        sheet.heading("Agreement")
        sheet.write([[], [(sentences.NO_PAIRS, palette.muted)]] if view.report else [])
        return
    kind = ("assisted labels", palette.yellow) if view.assisted else ("blind labels", palette.muted)
    position = f" {view.labelers.index(row) + 1} of {len(view.labelers)} " if len(view.labelers) > 1 else ""
    named = [(sentences.labeler_name(row), PLAIN), (" · ", palette.muted), kind]
    sheet.heading("Agreement", named, [(position, palette.muted)])
    tall = sheet.height >= TALL_HEIGHT and sheet.width >= 100
    cell_width = 12 if tall else max(6, len(f"{max(table.counts.values()):,}") + 2)
    map_width = _MARGIN + 3 * (cell_width + 1) + 2
    width = sheet.width - map_width - 1
    words = _words(view, table, palette)
    if tall:
        beside = [
            *_rates(table, width, palette),
            [],
            *_kappas(view, width, palette, max(1, sheet.room - _OTHER_LINES)),
            [],
        ]
        beside += fitted(words, width, max(0, sheet.room - len(beside)))
    else:
        beside = [[], *_rates(table, width, palette, bars=False)]
    rows = _heat_map(sheet, view, table, cell_width, 3 if tall else 1)
    for number in range(max(len(rows), len(beside))):
        owner, left = rows[number] if number < len(rows) else (None, [])
        right = beside[number] if number < len(beside) else []
        for column, model in enumerate(VERDICTS) if owner else ():
            start = _MARGIN + column * (cell_width + 1)
            sheet.clickable(partial(setattr, view, "cell", (owner, model)), range(start, start + cell_width))
        sheet.add([*left, (" " * (map_width - width_of(left)), PLAIN), *right])
    if not tall:
        sheet.write(words)


def _heat_map(
    sheet: Sheet, view: View, table: Table, width: int, height: int
) -> list[tuple[Verdict | None, list[Part]]]:
    """Its lines, each with the owner's verdict that it belongs to."""
    palette = sheet.palette
    titles = [(f"{_SHORT[model]:^{width}} ", palette.verdict(model)) for model in VERDICTS]
    lines: list[tuple[Verdict | None, list[Part]]] = [(None, [(" you ╲ model".ljust(_MARGIN), palette.muted), *titles])]
    for owner in VERDICTS:
        for number in range(height):
            middle = number == height // 2
            title = _SHORT[owner] if middle else ""
            parts = [(f"{title:>{_MARGIN - 2}}  ", palette.verdict(owner))]
            for model in VERDICTS:
                text = f"{table.counts[owner, model]:,}" if middle else ""
                edges = "▌▐" if sheet.focused and view.cell == (owner, model) else "  "
                heat = _heat(sheet, table, (owner, model))
                parts += [(edges[0], heat + palette.accent), (f"{text:^{width - 2}}", heat)]
                parts += [(edges[1], heat + palette.accent), (" ", PLAIN)]
            lines.append((owner, parts))
    return lines


def _heat(sheet: Sheet, table: Table, cell: Cell) -> Style:
    """Green where both say the same, red where they contradict each other; the more pairs, the stronger."""
    palette = sheet.palette
    if not table.counts[cell]:
        return tint(palette.muted, sheet.paper, 0.07) + palette.muted
    hue = "yellow" if "unsure" in cell else "green" if cell[0] == cell[1] else "red"
    share = table.counts[cell] / max(table.counts.values())
    if sheet.true_colour or not sheet.paper.bgcolor:
        return tint(getattr(palette, hue), sheet.paper, 0.1 + 0.35 * share) + BOLD
    return Style(bgcolor=(_DARK if palette.dark else _LIGHT)[hue][share > 0.5], bold=True)


def _rates(table: Table, width: int, palette: Palette, *, bars: bool = True) -> list[list[Part]]:
    rows = [
        ("Agreement", rate_text(table.observed, table.agreed, table.n), table.observed, palette.green),
        ("Baseline", rate_text(table.baseline, table.in_majority, table.n), table.baseline, palette.muted),
    ]
    if bars:
        return _barred("Where both decided", rows, width, palette, PERCENTS)
    plain = [*((name, text) for name, text, _, _ in rows), ("Kappa", amount_text(table.kappa))]
    return [[(f"{name:<10}", palette.muted), (text, PLAIN)] for name, text in plain]


def _kappas(view: View, width: int, palette: Palette, most: int) -> list[list[Part]]:
    """Every pre-labeler's, on one axis."""
    rows = []
    chosen = view.labelers.index(view.labeler) if view.labeler else 0
    for index in window(chosen, len(view.labelers), most):
        row = view.labelers[index]
        table = row.assisted if view.assisted else row.blind
        name = sentences.labeler_name(row)
        if len(view.labelers) > 1:
            name = f"{'▸' if index == chosen else '▹'} {name}"
        text = f"{amount_text(table.kappa)} n={table.n:,}"
        rows.append((name, text, table.kappa, palette.purple if index == chosen else palette.muted))
    return _barred("Cohen's kappa", rows, width, palette, {0: "-1", 1: "1", 0.5: "chance"}, least=-1)


def _barred(
    title: str,
    rows: Sequence[tuple[str, str, Rate | None, Style]],
    width: int,
    palette: Palette,
    ticks: dict[float, str],
    least: float = 0,
) -> list[list[Part]]:
    name_width = min(32, max(10, width // 4))
    text_width = max(28, *(cell_len(text) for _, text, _, _ in rows))
    bar_width = width - name_width - text_width - 4
    roomy = bar_width >= 10
    lines = [[(padded(title, name_width + text_width + 4) + (axis(bar_width, ticks) if roomy else ""), palette.muted)]]
    for name, text, rate, ink in rows:
        bar = interval_bar(rate, bar_width, ink, palette, least=least, rule=0 if least else None) if roomy else []
        lines.append([(padded(name, name_width), PLAIN), GAP, (text.ljust(text_width), PLAIN), GAP, *bar])
    return lines


def _words(view: View, table: Table, palette: Palette) -> list[Paragraph]:
    if view.assisted:
        return [[(sentences.ASSISTED, palette.yellow)]]
    apart = view.labeler and sentences.assistance(view.labeler)
    compared = view.report and sentences.labeler_comparison(view.report)
    return [[(sentences.meaning(table), PLAIN)], *([(said, palette.muted)] for said in (compared, apart) if said)]
