"""Plain-text tables."""

from collections.abc import Collection, Iterable, Sequence

import click
from rich.cells import cell_len

from cervello_tui.cli.output import styled
from cervello_tui.domain.text import one_line


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]], *, right: Collection[int] = ()) -> None:
    """Print aligned columns. `right` holds the indexes of those that are set flush right."""
    cells = [[_cell(value) for value in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells):
        padded = []
        for index, (cell, width) in enumerate(zip(row, widths, strict=True)):
            gap = " " * (width - cell_len(cell))
            text = styled(cell, bold=True) if number == 0 else cell
            padded.append(gap + text if index in right else text + gap)
        click.echo("  ".join(padded).rstrip())


def _cell(value: object) -> str:
    """Leading spaces stay, so that a row can be indented under another."""
    text = f"{value:,}" if isinstance(value, int) else str(value)
    return " " * (len(text) - len(text.lstrip(" "))) + one_line(text)
