"""What `cervello bisect` prints."""

import asyncio

import click

from cervello_tui.bisect import wording
from cervello_tui.bisect.search import Search
from cervello_tui.cli import consent
from cervello_tui.cli.output import say, say_json, styled, tell
from cervello_tui.domain.bisection import Bisection, Observation
from cervello_tui.domain.clock import local_time
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.text import count, one_line, split_lines
from cervello_tui.engine import models
from cervello_tui.engine.bisect import bisecting, explaining, watching
from cervello_tui.engine.bisect.watching import Progress
from cervello_tui.engine.core import Engine
from cervello_tui.stats.wording import duration

_OUTPUT_LINES = 40
_DIFF_LINES = 120


def run_aloud(engine: Engine, bisection: Bisection) -> None:
    """Run it with progress on stderr, and then ask the chosen model, if there is one."""

    def observed(seen: Observation) -> None:
        result, rerun = wording.RESULTS[seen.result], wording.RERUNS.get(seen.purpose, "")
        tell(f"  {seen.commit[:8]}  {result:<10} {duration(seen.seconds):>7}  {rerun}".rstrip())

    def next_round(search: Search) -> None:
        left, steps = count(len(search.known.candidates), "commit"), count(max(1, search.rounds_left), "step")
        tell(f"Round {search.rounds + 1}: {left} left, about {steps}")

    model = models.chosen(engine, "model")
    if not bisection.conclusion:
        plan, kept = bisection.plan, watching.observed(engine, bisection)
        resuming = f" Resuming after {count(kept, 'run')}; --fresh starts again." if kept else ""
        tell(one_line(f"Bisect {bisection.id[:8]}: {plan.good}..{plan.bad}, {count(plan.jobs, 'job')}.{resuming}"))
        bisection = asyncio.run(bisecting.run(engine, bisection, next_round, observed))
    if model and (commit := bisection.first_bad) and not bisection.hypotheses:
        # The culprit stands, whatever becomes of the hypotheses.
        try:
            consent.ask(engine, model, lambda: explaining.what_is_sent(engine, bisection, model))
            tell(f"Asking {model} why {commit[:8]} fails.")
            asyncio.run(explaining.hypothesise(engine, bisection, model))
        except CervelloError as error:
            tell(f"No hypotheses: {error}")


def say_result(engine: Engine, bisection: Bisection, output_format: str) -> None:
    progress = watching.Watcher(engine, bisection).look(drawn=False)
    bisection = progress.bisection
    for notice in progress.notices:
        tell(notice)
    if output_format == "json":
        say_json(progress.to_json())
    elif commit := bisection.first_bad:
        _say_culprit(engine, progress, commit)
    else:
        for candidate in bisection.candidates:
            say(f"{candidate}  {one_line(progress.subject(candidate))}")
    if not bisection.first_bad:
        if progress.decisive and (output := _tail(progress.decisive)):
            tell(f"\nOutput at {progress.decisive.commit[:8]}:\n{output}\n")
        raise CervelloError(bisection.problem or f"Stopped. Go on with `cervello bisect --resume {bisection.id[:8]}`.")


def _say_culprit(engine: Engine, progress: Progress, commit: str) -> None:
    click.echo(styled(f"{commit} is the first bad commit", bold=True))
    if about := progress.commits.get(commit):
        say(f"{one_line(about.subject)}\n{one_line(about.author)}, {local_time(about.time * 10**6)}")
    say(wording.effort(progress.total, len(progress.observations), progress.seconds))
    _say_diff(engine, commit)
    if progress.decisive and (output := _tail(progress.decisive)):
        say(f"\nFailing output:\n{output}")
    for rank, hypothesis in enumerate(progress.bisection.hypotheses, 1):
        click.echo("\n" + styled(f"Hypothesis {rank}, by {progress.bisection.model}", bold=True))
        for name, text in hypothesis._asdict().items():
            say(f"  {name.capitalize() + ':':<12}{one_line(text)}")
    say(f"\nReview it with `cervello --commit {commit[:12]}`.")


def _say_diff(engine: Engine, commit: str) -> None:
    lines: list[str] = []
    for file in explaining.culprit(engine, commit).files:
        if len(lines) > _DIFF_LINES:
            break
        lines += ["", f"{one_line(file.path)} ({file.excluded or file.status})"]
        for rows in file.diff.hunks():
            lines += split_lines(file.diff.numbered(rows[: _DIFF_LINES + 1]))
    for line in lines[:_DIFF_LINES]:
        say(line[:400])
    if len(lines) > _DIFF_LINES:
        say("The diff goes on.")


def _tail(observation: Observation) -> str:
    return "\n".join(f"  {line}" for line in split_lines(observation.output.rstrip())[-_OUTPUT_LINES:])


def say_list(engine: Engine, output_format: str) -> None:
    from cervello_tui.cli.tables import say_table

    header = ("id", "started", "range", "outcome", "check")
    rows = [
        (run.id[:8], local_time(run.at), f"{run.plan.good}..{run.plan.bad}", wording.outcome(run, live), run.plan.check)
        for run, live in watching.recent(engine)
    ]
    if output_format == "json":
        say_json({"bisects": [dict(zip(header, row, strict=True)) for row in rows]})
    elif rows:
        say_table(header, rows)
    else:
        say("No bisect has run here.")
