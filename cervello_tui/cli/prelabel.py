"""`cervello prelabel`. Nothing that it prints tells what a pre-label is, so the owner can still label blind."""

import sys
import time
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

import click

from cervello_tui.cli import consent
from cervello_tui.cli.options import change_options, format_option, model_options, open_engine
from cervello_tui.cli.output import paid, say, say_json, tell, tell_progress
from cervello_tui.domain.change import ChangeSpec
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.spend import money
from cervello_tui.domain.text import count, listed, one_line

if TYPE_CHECKING:
    from cervello_tui.engine.core import Choices
    from cervello_tui.engine.prelabelling import Tally


@click.command("prelabel")
@change_options
@model_options("labeler", "max_cost", "guidelines")
@click.option("--all", "every_change", is_flag=True, help="The findings of every stored change.")
@click.option("--fresh", is_flag=True, help="Judge again what this pre-labeler has judged.")
@format_option()
def command(spec: ChangeSpec, choices: "Choices", every_change: bool, fresh: bool, output_format: str) -> None:
    """Run the pre-labeler on the change's findings, without showing its answers.

    To compare pre-labelers, run it once with each --labeler, then see `cervello stats`.
    """
    import asyncio

    from cervello_tui.engine import changes, models, prelabelling

    if every_change and spec.arguments:
        raise click.UsageError(f"--all takes every stored change, so leave out {spec.arguments[0]}.")
    engine = open_engine(choices)
    if not (name := models.chosen(engine, "labeler")):
        raise CervelloError("No pre-labeler is chosen. Name one with --labeler; `cervello doctor` lists the models.")
    found = prelabelling.judgeable(engine, None if every_change else changes.capture(engine, spec))
    waiting = [finding for finding in found if fresh or finding.wants_prelabel(name)]

    def describe() -> str:
        files = listed(sorted({finding.location.path for finding in waiting}), 50)
        dollars = prelabelling.estimate(engine, name, waiting)
        return (
            f"{count(len(waiting), 'finding')} in {one_line(files)}, each with related code from other files "
            f"and your verdicts and notes on similar findings.\n"
            f"Estimated cost: {money(dollars)}; the cap is {money(engine.budget.cap)}."
        )

    def progress(tally: "Tally") -> None:
        tell_progress(f"{name}: {tally.done} of {len(waiting)}")

    tally = prelabelling.Tally()
    if waiting:
        consent.ask(engine, name, describe)
        started = time.monotonic()
        tally = asyncio.run(prelabelling.prelabel_all(engine, name, waiting, fresh=fresh, on_progress=progress))
        tally.usage = replace(tally.usage, seconds=time.monotonic() - started)
    problems = [f"{message} ({listed([id[:8] for id in ids])})" for message, ids in tally.failed.items()]
    if tally.stopped and tally.done < len(waiting):
        problems.append(tally.stopped)
    counts = {"prelabelled": tally.done, "already": len(found) - len(waiting), "remaining": len(waiting) - tally.done}
    if output_format == "json":
        say_json({"labeler": name, **counts, "problems": problems, "cost": asdict(tally.usage)})
    elif found:
        others = {"done before": counts["already"], "left": counts["remaining"]}
        more = [f"{number:,} {words}" for words, number in others.items() if number]
        say(", ".join([f"{name} pre-labelled {count(tally.done, 'finding')}{paid(tally.usage)}", *more]) + ".")
    else:
        say("There are no findings to pre-label. Run `cervello review` or `cervello import` first.")
    for problem in problems:
        tell(f"cervello: {one_line(problem)}")
    sys.exit(2 if counts["remaining"] else 0)
