"""The Triage tab's items in the status line."""

from cervello_tui.stats.intervals import wilson
from cervello_tui.stats.wording import rate_text
from cervello_tui.tui.canvas import Part
from cervello_tui.tui.palette import BOLD, PLAIN, Palette
from cervello_tui.tui.triage.worklist import Worklist

_BAR = 10


def progress(worklist: Worklist, palette: Palette, *, bar: bool) -> list[Part]:
    total = len(worklist.rows)
    done = total - worklist.progress[None]
    filled = _BAR * done // total if total else 0
    drawn = [("━" * filled, palette.accent), ("╌" * (_BAR - filled) + " ", palette.faint)] if bar and total else []
    return [*drawn, (f"{done:,}/{total:,}", BOLD), (" labelled", palette.muted)]


def precision(worklist: Worklist, palette: Palette) -> list[Part]:
    """For one change there is nothing to resample, and the interval is Wilson's, as it is in the Metrics tab."""
    real, decided = worklist.raised["real"], worklist.raised["real"] + worklist.raised["false_positive"]
    return [("precision ", palette.muted), (rate_text(wilson(real, decided), real, decided), PLAIN)]
