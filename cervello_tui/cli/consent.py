"""Asks, once for each repository, before a remembered or configured model may send code off the machine."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from cervello_tui.cli.output import tell
from cervello_tui.domain.text import one_line

if TYPE_CHECKING:
    from cervello_tui.engine.core import Engine


def ask(engine: "Engine", name: str | None, describe: Callable[[], str] | None = None) -> bool:
    """Whether the model may be used. With no terminal to ask on, that is only if the user has agreed before.

    `describe` says what would be sent, and at what cost.
    """
    from cervello_tui.engine import models
    from cervello_tui.providers.names import destination

    if name is None or not models.needs_consent(engine, name):
        return True
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    if describe:
        tell(describe())
    try:
        question = f"Let {name} send this repository's code to {destination(name)}, now and from now on?"
        agreed = click.confirm(one_line(question), err=True)
    except click.Abort:
        raise KeyboardInterrupt from None
    if agreed:
        models.consent(engine, name)
    return agreed
