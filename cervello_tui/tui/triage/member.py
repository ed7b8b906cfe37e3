"""What each member of the tab's crew has at hand."""

from typing import TYPE_CHECKING

from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Finding

if TYPE_CHECKING:
    from cervello_tui.tui.triage.tab import TriageTab


class Member:
    def __init__(self, tab: "TriageTab") -> None:
        self.tab = tab
        self.workbench = tab.workbench
        self.engine = tab.engine

    @property
    def finding(self) -> Finding:
        """The selected finding, for an action that needs one."""
        if finding := self.tab.worklist.selected:
            return finding
        cure = f"Press {self.workbench.key_of('next_finding')} to select one." if self.tab.worklist.rows else ""
        raise CervelloError(f"No finding is selected. {cure}")
