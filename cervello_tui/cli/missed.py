import re
from collections.abc import Container
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cervello_tui.cli.options import SEVERITY, Words, change_options, format_option, open_engine
from cervello_tui.cli.output import say, say_json, short_id
from cervello_tui.domain.finding import CATEGORIES, Category, Location, Severity

if TYPE_CHECKING:
    from cervello_tui.domain.change import ChangeSpec


@click.command("missed")
@click.argument("place", metavar="[PATH:LINE[-LINE]]", required=False)
@click.option("--title", default="", help="What is wrong.")
@click.option("--category", type=Words(CATEGORIES), default="other", metavar="CATEGORY", help="As in finding.v1.")
@click.option("--severity", type=SEVERITY, default="major", show_default=True, help="How bad it is.")
@click.option("--done", is_flag=True, help="You have read the whole change, so it counts toward recall.")
@change_options
@format_option()
def command(
    place: str | None,
    title: str,
    category: Category,
    severity: Severity,
    done: bool,
    spec: "ChangeSpec",
    output_format: str,
) -> None:
    """Mark a real defect that no reviewer raised, at a line of the change's new side."""
    from cervello_tui.engine import changes, labelling

    match = re.fullmatch(r"(.+):(\d{1,9})(?:-(\d{1,9}))?", place or "", re.DOTALL)
    if not match and (place or not done):
        raise click.UsageError("Give a place as PATH:LINE, such as src/pay.py:15, or --done.")
    engine = open_engine()
    checkpoint = changes.capture(engine, spec)
    finding = None
    if match:
        path, start, end = match.groups()
        location = Location(_from_root(path, engine.repo.root, checkpoint.by_path), int(start), int(end or start))
        finding = labelling.missed(engine, checkpoint, location, title, category, severity)
    if done:
        labelling.mark_read(engine, checkpoint)
    if output_format == "json":
        say_json(finding.to_json() if finding else {"checkpoint": checkpoint.id, "fully_read": True})
    else:
        marked = f"{short_id(finding)}  missed defect at {finding.location}. " if finding else ""
        say(f"{marked}This change ({checkpoint.title}) now counts toward recall.")


def _from_root(typed: str, root: Path, changed: Container[str]) -> str:
    """A path is taken from the current directory, as git takes it, or else from the repository's root."""
    from_here = Path(typed).parent.resolve() / Path(typed).name
    path = from_here.relative_to(root).as_posix() if from_here.is_relative_to(root) else ""
    return path if path in changed else typed
