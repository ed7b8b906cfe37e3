"""The form that starts a bisect."""

import shlex
from collections.abc import Callable
from typing import TypeVar

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Input, Label

from cervello_tui.domain.bisection import Plan
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.text import printable
from cervello_tui.engine.bisect import planning
from cervello_tui.engine.core import Engine

Number = TypeVar("Number", int, float)
#: By row: each field's id, label and placeholder.
_ROWS = (
    (
        ("good", "Good", "a tag or commit"),
        ("bad", "Bad", "HEAD"),
        ("jobs", "Jobs", ""),
        ("repeat", "Repeat", "1"),
        ("timeout", "Time-out", "none"),
    ),
    (("command", "Run ", "a command that exits 0 where the code is good"), ("carry", "With", "files to carry")),
)


class Form(Widget):
    DEFAULT_CSS = """
    Form { height: 2; background: $surface; }
    .-tall Form { height: 5; padding-top: 1; }
    Form Horizontal { height: 1; padding-right: 1; }
    .-tall Form Horizontal { margin-bottom: 1; }
    Form Label { padding: 0 1; color: $foreground 65%; }
    Form Input { width: 1fr; background: $panel; padding: 0 1; }
    Form Input:focus { background: $primary 30%; }
    Form #jobs, Form #repeat { width: 6; }
    Form #timeout { width: 7; }
    Form #command { width: 3fr; }
    """
    SCOPED_CSS = False

    def __init__(self) -> None:
        super().__init__()
        self.fields = {
            id: Input(placeholder=placeholder, id=id, compact=True, select_on_focus=False)
            for row in _ROWS
            for id, _, placeholder in row
        }
        self.filled = False
        self._filled_from: Plan | None = None

    def compose(self) -> ComposeResult:
        for row in _ROWS:
            yield Horizontal(*(widget for id, name, _ in row for widget in (Label(name), self.fields[id])))

    def fill(self, good: str, bad: str, command: str, last: Plan | None) -> None:
        """`last` gives the options that went with the command."""
        self.filled, self._filled_from = True, last
        values = {"good": good, "bad": bad, "command": command, "jobs": str(planning.default_jobs()), "repeat": "1"}
        if last:
            values |= {"jobs": str(last.jobs), "repeat": str(last.repeat), "carry": shlex.join(last.carry)}
            values |= {"timeout": f"{last.timeout:g}" if last.timeout else ""}
        for id, field in self.fields.items():
            field.value = printable(values.get(id, ""))

    def edit(self) -> None:
        """Go to the first field that must still be filled."""
        self.screen.set_focus(self._missing or self.fields["good"])

    @property
    def _missing(self) -> Input | None:
        return next((self.fields[id] for id in ("good", "command") if not self.fields[id].value.strip()), None)

    def plan(self, engine: Engine) -> Plan:
        if self._missing:
            self.edit()
        typed = {id: field.value.strip() for id, field in self.fields.items()}
        last = self._filled_from
        # What the form does not show belongs to the command that it was filled with.
        same = last if last and typed["command"] == printable(planning.as_typed(last)) else None
        option, _, finding = typed["command"].partition(" ")
        command = same.command if same else planning.command_of(typed["command"])
        return Plan(
            typed["good"],
            typed["bad"] or "HEAD",
            () if option == "--finding" else command,
            _number(int, typed["jobs"], "Jobs") if typed["jobs"] else planning.default_jobs(),
            _number(int, typed["repeat"] or "1", "Repeat"),
            _number(float, typed["timeout"].removesuffix("s"), "Time-out") if typed["timeout"] else None,
            tuple(planning.split(typed["carry"])),
            directory=same.directory if same else ".",
            finding=planning.verified(engine, finding).id if option == "--finding" else None,
            mounts=same.mounts if same else True,
        )


def _number(kind: Callable[[str], Number], text: str, name: str) -> Number:
    try:
        return kind(text)
    except ValueError:
        raise CervelloError(f"{name} takes a {'whole ' if kind is int else ''}number, and `{text}` is none.") from None
