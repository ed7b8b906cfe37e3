"""How deep each Python statement stands: the part of its indentation that has a meaning."""

import re
from collections.abc import Iterator

SUFFIXES = (".py", ".pyi", ".pyw")
_TOKEN = re.compile(
    r"""(?sx)
    # Plain code is passed over, with any brackets that close before they hold more than that.
    (?: [^\#\\\n()\[\]{}"']++ | [(\[{] [^\#\\\n()\[\]{}"']*+ [)\]}] )*+
    (?: (?P<newline>\n) | (?P<opening>[(\[{]) | (?P<closing>[)\]}])
      | \#[^\n]* | \\(?:\r?\n)? | \Z
      | (?P<triple>\"\"\"|\'\'\') (?:\\.|(?!(?P=triple))[^\\])*+ (?:(?P=triple)|\Z)
      | (?P<quote>["']) (?:\\.|(?!(?P=quote))[^\\\n])*+ (?P=quote)?
    )"""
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
        kind = token.lastgroup
        index += token[0].count("\n")
        if kind == "opening":
            brackets += 1
        elif kind == "closing":
            brackets = max(0, brackets - 1)
        elif kind == "newline" and not brackets:
            yield index
