"""An anchor says where a finding is without line numbers: its symbol, its code, and which occurrence of that."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

from cervello_tui.identity.layout import Layout

#: Characters kept of the code's start, and of what stands on each side of it.
_KEPT = 32
#: Tries at finding code that no longer has lines of its own.
_TRIES = 50


class Anchor(NamedTuple):
    symbol: str
    #: The cited code with no white space: its hash, length and start.
    code: str
    length: int
    head: str
    before: str
    after: str
    #: Its place among its twins: the lines of the symbol that read the same, itself included.
    occurrence: int
    twins: int
    #: No twin has the same code on both sides.
    distinct: bool
    #: The code stands nowhere else in the file.
    alone: bool
    #: `Layout.nesting` of the code, as `OFFSET:LEVEL` words.
    nesting: str


class Found(NamedTuple):
    start_line: int
    end_line: int
    #: On how many sides, of two, it still has the same neighbours.
    sides: int


class _Twins:
    """Where one symbol holds some code."""

    def __init__(self) -> None:
        self.starts: list[int] = []
        self.by_sides: dict[tuple[str, str], list[int]] = defaultdict(list)


class Anchors:
    """Makes anchors in one version of a file, and finds there the anchors that were made in another."""

    def __init__(self, content: bytes, path: str = "") -> None:
        self.layout = Layout(content, path)
        self._made: dict[tuple[int, int], Anchor] = {}
        self._by_length: dict[int, dict[str, list[int]]] = {}
        self._by_code: dict[str, dict[str, _Twins]] = {}

    def make(self, start_line: int, end_line: int) -> Anchor:
        # A minified file has all its findings on one very long line.
        if (start_line, end_line) not in self._made:
            self._made[start_line, end_line] = self._make(start_line, end_line)
        return self._made[start_line, end_line]

    def _make(self, start_line: int, end_line: int) -> Anchor:
        start, end = self.layout.span(start_line, end_line)
        text, symbol = self.layout.text[start:end], self.layout.symbol_at(start)
        code, (before, after) = _hash(text), self._sides(start, end)
        by_symbol = self._occurrences(code, len(text))
        twins = by_symbol[symbol]
        return Anchor(
            symbol=symbol,
            code=code,
            length=len(text),
            head=text[:_KEPT],
            before=before,
            after=after,
            occurrence=bisect_left(twins.starts, start),
            twins=len(twins.starts),
            distinct=len(twins.by_sides[before, after]) == 1,
            alone=len(by_symbol) == len(twins.starts) == 1,
            nesting=" ".join(f"{offset}:{level}" for offset, level in self.layout.nesting(start, end).items()),
        )

    def find(self, anchor: Anchor) -> Found | None:
        """None where the code has changed, or where there is doubt about which of its twins it is."""
        if (start := self._start(anchor)) is None or self._is_renested(anchor, start):
            return None
        return Found(*self.layout.lines(start, start + anchor.length), self._agreement(anchor, start))

    def _is_renested(self, anchor: Anchor, start: int) -> bool:
        """Only statements that start a line both times are compared, since a formatter splits `if a: b`."""
        now = self.layout.nesting(start, start + anchor.length)
        before = (map(int, word.split(":")) for word in anchor.nesting.split())
        return any(now.get(offset, level) != level for offset, level in before)

    def _start(self, anchor: Anchor) -> int | None:
        if not anchor.length:
            return None
        by_symbol = self._occurrences(anchor.code, anchor.length)
        if anchor.symbol not in self.layout.extents:
            # The symbol was renamed, or the code moved out of it as it was deleted.
            starts = [start for twins in by_symbol.values() for start in twins.starts] if anchor.alone else []
            return starts[0] if len(starts) == 1 and self._agreement(anchor, starts[0]) else None
        twins = by_symbol.get(anchor.symbol) or _Twins()
        same_sides = twins.by_sides.get((anchor.before, anchor.after), [])
        if anchor.distinct and len(same_sides) == 1:
            return same_sides[0]
        by_order = twins.starts[anchor.occurrence] if len(twins.starts) == anchor.twins else None
        if by_order is not None and self._agreement(anchor, by_order):
            return by_order
        if len(joined := list(self._joined(anchor))) == 1 and anchor.distinct:
            return joined[0]
        return by_order if by_order is not None and anchor.twins == 1 and self._in_order(anchor, by_order) else None

    def _in_order(self, anchor: Anchor, start: int) -> bool:
        """Code that has passed its old neighbours was moved or written anew, and that may well be the fix."""
        first, last = self.layout.extents[anchor.symbol]
        above = self.layout.text[max(0, first - _KEPT) : start]
        below = self.layout.text[start + anchor.length : last + _KEPT]
        before, after = anchor.before[-_KEPT // 2 :], anchor.after[: _KEPT // 2]
        return (before in above or before not in below) and (after in below or after not in above)

    def _joined(self, anchor: Anchor) -> Iterator[int]:
        """Places where the code now shares its lines, with nothing but what stood beside it before."""
        layout = self.layout
        start, stop = layout.extents[anchor.symbol]
        start -= 1
        for _ in range(_TRIES):
            if (start := layout.text.find(anchor.head, start + 1, stop + _KEPT)) < 0:
                return
            end = start + anchor.length
            if _hash(layout.text[start:end]) == anchor.code and layout.symbol_at(start) == anchor.symbol:
                left, right = layout.span(*layout.lines(start, end))
                lead, tail = layout.text[max(left, start - _KEPT) : start], layout.text[end : min(right, end + _KEPT)]
                fits = (lead or tail) and anchor.before.endswith(lead) and anchor.after.startswith(tail)
                sides_needed = 2 if anchor.twins > 1 else 1
                if fits and self._agreement(anchor, start) >= sides_needed:
                    yield start

    def _agreement(self, anchor: Anchor, start: int) -> int:
        """On how many sides the code that starts here has the anchor's neighbours."""
        before, after = self._sides(start, start + anchor.length)
        return (before == anchor.before) + (after == anchor.after)

    def _sides(self, start: int, end: int) -> tuple[str, str]:
        return self.layout.text[max(0, start - _KEPT) : start], self.layout.text[end : end + _KEPT]

    def _occurrences(self, code: str, length: int) -> dict[str, _Twins]:
        """By symbol, where the code stands on whole lines. The indexes keep many findings in one file linear."""
        if length not in self._by_length:
            by_hash = self._by_length[length] = defaultdict[str, list[int]](list)
            # Whole lines end one length past the start of a line, where another starts.
            for end in sorted(self._breaks.intersection(map(length.__add__, self._breaks))):
                by_hash[_hash(self.layout.text[end - length : end])].append(end - length)
        if code not in self._by_code:
            by_symbol = self._by_code[code] = defaultdict[str, _Twins](_Twins)
            for start in self._by_length[length].get(code, ()):
                twins = by_symbol[self.layout.symbol_at(start)]
                twins.starts.append(start)
                twins.by_sides[self._sides(start, start + length)].append(start)
        return self._by_code[code]

    @cached_property
    def _breaks(self) -> frozenset[int]:
        return frozenset(self.layout.starts)


def _hash(code: str) -> str:
    return blake2b(code.encode(), digest_size=8).hexdigest()
