"""Cuts a very long file into sections that can be read alone, since a syntax tree takes 2 KB a line."""

import re
from collections.abc import Iterable, Sequence

#: A line that seems to start a definition, in any common language.
DEFINITION = re.compile(r"\s*(?:(?:async|export|pub|public|private|static)\s+)*(?:def|class|func|function|fn|impl)\b")
#: A file up to this long is read whole, so nothing in it is guessed.
_WHOLE_LINES = 8000
SECTION_LINES = 256


def section_around(lines: Sequence[str], line: int) -> range:
    """The lines to read for this one, counted from 0. Each run of `SECTION_LINES` gets the same answer."""
    if len(lines) <= _WHOLE_LINES:
        return range(len(lines))
    start = line - line % SECTION_LINES
    stop = start + SECTION_LINES
    before, after = range(start, max(0, start - SECTION_LINES), -1), range(stop, len(lines))[:SECTION_LINES]
    return range(_seam(lines, before, start), _seam(lines, after, min(stop, len(lines))))


def _seam(lines: Sequence[str], near: Iterable[int], otherwise: int) -> int:
    """The line least likely to be inside a string or a comment: a definition, or else the start of a paragraph."""
    paragraphs = [line for line in near if not lines[line - 1].strip()]
    definitions = (line for line in paragraphs if DEFINITION.match(lines[line]))
    return next(definitions, paragraphs[0] if paragraphs else otherwise)
