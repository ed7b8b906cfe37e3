"""Precision over time: a line of dots inside its interval."""

from cervello_tui.domain.clock import local_time
from cervello_tui.domain.text import count
from cervello_tui.stats.intervals import Rate
from cervello_tui.stats.trend import Trend
from cervello_tui.tui.canvas import Part
from cervello_tui.tui.metrics.drawing import Sheet, axis, tint
from cervello_tui.tui.metrics.view import View
from cervello_tui.tui.palette import BOLD

_MARGIN = 7
#: A braille character's dots: the left and right columns, each from the bottom up.
_DOTS = ((0x40, 0x04, 0x02, 0x01), (0x80, 0x20, 0x10, 0x08))
_BAND_STRENGTH = 0.22


def draw_trend(sheet: Sheet, view: View) -> None:
    palette, trend = sheet.palette, view.detail and view.detail.trend
    if not trend or len(trend.points) < 2:
        sheet.heading("Precision over time")
        if trend:
            sheet.write([[], [("This needs two findings labelled real or false, with their dates.", palette.muted)]])
        return
    moving = trend.findings > trend.window
    sheet.heading(
        "Precision over time", [(f"last {count(trend.window, 'finding')}" if moving else "so far", palette.muted)]
    )
    if sheet.room % 2:
        # An odd height has a middle row for 50%.
        sheet.add()
    width, height = sheet.width - _MARGIN - 1, sheet.room - 1
    if width < 2 or height < 2:
        return
    # A character holds two dots across.
    rates = [_between(trend, step / (2 * width - 1)) for step in range(2 * width)]
    dots = _dots([rate.value for rate in rates], height)
    labels = {height - 1: "100%", height // 2: "50%", 0: "0%"}
    for row in reversed(range(height)):
        cells = [_cell(sheet, rates[2 * column], row, height, dots.get((column, row), 0)) for column in range(width)]
        sheet.add(
            [(f"{labels.get(row, ''):>5} ", palette.muted), ("┤" if row in labels else "│", palette.faint), *cells]
        )
    first, middle, last = (local_time(trend.points[index].at) for index in (0, len(trend.points) // 2, -1))
    day = len("2000-01-01")
    ticks = {0: first[:day], 1: last[:day], 0.5: middle[:day]}
    if first[:day] == last[:day]:
        ticks = {0: first, 1: last[day + 1 :]}
    sheet.add([(" " * _MARGIN + axis(width, ticks), palette.muted)])


def _between(trend: Trend, share: float) -> Rate:
    place = share * (len(trend.points) - 1)
    index = min(int(place), len(trend.points) - 2)
    before, after = trend.points[index].precision, trend.points[index + 1].precision
    return Rate(*(start + (end - start) * (place - index) for start, end in zip(before, after, strict=True)))


def _dots(values: list[float], height: int) -> dict[tuple[int, int], int]:
    """The line's dots, by column and row. A steep step is filled in."""
    levels = [min(int(value * 4 * height), 4 * height - 1) for value in values]
    dots: dict[tuple[int, int], int] = {}
    for step, (before, level) in enumerate(zip([levels[0], *levels], levels, strict=False)):
        for filled in range(min(level, before + 1), max(level, before - 1) + 1):
            place = (step // 2, filled // 4)
            dots[place] = dots.get(place, 0) | _DOTS[step % 2][filled % 4]
    return dots


def _cell(sheet: Sheet, rate: Rate, row: int, height: int, dots: int) -> Part:
    low, high = (max(0, min(1, end * height - row)) for end in (rate.low, rate.high))
    # A cell that the interval only partly covers is paler, which smooths the band's edges.
    band = tint(sheet.palette.cyan, sheet.paper, _BAND_STRENGTH * round(high - low, 1))
    shade = "░" if not band and high - low >= 0.5 else " "
    return chr(0x2800 + dots) if dots else shade, sheet.palette.cyan + BOLD + band
