from typing import Any

import click

from cervello_tui.cli.options import Words, format_option, open_engine
from cervello_tui.cli.output import say, say_json, short_id
from cervello_tui.domain.label import VERDICTS, Verdict, spoken

#: The workbench's keys, and its footer's word.
_SHORT = {"r": "real", "f": "false_positive", "false": "false_positive", "u": "unsure"}


class _Verdicts(Words):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return super().convert(_SHORT.get(value.lower(), value), param, ctx)


@click.command("label")
@click.argument("id")
@click.argument("verdict", type=_Verdicts((*VERDICTS, "none")))
@click.option("--note", help="Why. Pre-labelers learn from your notes.")
@format_option()
def command(id: str, verdict: Verdict | str, note: str | None, output_format: str) -> None:
    """Give the owner's verdict on a finding; `none` takes it back. Any pre-label is revealed afterwards."""
    from cervello_tui.engine import findings, labelling

    engine = open_engine()
    finding = findings.get(engine, id)
    if note is not None:
        labelling.mark(engine, finding, "note", note)
    given = next((known for known in VERDICTS if known == verdict), None)
    reveal = given is not None and output_format == "text"
    finding = labelling.label(engine, finding, given, reveal_after=reveal)
    if output_format == "json":
        say_json(finding.to_json())
        return
    say(f"{short_id(finding)}  {spoken(given)}: {finding.title}")
    for label in finding.prelabels.values() if reveal else ():
        say(f"{label.by} said {spoken(label.label)}: {label.reason}")
