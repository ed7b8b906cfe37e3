"""Checks the place that a model cites against the code that it quotes. Models miscount lines, and invent code."""

import re

from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.diff import FileDiff
from cervello_tui.domain.finding import Location

#: A quote that fits several places is taken to mean the nearest, if that is this close to the cited line.
_NEAR = 10
#: The number and sign that a prompt puts before a line, which models copy now and then.
_MARGIN = re.compile(r"^\s*(?:\d+\s+[-+]?|[-+])")


def locate(checkpoint: Checkpoint, cited: Location, quote: str) -> Location | None:
    """The place, moved to where the quoted code stands. None where the place or the code does not exist."""
    path = cited.path if cited.path in checkpoint.by_path else re.sub(r"^(?:\./|[ab]/)", "", cited.path)
    cited = Location(path, cited.start_line, max(cited.start_line, cited.end_line))
    if not checkpoint.has_lines(path, cited.start_line, cited.start_line):
        return None
    diff = checkpoint.by_path[path].diff
    cited = cited._replace(end_line=min(cited.end_line, diff.last_line))
    lines = quote.strip("\n").split("\n")
    if not quote.strip():
        return cited
    return _find(diff, cited, lines) or _find(diff, cited, [_MARGIN.sub("", line) for line in lines])


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _find(diff: FileDiff, cited: Location, quote: list[str]) -> Location | None:
    quote = [_squeezed(line).removesuffix("...").removesuffix("…") for line in quote]
    if not (longest := max(quote, key=len)):
        # Nothing but dots, which is a line of Python too.
        return cited if "..." in "".join(diff.new_lines[cited.start_line - 1 : cited.end_line]) else None
    # Joined, so that a statement quoted on one line matches its several.
    if longest in _squeezed("".join(diff.new_lines[cited.start_line - 1 : cited.end_line])):
        return cited
    rows = [row for row, line in enumerate(diff.lines) if longest in _squeezed(line)]
    if not rows:
        return cited if longest in _squeezed("".join(diff.new_lines[max(0, cited.start_line - 3) :][:_NEAR])) else None
    row = min(rows, key=lambda row: (abs(diff.nearest_new_line(row) - cited.start_line), diff.kinds[row] == "-"))
    line = diff.nearest_new_line(row)
    if len(rows) > 1 and abs(line - cited.start_line) > _NEAR:
        return None
    if diff.kinds[row] == "-":
        return Location(cited.path, line, line)
    start = max(1, line - quote.index(longest))
    return Location(cited.path, start, min(start + len(quote) - 1, diff.last_line))
