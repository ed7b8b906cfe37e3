"""`cervello labels export` and `cervello labels import`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cervello_tui.cli.options import format_option, open_engine
from cervello_tui.cli.output import say, say_json, tell
from cervello_tui.domain.text import count, one_line

if TYPE_CHECKING:
    from cervello_tui.stats.report import Disagreement

LABEL_FILE = click.Path(exists=True, allow_dash=True, path_type=Path)
_LISTED = 20


@click.group("labels")
def command() -> None:
    """Export and import label files, which teams commit and merge."""


@command.command("export")
@click.argument("file", type=click.Path(allow_dash=True, path_type=Path), required=False)
@click.option("--with-code", is_flag=True, help="Include the diffs, suggestions and evidence.")
def export(file: Path | None, with_code: bool) -> None:
    """Write every finding and label to FILE, or with `-` to stdout.

    The default is labels/YOUR-EMAIL.jsonl, at the top of the repository.
    """
    from cervello_tui.engine import label_files
    from cervello_tui.engine.collecting import no_collection

    with no_collection():
        done = label_files.export(open_engine(), file, with_code=with_code)
    to_stdout = done.path == label_files.STANDARD_STREAM
    # A pipe that takes the labels must get nothing else.
    announce = tell if to_stdout or not done.path.is_file() else say
    written = f"{count(done.findings, 'finding')}, {done.labelled:,} labelled"
    announce(f"Wrote {written}, to {'stdout' if to_stdout else done.path}{', with their code' if with_code else ''}.")
    if done.withheld:
        tell(f"Left out {count(done.withheld, 'pre-label')} that you have not seen, so that you can still label blind.")


@command.command("import")
@click.argument("files", metavar="[FILE]...", type=LABEL_FILE, nargs=-1)
@format_option()
def import_(files: tuple[Path, ...], output_format: str) -> None:
    """Add the findings and labels in each FILE or folder, or with `-` on stdin.

    The default is every file in labels/. Importing twice adds nothing.
    """
    from cervello_tui.engine import label_files
    from cervello_tui.engine.collecting import no_collection

    with no_collection():
        done = label_files.import_labels(open_engine(), files)
    if output_format == "json":
        say_json(vars(done) | {"disagreements": [dispute.to_json() for dispute in done.disagreements]})
        return
    new = f"{count(done.new_findings, 'new finding')}, {count(done.new_labels, 'new label')}"
    say(f"Read {count(done.read, 'finding')}: {new}.")
    say_disagreements(done.disagreements)


def say_disagreements(disputes: Sequence["Disagreement"]) -> None:
    from cervello_tui.stats.sentences import disagreement

    if disputes:
        say(f"\nOwners disagree on {count(len(disputes), 'finding')}, counted as unsure:")
    for dispute in disputes[:_LISTED]:
        say(f"  {dispute.record.id}  {one_line(disagreement(dispute))}")
    if len(disputes) > _LISTED:
        say(f"  and {len(disputes) - _LISTED:,} more, which `--format json` lists.")
