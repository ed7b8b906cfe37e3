"""Plain-text tables for the command line."""

from collections.abc import Iterable, Sequence

MAX_CELL = 60


def _cell(value: object) -> str:
    # Errors quote payloads, which must not reach the terminal as control characters.
    text = "".join(char if char.isprintable() else " " for char in ("-" if value is None else str(value)))
    return text if len(text) <= MAX_CELL else text[: MAX_CELL - 3] + "..."


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [[header.upper() for header in headers], *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
