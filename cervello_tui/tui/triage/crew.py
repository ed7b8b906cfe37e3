"""The parts of the Triage tab that need the store. They are loaded after the first screen is up."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from cervello_tui.engine.worker.process import Worker
from cervello_tui.tui.canvas import Part
from cervello_tui.tui.triage.browsing import Browsing
from cervello_tui.tui.triage.deciding import Deciding
from cervello_tui.tui.triage.picker import Picker
from cervello_tui.tui.triage.prelabeler import Prelabeler
from cervello_tui.tui.triage.proofs import Proofs
from cervello_tui.tui.triage.reviews import Reviews
from cervello_tui.tui.triage.source import Source
from cervello_tui.tui.triage.tools import Tools

if TYPE_CHECKING:
    from cervello_tui.tui.triage.tab import TriageTab


class Crew:
    def __init__(self, tab: "TriageTab") -> None:
        self.worker = Worker(tab.engine)
        self.source = Source(tab)
        self.deciding = Deciding(tab)
        self.reviews = Reviews(tab)
        self.prelabeler = Prelabeler(tab)
        self.picker = Picker(tab)
        self.proofs = Proofs(tab)
        self._members = (
            self.deciding,
            self.reviews,
            self.prelabeler,
            self.picker,
            self.proofs,
            Browsing(tab),
            Tools(tab),
        )

    def start(self) -> None:
        self.picker.introduce()
        self.reviews.start()
        self.prelabeler.start()
        self.source.count_unexported()

    def handler(self, action_id: str) -> Callable[[], object]:
        name = f"action_{action_id}"
        found: Callable[[], object] = next(getattr(member, name) for member in self._members if hasattr(member, name))
        return found

    def status(self) -> list[list[Part]]:
        return [*self.proofs.status(), *self.reviews.status(), *self.prelabeler.status(), *self.source.status()]
