"""`cervello review`."""

import sys
from collections import defaultdict
from typing import TYPE_CHECKING

import click

from cervello_tui.cli import consent
from cervello_tui.cli.options import SEVERITY, change_options, format_option, model_options, open_engine
from cervello_tui.cli.output import paid, say, say_findings, say_json, tell, tell_progress
from cervello_tui.cli.reports import say_in
from cervello_tui.domain.change import EXCLUSIONS, ChangeSpec, Checkpoint
from cervello_tui.domain.finding import Severity
from cervello_tui.domain.spend import Usage, money
from cervello_tui.domain.text import count, listed, one_line
from cervello_tui.review.report import Preview, Progress, Report

if TYPE_CHECKING:
    from cervello_tui.engine.core import Choices, Engine


@click.command("review")
@change_options
@model_options("model", "strategy", "max_cost", "guidelines")
@click.option("--last", type=click.IntRange(1, 10_000), metavar="N", help="Each of the last N commits, less merges.")
@click.option("--preview", is_flag=True, help="Show what would be sent, and its estimated cost. Sends nothing.")
@click.option("--fresh", is_flag=True, help="Review again, even where a result is stored.")
@click.option("--fail-on", type=SEVERITY, help="Exit 1 if a finding is this severe, or worse.")
@format_option("sarif", "markdown")
def command(
    spec: ChangeSpec,
    choices: "Choices",
    last: int | None,
    preview: bool,
    fresh: bool,
    fail_on: Severity | None,
    output_format: str,
) -> None:
    """Review a change without a UI: the static checks, then the chosen model.

    Exits 2 if any of the review failed, else 1 for findings at or above --fail-on, else 0.
    """
    from cervello_tui.engine.review import reviewing

    if last and spec.arguments:
        raise click.UsageError(f"--last chooses the changes itself, so leave out {spec.arguments[0]}.")
    if preview and output_format not in ("text", "json"):
        raise click.UsageError("--preview prints text or json.")
    engine = open_engine(choices)
    specs, notices = reviewing.last_commits(engine, last) if last else ([spec], [])
    for notice in notices:
        tell(notice)
    if preview:
        _say_previews(_previews(engine, specs), output_format, several=bool(last))
        return
    reports = _review(engine, specs, fresh, output_format)
    complete = len(reports) == len(specs) and all(report.outcome == "complete" for report in reports)
    findings = [finding for report in reports for finding in report.findings]
    if output_format == "json" and last:
        outcome = "complete" if complete else "incomplete"
        reviews = [report.to_json() for report in reports]
        found = [each.to_json() for each in findings]
        say_json({"outcome": outcome, "reviews": reviews, "findings": found, "notices": notices})
    elif output_format == "json":
        say_json(reports[0].to_json())
    elif output_format != "text":
        say_in(output_format, findings, complete=complete)
    elif last:
        usage = sum((report.usage for report in reports), Usage())
        say(f"{count(len(findings), 'finding')} in {count(len(reports), 'commit')}{paid(usage)}.")
    if not complete:
        sys.exit(2)
    if fail_on and any(report.blocking(fail_on) for report in reports):
        sys.exit(1)


def _review(engine: "Engine", specs: list[ChangeSpec], fresh: bool, output_format: str) -> list[Report]:
    import asyncio

    from cervello_tui.engine import changes, models
    from cervello_tui.engine.review import reviewing

    # Declining leaves the static checks, and a report that says why the model did not run.
    consent.ask(engine, models.chosen(engine, "model"), lambda: _to_agree_to(_previews(engine, specs, quick=True)))
    reports = []
    for spec in specs:
        report = asyncio.run(
            reviewing.review(engine, changes.capture(engine, spec), fresh=fresh, on_progress=_progress)
        )
        reports.append(report)
        if output_format == "text":
            _say_report(report)
            if len(specs) > 1:
                say()
        elif output_format != "json":
            for line in _left_out(report.checkpoint) + _remarks(report):
                tell(line)
        for problem in report.problems:
            tell(f"cervello: {one_line(problem.message)}\n  Not reviewed: {one_line(listed(problem.paths, 20))}")
        if report.stopped and len(reports) < len(specs):
            tell(f"cervello: stopped, with {count(len(specs) - len(reports), 'commit')} not reviewed.")
            break
    return reports


def _progress(progress: Progress) -> None:
    if progress.is_worth_telling:
        tell_progress(progress.message, last=progress.done == progress.total)


def _say_report(report: Report) -> None:
    checkpoint = report.checkpoint
    if not checkpoint.files:
        say(f"{one_line(checkpoint.title)}: nothing has changed. Try --commit HEAD, or --base BRANCH.")
    else:
        added, removed = (sum(getattr(file, side) or 0 for file in checkpoint.files) for side in ("added", "removed"))
        say(f"{one_line(checkpoint.title)}: {count(len(checkpoint.files), 'file')}, +{added:,} -{removed:,}")
    say_findings(report.findings, len(report.hidden))
    for line in _left_out(checkpoint) + _remarks(report):
        say(line)
    found = count(len(report.findings), "finding")
    if report.outcome != "complete":
        say(f"The review {'failed' if report.outcome == 'failed' else 'is incomplete'}{paid(report.usage)}.")
    elif report.runs:
        reviewers = ", ".join(run.reviewer for run in report.runs)
        say(f"{found if report.findings else 'No findings'} from {reviewers}{paid(report.usage)}.")


def _left_out(checkpoint: Checkpoint) -> list[str]:
    by_reason = defaultdict(list)
    for file in checkpoint.listed:
        if file.excluded:
            by_reason[EXCLUSIONS[file.excluded]].append(file.path)
    return [one_line(f"Excluded: {', '.join(paths)} ({reason})") for reason, paths in by_reason.items()]


def _remarks(report: Report) -> list[str]:
    lines = list(report.notices)
    if report.unread:
        lines.append(f"Not read, as ruff reads only Python and no model is chosen (--model): {listed(report.unread)}")
    if report.invalid_location:
        lines.append(
            f"Dropped {count(report.invalid_location, 'finding')} that cited a place or code that is not there."
        )
    return [one_line(line) for line in lines]


def _previews(engine: "Engine", specs: list[ChangeSpec], *, quick: bool = False) -> list[Preview]:
    import asyncio

    from cervello_tui.engine import changes
    from cervello_tui.engine.review import reviewing

    return [asyncio.run(reviewing.preview(engine, changes.capture(engine, spec), quick=quick)) for spec in specs]


def _say_previews(previews: list[Preview], output_format: str, *, several: bool) -> None:
    if output_format == "json":
        say_json({"previews": [each.to_json() for each in previews]} if several else previews[0].to_json())
        return
    for preview in previews:
        if preview.prompts:
            say(f"===== Instructions, sent with every request =====\n{preview.system}\n")
        for number, prompt in enumerate(preview.prompts, 1):
            say(f"===== Request {number} of {len(preview.prompts)} =====\n{prompt}\n")
    say(f"{_to_agree_to(previews)}\nNothing was sent.")


def _to_agree_to(previews: list[Preview]) -> str:
    lines = []
    for preview in previews:
        lines.append(f"{preview.checkpoint.title}, for {preview.reviewer}")
        if preview.files:
            lines.append(f"Changed files: {listed(preview.files, 50)}")
        is_sample = len(preview.prompts) < preview.requests
        if quoted := [*preview.context_files, "others"] if is_sample else preview.context_files:
            lines.append(f"Excerpts from: {listed(quoted, 50)}")
        lines += _left_out(preview.checkpoint)
        lines += [f"{listed(problem.paths)}: {problem.message}" for problem in preview.problems]
        lines.append(preview.summary)
    if len(previews) > 1:
        lines.append(f"In all: {money(sum((Usage(dollars=each.dollars) for each in previews), Usage()).dollars)}.")
    return "\n".join(map(one_line, lines))
