"""What the lines under review do: which units they alter, and which names they use."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from cervello_tui.retrieval import names
from cervello_tui.retrieval.library import Library
from cervello_tui.retrieval.source import Source, Unit
from cervello_tui.syntax.symbols import Symbol


@dataclass(frozen=True)
class Edit:
    """The lines under review in one unit, or those of a file that lie in no unit."""

    source: Source
    unit: Unit | None
    lines: list[int]
    #: The lines, and those that were removed in their place.
    text: str
    #: The change deletes the unit, and `source` is the file's old side.
    deleted: bool = False

    @cached_property
    def symbols(self) -> list[Symbol]:
        """What other code knows these lines by: their unit, a field that they define, a constructor's type."""
        if not self.unit or not (symbol := self.unit.symbol) or symbol.kind == "block":
            return []
        if symbol.name in names.CONSTRUCTORS:
            return [owner for owner, _ in self.source.definitions.get(symbol.owner, ())]
        named = map(self.source.named_at.get, self.lines if symbol.kind == "type" else ())
        return [symbol, *(field for field in named if field and field != symbol)]


def edits_in(library: Library, path: str, lines: Collection[int]) -> list[Edit]:
    file = library.tree.checkpoint.by_path.get(path)
    source = next(iter(library.read([path])), None)
    removed: dict[int, list[int]] = defaultdict(list)
    old_lines: list[str] = []
    if file and file.removed and not file.excluded:
        diff = file.diff
        old_lines = diff.old_lines
        for row in (row for edit in diff.edits for row in edit if diff.kinds[row] == "-"):
            if (line := diff.nearest_new_line(row)) in lines:
                removed[line].append(diff.old_numbers[row])

    edits = []
    if source:
        by_unit: dict[Unit | None, list[int]] = defaultdict(list)
        for line in sorted(line for line in lines if 1 <= line <= len(source.lines)):
            by_unit[source.unit_at(line) if source.family else None].append(line)
        for unit, inside in by_unit.items():
            text = [source.lines[line - 1] for line in inside]
            text += [old_lines[old - 1] for line in inside for old in removed.get(line, ())]
            edits.append(Edit(source, unit, inside, "\n".join(text)))
    if removed and (source.family if source else names.family(path)):
        old_side = library.old_side(path)
        kept = {symbol.qualified for symbol in source.symbols} if source else set()
        gone = {line for old in removed.values() for line in old}
        edits += [
            Edit(old_side, unit, [], "", deleted=True)
            for unit in old_side.units
            if unit.symbol and unit.symbol.line in gone and unit.name not in kept
        ]
    return edits
