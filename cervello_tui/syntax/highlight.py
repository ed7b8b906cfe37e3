"""Syntax tokens for any line of a file: tree-sitter where there is a grammar, and Pygments for the rest."""

import threading
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

from cervello_tui.syntax.grammars import Language, highlights_query, language_of, parse

if TYPE_CHECKING:
    import tree_sitter

#: Start and stop in characters, and one of the tokens below.
Span = tuple[int, int, str]

#: By the start of a tree-sitter capture's name, or of a Pygments token's. On the same text, the later wins.
_TOKENS = {
    "plain": ("embedded", "string.interpol"),
    "type": (
        "type",
        "constructor",
        "tag",
        "name.class",
        "name.tag",
        "keyword.type",
        "generic.heading",
        "generic.subheading",
    ),
    "constant": (
        "constant",
        "number",
        "escape",
        "variable.builtin",
        "literal.number",
        "keyword.constant",
        "name.constant",
    ),
    "function": ("function", "attribute", "name.function", "name.builtin", "name.decorator", "name.attribute"),
    "operator": ("operator", "punctuation.special"),
    "keyword": ("keyword", "operator.word", "comment.preproc"),
    "string": ("string", "literal.string"),
    "comment": ("comment",),
}
_RANK = {token: rank for rank, token in enumerate(_TOKENS)}
#: A file up to this size parses within about a frame.
_QUICK_BYTES = 40_000


@cache
def _token(name: str) -> str | None:
    found = [
        (len(start), token)
        for token, starts in _TOKENS.items()
        for start in starts
        if f"{name}.".startswith(f"{start}.")
    ]
    return max(found)[1] if found else None


class Highlighter(ABC):
    """Reads its lines when it is first asked about any. Threads may share it."""

    def __init__(self, path: str, lines: Sequence[str]) -> None:
        self._path = path
        self._lines = lines
        self._reading = threading.Lock()
        #: Whether `spans` is quick enough for the interface's thread.
        self.is_quick = False

    def spans(self, lines: range) -> dict[int, list[Span]]:
        """By line, counted from 0. A later span paints over an earlier one."""
        with self._reading:
            found = self._spans(range(len(self._lines))[lines.start : lines.stop])
            self.is_quick = True
            return found

    @abstractmethod
    def _spans(self, lines: range) -> dict[int, list[Span]]: ...


class _Lexed(Highlighter):
    def _spans(self, lines: range) -> dict[int, list[Span]]:
        return {line: self._all[line] for line in lines}

    @cached_property
    def _all(self) -> dict[int, list[Span]]:
        from pygments.lexers import get_lexer_for_filename
        from pygments.util import ClassNotFound

        spans: dict[int, list[Span]] = defaultdict(list)
        try:
            lexer = get_lexer_for_filename(self._path)
        except ClassNotFound:
            return spans
        line = column = 0
        # The unprocessed stream keeps every character where it is; `get_tokens` would turn a lone CR into a line.
        for _, kind, text in lexer.get_tokens_unprocessed("\n".join(self._lines) + "\n"):
            token = _token(".".join(kind).lower())
            for number, piece in enumerate(text.split("\n")):
                if number:
                    line, column = line + 1, 0
                if token and piece:
                    spans[line].append((column, column + len(piece), token))
                column += len(piece)
        return spans


class _Parsed(Highlighter):
    """Parses all its lines, but looks for tokens only in those that are asked for."""

    def __init__(self, path: str, lines: Sequence[str], language: Language) -> None:
        super().__init__(path, lines)
        self._language = language
        self._source = "\n".join([*lines, ""]).encode()
        self._starts = list(accumulate((len(line) + 1 for line in self._source.split(b"\n")), initial=0))
        self._tree: tree_sitter.Tree | None = None
        self.is_quick = len(self._source) <= _QUICK_BYTES

    def _spans(self, lines: range) -> dict[int, list[Span]]:
        from tree_sitter import QueryCursor

        self._tree = self._tree or parse(self._path, self._source, in_pieces=not self.is_quick)
        assert self._tree
        starts = self._starts
        cursor = QueryCursor(highlights_query(self._language))
        cursor.set_byte_range(starts[lines.start], starts[lines.stop])
        found = [
            (node.start_byte, -node.end_byte, _RANK[token], token)
            for name, nodes in cursor.captures(self._tree.root_node).items()
            if (token := _token(name))
            for node in nodes
        ]
        spans = defaultdict(list)
        for start, negated_stop, _, token in sorted(found):
            line = max(lines.start, bisect_right(starts, start) - 1)
            while line < lines.stop and starts[line] < -negated_stop:
                first, last = max(start, starts[line]), min(-negated_stop, starts[line + 1] - 1)
                spans[line].append((self._column(line, first), self._column(line, last), token))
                line += 1
        return spans

    def _column(self, line: int, offset: int) -> int:
        start = self._starts[line]
        return (
            offset - start if self._lines[line].isascii() else len(self._source[start:offset].decode(errors="ignore"))
        )


def highlighter(path: str, lines: Sequence[str]) -> Highlighter:
    language = language_of(path)
    return _Parsed(path, lines, language) if language else _Lexed(path, lines)
