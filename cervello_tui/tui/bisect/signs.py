"""How a result looks, wherever the tab shows one."""

import time

from cervello_tui.bisect.wording import RESULTS
from cervello_tui.domain.bisection import Result
from cervello_tui.tui.canvas import Part
from cervello_tui.tui.palette import BOLD, Palette

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"


def sign(result: Result | None, palette: Palette, hangs: bool = False) -> Part:
    """With no result yet, a spinner."""
    if result is None:
        return _SPINNER[int(time.monotonic() * 10) % len(_SPINNER)], palette.accent + BOLD
    if result == "pass":
        return "✓", palette.green + BOLD
    if result == "fail" or (result == "timeout" and hangs):
        return "✗", palette.red + BOLD
    return "!" if result == "abort" else "?", palette.yellow + BOLD


def named(result: Result, palette: Palette, hangs: bool = False) -> Part:
    return RESULTS[result], sign(result, palette, hangs)[1]
