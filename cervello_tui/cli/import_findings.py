"""`cervello import`."""

from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from cervello_tui.cli.options import change_options, format_option, open_engine
from cervello_tui.cli.output import say, say_json, tell
from cervello_tui.domain.change import ChangeSpec
from cervello_tui.domain.text import count, one_line

if TYPE_CHECKING:
    from cervello_tui.engine.importing import Report
    from cervello_tui.importers.placing import Scope

_EXAMPLES = 3
_HINTS = {"outside the change": " (--all-files takes them)"}


@click.command("import")
@click.argument("file", type=click.File("rb"), default="-")
@click.option("--reviewer", metavar="NAME", help="Who raised them.  [default: the name in the file]")
@click.option("--all-files", is_flag=True, help="Also take results in files outside the change.")
@click.option("--changed-lines", is_flag=True, help="Take only results on lines that the change touches.")
@change_options
@format_option()
def command(
    file: BinaryIO, reviewer: str | None, all_files: bool, changed_lines: bool, spec: ChangeSpec, output_format: str
) -> None:
    """Take findings from another tool, from FILE or stdin.

    Reads SARIF 2.1.0, rdjson, rdjsonl, GitHub review comments and Cervello's own JSON.

    \b
      ruff check --no-fix --output-format sarif | cervello import -
    """
    from cervello_tui.engine import changes, importing
    from cervello_tui.engine.collecting import no_collection
    from cervello_tui.importers.json_input import read_limited

    if file.isatty():
        raise click.UsageError("Name a file, or pipe one in.")
    if all_files and changed_lines:
        raise click.UsageError("Choose one of --all-files and --changed-lines.")
    engine = open_engine()
    # A tool that is piped in may still be fixing files, so the change is captured once it has finished.
    data = read_limited(file)
    name = str(getattr(file, "name", "<stdin>")).replace("<stdin>", "stdin")
    scope: Scope = "all files" if all_files else "changed lines" if changed_lines else "changed files"
    with no_collection():
        checkpoint = changes.capture(engine, spec)
        report = importing.import_findings(
            engine, checkpoint, data, name, reviewer=reviewer, scope=scope, directory=Path.cwd()
        )
    for notice in report.notices:
        tell(notice)
    if output_format == "json":
        say_json(report.to_json())
    else:
        _say(report)


def _say(report: "Report") -> None:
    source = f" from {', '.join(report.reviewers)}" if report.reviewers else ""
    say(f"Read {count(report.read, 'result')}{source}, on {one_line(report.checkpoint.title)}.")
    say(f"{report.imported:>7,} imported")
    if report.invalid:
        examples = ", ".join(map(one_line, list(dict.fromkeys(report.invalid))[:_EXAMPLES]))
        say(f"{len(report.invalid):>7,} with an invalid location, such as {examples}")
    for reason, number in report.skipped.most_common():
        say(f"{number:>7,} skipped: {reason}{_HINTS.get(reason, '')}")
    if report.imported and report.on_unchanged_lines:
        tell(f"On lines that the change does not touch: {report.on_unchanged_lines:,}. --changed-lines skips those.")
    if report.imported:
        tell("Label them in the workbench, or list them with `cervello findings`.")
