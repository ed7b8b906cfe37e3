"""The registry of actions. Keys, the palette, the help, the hints and the key reference all come from it."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from cervello_tui.tui.tab import Tab


class Action(NamedTuple):
    #: Unique over all tabs. It names the method `action_<id>`, and the entry under `[keys]` in the user's config.
    id: str
    #: Separated by spaces: a character, or Textual's name for a key (`ctrl+d`, `down`). Empty for the palette alone.
    keys: str
    title: str
    #: A word for the line of hints. Most actions have none.
    hint: str = ""


#: Each tab's name, module and class. A tab is imported when it is first shown.
TABS = {
    "triage": ("Triage", "cervello_tui.tui.triage.tab", "TriageTab"),
    "metrics": ("Metrics", "cervello_tui.tui.metrics.tab", "MetricsTab"),
    "bisect": ("Bisect", "cervello_tui.tui.bisect.tab", "BisectTab"),
    "eval": ("Eval", "cervello_tui.tui.evaluation.tab", "EvalTab"),
}
EVERYWHERE = (
    *(Action(f"show_{id}", str(number), f"Show the {tab[0]} tab") for number, (id, tab) in enumerate(TABS.items(), 1)),
    Action("palette", "ctrl+p :", "Open the command palette"),
    Action("switch_theme", "ctrl+t", "Switch between the dark and light themes"),
    Action("read_message", "ctrl+g", "Read the message at the bottom whole"),
    Action("help", "?", "Show the keys", "help"),
    Action("quit", "q ctrl+c", "Quit", "quit"),
)


def tab_class(id: str) -> "type[Tab]":
    _, module, name = TABS[id]
    found: type[Tab] = getattr(import_module(module), name)
    return found


def remapped(actions: Iterable[Action], keys: Mapping[str, str]) -> list[Action]:
    """The actions with the user's keys. A key that the user gave to one action is taken from the others."""
    actions = list(actions)
    chosen = {action.id: _normal(keys[action.id]) for action in actions if action.id in keys}
    taken = {key for listed in chosen.values() for key in listed}
    return [
        action._replace(keys=" ".join(chosen.get(action.id, [key for key in action.keys.split() if key not in taken])))
        for action in actions
    ]


def _normal(keys: str) -> list[str]:
    """People also write `Ctrl-D`, and put commas between keys."""
    words = keys.split() if keys.strip() == "," else keys.replace(",", " ").split()
    return [word if len(word) == 1 else word.lower().replace("-", "+") for word in words]


def unknown_ids(keys: Iterable[str]) -> list[str]:
    unknown = set(keys) - {action.id for action in EVERYWHERE}
    for tab in TABS:
        if unknown:
            unknown -= {action.id for action in tab_class(tab).ACTIONS}
    return sorted(unknown)
