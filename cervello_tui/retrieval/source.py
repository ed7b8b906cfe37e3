"""One file, cut into the units that a reviewer reads whole."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from cervello_tui.domain.text import decode, split_lines
from cervello_tui.retrieval import names
from cervello_tui.syntax.symbols import Symbol

#: The same few shapes cover the imports of all five languages.
_IMPORT = re.compile(
    r"""(?mx) ^[ \t]* (?:from[ ][.\w]+[ ]import|import|(?:pub(?:\(\w+\))?[ ])?(?:use|mod)|export(?=[ ](?:type[ ])?[{*]))
              [ ] [^\n({]* (?:\([^)]{0,4000}\)|\{[^;=]{0,4000}?\})? .*
            | ^(?:const|let|var)[ ][^=;]{1,2000}=[ ]*require\(.*"""
)
_BARE = re.compile(r"\s*(?:(?:export|default|pub) )*(?:class|impl|trait|interface|mod) \w+ ?[:{]\s*")
#: A unit up to this long is shown whole. Of a longer one, only the start and the lines that matter.
_WHOLE = 45
_START, _AROUND, _PLACES = 12, 6, 3
#: A function longer than this is more of a container, and the functions inside it are units of their own.
_CONTAINER = 150
#: Definitions kept of one name in one file. Only generated code has more.
_NAMESAKES = 20


@dataclass(frozen=True, eq=False)
class Unit:
    """A function, a constant, a type up to its first method, or a paragraph of code outside any symbol."""

    source: "Source" = field(repr=False)
    symbol: Symbol | None
    lines: range

    @property
    def text(self) -> str:
        return "\n".join(self.source.lines[self.lines.start - 1 : self.lines.stop - 1])

    @cached_property
    def references(self) -> list[names.Reference]:
        return names.references(self.text)

    def references_to(self, name: str) -> list[names.Reference]:
        return names.references_to(name, self.source.lines[self.lines.start - 1 : self.lines.stop - 1])

    @cached_property
    def words(self) -> tuple[str, ...]:
        """Each once. As a set they would take six times the memory."""
        return tuple(map(sys.intern, set(names.WORD.findall(self.text))))

    @cached_property
    def terms(self) -> tuple[str, ...]:
        return tuple(set().union(*map(names.terms, self.words)))

    @property
    def name(self) -> str:
        return self.symbol.qualified if self.symbol else "top-level code"

    @property
    def scope(self) -> str:
        """The type that `self` means here."""
        return "" if not self.symbol else self.name if self.symbol.kind == "type" else self.symbol.owner

    @property
    def is_bare(self) -> bool:
        """A line such as `class Ledger:` says nothing that the name did not."""
        return self.symbol is not None and self.symbol.kind != "value" and bool(_BARE.fullmatch(self.text))

    def excerpt(self, wanted: Set[str]) -> list[range]:
        """All of it or, if it is long, its start and the first few places that mention the wanted names."""
        if len(self.lines) <= _WHOLE:
            return [self.lines]
        head = self.symbol.line if self.symbol else self.lines.start
        places = list(islice((line for line in self.source.mentions(wanted, self.lines) if line != head), _PLACES))
        start = range(max(self.lines.start, head - _START), head + (_START if places else _WHOLE - _START))
        spans = [start, *(range(line - _AROUND, line + _AROUND + 1) for line in places)]
        return [range(max(span.start, self.lines.start), min(span.stop, self.lines.stop)) for span in spans]


class Source:
    def __init__(self, path: str, content: bytes, symbols: Sequence[Symbol] | None) -> None:
        """With no symbols, not even an empty list, it is plain text."""
        self.path = path
        self.size = len(content)
        self.lines = split_lines(decode(content).replace("\r\n", "\n"))
        self.symbols = symbols or ()
        self.family = None if symbols is None else names.family(path)
        self.is_test = names.is_test(path)
        self.is_vendored = names.is_vendored(path)

    def forget(self) -> None:
        """Free its memory now. It and its units refer to each other, so they would wait for a full collection."""
        vars(self).clear()

    @cached_property
    def imported(self) -> frozenset[str]:
        """Every name in the file's imports, of modules and of what they define alike."""
        imports = _IMPORT.findall("\n".join(self.lines))
        return frozenset(names.WORD.findall(" ".join(imports).replace("-", "_")))

    def closeness(self, path: str) -> float:
        """From 0 to 1: how likely this file is to mean that one's definition of a name."""
        near = names.nearness(self.path, path)
        if path == self.path or (self.family == "go" and names.folder(path) == names.folder(self.path)):
            return 1
        package, module = names.module(path)
        if module in self.imported:
            return 0.9 if package in self.imported or near == 1 else 0.3 + 0.5 * near
        return 0.02 if names.is_vendored(path) else 0.05 + 0.1 * near + 0.1 * (package in self.imported)

    @cached_property
    def units(self) -> list[Unit]:
        """In the file's order. They do not overlap, except that a long function holds those inside it."""
        units: list[Unit] = []
        covered = reached = 0
        for index, symbol in enumerate(self.symbols):
            if symbol.line <= covered:
                continue
            end = symbol.end_line
            if symbol.kind in ("type", "block"):
                end = self._head_end(index)
            units += self._paragraphs(range(reached + 1, symbol.start_line))
            units.append(Unit(self, symbol, range(symbol.start_line, end + 1)))
            reached = max(reached, end)
            covered = symbol.line if end - symbol.line > _CONTAINER and symbol.kind != "type" else end
        return units + self._paragraphs(range(reached + 1, len(self.lines) + 1))

    def unit_at(self, line: int) -> Unit | None:
        return self._by_line[line] if line < len(self._by_line) else None

    @cached_property
    def _by_line(self) -> list[Unit | None]:
        found: list[Unit | None] = [None] * max((unit.lines.stop for unit in self.units), default=0)
        for unit in self.units:
            found[unit.lines.start : unit.lines.stop] = [unit] * len(unit.lines)
        return found

    @cached_property
    def named_at(self) -> dict[int, Symbol]:
        """The first symbol that each line names."""
        return {symbol.line: symbol for symbol in reversed(self.symbols)}

    @cached_property
    def definitions(self) -> dict[str, list[tuple[Symbol, Unit]]]:
        """By name. A field's unit is the head of its type; what is local to a function is left out."""
        found = defaultdict(list)
        for symbol in self.symbols:
            unit = self.unit_at(symbol.line) if symbol.kind != "block" else None
            if unit and unit.symbol and (unit.symbol is symbol or unit.symbol.kind != "function"):
                found[symbol.name].append((symbol, unit))
        return {name: definitions[:_NAMESAKES] for name, definitions in found.items()}

    def knows(self, name: str) -> bool:
        return name in self.imported or name in self._words

    @cached_property
    def _words(self) -> set[str]:
        return set().union(*(unit.words for unit in self.units))

    def mentions(self, wanted: Set[str], lines: range) -> Iterator[int]:
        return (line for line in lines if wanted and not wanted.isdisjoint(names.WORD.findall(self.lines[line - 1])))

    def _head_end(self, index: int) -> int:
        symbol = self.symbols[index]
        for later in range(index + 1, len(self.symbols)):
            inner = self.symbols[later]
            if inner.line > symbol.end_line:
                break
            if inner.kind != "value":
                return max(symbol.line, inner.start_line - 1)
        return symbol.end_line

    def _paragraphs(self, gap: range) -> list[Unit]:
        """A paragraph starts at an unindented line after an empty one. Imports are left out."""
        filled = [line for line in gap if self.lines[line - 1].strip()]
        starts = [
            line
            for previous, line in zip([0, *filled], filled, strict=False)
            if not previous or (line > previous + 1 and not self.lines[line - 1][0].isspace())
        ]
        units = (Unit(self, None, range(*span)) for span in zip(starts, [*starts[1:], gap.stop], strict=False))
        return [unit for unit in units if not _IMPORT.search(unit.text)]
