"""Options that several commands share. This module is loaded for `--help`, so it imports nothing else up front."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from cervello_tui.engine.core import Choices, Engine

Command = Callable[..., Any]
STRATEGIES = ("diff", "context", "checked", "verified")
SEVERITY = click.Choice(("critical", "major", "minor"), case_sensitive=False)


class Words(click.Choice[str]):
    """A choice that takes `false-positive`, `false_positive` and `False-Positive` alike."""

    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        return str(choice).lower().replace("_", "-")


_CHANGE = {
    "base": click.option("--base", metavar="REF", help="From the merge base of REF and HEAD to the working tree."),
    "head": click.option("--head", metavar="REV", help="With --base: end at REV, as in REF...REV."),
    "commit": click.option("--commit", metavar="REV", help="One commit."),
    "staged": click.option("--staged", is_flag=True, help="What is staged."),
    "uncommitted": click.option("--uncommitted", is_flag=True, help="What is not committed, untracked files included."),
}
_MODEL = {
    "model": click.option(
        "--model",
        envvar="CERVELLO_MODEL",
        metavar="MODEL",
        help="The reviewer: anthropic:ID, ollama:NAME, command:NAME or none.",
    ),
    "labeler": click.option("--labeler", envvar="CERVELLO_LABELER", metavar="MODEL", help="The pre-labeler."),
    "strategy": click.option(
        "--strategy",
        type=click.Choice(STRATEGIES, case_sensitive=False),
        help="How the model reviews.  [default: context]",
    ),
    "max_cost": click.option(
        "--max-cost", type=click.FloatRange(min=0), metavar="DOLLARS", help="The spending cap.  [default: 5]"
    ),
    "guidelines": click.option(
        "--guidelines",
        type=click.Path(exists=True, dir_okay=False),
        help="Use this file in place of the base's REVIEW.md.",
    ),
}


def _grouped(options: Mapping[str, Any], name: str, build: Callable[..., object]) -> Callable[[Command], Command]:
    """Add the options to a command, which receives them as one argument."""

    def decorate(function: Command) -> Command:
        @wraps(function)
        def grouped(*arguments: Any, **values: Any) -> Any:
            group = build(**{option: values.pop(option) for option in options})
            return function(*arguments, **values, **{name: group})

        command: Command = grouped
        for option in reversed(list(options.values())):
            command = option(command)
        return command

    return decorate


def _spec(**values: Any) -> object:
    from cervello_tui.domain.change import ChangeSpec

    return ChangeSpec(**values)


def _choices(guidelines: str | None = None, **values: Any) -> object:
    from pathlib import Path

    from cervello_tui.engine.core import Choices

    return Choices(guidelines=Path(guidelines).absolute() if guidelines else None, **values)


#: Gives the command `spec: ChangeSpec`.
change_options = _grouped(_CHANGE, "spec", _spec)


def model_options(*names: str) -> Callable[[Command], Command]:
    """Gives the command `choices: Choices`, from the options named."""
    return _grouped({name: _MODEL[name] for name in names}, "choices", _choices)


def format_option(*more: str) -> Callable[[Command], Command]:
    """Gives the command `output_format`."""
    formats = click.Choice(("text", "json", *more), case_sensitive=False)
    return click.option(
        "--format", "output_format", type=formats, default="text", show_default=True, help="How to print it."
    )


def open_engine(choices: "Choices | None" = None, *, needs_repository: bool = True) -> "Engine":
    from pathlib import Path

    from cervello_tui.engine.core import Engine

    return Engine.open(Path.cwd(), choices, needs_repository=needs_repository)
