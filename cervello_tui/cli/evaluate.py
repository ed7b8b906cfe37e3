"""`cervello eval`."""

import shutil
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from cervello_tui.cli.options import STRATEGIES, Command, change_options, format_option, model_options, open_engine
from cervello_tui.cli.output import say, say_json, tell
from cervello_tui.domain.change import ChangeSpec
from cervello_tui.domain.clock import local_time
from cervello_tui.domain.evaluation import SPLITS, Split
from cervello_tui.domain.spend import money
from cervello_tui.domain.text import count, one_line

if TYPE_CHECKING:
    from cervello_tui.engine.core import Choices
    from cervello_tui.engine.evaluation.evaluating import Progress
    from cervello_tui.evaluation.report import Report

_CORPUS = "A corpus folder, or `own` for the cases of `eval add`."
_runs_option = click.option("--runs", is_flag=True, help="In text, also list each run's hits, misses and noise.")


def _many(flag: str, name: str, choices: Sequence[str] = (), **more: Any) -> Callable[[Command], Command]:
    """An option that can be repeated, or given a list with commas."""

    def split(ctx: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[str]:
        words = [word.strip() for value in values for word in value.split(",") if word.strip()]
        kind = click.Choice(choices, case_sensitive=False)
        return [kind.convert(word, option, ctx) for word in words] if choices else words

    return click.option(flag, name, multiple=True, callback=split, **{"metavar": "|".join(choices), **more})


def _selection_options(function: Command) -> Command:
    for option in (
        click.option("--allow-heldout", is_flag=True, help="Include the held-out cases. Each such run is logged."),
        _many("--case", "cases", metavar="ID", help="Only these cases. `payments-*` works too."),
        _many("--split", "splits", SPLITS, help="[default: dev,val]"),
        click.option("--corpus", metavar="DIR", help=f"{_CORPUS}  [default: built in]"),
    ):
        function = option(function)
    return function


@click.group("eval")
def command() -> None:
    """Compare reviewers on cases with known truth. Only `add` needs a repository."""


@command.command()
@_many("--model", "models", metavar="MODEL", envvar="CERVELLO_MODEL", help="A model, or none for the static checks.")
@_many("--strategy", "strategies", STRATEGIES, help="[default: context]")
@click.option("--guidelines", multiple=True, metavar="FILE", help="A variant: a file, none, or base (the case's own).")
@click.option("--repeat", type=click.IntRange(1, 100), default=1, show_default=True, help="Runs of each case.")
@_selection_options
@click.option("--jobs", type=click.IntRange(1, 32), help="Runs at once for each provider.  [default: 4; Ollama 1]")
@click.option("--fresh", is_flag=True, help="Start anew, even if the same evaluation is unfinished.")
@model_options("max_cost")
@_runs_option
@format_option("markdown")
def run(choices: "Choices", runs: bool, output_format: str, **chosen: Any) -> None:
    """Review every case with every model, strategy and guidelines variant named.

    Repeat an option to compare its values. After an interruption, the same command resumes.

    \b
      cervello eval run --model none --model ollama:qwen3:8b --strategy diff,context
    """
    import asyncio

    from cervello_tui.cli import consent
    from cervello_tui.engine import models
    from cervello_tui.engine.evaluation import evaluating
    from cervello_tui.engine.evaluation.planning import Plan, Selection

    engine = open_engine(choices, needs_repository=False)
    selection = Selection(**{name: chosen.pop(name) for name in ("corpus", "splits", "cases", "allow_heldout")})
    if not chosen["models"] and (name := models.chosen(engine, "model")):
        consent.ask(engine, name)
    try:
        found = asyncio.run(evaluating.run(engine, Plan(selection, **chosen), _tell_progress))
    finally:
        _clear_progress()
    _say_report(found, output_format, runs)
    if not found.finished_well:
        sys.exit(2)


def _tell_progress(progress: "Progress") -> None:
    _clear_progress()
    text = one_line(f"[{progress.done}/{progress.total}] {money(progress.spent)} spent · {progress.message}")
    if not progress.total:
        tell(f"{progress.message}.")
    elif sys.stderr.isatty():
        click.echo(text[: shutil.get_terminal_size().columns - 1], err=True, nl=False)
    else:
        tell(text)


def _clear_progress() -> None:
    if sys.stderr.isatty():
        click.echo("\r\x1b[K", err=True, nl=False)


@command.command()
@click.argument("id", required=False)
@click.option("--regrade", is_flag=True, help="Grade against the built-in corpus's answers as they are now.")
@click.option("--corpus", metavar="DIR", help=f"The same, for another corpus. {_CORPUS}")
@_runs_option
@format_option("markdown")
def report(id: str | None, regrade: bool, corpus: str | None, runs: bool, output_format: str) -> None:
    """Grade the stored answers of an evaluation, by default the latest. It calls no model."""
    from cervello_tui.engine.evaluation import reporting

    engine = open_engine(needs_repository=False)
    evaluation = reporting.get(engine, id)
    if regrade or corpus:
        evaluation = reporting.with_truth_of(engine, evaluation, corpus)
    _say_report(reporting.report_of(engine, evaluation), output_format, runs)


def _say_report(found: "Report", output_format: str, runs: bool) -> None:
    from cervello_tui.cli.sections import say_sections
    from cervello_tui.evaluation.as_json import report_json
    from cervello_tui.evaluation.document import sections
    from cervello_tui.evaluation.sentences import cautions

    if output_format == "json":
        for caution in cautions(found):
            tell(caution)
        say_json(report_json(found))
        return
    say_sections(sections(found, runs=runs or output_format == "markdown"), output_format)
    if output_format == "text" and not runs and found.compared:
        tell("\nEach run's misses and noise: `cervello eval report --runs`, or the workbench's Eval tab.")


@command.command("list")
@format_option()
def list_evaluations(output_format: str) -> None:
    """List the stored evaluations, newest first."""
    from cervello_tui.cli.tables import say_table
    from cervello_tui.engine.evaluation import reporting

    rows = [
        (each.id, local_time(each.at), len(each.cases), each.repeat, [one.name for one in each.configurations])
        for each in reporting.recent(open_engine(needs_repository=False))
    ]
    header = ("id", "when", "cases", "repeat", "configurations")
    if output_format == "json":
        say_json({"evaluations": [dict(zip(header, row, strict=True)) for row in rows]})
    elif rows:
        cells = [(id[:8], *facts, ", ".join(names)) for id, *facts, names in rows]
        say_table([name.title() for name in header], cells, right=(2, 3))
    else:
        tell("No evaluation has been run here. Start one with `cervello eval run`.")


@command.command()
@_selection_options
@format_option("markdown")
def retrieval(output_format: str, **chosen: Any) -> None:
    """Measure how much of what a reviewer needs to see each strategy's prompt holds. It calls no model."""
    import asyncio

    from cervello_tui.cli.sections import say_sections
    from cervello_tui.engine.evaluation import retrieving
    from cervello_tui.engine.evaluation.planning import Selection

    measured = asyncio.run(retrieving.measure(open_engine(needs_repository=False), Selection(**chosen)))
    if output_format == "json":
        say_json(measured.to_json())
    else:
        say_sections(measured.sections(), output_format)


@command.command()
@change_options
@click.option("--finding", metavar="ID", help="The change that this finding was raised on, as it was then.")
@click.option("--culprit", is_flag=True, help="The commit that the latest bisection blamed.")
@click.option("--name", help="The case's id.  [default: from the change's]")
@click.option("--split", type=click.Choice(SPLITS, case_sensitive=False), default="dev", show_default=True)
@click.option("--corpus", metavar="DIR", default="own", help="Write it here.  [default: own, beside the store]")
@format_option()
def add(
    spec: ChangeSpec,
    finding: str | None,
    culprit: bool,
    name: str | None,
    split: Split,
    corpus: str,
    output_format: str,
) -> None:
    """Turn a change into a case, whose defects are the findings that you labelled real.

    The case holds a copy of the repository's source, without its excluded files.
    """
    import shlex

    from cervello_tui.engine import changes, findings
    from cervello_tui.engine.evaluation import adding

    if sum(map(bool, (spec.arguments, finding, culprit))) > 1:
        raise click.UsageError("Choose the change in one way: by --finding, by --culprit, or by the other options.")
    engine = open_engine()
    if finding:
        checkpoint = changes.stored(engine, findings.get(engine, finding).checkpoint)
    else:
        checkpoint = adding.culprit(engine) if culprit else changes.capture(engine, spec)
    added = adding.add(engine, checkpoint, name=name, split=split, corpus_name=corpus, is_culprit=culprit)
    for notice in added.notices:
        tell(notice)
    if output_format == "json":
        say_json({"case": added.id, "path": str(added.folder), "defects": len(added.defects)})
        return
    kind = f"with {count(len(added.defects), 'defect')}" if added.defects else "a clean control"
    say(f"Added {added.id}, {kind}: {added.folder}")
    allow = " --allow-heldout" if split == "heldout" else ""
    tell(f"Run it with `cervello eval run --corpus {shlex.quote(corpus)}{allow}`.")
