"""Keeps up with the stored bisections and the one that is shown, off the interface's thread."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from cervello_tui.domain.bisection import Bisection
from cervello_tui.domain.change import Checkpoint
from cervello_tui.engine.bisect import explaining, watching
from cervello_tui.engine.bisect.watching import Progress, Watcher

if TYPE_CHECKING:
    from cervello_tui.tui.app import Workbench

#: A bisection, and whether it is running.
Listed = tuple[Bisection, bool]


class Sight(NamedTuple):
    listed: tuple[Listed, ...] = ()
    progress: Progress | None = None
    culprit: Checkpoint | None = None


class Follower:
    def __init__(self, workbench: "Workbench", on_sight: Callable[[Sight], object]) -> None:
        self._workbench, self._on_sight = workbench, on_sight
        #: The id of the bisection to show. None follows the newest.
        self.wanted: str | None = None
        #: Those that this workbench runs. They count as running before they have taken their lock.
        self.own: set[str] = set()
        self._watcher: Watcher | None = None
        self._culprit: Checkpoint | None = None
        self._looking = self._look_again = False

    def look(self) -> None:
        """One look is under way at a time. Any number asked for meanwhile make one more."""
        self._look_again = self._looking
        if not self._looking:
            self._looking = True
            read, arrived = partial(self._read, self.wanted), partial(self._arrived, self.wanted)
            self._workbench.background.call(read, arrived, self._failed)

    def _read(self, wanted: str | None) -> Sight:
        engine = self._workbench.engine
        listed = tuple((run, live or run.id in self.own) for run, live in watching.recent(engine))
        if not listed:
            return Sight()
        # The wanted one may have been pruned.
        shown = (wanted and watching.find(engine, wanted)) or listed[0][0]
        if not self._watcher or self._watcher.id != shown.id:
            self._watcher = Watcher(engine, shown)
        progress = self._watcher.look()
        if shown.id in self.own and not progress.bisection.conclusion:
            progress = replace(progress, running=True)
        commit = progress.bisection.first_bad or ""
        if not self._culprit or self._culprit.head != commit:
            self._culprit = explaining.culprit(engine, commit) if commit in progress.commits else None
        return Sight(listed, progress, self._culprit)

    def _arrived(self, wanted: str | None, sight: Sight) -> None:
        self._looking = False
        if self._look_again:
            self.look()
        if wanted == self.wanted:
            self._on_sight(sight)

    def _failed(self, message: str) -> None:
        self._looking = False
        self._workbench.complain(message)
