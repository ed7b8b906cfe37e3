"""The search, as a pure object: `select` says what to run next, and `record` takes what happened."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from cervello_tui.bisect.history import History
from cervello_tui.bisect.knowledge import Knowledge
from cervello_tui.domain.bisection import Conclusion, Observation, Purpose

#: After this many runs side by side without one contradiction, the culprit's parent may run again sealed off,
#: during the culprit's lone run. That saves a round, which is not worth it for a quick command.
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
        self,
        history: History,
        jobs: int = 1,
        repeat: int = 1,
        observations: Iterable[Observation] = (),
        *,
        can_seal: bool = False,
    ) -> None:
        self.history = history
        self._jobs, self._repeat, self._can_seal = jobs, repeat, can_seal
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
            # Workers that the ends leave free already cut the range.
            pieces = math.ceil(pieces / (-ends % jobs + 1))
        searching = math.ceil(ends / jobs) + math.ceil(round(math.log(pieces, jobs + 1), 9))
        return searching + (2 if searching else len(self._unconfirmed()))

    def select(self) -> Round | Conclusion:
        return self._settle_doubts() or self._check_ends() or self._narrow() or self._conclude()

    def _settle_doubts(self) -> Round | Conclusion | None:
        """No result that looks wrong is built on until the commit has run alone."""
        known, history = self.known, self.history
        for commit, results in known.alone.items():
            # With repeats, a pass may have been luck. A failure that cannot be had again proves nothing.
            passes = "pass" in (results if self._repeat == 1 else results[-1:])
            if passes and any(map(known.fails, results)):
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
            if end in known.untestable:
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
            for commit in (known.mended[-1], known.first_pass_after(known.mended[-1])):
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
            first, *others = unconfirmed
            sealed = [Probe(commit, "sealed") for commit in others if self._may_run_sealed(commit)]
            return _alone(first) + sealed[:1]
        candidates = tuple(reversed(self.known.candidates))
        return Conclusion("found" if len(candidates) == 1 else "ambiguous", candidates)

    def _unconfirmed(self) -> list[str]:
        """What the answer rests on and has not yet run alone: the culprit fails, and its parents do not."""
        known = self.known
        *untestable, failing = known.candidates
        crowded = [commit for commit in untestable if commit in known.together and not known.disturbed]
        # An untestable parent is cleared only by a later commit's pass.
        vouching = [known.first_pass_after(parent) for parent in known.frontier if parent in known.untestable]
        needed = [failing, *crowded[:_UNTESTABLE_RETRIES], *known.frontier, *vouching]
        return [commit for commit in needed if commit not in known.confirmed]

    def _may_run_sealed(self, commit: str) -> bool:
        """Only a commit that has just passed in the open: a test may pass by skipping itself without a network."""
        together = [seen for seen in self.observations if not seen.alone]
        if not self._can_seal or any(seen.purpose == "sealed" for seen in together):
            return False
        if len(together) < _CONSISTENT_RUNS or self._repeat > 1 or self.known.disturbed or self.known.mended:
            return False
        last = max(seen.round for seen in self.observations if seen.purpose != "confirm")
        latest = (seen for seen in together if seen.round == last and seen.commit == commit)
        return any(seen.result == "pass" and seen.seconds > _QUICK_SECONDS for seen in latest)


def _alone(commit: str) -> Round:
    return [Probe(commit, "confirm")]
