"""Each worker's commit and live output, side by side."""

import math
import time

from textual.strip import Strip

from cervello_tui.bisect.live import Worker
from cervello_tui.bisect.wording import RERUNS
from cervello_tui.domain.text import split_lines
from cervello_tui.engine.bisect.watching import Progress
from cervello_tui.tui.bisect.signs import named, sign
from cervello_tui.tui.canvas import Canvas, Part, line
from cervello_tui.tui.palette import PLAIN

_NARROWEST = 34


class Workers(Canvas):
    progress: Progress | None = None

    def show(self, progress: Progress) -> None:
        self.progress = progress
        self.repaint()

    def draw(self, width: int, height: int) -> list[Strip]:
        progress, page = self.progress, self.palette.page
        if not progress or not progress.workers:
            return [line([(" Checking out…", self.palette.muted)], width, page)]
        workers = progress.workers
        rows = math.ceil(len(workers) / max(1, width // _NARROWEST))
        columns = math.ceil(len(workers) / rows)
        edges = [(width + 1) * column // columns for column in range(columns + 1)]
        lines = []
        for row in range(rows):
            tall = max(1, height * (row + 1) // rows - height * row // rows)
            cards = [
                self._card(progress, worker, edges[column + 1] - edges[column] - 1, tall)
                for column, worker in enumerate(workers[row * columns : (row + 1) * columns])
            ]
            for strips in zip(*cards, strict=True):
                joined = Strip.join(strip + Strip.blank(1, page) for strip in strips)
                lines.append(joined.adjust_cell_length(width, page))
        return lines

    def _card(self, progress: Progress, worker: Worker, width: int, height: int) -> list[Strip]:
        palette, bisection = self.palette, progress.bisection
        role = {bisection.good: "GOOD ", bisection.bad: "BAD "}.get(worker.commit, "")
        title: list[Part] = [
            (" ", PLAIN),
            sign(worker.result, palette, progress.hangs),
            (f" {worker.commit[:8]} ", palette.yellow),
            (f"{RERUNS[worker.purpose]} " if worker.purpose in RERUNS else role, palette.accent),
            (progress.subject(worker.commit), PLAIN),
        ]
        seconds = worker.seconds if worker.result else time.time() - worker.started
        state = [(" ", PLAIN), named(worker.result, palette, progress.hangs)] if worker.result else []
        if bisection.plan.repeat > 1 and not worker.result:
            state = [(f" {max(1, worker.attempt)}/{bisection.plan.repeat}", palette.accent)]
        output = split_lines(worker.output.rstrip()) or ["" if worker.attempt or worker.result else "Checking out…"]
        shown = (output[max(0, len(output) - height + 1) :] + [""] * height)[: height - 1]
        return [
            line(title, width, palette.bar, [*state, (f" {seconds:.1f} s ", palette.muted)]),
            *(line([(f" {text.expandtabs(4)}", palette.muted)], width, palette.panel) for text in shown),
        ]
