"""`cervello stats`."""

import gc
import shutil
import textwrap
from collections.abc import Callable
from pathlib import Path

import click

from cervello_tui.cli.labels import LABEL_FILE, say_disagreements
from cervello_tui.cli.options import change_options, format_option, open_engine
from cervello_tui.cli.output import say, say_json, styled, tell
from cervello_tui.cli.tables import say_table
from cervello_tui.domain.change import ChangeSpec
from cervello_tui.domain.label import VERDICTS, spoken
from cervello_tui.domain.text import count, one_line
from cervello_tui.stats import sentences
from cervello_tui.stats.agreement import Agreement
from cervello_tui.stats.history import PARTS, Breakdown
from cervello_tui.stats.report import Report, Reviewer, Score
from cervello_tui.stats.wording import amount_text, rate_text

_FLAG = "!"


@click.command("stats")
@click.option("--labels", "files", metavar="FILE", type=LABEL_FILE, multiple=True, help="Read a label file or folder.")
@click.option("--change", is_flag=True, help="Only the change not yet pushed. The options below choose another.")
@change_options
@click.option("--by", type=click.Choice(tuple(PARTS), case_sensitive=False), help="Break each reviewer down.")
@format_option()
def command(files: tuple[Path, ...], change: bool, spec: ChangeSpec, by: Breakdown | None, output_format: str) -> None:
    """Show precision, recall, cost and agreement over all history, with 95% intervals."""
    from cervello_tui.engine import label_files, metrics

    # The process is about to end, and nothing here makes a cycle.
    gc.disable()
    one_change = change or bool(spec.arguments)
    if files and one_change:
        raise click.UsageError("--labels reads whole files, so it cannot be combined with a choice of change.")
    unexported = None
    if files:
        scope, report = ", ".join(map(str, files)), metrics.of_files(files)
    else:
        engine = open_engine()
        if one_change:
            from cervello_tui.engine import changes

            checkpoint = changes.capture(engine, spec)
            scope, report = checkpoint.title, metrics.of_change(engine, checkpoint)
        else:
            scope, report = "All history", metrics.of_history(engine)
        unexported = label_files.unexported(engine)
    if output_format == "json":
        say_json(report.to_json())
    else:
        _say_report(scope, report, by)
    if unexported:
        tell(f"{count(unexported, 'label')} not yet exported. `cervello labels export` saves them outside this clone.")
    _abandon(report)


def _abandon(report: Report) -> None:
    """Freeing a long history record by record would hold the exit up. A frozen cycle is never freed."""
    cycle: list[object] = [report]
    cycle.append(cycle)
    gc.freeze()


def _say_report(scope: str, report: Report, by: Breakdown | None) -> None:
    click.echo(f"{styled(scope, bold=True)} · {sentences.summary(report)} · 95% intervals\n")
    if not report.reviewers:
        _say_wrapped(sentences.NOTHING_YET)
        return
    _say_precision(report, by)
    _say_recall(report, by)
    for row in report.agreement:
        _say_agreement(row)
    if compared := sentences.labeler_comparison(report):
        say()
        _say_wrapped(compared)
    say_disagreements(report.disagreements)


def _scores(report: Report, by: Breakdown | None) -> list[tuple[str, Score]]:
    scores: list[tuple[str, Score]] = []
    for reviewer in report.reviewers:
        scores.append((sentences.reviewer_name(reviewer.name), reviewer))
        scores += [(f"  {part.name}", part) for part in (reviewer.parts(by) if by else ())]
    return scores


def _say_precision(report: Report, by: Breakdown | None) -> None:
    tallies = [(name, score.tally) for name, score in _scores(report, by)]
    rows = [
        (name, rate_text(tally.precision) + (f" {_FLAG}" if tally.noisy else ""), *tally.counts, tally.changes)
        for name, tally in tallies
    ]
    say_table(("Reviewer", "Precision", "Real", "False", "Unsure", "Unlabelled", "Changes"), rows, right=range(2, 7))
    say()
    if any(tally.noisy for _, tally in tallies):
        _say_wrapped(f"{_FLAG} means {sentences.NOISY}.")
    _say_wrapped(sentences.precision_comparison(report))
    if sentences.few_changes(report):
        _say_wrapped(sentences.FEW_CHANGES)
    _say_notes(report, sentences.refuting)
    say()


def _say_recall(report: Report, by: Breakdown | None) -> None:
    rows = []
    for name, score in _scores(report, by):
        row = [name, sentences.recall_text(score.recall), "", ""]
        if isinstance(score, Reviewer):
            row[2:] = sentences.cost_text(score.cost), sentences.locations_text(score.locations)
        rows.append(row)
    say_table(("Reviewer", "Recall", "Cost per real finding", "Invalid locations"), rows)
    say()
    _say_wrapped(sentences.UNKNOWN_DEFECTS)
    if not all(reviewer.checked_changes for reviewer in report.reviewers):
        _say_wrapped(sentences.NO_YARDSTICK)
    _say_wrapped(sentences.recall_comparison(report))
    _say_notes(report, lambda one: sentences.cost_evidence(one.cost) if one.cost and one.tally.records else "")
    _say_notes(report, sentences.recall_caveat)


def _say_notes(report: Report, note_on: Callable[[Reviewer], str]) -> None:
    for reviewer in report.reviewers:
        if note := note_on(reviewer):
            _say_wrapped(f"{reviewer.name}: {note}")


def _say_agreement(row: Agreement) -> None:
    table = row.blind
    click.echo(f"\n{styled(f'Agreement with {sentences.labeler_name(row)}', bold=True)} · blind labels\n")
    cells = [(spoken(owner), *(table.counts[owner, model] for model in VERDICTS)) for owner in VERDICTS]
    say_table(("You \\ model", *map(spoken, VERDICTS)), cells, right=range(1, 4))
    say(f"\nAgreement  {rate_text(table.observed, table.agreed, table.n)}")
    say(f"Baseline   {rate_text(table.baseline, table.in_majority, table.n)}")
    say(f"Kappa      {amount_text(table.kappa)}")
    _say_wrapped(sentences.meaning(table), sentences.assistance(row))


def _say_wrapped(*paragraphs: str) -> None:
    width = min(shutil.get_terminal_size().columns, 120)
    for paragraph in filter(None, paragraphs):
        say(textwrap.fill(one_line(paragraph), width, subsequent_indent="  ", break_on_hyphens=False))
