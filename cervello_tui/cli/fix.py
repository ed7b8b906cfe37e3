"""`cervello fix`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from cervello_tui.cli.options import format_option, model_options, open_engine
from cervello_tui.cli.output import say, say_json, tell
from cervello_tui.cli.verify import ask_consent, timeout_option

if TYPE_CHECKING:
    from cervello_tui.engine.core import Choices


@click.command()
@click.argument("id")
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Where to save the patch.  [default: in the store]",
)
@timeout_option
@model_options("model", "max_cost")
@format_option()
def command(id: str, output: Path | None, timeout: float, choices: "Choices", output_format: str) -> None:
    """Propose a patch for a verified finding.

    The sandbox must show its test failing before the patch and passing after. Nothing is applied for you.
    """
    import asyncio

    from cervello_tui.engine import findings, fixing

    engine = open_engine(choices)
    finding = findings.get(engine, id)
    if finding.status == "verified_defect":
        ask_consent(engine, finding)
    fix = asyncio.run(fixing.fix(engine, finding, output=output, timeout=timeout, on_progress=tell))
    if output_format == "json":
        say_json(fix.to_json())
        return
    say(f"{fix.explanation}\n\n{fix.patch}")
    say(f"$ {fix.after.command}")
    say(f"Before: fails (exit {fix.before.exit_code}). After: passes. The project's other tests were not run.")
    for notice in fix.notices:
        say(notice)
    say(f"Nothing was applied. To apply it, run this at the repository's root:\n  {fix.apply}")
