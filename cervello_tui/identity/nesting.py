"""How deep each Python statement stands: the part of its indentation that has a meaning."""

import re
from collections.abc import Iterator

SUFFIXES = (".py", ".pyi", ".pyw")
_TOKEN = re.compile(
    r"""(?sx) \#[^\n]* | \\\r?\n | [\n()\[\]{}]
    | (\"\"\"|''') (?:\\.|(?!\1)[^\\])*+ (?:\1|\Z) | (["']) (?:\\.|(?!\2)[^\\\n])*+ \2?"""
)
_DEFINITION = re.compile(r"(?:async\s+)?(?:def|class)\b")


def levels(source: str) -> dict[int, int]:
    """By the index of the line on which a statement starts, the blocks between it and its definition."""
    lines = source.split("\n")
    found = {}
    # For each statement around this one: its indentation, and the level of what is inside it.
    around = [(-1, 0)]
    for index in _statement_starts(source):
        code = lines[index].lstrip()
        if code and not code.startswith("#"):
            indentation = len(lines[index]) - len(code)
            while around[-1][0] >= indentation:
                around.pop()
            found[index] = around[-1][1]
            around.append((indentation, 0 if _DEFINITION.match(code) else found[index] + 1))
    return found


def _statement_starts(source: str) -> Iterator[int]:
    """The lines that do not go on with a bracket, a string or a backslash from the line above."""
    yield 0
    index = brackets = 0
    for token in _TOKEN.finditer(source):
        text = token[0]
        index += text.count("\n")
        brackets = max(0, brackets + (text in "([{") - (text in ")]}"))
        if text == "\n" and not brackets:
            yield index
