"""The range as it narrows: a bar for each round, which magnifies what the round above it left open."""

import math
from itertools import groupby

from textual.strip import Strip

from cervello_tui.bisect import stages, wording
from cervello_tui.bisect.stages import Stage
from cervello_tui.domain.text import count
from cervello_tui.engine.bisect.watching import Progress
from cervello_tui.stats.wording import duration
from cervello_tui.tui.bisect.signs import named, sign
from cervello_tui.tui.canvas import Canvas, Part, line
from cervello_tui.tui.palette import BOLD, PLAIN

#: The columns left of a bar, and right of it.
_LEFT, _RIGHT = 13, 4
_HASH = 7


class Funnel(Canvas):
    progress: Progress | None = None

    def show(self, progress: Progress | None) -> None:
        self.progress = progress
        self.repaint()

    def height_within(self, room: int) -> int:
        """Rounds to come are counted, so that the panes below do not move at every step."""
        if not (progress := self.progress):
            return 0
        if progress.running:
            rounds = max(1, len(progress.stages)) + max(1, progress.rounds_left) - 1
            return min(room, 3 + 2 * rounds + len(progress.notices))
        joined = len(self._rows(progress, 2, joined=True)) + 2
        return min(room, joined + 1 if joined <= room else len(self._rows(progress, 2, joined=False)) + 1)

    def draw(self, width: int, height: int) -> list[Strip]:
        if not (progress := self.progress):
            return []
        palette, span = self.palette, max(2, width - _LEFT - _RIGHT)
        notes = [[(f" {notice}", palette.yellow)] for notice in progress.notices if progress.running]
        room = max(1, height - 1 - len(notes))
        rows = [[], *self._rows(progress, span, joined=True)]
        if len(rows) > room:
            rows = self._rows(progress, span, joined=False)
        if len(rows) > room:
            # The whole range stays in view, above the latest rounds.
            rows = [rows[0], *rows[len(rows) - room + 1 :]]
        left, right = self._heading(progress)
        heading = line(left, width, palette.bar, right if width > 60 else ())
        return [heading, *(line(row, width, palette.page) for row in (*rows, *notes))]

    def _heading(self, progress: Progress) -> tuple[list[Part], list[Part]]:
        palette, plan = self.palette, progress.bisection.plan
        ends = [
            (_short(plan.good), palette.green + BOLD),
            (" → ", palette.muted),
            (_short(plan.bad), palette.red + BOLD),
        ]
        left = [(" ", PLAIN), *ends, (f"  {plan.check}", palette.muted)]
        if not progress.running:
            effort = wording.effort(progress.total, len(progress.observations), progress.seconds)
            return left, [(f"  {effort} ", PLAIN)]
        seconds = "" if progress.seconds_left is None else f", {duration(math.ceil(progress.seconds_left) or 1)}"
        return left, [
            (f"  {progress.left:,}", palette.accent + BOLD),
            (f" of {progress.total:,} left · about {count(max(1, progress.rounds_left), 'step')}{seconds} ", PLAIN),
        ]

    def _rows(self, progress: Progress, span: int, *, joined: bool) -> list[list[Part]]:
        rows: list[list[Part]] = []
        above = ""
        for stage in progress.stages:
            if reruns := self._reruns(progress, stage):
                if joined and above:
                    rows.append([])
                rows += reruns
                above = ""
                continue
            if joined and above:
                rows.append([(" " * _LEFT + _magnifier(above), self.palette.faint)])
            above = stages.scaled(stage.cells, span)
            rows.append(self._bar(progress, stage, above))
        return rows

    def _reruns(self, progress: Progress, stage: Stage) -> list[list[Part]]:
        """A round that confirms narrows nothing, and is drawn as a line for each commit."""
        palette = self.palette
        return [
            [
                (f"{stage.number:>3}{wording.RERUNS[probe.purpose]:>7}   ", palette.muted),
                sign(probe.result, palette, progress.hangs),
                (f" {commit[:8]} ", palette.yellow),
                named(probe.result, palette, progress.hangs) if probe.result else ("testing", palette.accent),
                (f"  {progress.subject(commit)}", BOLD if commit == progress.bisection.first_bad else palette.muted),
            ]
            for commit, probe in sorted(progress.probes(stage.number).items(), key=lambda item: item[1].purpose)
            if probe.purpose in wording.RERUNS
        ]

    def _bar(self, progress: Progress, stage: Stage, letters: str) -> list[Part]:
        palette, span = self.palette, len(letters)
        looks = {stages.GOOD: ("━", palette.green), stages.OPEN: ("█", palette.accent), stages.BAD: ("━", palette.red)}
        cells = [looks[letter] for letter in letters]
        one_by_one = 3 * stage.size <= span
        if one_by_one:
            for index in range(stage.size - 1):
                cells[stages.columns_of(index, stage.size, span)[-1]] = (" ", PLAIN)
        # The ends, and whatever else lies outside the range, are marked beside the bar.
        before = after = (" ", PLAIN)
        for commit, probe in progress.probes(stage.number).items():
            mark, place = sign(probe.result, palette, progress.hangs), stage.places[commit]
            if commit == progress.bisection.bad:
                after = mark
                continue
            if place is None:
                before = mark
                continue
            own = stages.columns_of(place, len(stage.cells), span)
            label = [mark]
            if len(own) > _HASH + 8:
                label = [(" ", PLAIN), mark, *((letter, palette.muted) for letter in f" {commit[:_HASH]} ")]
            start = own.start + (len(own) - 1 - len(label)) // 2 if one_by_one else own[-1]
            cells[start : start + len(label)] = label
        runs = [("".join(text for text, _ in run), style) for style, run in groupby(cells, key=lambda cell: cell[1])]
        numbers = [(f"{stage.number:>3}", palette.muted), (f"{stage.size:>7,} ", BOLD)]
        return [*numbers, before, (" ", PLAIN), *runs, (" ", PLAIN), after]


def _magnifier(letters: str) -> str:
    """Two lines that lead from the ends of what is open to the ends of the next bar."""
    first, last, end = letters.find(stages.OPEN), letters.rfind(stages.OPEN), len(letters) - 1
    row = list("─" * first + " " * (last - first + 1) + "─" * (end - last))
    row[0], row[end] = "╭", "╮"
    row[first], row[last] = "╯" if first else "│", "╰" if last < end else "│"
    if first == last:
        row[first] = "├" if not first else "┤" if last == end else "┴"
    return "".join(row)


def _short(name: str) -> str:
    return name[:8] if len(name) in (12, 40, 64) and set(name) <= set("0123456789abcdef") else name
