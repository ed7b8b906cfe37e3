"""The search, as a pure object: `select` says what to run next, and `record` takes what happened."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from cervello_tui.bisect.history import History
from cervello_tui.bisect.knowledge import Knowledge
from cervello_tui.domain.bisection import Conclusion, Observation, Purpose

#: After this many runs side by side without one contradiction, a fresh pass among them needs no lone rerun,
#: unless the command is so quick that the rerun costs nothing.
_CONSISTENT_RUNS = 24
_QUICK_SECONDS = 0.5
#: Of the untestable candidates, this many are tried alone, in case it was the crowd that made them so.
_UNTESTABLE_RETRIES = 2


class Probe(NamedTuple):
    commit: str
    purpose: Purpose


#: Probes that run at the same time.
Round = list[Probe]


class Search:
    def __init__(
        self, history: History, jobs: int = 1, repeat: int = 1, observations: Iterable[Observation] = ()
    ) -> None:
        self.history = history
        self._jobs, self._repeat = jobs, repeat
        self.observations = list(observations)
        self.known = Knowledge(history, self.observations)

    def record(self, observation: Observation) -> None:
        self.observations.append(observation)
        self.known = Knowledge(self.history, self.observations)

    @property
    def jobs(self) -> int:
        return 1 if self.known.disturbed else self._jobs

    @property
    def rounds(self) -> int:
        return self.observations[-1].round if self.observations else 0

    @property
    def rounds_left(self) -> int:
        """An estimate, which takes every commit to be testable. The lone runs at the end are included."""
        known, jobs = self.known, self.jobs
        pieces, ends = len(known.untested) + 1, len(self._untested_ends())
        if ends:
            pieces = math.ceil(pieces / (-ends % jobs + 1))
        searching = math.ceil(ends / jobs) + math.ceil(round(math.log(pieces, jobs + 1), 9))
        return searching + (2 if searching else len(self._unconfirmed()))

    def select(self) -> Round | Conclusion:
        return self._settle_doubts() or self._check_ends() or self._narrow() or self._conclude()

    def _settle_doubts(self) -> Round | Conclusion | None:
        """No result that looks wrong is built on until the commit has run alone."""
        known, history = self.known, self.history
        for commit, results in known.alone.items():
            if "pass" in results and any(map(known.fails, results)):
                # With repeats, a pass may have been luck. A failure that cannot be had again proves nothing.
                if self._repeat == 1 or results[-1] == "pass":
                    return Conclusion("flaky", (commit,))
        for commit, result in known.results.items():
            expected = {history.good: "pass", history.bad: "fail"}.get(commit, result)
            odd = result != expected or result == "abort" or len(set(known.together.get(commit, ()))) > 1
            if odd and commit not in known.alone:
                return _alone(commit)
        return None

    def _check_ends(self) -> Round | Conclusion | None:
        known, good, bad = self.known, self.history.good, self.history.bad
        if known.fails(known.results.get(good)):
            return Conclusion("good_fails", (good,))
        if known.results.get(bad) == "pass":
            return Conclusion("bad_passes", (bad,))
        for end in (bad, good):
            if end in known.results.keys() - known.passing - known.failing:
                return Conclusion("untestable_end", (end,))
        if ends := self._untested_ends()[: self.jobs]:
            return [Probe(end, "end") for end in ends] + self._spread(self.jobs - len(ends))
        return None

    def _untested_ends(self) -> list[str]:
        ends = dict.fromkeys((self.history.bad, self.history.good, *self.history.bases))
        return [end for end in ends if end not in self.known.results]

    def _narrow(self) -> Round | Conclusion:
        known, history = self.known, self.history
        if known.mended:
            # Either the history really goes bad, good, bad, or the runs lied. Lone runs tell which.
            failure = known.mended[-1]
            success = history.ordered(history.descendants([failure]) & known.passing)[0]
            for commit in (failure, success):
                if commit not in known.confirmed:
                    return _alone(commit)
            if history.bad in known.excused:
                return Conclusion("fixed_elsewhere", (known.mended[-1],))
        if not known.untested:
            return [Probe(commit, "search") for commit in known.witnesses[: self.jobs]]
        probes = self._spread(self.jobs)
        # Workers left over show that what passed before still does, so a broken machine is not taken for a culprit.
        controls = [Probe(commit, "search") for commit in known.frontier if commit in known.passing]
        return probes + controls[: self.jobs - len(probes)]

    def _spread(self, probes: int) -> Round:
        chosen = self.history.spread(self.known.candidates, self.known.untested, probes) if probes else []
        return [Probe(commit, "search") for commit in chosen]

    def _conclude(self) -> Round | Conclusion:
        if unconfirmed := self._unconfirmed():
            return _alone(unconfirmed[0])
        candidates = tuple(reversed(self.known.candidates))
        return Conclusion("found" if len(candidates) == 1 else "ambiguous", candidates)

    def _unconfirmed(self) -> list[str]:
        """What the answer rests on and has not yet run alone: the culprit fails, and its parents do not."""
        known = self.known
        *untestable, failing = known.candidates
        crowded = [commit for commit in untestable if commit in known.together and not known.disturbed]
        parents = [parent for parent in known.frontier if not self._passed_just_now(parent)]
        needed = [failing, *crowded[:_UNTESTABLE_RETRIES], *parents]
        return [commit for commit in needed if commit not in known.confirmed]

    def _passed_just_now(self, commit: str) -> bool:
        together = [seen for seen in self.observations if not seen.alone]
        if len(together) < _CONSISTENT_RUNS or self._repeat > 1 or self.known.disturbed or self.known.mended:
            return False
        last = max(seen.round for seen in self.observations if seen.purpose != "confirm")
        latest = (seen for seen in together if seen.round == last and seen.commit == commit)
        return any(seen.result == "pass" and seen.seconds > _QUICK_SECONDS for seen in latest)


def _alone(commit: str) -> Round:
    return [Probe(commit, "confirm")]
