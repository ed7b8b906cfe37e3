from typing import TYPE_CHECKING

import click

from cervello_tui.cli.options import change_options, format_option, open_engine
from cervello_tui.cli.output import say, say_json

if TYPE_CHECKING:
    from cervello_tui.domain.change import ChangeSpec


@click.command("explain")
@click.argument("id")
@click.option("--prelabels", is_flag=True, help="Show pre-labels before you label. Your label will count as assisted.")
@click.option("--prompt", is_flag=True, help="Also show the exact prompt and answer behind it.")
@change_options
@format_option()
def command(id: str, spec: "ChangeSpec", prelabels: bool, prompt: bool, output_format: str) -> None:
    """Show one finding whole, with its code as it was reviewed.

    Its place and lifecycle are as seen from the chosen change. Its pre-labels are shown once you have labelled it.
    """
    from dataclasses import asdict

    from cervello_tui.domain.description import as_text
    from cervello_tui.engine import changes, explaining, findings, labelling

    engine = open_engine()
    finding = findings.get(engine, id)
    code = explaining.code_of(engine, finding)
    finding = findings.as_seen(engine, changes.capture(engine, spec), finding)
    call = explaining.call_behind(engine, finding) if prompt else None
    shown = []
    if prelabels or labelling.own_label(engine, finding):
        finding = labelling.reveal(engine, finding)
        shown = list(finding.prelabels.values())
    if output_format == "json":
        listed = [{"by": label.by, "label": label.label, "reason": label.reason} for label in shown]
        say_json(finding.to_json() | {"code": code, "prelabels": listed} | ({"call": asdict(call)} if call else {}))
        return
    say(as_text(finding, code, shown))
    for heading, text in explaining.call_sections(call) if call else ():
        say(f"\n--- {heading}\n{text}")
