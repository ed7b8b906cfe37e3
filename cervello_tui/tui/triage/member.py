"""What each member of the tab's crew has at hand."""

from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import TYPE_CHECKING, Any, Concatenate

from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Finding
from cervello_tui.engine.worker.jobs import Desk, Tell
from cervello_tui.engine.worker.process import Arguments, Result

if TYPE_CHECKING:
    from cervello_tui.tui.triage.tab import TriageTab


class Member:
    def __init__(self, tab: "TriageTab") -> None:
        self.tab = tab
        self.workbench = tab.workbench
        self.engine = tab.engine

    def in_worker(
        self,
        job: Callable[Concatenate[Desk, Tell, Arguments], Awaitable[Result]],
        on_news: Tell | None,
        *arguments: Arguments.args,
        **named: Arguments.kwargs,
    ) -> Callable[[], Coroutine[Any, Any, Result]]:
        """A job, ready for `background.run` or `background.wait`. `on_news` is called on the interface's thread."""
        tell = partial(self.workbench.background.post, on_news or (lambda *_: None))
        return lambda: self.tab.crew.worker.run(job, tell, *arguments, **named)

    @property
    def finding(self) -> Finding:
        """The selected finding, for an action that needs one."""
        if finding := self.tab.worklist.selected:
            return finding
        cure = f"Press {self.workbench.key_of('next_finding')} to select one." if self.tab.worklist.rows else ""
        raise CervelloError(f"No finding is selected. {cure}")
