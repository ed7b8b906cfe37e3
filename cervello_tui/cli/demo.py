import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cervello_tui.cli.options import model_options, open_engine
from cervello_tui.cli.output import has_terminal, say

if TYPE_CHECKING:
    from cervello_tui.engine.core import Choices


@click.command("demo")
@click.argument("directory", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
@model_options("model", "labeler", "strategy", "max_cost")
@click.pass_context
def command(ctx: click.Context, directory: Path | None, choices: "Choices") -> None:
    """Build a small lab repository in DIR and open the workbench on it.

    DIR is new, or a lab built before; by default it is in your data directory. Without a terminal, this prints
    the review and exits.
    """
    from cervello_tui.cli import review
    from cervello_tui.cli.workbench import open_workbench
    from cervello_tui.domain.change import ChangeSpec
    from cervello_tui.engine import models
    from cervello_tui.engine.demo import set_up

    lab = set_up(directory)
    os.chdir(lab.repository)
    say(
        f"The lab is a billing project with three seeded defects on its branch, and a regression on main.\n"
        f"Findings and pre-labels named sample: are written samples, not a model's answers.\n\n"
        f"  cd {shlex.quote(str(lab.repository))}\n"
        f"  cervello\n"
        f"  cervello bisect v1.0 main -- {lab.check}\n\n"
        f"The answers are in {lab.truth}\n"
    )
    if has_terminal():
        open_workbench(ChangeSpec(), choices)
    engine, model = open_engine(choices), choices.model
    if (name := models.chosen(engine, "model")) and models.needs_consent(engine, name):
        say(f"Only the static checks run, as you have not agreed to send the lab to {name}. To agree, use --model.\n")
        model = "none"
    ctx.invoke(review.command, model=model, strategy=choices.strategy, max_cost=choices.max_cost)
