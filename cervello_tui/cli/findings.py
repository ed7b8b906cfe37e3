from typing import TYPE_CHECKING

import click

from cervello_tui.cli.options import change_options, format_option, open_engine
from cervello_tui.cli.output import tell
from cervello_tui.cli.reports import say_in

if TYPE_CHECKING:
    from cervello_tui.domain.change import ChangeSpec


@click.command("findings")
@change_options
@click.option("--hidden", "only_hidden", is_flag=True, help="List the dismissed, refuted and known false ones instead.")
@click.option("--all", "everything", is_flag=True, help="List every stored finding, whatever its change or lifecycle.")
@format_option("sarif", "markdown")
def command(spec: "ChangeSpec", only_hidden: bool, everything: bool, output_format: str) -> None:
    """List the change's open findings. This runs no reviewer."""
    from cervello_tui.engine import changes, findings

    engine = open_engine()
    checkpoint = changes.capture(engine, spec)
    found = (findings.everything if everything else findings.of_change)(engine, checkpoint)
    if only_hidden:
        listed = [finding for finding in found if finding.set_aside]
    else:
        listed = [finding for finding in found if everything or not finding.hidden]
    if not found and not everything:
        tell(
            f"No findings are stored for {checkpoint.title}. `cervello review` reviews it, "
            "and `cervello findings --all` lists those of other changes."
        )
    elif only_hidden and not listed:
        tell("No finding is hidden.")
    say_in(output_format, listed, 0 if only_hidden else len(found) - len(listed))
