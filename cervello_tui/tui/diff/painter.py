"""Turns one row of the diff into lines on the screen."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby, zip_longest

from rich.cells import cell_len, chop_cells
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from cervello_tui.domain.change import EXCLUSIONS, FileChange
from cervello_tui.domain.diff import FileDiff, Side
from cervello_tui.domain.text import count, printable
from cervello_tui.syntax.sections import DEFINITION
from cervello_tui.tui.canvas import Part, line, tail_of
from cervello_tui.tui.diff.colours import Colours
from cervello_tui.tui.diff.layout import FileLayout, Row
from cervello_tui.tui.diff.words import changed_words
from cervello_tui.tui.palette import BOLD, PLAIN, Palette

_TAB = 4
_HEADING_REACH = 400


def file_counts(file: FileChange, palette: Palette) -> list[Part]:
    if file.excluded:
        return [("excluded ", palette.yellow)]
    return [
        (f"+{file.added} " if file.added else "", palette.green),
        (f"−{file.removed} " if file.removed else "", palette.red),
    ]


def file_title(file: FileChange, palette: Palette, width: int) -> list[Part]:
    folder, slash, name = tail_of(file.path, max(12, width)).rpartition("/")
    state = f"renamed from {file.old_path}" if file.old_path else "" if file.status == "modified" else file.status
    return [(folder + slash, palette.muted), (name, BOLD), (f"  {state}" if state else "", palette.muted)]


@dataclass(frozen=True)
class Painter:
    """Everything that decides how a row looks, apart from the row."""

    palette: Palette
    colours: Colours
    width: int
    #: The most lines that one row may wrap to. 1 turns wrapping off.
    wrap_to: int
    #: How many characters are scrolled off to the left.
    shift: int
    search: re.Pattern[str] | None

    def paint(self, layout: FileLayout, row: Row, marker: Part, cursor: bool) -> list[Strip]:
        palette, file = self.palette, layout.file
        if row.kind == "code" and not layout.side_by_side:
            return self._code(layout, row.source, ("old", "new"), self.width, marker, cursor)
        if row.kind == "code":
            half = self.width // 2
            left = self._code(layout, row.left, ("old",), half, (" ", PLAIN), cursor)
            right = self._code(layout, row.right, ("new",), half, marker, cursor)
            pairs = zip_longest(left, right, fillvalue=Strip.blank(half, palette.panel))
            return [(old + new).adjust_cell_length(self.width, palette.page) for old, new in pairs]
        if row.kind == "header":
            parts = [marker, (" ", PLAIN), *file_title(file, palette, self.width - 18)]
            return [line(parts, self.width, palette.selected if cursor else palette.bar, file_counts(file, palette))]
        if row.kind == "gap":
            heading = _heading(layout.diff, row.hidden) if row.hidden.stop < len(layout.diff.kinds) else ""
            parts = [(f"  ⋯ {count(len(row.hidden), 'line')}  ", palette.faint), (heading, palette.muted)]
            return [line(parts, self.width, palette.selected if cursor else palette.panel)]
        note = _note(file) if row.kind == "note" else ""
        return [line([(f"  {note}", palette.muted)], self.width, palette.selected if cursor else palette.page)]

    def _code(
        self, layout: FileLayout, source: int | None, sides: tuple[Side, ...], width: int, marker: Part, cursor: bool
    ) -> list[Strip]:
        palette, diff = self.palette, layout.diff
        if source is None:
            return [Strip.blank(width, palette.panel)]
        kind = diff.kinds[source]
        paper = {"+": palette.added, "-": palette.removed, " ": palette.page}[kind]
        ink = {"+": palette.green, "-": palette.red, " ": palette.faint}[kind]
        digits = max(3, len(str(len(diff.kinds))))
        numbers = "".join(
            f"{'' if kind == '+' else diff.old_numbers[source]:>{digits}} "
            if side == "old"
            else f"{'' if kind == '-' else diff.new_numbers[source]:>{digits}} "
            for side in sides
        )
        number_style = palette.selected + BOLD if cursor else paper + ink
        gutter = [
            Segment(marker[0], paper + marker[1]),
            Segment(numbers, number_style),
            Segment(f"{kind} ", paper + ink),
        ]
        room = max(1, width - len(numbers) - 3)
        text, styles = self._styled(layout, source, paper, room)
        pieces = _wrapped(text, room) if self.wrap_to > 1 else [text]
        strips: list[Strip] = []
        start = 0
        for piece in pieces[: self.wrap_to]:
            segments = _segments(piece, styles[start : start + len(piece)])
            start += len(piece)
            spare = room - cell_len(piece)
            if spare < 0 or (len(strips) == self.wrap_to - 1 and start < len(text)):
                segments = [
                    *Segment.adjust_line_length(segments, room - 1, paper),
                    Segment("›", paper + palette.accent),
                ]
            elif spare:
                segments.append(Segment(" " * spare, paper))
            strips.append(Strip([*gutter, *segments], len(numbers) + 3 + room).adjust_cell_length(width))
            gutter = [Segment(f"{'↪ ':>{len(numbers) + 3}}", paper + palette.faint)]
        return strips

    def _styled(self, layout: FileLayout, source: int, paper: Style, room: int) -> tuple[str, list[Style]]:
        """The part of the line that can be seen, and a style for each of its characters."""
        palette, diff = self.palette, layout.diff
        kind, whole = diff.kinds[source], diff.lines[source]
        start, stop = self.shift, self.shift + room * self.wrap_to + 1
        text = printable(whole[start:stop])
        styles = [paper] * len(text)

        def overlay(spans: Iterable[tuple[int, int]], style: Style) -> None:
            for first, last in spans:
                for position in range(max(first - start, 0), min(last - start, len(text))):
                    styles[position] = styles[position] + style

        for first, last, style in self.colours.of(layout, source, palette):
            first, last = max(first - start, 0), min(last - start, len(text))
            if first < last:
                styles[first:last] = [paper + style] * (last - first)
        if kind != " ":
            word = palette.added_word if kind == "+" else palette.removed_word
            overlay(changed_words(diff, source), word.background_style if word.bgcolor else word)
        if self.search:
            overlay(
                (match.span() for match in self.search.finditer(whole, max(0, start - 200), stop + 200)), palette.match
            )
        while (tab := text.find("\t")) >= 0:
            spaces = _TAB - cell_len(text[:tab]) % _TAB
            text = text[:tab] + " " * spaces + text[tab + 1 :]
            styles[tab : tab + 1] = [styles[tab]] * spaces
        return text, styles


def _wrapped(text: str, room: int) -> list[str]:
    """Break after a space where there is one in the later half of the room."""
    pieces = []
    while cell_len(text) > room:
        fits = max(1, len(chop_cells(text[: 2 * room], room)[0]))
        cut = text.rfind(" ", fits // 2, fits) + 1 or fits
        pieces.append(text[:cut])
        text = text[cut:]
    return [*pieces, text]


def _segments(text: str, styles: list[Style]) -> list[Segment]:
    segments, start = [], 0
    for _, run in groupby(styles, key=id):
        stop = start + len(list(run))
        segments.append(Segment(text[start:stop], styles[start]))
        start = stop
    return segments


def _heading(diff: FileDiff, hidden: range) -> str:
    """The definition that the code after a gap is probably in."""
    above = (diff.lines[row] for row in range(hidden.stop - 1, max(-1, hidden.stop - _HEADING_REACH), -1))
    return next((text.strip() for text in above if DEFINITION.match(text)), "")


def _note(file: FileChange) -> str:
    if file.excluded:
        return f"Not reviewed: {EXCLUSIONS[file.excluded]}."
    if file.status in ("added", "deleted"):
        return "An empty file."
    return "The content is the same." if file.old_path else "Only the file's mode changed."
