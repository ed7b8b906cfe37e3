import click

from cervello_tui.cli.options import format_option, open_engine
from cervello_tui.cli.output import say, say_json
from cervello_tui.domain.clock import local_time
from cervello_tui.domain.text import count, one_line


@click.command("prune")
@click.option("--older-than", type=click.IntRange(0, 36_500), default=30, metavar="DAYS", help="[default: 30]")
@click.option("--dry-run", is_flag=True, help="Only list them.")
@format_option()
def command(older_than: int, dry_run: bool, output_format: str) -> None:
    """Drop old checkpoints, with their unlabelled findings and stored prompts.

    One with a label, note, dismissal, confirmation or reproduction is always kept, as is one marked fully read.
    """
    from cervello_tui.engine.pruning import prune

    dropped = prune(open_engine(), older_than, dry_run=dry_run)
    if output_format == "json":
        say_json({"checkpoints": [listed.id for listed in dropped], "dry_run": dry_run})
        return
    for listed in dropped:
        say(f"{listed.id[:8]}  {local_time(listed.at)}  {one_line(listed.title)}")
    say(f"{'Would drop' if dry_run else 'Dropped'} {count(len(dropped), 'checkpoint')}.")
