"""`confirm` and `dismiss`, which differ only in their word."""

from typing import Literal

import click

from cervello_tui.cli.options import format_option, open_engine
from cervello_tui.cli.output import say, say_json, short_id


def _verb(verb: Literal["confirm", "dismiss"], done: str, help: str) -> click.Command:
    @click.command(verb, help=f"{help} This is not a label, and never enters the metrics.")
    @click.argument("ids", metavar="ID...", nargs=-1, required=True)
    @click.option("--reason", default="", help="Why.")
    @click.option("--undo", is_flag=True, help="Take it back.")
    @format_option()
    def command(ids: tuple[str, ...], reason: str, undo: bool, output_format: str) -> None:
        from cervello_tui.engine import findings, labelling

        engine = open_engine()
        # One wrong id leaves all of them as they were.
        chosen = {finding.id: finding for finding in (findings.get(engine, id) for id in ids)}
        for finding in chosen.values():
            if undo and not (finding.verb and finding.verb.kind == verb):
                raise click.UsageError(f"{short_id(finding)} is not {done}.")
        for finding in chosen.values():
            marked = labelling.mark(engine, finding, "restore" if undo else verb, reason)
            if output_format == "json":
                say_json(marked.to_json())
            else:
                say(f"{short_id(marked)}  {'no longer ' if undo else ''}{done}: {marked.title}")

    return command


confirm = _verb("confirm", "confirmed", "Pin a finding until its code changes.")
dismiss = _verb("dismiss", "dismissed", "Hide a finding, here and in later reviews, until its code changes.")
