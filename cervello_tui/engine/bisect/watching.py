"""Following bisections from any process: all that is shown comes from the store and the live channel."""

import statistics
import time
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from cervello_tui.bisect import wording
from cervello_tui.bisect.history import History
from cervello_tui.bisect.knowledge import Knowledge
from cervello_tui.bisect.live import Worker
from cervello_tui.bisect.search import Search
from cervello_tui.bisect.stages import Stage, stage
from cervello_tui.domain.bisection import Bisection, Observation
from cervello_tui.domain.errors import CervelloError
from cervello_tui.engine.bisect import bisecting
from cervello_tui.engine.core import Engine
from cervello_tui.git.repository import Commit
from cervello_tui.git.runner import GitError
from cervello_tui.store import bisections

#: No screen has room for more rounds.
_STAGES = 40


@dataclass(frozen=True)
class Progress:
    bisection: Bisection
    running: bool
    observations: tuple[Observation, ...]
    workers: tuple[Worker, ...] = ()
    stages: tuple[Stage, ...] = ()
    commits: dict[str, Commit] = field(default_factory=dict)
    #: Commits in the range, and those that can still be the culprit.
    total: int = 0
    left: int = 0
    rounds_left: int = 0
    #: BAD runs out of time, so a time-out is a failure.
    hangs: bool = False
    notices: tuple[str, ...] = ()

    @cached_property
    def rounds(self) -> dict[int, list[Observation]]:
        rounds: dict[int, list[Observation]] = {}
        for seen in self.observations:
            rounds.setdefault(seen.round, []).append(seen)
        return rounds

    @property
    def seconds(self) -> list[float]:
        """What each round took."""
        return [max(seen.seconds for seen in together) for together in self.rounds.values()]

    @property
    def seconds_left(self) -> float | None:
        if not self.observations:
            return None
        usual = statistics.median(self.seconds)
        spent = max((time.time() - worker.started for worker in self.workers if not worker.result), default=0)
        return max(0.0, usual * self.rounds_left - min(spent, usual))

    @property
    def decisive(self) -> Observation | None:
        """The run whose output explains the ending."""
        bisection = self.bisection
        if bisection.conclusion:
            about = bisection.conclusion.commits[0]
            return next((seen for seen in reversed(self.observations) if seen.commit == about), None)
        return next((seen for seen in self.observations[-1:] if seen.result == "abort" and bisection.problem), None)

    def probes(self, round: int) -> dict[str, Observation | Worker]:
        """By commit: a round's observations, and the workers that have none yet."""
        both: list[Observation | Worker] = [*self.workers, *self.rounds.get(round, ())]
        return {probe.commit: probe for probe in both if probe.round == round}

    def subject(self, commit: str) -> str:
        return self.commits[commit].subject if commit in self.commits else ""

    def to_json(self) -> dict[str, object]:
        bisection = self.bisection
        fields = ("commit", "result", "exit_code", "purpose", "round", "alone", "seconds")
        return {
            "id": bisection.id,
            "good": bisection.good,
            "bad": bisection.bad,
            "outcome": bisection.conclusion.ending if bisection.conclusion else "stopped",
            "first_bad": bisection.first_bad,
            "candidates": bisection.candidates,
            "problem": bisection.problem or None,
            "output": self.decisive.output if self.decisive else None,
            "notices": self.notices,
            "runs": [{name: getattr(seen, name) for name in fields} for seen in self.observations],
            "hypotheses": [hypothesis._asdict() for hypothesis in bisection.hypotheses],
        }


def recent(engine: Engine, limit: int = 100) -> list[tuple[Bisection, bool]]:
    """Newest first, each with whether it is running."""
    listed = bisections.recent(engine.store, limit)
    return [(run, not run.conclusion and bisecting.channel(engine, run).running) for run in listed]


def observed(engine: Engine, bisection: Bisection) -> int:
    return len(bisections.observations(engine.store, bisection.id))


def find(engine: Engine, id: str) -> Bisection | None:
    return next(iter(bisections.starting(engine.store, id)), None)


def get(engine: Engine, prefix: str) -> Bisection:
    """The bisection whose id starts so. With no prefix, the latest."""
    found = bisections.starting(engine.store, prefix.strip().lower())
    if not found or (prefix and len(found) > 1):
        wrong = f"`{prefix}` does not name one bisect" if prefix else "No bisect has run here"
        raise CervelloError(f"{wrong}. `cervello bisect --list` shows them.")
    return found[0]


class Watcher:
    """Looks at one bisection again and again, and works out only what is new. It blocks."""

    def __init__(self, engine: Engine, bisection: Bisection) -> None:
        self._engine, self.id = engine, bisection.id
        self._live = bisecting.channel(engine, bisection)
        self._observations: list[Observation] = []
        self._stages: dict[tuple[int, int, int], Stage] = {}
        self._search: Search | None = None
        self._history: History | None = None
        self._commits: dict[str, Commit] = {}
        try:
            self._history, commits = bisecting.history(engine, bisection)
        except GitError:
            # Its commits are gone, which `look` says.
            return
        outside = self._history.parents.keys() - self._history.range
        commits += engine.repo.commits("--no-walk", *sorted(outside)[:1000])
        self._commits = {commit.id: commit for commit in commits}

    def look(self, *, drawn: bool = True) -> Progress:
        """`drawn` asks for the stages too."""
        # In this order, a run that ends between two reads is never seen as stopped.
        running, workers = self._live.running, self._live.workers()
        bisection = get(self._engine, self.id)
        new = bisections.observations(self._engine.store, self.id, skip=len(self._observations))
        self._observations += new
        running = running and not bisection.conclusion
        seen, workers = tuple(self._observations), workers if running else ()
        if not self._history:
            return Progress(bisection, running, seen, notices=("Its commits are no longer in this repository.",))
        if new or not self._search:
            self._search = Search(self._history, bisection.plan.jobs, bisection.plan.repeat, seen)
        search, known = self._search, self._search.known
        return Progress(
            bisection,
            running,
            seen,
            workers,
            self._drawn(self._history, workers) if drawn else (),
            self._commits,
            total=len(self._history.range),
            left=len(known.candidates),
            rounds_left=0 if bisection.conclusion else search.rounds_left,
            hangs=known.hangs,
            notices=(*bisection.notices, *wording.notices(search, bisection)),
        )

    def _drawn(self, history: History, workers: tuple[Worker, ...]) -> tuple[Stage, ...]:
        rounds: dict[int, list[str]] = {}
        for seen in self._observations:
            rounds.setdefault(seen.round, []).append(seen.commit)
        for worker in workers:
            rounds.setdefault(worker.round, []).append(worker.commit)
        stages, finished = {}, Counter(seen.round for seen in self._observations)
        for number in sorted(rounds)[-_STAGES:]:
            key = (number, finished[number], len(set(rounds[number])))
            if key not in self._stages:
                before, after = (
                    Knowledge(history, [seen for seen in self._observations if seen.round < end])
                    for end in (number, number + 1)
                )
                self._stages[key] = stage(number, before, after, rounds[number])
            stages[key] = self._stages[key]
        self._stages = stages
        return tuple(stages.values())
