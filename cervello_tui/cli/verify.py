"""`cervello verify`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from cervello_tui.cli import consent
from cervello_tui.cli.options import format_option, model_options, open_engine
from cervello_tui.cli.output import say, say_json, tell

if TYPE_CHECKING:
    from cervello_tui.domain.finding import Finding
    from cervello_tui.engine.core import Choices, Engine

timeout_option = click.option(
    "--timeout",
    type=click.IntRange(1, 86_400),
    default=60,
    show_default=True,
    metavar="SECONDS",
    help="The limit for each run of the test.",
)


def ask_consent(engine: "Engine", finding: "Finding") -> None:
    """A refusal is reported when the model is opened."""
    from cervello_tui.engine import models

    sent = f"This sends the finding, {finding.location.path}, related code, and the test with its output."
    consent.ask(engine, models.chosen(engine, "model"), lambda: f"{sent} It makes one call, or two.")


@click.command()
@click.argument("id")
@click.option(
    "--test",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Your own pytest or `node --test` file. Without it, the model writes one.",
)
@timeout_option
@model_options("model", "max_cost")
@format_option()
def command(id: str, test: Path | None, timeout: float, choices: "Choices", output_format: str) -> None:
    """Reproduce a finding in the sandbox.

    It is verified if a test runs the cited lines and fails on an assertion. Exits 2 on a verification gap.
    """
    import asyncio
    from dataclasses import replace

    from cervello_tui.domain.description import as_text
    from cervello_tui.engine import findings, verifying

    engine = open_engine(choices)
    finding = findings.get(engine, id)
    if not test:
        ask_consent(engine, finding)
    finding = asyncio.run(verifying.verify(engine, finding, test=test, timeout=timeout, on_progress=tell))
    latest = finding.evidence[-1]
    if output_format == "json":
        say_json(finding.to_json())
    else:
        say(as_text(replace(finding, evidence=(latest,))))
        earlier = "" if latest.status == finding.status else ", by an earlier test"
        say(f"\n{latest.summary} Status: {finding.status.replace('_', ' ')}{earlier}.")
    if latest.status == "verification_gap":
        raise SystemExit(2)
