"""`cervello prune`."""

import click

from cervello_tui.cli.options import format_option, open_engine
from cervello_tui.cli.output import say, say_json
from cervello_tui.domain.clock import local_time
from cervello_tui.domain.text import count, one_line


@click.command("prune")
@click.option("--older-than", type=click.IntRange(0, 36_500), default=30, metavar="DAYS", help="[default: 30]")
@click.option("--bisects", is_flag=True, help="Also drop old bisects, with their output.")
@click.option("--evals", is_flag=True, help="Also drop old evaluations, but none with held-out cases.")
@click.option("--dry-run", is_flag=True, help="Only list them.")
@format_option()
def command(older_than: int, bisects: bool, evals: bool, dry_run: bool, output_format: str) -> None:
    """Drop old checkpoints, with their unlabelled findings and stored prompts.

    One with a label, note, dismissal, confirmation or reproduction is always kept, as is one marked fully read.
    """
    from cervello_tui.engine.pruning import prune

    # Outside a repository, evaluations are all that is stored.
    engine = open_engine(needs_repository=not evals)
    dropped = prune(engine, older_than, bisects=bisects, evals=evals, dry_run=dry_run)
    if output_format == "json":
        ids = {kind: [record.id for record in records] for kind, records in dropped._asdict().items()}
        say_json(ids | {"dry_run": dry_run})
        return
    for listed in dropped.checkpoints:
        _say_record(listed.id, listed.at, listed.title)
    for bisection in dropped.bisects:
        _say_record(bisection.id, bisection.at, f"bisect {bisection.plan.good}..{bisection.plan.bad}")
    for evaluation in dropped.evaluations:
        _say_record(evaluation.id, evaluation.at, f"evaluation of {count(len(evaluation.cases), 'case')}")
    totals = [count(len(dropped.checkpoints), "checkpoint")]
    if bisects:
        totals.append(count(len(dropped.bisects), "bisect"))
    if evals:
        totals.append(count(len(dropped.evaluations), "evaluation"))
    say(f"{'Would drop' if dry_run else 'Dropped'} {', '.join(totals)}.")


def _say_record(id: str, at: int, title: str) -> None:
    say(f"{id[:8]}  {local_time(at)}  {one_line(title)}")
