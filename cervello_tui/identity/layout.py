"""A file with its layout taken out, so that it reads the same before and after a formatter."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from cervello_tui.domain.text import decode, split_lines
from cervello_tui.identity import nesting

# Formatters add these and take them away: a last comma, a semicolon, a line continuation.
_OPTIONAL = re.compile(r",(?=[ \t]*\n\s{0,200}[)\]}>])|[;\\](?=[ \t]*$)|;(?= ?\})", re.MULTILINE)
_WRAP_START = re.compile(r"(?:[=>:]|\b(?:if|elif|while|return|assert|in|import|with)) \($")
_WRAP_END = re.compile(r"\)[:,]?")
_DEFINITION = re.compile(
    r"(?:(?:export|default|async|pub(?:\(\w+\))?|public|private|protected|static|abstract|final|unsafe|const) )*"
    r"(?:def|class|fn|function\*?|func(?: \([^)]*\))?|struct|enum|trait|interface|impl(?:<[^>]*>)?|mod|module|type"
    r"|const|let|var) +((?:\w+ for )?[\w$]+)"
)
#: A method with no keyword, as in Java, C or a JavaScript class: a name, its parameters, a brace.
_METHOD_NAME = re.compile(
    r"(?!(?:if|else|for|while|switch|catch|match|return)\b)(?:[\w<>\[\],*&:.]+ +){0,5}\*?([\w:]+) ?\("
)
_METHOD_REST = re.compile(r"[^(]{1,200}\((?:[^(){};]|\([^()]{0,200}\)){0,400}\)(?::[^{=]{1,80}|throws[\w,]+|const)?\{")
#: These say nothing about nesting: comments, and the ends of brackets that a formatter may put on lines of their own.
_NO_DEPTH = ("#", "//", "/*", "*", ")", "]", "{", ">", "where")
_NESTED_LINES = 100


class Layout:
    """`text` is the code with no white space. Offsets are into it, and line numbers start at 1."""

    def __init__(self, content: bytes, path: str = "") -> None:
        self._python = content if path.endswith(nesting.SUFFIXES) else b""
        source = decode(content).replace("\r\n", "\n").replace("'", '"')
        self._lines = _unwrapped(split_lines(_OPTIONAL.sub(" ", source)))
        squeezed = ["".join(line.split()) for line in self._lines]
        self.text = "".join(squeezed)
        #: Where each line starts, and then where the last one ends.
        self.starts = list(accumulate(map(len, squeezed), initial=0))

    def span(self, start_line: int, end_line: int) -> tuple[int, int]:
        """The offsets of some lines. Empty lines stand for the next code, or else for the last."""
        start, end = (self.starts[min(line, len(self._lines))] for line in (start_line - 1, end_line))
        if start == end and self.text:
            line = self.line_at(min(start, len(self.text) - 1))
            return self.starts[line - 1], self.starts[line]
        return start, end

    def lines(self, start: int, end: int) -> tuple[int, int]:
        return (self.line_at(start), self.line_at(end - 1)) if self.text else (1, 1)

    def trimmed(self, start_line: int, end_line: int) -> tuple[int, int]:
        """The lines, less any empty ones at either end."""
        return self.lines(*self.span(start_line, end_line))

    def line_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset)

    def words(self, start_line: int, end_line: int) -> str:
        """Some lines with their spaces, which `text` cannot give back."""
        return "\n".join(self._lines[start_line - 1 : end_line])

    def nesting(self, start: int, end: int) -> dict[int, int]:
        """The levels of the first Python statements between two offsets, by how far past `start` each begins."""
        first, last = self.lines(start, end)
        indexes = range(first - 1, min(last, first + _NESTED_LINES))
        return {self.starts[index] - start: self._levels[index] for index in indexes if index in self._levels}

    @cached_property
    def _levels(self) -> dict[int, int]:
        return nesting.levels(decode(self._python))

    def symbol_at(self, offset: int) -> str:
        return self._symbols[self.line_at(offset) - 1] if self.text else ""

    @cached_property
    def extents(self) -> dict[str, tuple[int, int]]:
        """The offsets from each symbol's first line to its last."""
        found: dict[str, tuple[int, int]] = {}
        for index, symbol in enumerate(self._symbols):
            start = found[symbol][0] if symbol in found else self.starts[index]
            found[symbol] = (start, self.starts[index + 1])
        return found

    @cached_property
    def _symbols(self) -> list[str]:
        """For each line, the definitions around it. Indentation tells that in any language, even in broken code."""
        around: list[tuple[int, str]] = [(-1, "")]
        symbols = []
        for index, line in enumerate(self._lines):
            code = line.lstrip()
            if code and not code.startswith(_NO_DEPTH):
                depth = len(line) - len(code)
                # A closing brace still belongs to the definition that it ends.
                while around[-1][0] >= depth + (code[0] == "}"):
                    around.pop()
                if name := self._defined(code[:200], self.starts[index]):
                    around.append((depth, f"{around[-1][1]}.{name}"[-200:]))
            symbols.append(around[-1][1])
        return symbols

    def _defined(self, code: str, offset: int) -> str | None:
        if keyword := _DEFINITION.match(code):
            return keyword[1]
        method = _METHOD_NAME.match(code) if "(" in code else None
        return method[1] if method and _METHOD_REST.match(self.text, offset) else None


def _unwrapped(lines: list[str]) -> list[str]:
    """Take out the parentheses that only let a long expression run over several lines."""
    opened: dict[int, int] = {}
    for index, line in enumerate(lines):
        code = line.strip()
        if code.startswith(")"):
            start = opened.pop(line.index(")"), None)
            if start is not None and _WRAP_END.fullmatch(code):
                # The spaces keep what is left of the line from reading as the end of the enclosing block.
                lines[start], lines[index] = lines[start].rstrip()[:-1], line.replace(")", " " * 8)
        if code.endswith("(") and _WRAP_START.search(code[-10:]):
            opened[len(line) - len(line.lstrip())] = index
    return lines
