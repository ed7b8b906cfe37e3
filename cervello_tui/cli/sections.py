"""Prints the sections of an eval report, as text or as Markdown."""

import re
from collections.abc import Iterator, Sequence

import click

from cervello_tui.cli.output import say, styled
from cervello_tui.cli.tables import say_table
from cervello_tui.domain.text import one_line
from cervello_tui.evaluation.document import Section
from cervello_tui.exporters.as_markdown import prose


def say_sections(sections: Sequence[Section], output_format: str) -> None:
    if output_format == "markdown":
        return say("\n\n".join(_markdown(sections)))
    for number, section in enumerate(sections):
        if number:
            click.echo()
        click.echo(styled(section.title, "magenta", bold=True))
        if section.table:
            say_table(section.table[0], section.table[1:])
        for line in section.lines:
            say(one_line(line))
    return None


def _markdown(sections: Sequence[Section]) -> Iterator[str]:
    for number, section in enumerate(sections):
        yield f"{'##' if number else '#'} {_escaped(section.title)}"
        if section.table:
            header, *rows = ([_escaped(cell) for cell in row] for row in section.table)
            yield "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
        if section.lines:
            yield "\n".join(f"- {_escaped(line)}" for line in section.lines)


def _escaped(text: str) -> str:
    """A bar ends a table's cell even inside a code span."""
    return re.sub(r"(?<!\\)\|", r"\\|", prose(one_line(text)))
