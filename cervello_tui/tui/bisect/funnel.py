"""The range as it narrows: a bar for each round, which magnifies what the round above it left open."""

from itertools import groupby

from textual.strip import Strip

from cervello_tui.bisect import stages, wording
from cervello_tui.bisect.stages import Stage
from cervello_tui.domain.bisection import Result
from cervello_tui.domain.text import count
from cervello_tui.engine.bisect_watching import Progress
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

    @property
    def lines_wanted(self) -> int:
        """Rounds to come are counted, so that the panes below do not move at every step."""
        if not (progress := self.progress):
            return 0
        rounds = max(len(progress.stages), len(progress.rounds) + progress.rounds_left * progress.running)
        lone = 2 if progress.running else sum(self._is_lone(stage) for stage in progress.stages)
        return 3 + 2 * rounds - lone + len(progress.notices) * progress.running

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
        seconds = "" if progress.seconds_left is None else f", {duration(max(1, progress.seconds_left))}"
        return left, [
            (f"  {progress.left:,}", palette.accent + BOLD),
            (f" of {progress.total:,} left · about {count(max(1, progress.rounds_left), 'step')}{seconds} ", PLAIN),
        ]

    def _rows(self, progress: Progress, span: int, *, joined: bool) -> list[list[Part]]:
        rows: list[list[Part]] = []
        above = ""
        for stage in progress.stages:
            if self._is_lone(stage):
                if joined and above:
                    rows.append([])
                rows.append(self._lone(progress, stage))
                above = ""
                continue
            if joined and above:
                rows.append([(" " * _LEFT + _magnifier(above), self.palette.faint)])
            above = stages.scaled(stage.cells, span)
            rows.append(self._bar(progress, stage, above))
        return rows

    def _results(self, stage: Stage) -> dict[str, Result | None]:
        """None for a commit that is being tested."""
        assert self.progress
        seen = self.progress.rounds.get(stage.number, ())
        return dict.fromkeys(stage.places) | {observation.commit: observation.result for observation in seen}

    def _is_lone(self, stage: Stage) -> bool:
        assert self.progress
        probes = self.progress.rounds.get(stage.number) or self.progress.workers
        return any(probe.purpose == "confirm" for probe in probes)

    def _lone(self, progress: Progress, stage: Stage) -> list[Part]:
        palette = self.palette
        ((commit, result),) = self._results(stage).items()
        word = named(result, palette, progress.hangs) if result else ("testing", palette.accent)
        culprit = commit == progress.bisection.first_bad
        return [
            (f"{stage.number:>3}{'alone':>7}   ", palette.muted),
            sign(result, palette, progress.hangs),
            (f" {commit[:8]} ", palette.yellow),
            word,
            (f"  {progress.subject(commit)}", BOLD if culprit else palette.muted),
        ]

    def _bar(self, progress: Progress, stage: Stage, letters: str) -> list[Part]:
        palette, span = self.palette, len(letters)
        looks = {stages.GOOD: ("━", palette.green), stages.OPEN: ("█", palette.accent), stages.BAD: ("━", palette.red)}
        cells = [looks[letter] for letter in letters]
        results = self._results(stage)
        columns = {commit: int(place * span) for commit, place in stage.places.items() if place is not None}
        # The newest commit of the range is drawn at the bar's end, beside whatever lies outside it at the start.
        ends: list[Part] = [(" ", PLAIN), (" ", PLAIN)]
        for commit, result in results.items():
            if commit not in columns or commit == progress.bisection.bad:
                ends[columns.pop(commit, None) is not None] = sign(result, palette, progress.hangs)
        roomy = span // (len(columns) + 1) > 2 * _HASH
        for commit, column in columns.items():
            mark = sign(results[commit], palette, progress.hangs)
            label = [(" ", PLAIN), mark, *((letter, palette.muted) for letter in f" {commit[:_HASH]} ")]
            label = label if roomy else [mark]
            start = max(0, min(column - roomy, span - len(label)))
            cells[start : start + len(label)] = label
        runs = [("".join(text for text, _ in run), style) for style, run in groupby(cells, key=lambda cell: cell[1])]
        numbers = [(f"{stage.number:>3}", palette.muted), (f"{stage.size:>7,} ", BOLD)]
        return [*numbers, ends[0], (" ", PLAIN), *runs, (" ", PLAIN), ends[1]]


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
