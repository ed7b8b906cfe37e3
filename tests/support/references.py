"""Writes docs/keys.md and docs/commands.md from the code. A test fails when they are out of date."""

from pathlib import Path

import click

from cervello_tui.cli.main import cli
from cervello_tui.tui.actions import EVERYWHERE, TABS, tab_class
from cervello_tui.tui.diff.keys import DIFF_ACTIONS

DOCS = Path(__file__).parents[2] / "docs"
_MADE = "<!-- Written by `make docs`. -->"


def keys():
    groups = {"Everywhere": EVERYWHERE}
    shared = {action.id for action in DIFF_ACTIONS}
    groups |= {TABS[id][0]: [each for each in tab_class(id).ACTIONS if each.id not in shared] for id in TABS}
    groups["Wherever there is a diff"] = DIFF_ACTIONS
    lines = [
        f"{_MADE}\n# Keys\n",
        "Every action is also in the command palette. To change a key, name the action's id in your",
        "[config](configuration.md). A key that you give to one action is taken from any other.\n",
        '```toml\n[keys]\nlabel_real = "y"\ncopy = "Y ctrl+y"\n```',
    ]
    for name, actions in groups.items():
        lines += [f"\n## {name}\n", "| Keys | Action | Id |", "|---|---|---|"]
        for action in actions:
            shown = " ".join(f"`{key}`" for key in action.keys.split())
            lines.append(f"| {shown} | {action.title} | `{action.id}` |")
    return "\n".join(lines) + "\n"


def _helps(command, name, parent=None):
    context = click.Context(command, parent, name, terminal_width=110, help_option_names=[])
    yield f"\n## {context.command_path}\n\n```text\n{command.get_help(context)}\n```"
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        if not (found := command.get_command(context, child)).hidden:
            yield from _helps(found, child, context)


def commands():
    introduction = (
        f"{_MADE}\n# Commands\n\n"
        "Results go to stdout and progress to stderr. An id can be any unique prefix.\n\n"
        "| Exit | Meaning |\n|---|---|\n| 0 | Done |\n| 1 | Findings at or above `--fail-on` |\n"
        "| 2 | Wrong usage, or failed or incomplete work |\n| 130 | Interrupted |\n"
        "| 141 | The reader of the output went away |"
    )
    return "\n".join([introduction, *_helps(cli, "cervello")]) + "\n"


PAGES = {"keys.md": keys, "commands.md": commands}

if __name__ == "__main__":
    for page, write in PAGES.items():
        (DOCS / page).write_text(write(), encoding="utf-8")
