"""Splits a change into parts that each fit one request.

A list that is too big is cut where a hash is smallest, and so on for each half. The cuts therefore depend on names,
not on running totals: after an edit the other parts are the same to the byte, and their stored answers are reused.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from cervello_tui.domain.change import FileChange
from cervello_tui.domain.diff import merge_ranges
from cervello_tui.domain.run import Problem
from cervello_tui.domain.text import digest
from cervello_tui.providers.prompts import estimate_tokens
from cervello_tui.retrieval.exhibits import row_text

_FENCE_TOKENS = 30
#: Cuts fall between files while there is more than one, then between hunks, then between rows.
_FILE, _HUNK, _ROWS = range(3)


class Excerpt(NamedTuple):
    file: FileChange
    #: Rows of its diff. Empty for a file that only moved or changed its mode.
    spans: Sequence[range]

    @property
    def changed_lines(self) -> list[int]:
        diff = self.file.diff
        return sorted({diff.nearest_new_line(row) for span in self.spans for row in span if diff.kinds[row] != " "})

    @property
    def shown_lines(self) -> set[int]:
        diff = self.file.diff
        return {diff.new_numbers[row] for span in self.spans for row in span if diff.kinds[row] != "-"}


Part = tuple[Excerpt, ...]


class _Piece(NamedTuple):
    #: How good a place to cut its start is: the least is the best.
    seam: tuple[int, str]
    file: FileChange
    rows: range
    tokens: int


def split(files: Sequence[FileChange], target: int, limit: int) -> tuple[list[Part], list[Problem]]:
    """Parts of at most `target` tokens, and what fits in none. One long line may have a part of up to `limit`."""
    pieces = [piece for file in files for piece in _pieces(file, target)]
    too_long = dict.fromkeys(piece.file.path for piece in pieces if piece.tokens > limit)
    message = (
        "A changed line is too long for this model's context. "
        "List the file under `exclude` in your config, or choose a model with a longer context."
    )
    parts = [_joined(group) for group in _groups([piece for piece in pieces if piece.tokens <= limit], target)]
    return parts, [Problem(message, tuple(too_long))] if too_long else []


def _pieces(file: FileChange, target: int) -> Iterator[_Piece]:
    diff = file.diff
    header = _FENCE_TOKENS + estimate_tokens(f"{file.path}{file.old_path}")
    for number, hunk in enumerate(diff.hunks() or [range(0)]):
        # A hunk's old line number stays the same when the change grows above it.
        seam = (_HUNK, digest(file.path, diff.old_numbers[hunk.start])) if number else (_FILE, digest(file.path))
        start, tokens = hunk.start, header
        for row in hunk:
            size = estimate_tokens(row_text(diff, row))
            if tokens + size > target and row > start:
                yield _Piece(seam, file, range(start, row), tokens)
                seam, start, tokens = (_ROWS, digest(row)), row, header
            tokens += size
        yield _Piece(seam, file, range(start, hunk.stop), tokens)


def _groups(pieces: list[_Piece], target: int) -> Iterator[list[_Piece]]:
    totals = [0, *accumulate(piece.tokens for piece in pieces)]
    waiting = [(0, len(pieces))] if pieces else []
    while waiting:
        start, stop = waiting.pop()
        if totals[stop] - totals[start] <= target or stop - start == 1:
            yield pieces[start:stop]
        else:
            cut = min(range(start + 1, stop), key=lambda index: pieces[index].seam)
            waiting += [(cut, stop), (start, cut)]


def _joined(pieces: list[_Piece]) -> Part:
    by_file = groupby(pieces, key=lambda piece: piece.file)
    return tuple(Excerpt(file, merge_ranges([piece.rows for piece in group])) for file, group in by_file)
