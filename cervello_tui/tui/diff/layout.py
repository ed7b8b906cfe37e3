"""Which rows of one file are shown, and in what order."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

from cervello_tui.domain.change import FileChange
from cervello_tui.domain.diff import merge_ranges

Kind = Literal["header", "note", "gap", "code", "blank"]
_NONE = range(0)
_SMALL_GAP = 2


class Row(NamedTuple):
    """A row on the screen. `left` and `right` are rows of the diff; unified, they are the same one."""

    kind: Kind
    left: int | None = None
    right: int | None = None
    #: The rows that a gap hides.
    hidden: range = _NONE

    @property
    def source(self) -> int | None:
        """The diff row that stands for it: the new side's, where there is one."""
        return self.right if self.right is not None else self.left


class _Block(NamedTuple):
    kind: Kind
    left: range = _NONE
    right: range = _NONE

    @property
    def height(self) -> int:
        return max(len(self.left), len(self.right)) if self.kind == "code" else 1


class FileLayout:
    """Rows are worked out from runs of them, so a long file costs no more than its number of hunks."""

    def __init__(self, file: FileChange, context: int, opened: Iterable[range], side_by_side: bool) -> None:
        self.file = file
        self.diff = file.diff
        self.side_by_side = side_by_side
        self._blocks = [_Block("header"), *self._body(context, opened, side_by_side), _Block("blank")]
        self._starts = list(accumulate((block.height for block in self._blocks), initial=0))
        self._code = [(index, block) for index, block in enumerate(self._blocks) if block.kind in ("code", "gap")]

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, number: int) -> Row:
        index = bisect_right(self._starts, number) - 1
        block, offset = self._blocks[index], number - self._starts[index]
        if block.kind != "code":
            return Row(block.kind, hidden=block.left)
        left, right = (side[offset] if offset < len(side) else None for side in (block.left, block.right))
        return Row("code", left, right)

    def find(self, source: int) -> int:
        """The number of the row that shows a diff row, or of the gap that hides it."""
        after = bisect_right(self._code, source, key=lambda entry: (entry[1].left or entry[1].right).start)
        if not after:
            return 0
        index, block = self._code[after - 1]
        side = block.right if source in block.right else block.left
        return self._starts[index] + (source - side.start if block.kind == "code" and source in side else 0)

    def _body(self, context: int, opened: Iterable[range], side_by_side: bool) -> Iterator[_Block]:
        diff = self.diff
        if not diff.edits:
            yield _Block("note")
        position = 0
        edits = iter(diff.edits)
        edit = next(edits, None)
        shown = merge_ranges([*diff.hunks(context), *opened])
        # A row that says it hides one or two lines saves nothing.
        gaps = (range(before.stop, after.start) for before, after in pairwise(shown))
        for hunk in merge_ranges([*shown, *(gap for gap in gaps if len(gap) <= _SMALL_GAP)]):
            if hunk.start > position:
                yield _Block("gap", range(position, hunk.start))
            position = hunk.start
            while side_by_side and edit and edit.start < hunk.stop:
                if same := range(position, edit.start):
                    yield _Block("code", same, same)
                middle = edit.start + diff.kinds.count("-", edit.start, edit.stop)
                yield _Block("code", range(edit.start, middle), range(middle, edit.stop))
                position, edit = edit.stop, next(edits, None)
            if rest := range(position, hunk.stop):
                yield _Block("code", rest, rest)
            position = hunk.stop
        if position < len(diff.kinds):
            yield _Block("gap", range(position, len(diff.kinds)))
