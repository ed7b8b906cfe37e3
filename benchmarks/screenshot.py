"""Pictures of a real terminal.

    python -m benchmarks.screenshot OUT.png [--tmux SOCKET]

saves what a tmux server's current pane shows, as PNG or SVG. PNG needs `rsvg-convert`.
"""

import argparse
import subprocess
from html import escape
from pathlib import Path

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

CELL, LINE, PAD = 9, 19, 10
INK, PAPER = "#d6dae4", "#14161d"


def svg(ansi: str, columns: int) -> str:
    """Every character is placed in its own cell, so the picture does not depend on a font's widths."""
    console = Console()
    rows = Text.from_ansi(ansi.removesuffix("\n")).split("\n", allow_blank=True)
    papers, inks = [], []
    for number, row in enumerate(rows):
        column, y = 0, PAD + number * LINE
        for text, style, _ in row.render(console):
            ink = style.color.get_truecolor().hex if style and style.color and not style.color.is_default else INK
            paper = (
                style.bgcolor.get_truecolor().hex if style and style.bgcolor and not style.bgcolor.is_default else PAPER
            )
            if style and style.reverse:
                ink, paper = paper, ink
            size = f'width="{cell_len(text) * CELL}" height="{LINE}"'
            papers.append(f'<rect x="{PAD + column * CELL}" y="{y}" {size} fill="{paper}"/>')
            looks = ' font-weight="bold"' * bool(style and style.bold) + ' font-style="italic"' * bool(
                style and style.italic
            )
            looks += ' text-decoration="underline"' * bool(style and style.underline)
            cells = []
            for character in text:
                if character != " ":
                    cells.append(f'<tspan x="{PAD + column * CELL}">{escape(character)}</tspan>')
                column += cell_len(character)
            if cells:
                inks.append(f'<text y="{y + 14}" fill="{ink}"{looks}>{"".join(cells)}</text>')
    width, height = 2 * PAD + columns * CELL, 2 * PAD + len(rows) * LINE
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-size="15" '
        f'font-family="DejaVu Sans Mono, Menlo, monospace"><rect width="100%" height="100%" rx="8" fill="{PAPER}"/>'
        f'<g shape-rendering="crispEdges">{"".join(papers)}</g>{"".join(inks)}</svg>'
    )


def save(out: Path, socket: str) -> None:
    def tmux(*arguments: str) -> str:
        return subprocess.run(["tmux", "-L", socket, *arguments], check=True, capture_output=True, text=True).stdout

    picture = svg(tmux("capture-pane", "-p", "-e", "-N"), int(tmux("display-message", "-p", "#{pane_width}")))
    if out.suffix == ".svg":
        out.write_text(picture, encoding="utf-8")
    else:
        subprocess.run(["rsvg-convert", "--output", str(out)], input=picture.encode(), check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--tmux", default="default", metavar="SOCKET")
    chosen = parser.parse_args()
    save(chosen.out, chosen.tmux)
