"""`cervello mcp`."""

import signal
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cervello_tui.cli.options import model_options

if TYPE_CHECKING:
    from cervello_tui.engine.core import Choices


@click.command("mcp")
@click.option(
    "--repo",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=".",
    help="The repository to serve.  [default: the current one]",
)
@model_options("model", "strategy", "max_cost", "guidelines")
def command(repo: Path, choices: "Choices") -> None:
    """Serve agents over MCP on stdio: review, findings, explain, confirm, dismiss and verify.

    The spending cap holds for as long as the server runs.
    """
    from cervello_tui.mcp_server.server import build

    # The SDK would wait for stdin to close first. Dying at once is safe: the store and the sandbox both allow for it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    build(repo, choices).run()
