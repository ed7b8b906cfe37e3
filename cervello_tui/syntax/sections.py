"""Cuts a very long file into sections that can be read alone, since a syntax tree takes 2 KB a line."""

import re
from collections.abc import Sequence
from itertools import chain

#: A line that seems to start a definition, in any common language. Prose that starts with `class` does not fit.
DEFINITION = re.compile(
    r"\s*(?:(?:async|export|default|pub|public|private|static)\s+)*"
    r"(?:(?:def|func|function|fn|impl)\b[\s*]*\w*\s*[(<{\[]|class \w+(?:[(:<\[]| ?\{| extends| implements)|impl .*\{)"
)
#: A file up to this long is read whole, so nothing in it is guessed.
_WHOLE_LINES = 20_000
SECTION_LINES = 256
#: How far to look for a place to cut.
_REACH = 1500


def section_around(lines: Sequence[str], line: int) -> range:
    """The lines to read for this one, counted from 0. Each run of `SECTION_LINES` gets the same answer."""
    if len(lines) <= _WHOLE_LINES:
        return range(len(lines))
    start = line - line % SECTION_LINES
    stop = start + SECTION_LINES
    before, after = range(start, -1, -1)[:_REACH], range(stop, len(lines))[:_REACH]
    return range(_seam(lines, before, start), _seam(lines, after, min(stop, len(lines))))


def _seam(lines: Sequence[str], near: range, otherwise: int) -> int:
    """The nearest line that is unlikely to be inside a string or a comment: a definition, or an end of the file."""
    definitions = (line for line in near if DEFINITION.match(lines[line]))
    paragraphs = (line for line in near if not lines[line - 1].strip())
    ends = [0] if 0 in near else [len(lines)] if len(lines) - 1 in near else []
    return next(chain(definitions, ends, paragraphs), otherwise)
