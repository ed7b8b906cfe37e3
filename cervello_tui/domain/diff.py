"""One file's two sides, aligned line by line.

A *body* is a unified diff with unlimited context and no headers: every line of both sides, each behind
` `, `+` or `-`. It holds both files and their alignment, so they cannot disagree.
"""

import re
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import Literal

from cervello_tui.domain.text import split_lines

Side = Literal["old", "new"]
CONTEXT = 3
_NO_NEWLINE = b"\\ No newline at end of file\n"


def side_of(body: bytes, side: Side) -> bytes:
    """The exact content of one side."""
    other = b"+" if side == "old" else b"-"
    kept: list[bytes] = []
    keeping = False
    for line in body.split(b"\n")[:-1]:
        if line.startswith(b"\\"):
            if keeping:
                return b"\n".join(kept)
        elif keeping := not line.startswith(other):
            kept.append(line[1:])
    return b"\n".join([*kept, b""])


def unchanged_body(content: bytes) -> bytes:
    """The body of a file whose two sides are the same."""
    if not content:
        return b""
    body = b" " + content.removesuffix(b"\n").replace(b"\n", b"\n ") + b"\n"
    return body if content.endswith(b"\n") else body + _NO_NEWLINE


class FileDiff:
    """A parsed body. A *row* is an index into its lines; line numbers start at 1."""

    def __init__(self, body: bytes) -> None:
        plain = body.replace(b"\n" + _NO_NEWLINE, b"\n").replace(b"\r\n", b"\n")
        rows = split_lines(plain.decode("utf-8", "replace"))
        self.kinds = "".join([row[0] for row in rows])
        self.lines = [row[1:].removeprefix("\ufeff") for row in rows]

    @cached_property
    def old_numbers(self) -> Sequence[int]:
        """For each row, how many old lines there are up to and including it."""
        return array("i", accumulate([kind != "+" for kind in self.kinds]))

    @cached_property
    def new_numbers(self) -> Sequence[int]:
        return array("i", accumulate([kind != "-" for kind in self.kinds]))

    @cached_property
    def old_lines(self) -> list[str]:
        return [line for kind, line in zip(self.kinds, self.lines, strict=True) if kind != "+"]

    @cached_property
    def new_lines(self) -> list[str]:
        return [line for kind, line in zip(self.kinds, self.lines, strict=True) if kind != "-"]

    def side(self, side: Side) -> list[str]:
        return self.old_lines if side == "old" else self.new_lines

    @cached_property
    def edits(self) -> list[range]:
        """The rows of each unbroken run of changed lines."""
        return [range(*match.span()) for match in re.finditer(r"[-+]+", self.kinds)]

    @cached_property
    def added_lines(self) -> frozenset[int]:
        return frozenset(self.new_numbers[row] for edit in self.edits for row in edit if self.kinds[row] == "+")

    @cached_property
    def changed_lines(self) -> frozenset[int]:
        """The added lines, and the nearest new line to each pure deletion."""
        deletions = (edit for edit in self.edits if self.kinds[edit[-1]] == "-")
        return self.added_lines | {self.nearest_new_line(edit[-1]) for edit in deletions}

    @cached_property
    def last_line(self) -> int:
        """The highest line that can be cited. A deleted or empty file is cited at line 1."""
        return max(1, len(self.kinds) - self.kinds.count("-"))

    def nearest_new_line(self, row: int) -> int:
        return min(self.new_numbers[row] + (self.kinds[row] == "-"), self.last_line)

    def row_of(self, line: int) -> int:
        """The row that holds a new-side line, or the first row where there is no new side."""
        row = bisect_left(self.new_numbers, min(line, self.last_line))
        return row if row < len(self.kinds) else 0

    def hunks(self, context: int = CONTEXT) -> list[range]:
        return merge_ranges([self.widen(edit, context) for edit in self.edits])

    def widen(self, rows: range, context: int) -> range:
        return range(max(0, rows.start - context), min(len(self.kinds), rows.stop + context))

    def numbered(self, rows: range) -> str:
        """The rows as a prompt shows them: the new-side number (none on a removed line), the sign, the code."""
        return "\n".join(
            f"{'' if self.kinds[row] == '-' else self.new_numbers[row]:>5} {self.kinds[row]} {self.lines[row]}"
            for row in rows
        )


def merge_ranges(ranges: list[range]) -> list[range]:
    """Sort the ranges, joining those that touch."""
    merged: list[range] = []
    for span in sorted(filter(None, ranges), key=lambda span: span.start):
        if merged and span.start <= merged[-1].stop:
            merged[-1] = range(merged[-1].start, max(merged[-1].stop, span.stop))
        else:
            merged.append(span)
    return merged
