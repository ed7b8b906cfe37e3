"""`cervello doctor`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cervello_tui.cli.options import format_option, model_options
from cervello_tui.cli.output import say_json, styled
from cervello_tui.domain.text import one_line

if TYPE_CHECKING:
    from cervello_tui.engine.core import Choices

_COLOURS = {"ok": "green", "absent": "yellow", "broken": "red"}


@click.command("doctor")
@model_options("model", "labeler")
@format_option()
def command(choices: "Choices", output_format: str) -> None:
    """Say what works on this machine, and how to mend the rest.

    Exits 2 if something is broken. What is optional and not set up is only absent.
    """
    import asyncio

    from cervello_tui.engine.doctor import examine

    found = asyncio.run(examine(Path.cwd(), choices))
    if output_format == "json":
        say_json({"checks": [diagnosis._asdict() for diagnosis in found]})
    else:
        width = max(len(diagnosis.name) for diagnosis in found)
        for name, state, detail in found:
            click.echo(
                f"{styled(state, _COLOURS[state])}{'':{8 - len(state)}}{one_line(name):{width}}  {one_line(detail)}"
            )
    sys.exit(2 if any(diagnosis.state == "broken" for diagnosis in found) else 0)
