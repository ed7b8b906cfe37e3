"""What a list of observations says about a history. It is derived anew each time, so a resumed search loses nothing."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from cervello_tui.bisect.history import History
from cervello_tui.domain.bisection import Observation, Result


class Knowledge:
    def __init__(self, history: History, observations: Sequence[Observation]) -> None:
        self.history = history
        self.alone: dict[str, list[Result]] = defaultdict(list)
        self.together: dict[str, list[Result]] = defaultdict(list)
        self.confirmed: set[str] = set()
        for seen in observations:
            if seen.purpose == "sealed":
                if seen.result == "pass":
                    self.confirmed.add(seen.commit)
            # A lone abort stops the run. It says nothing of the commit, which is tried again on resuming.
            elif not (seen.alone and seen.result == "abort"):
                (self.alone if seen.alone else self.together)[seen.commit].append(seen.result)
                if seen.purpose == "confirm":
                    self.confirmed.add(seen.commit)

    @cached_property
    def disturbed(self) -> bool:
        """Whether a commit gave one result beside other runs, and another on its own."""
        return any(set(self.together.get(commit, ())) - {results[0]} for commit, results in self.alone.items())

    @cached_property
    def results(self) -> dict[str, Result]:
        """Each tested commit's latest result. Once runs have disturbed each other, only lone ones count."""
        trusted = self.alone if self.disturbed else self.together | self.alone
        return {commit: results[-1] for commit, results in trusted.items()}

    @cached_property
    def hangs(self) -> bool:
        """Where BAD runs out of time, that is the failure sought. Otherwise a time-out proves nothing."""
        return self.results.get(self.history.bad) == "timeout"

    def fails(self, result: Result | None) -> bool:
        return result == "fail" or (result == "timeout" and self.hangs)

    @cached_property
    def passing(self) -> set[str]:
        return {commit for commit, result in self.results.items() if result == "pass"}

    @cached_property
    def failing(self) -> set[str]:
        return {commit for commit, result in self.results.items() if self.fails(result)}

    @cached_property
    def untestable(self) -> set[str]:
        return self.results.keys() - self.passing - self.failing

    def first_pass_after(self, cleared: str) -> str:
        return self.history.ordered(self.history.descendants([cleared]) & self.passing)[0]

    @cached_property
    def cleared(self) -> set[str]:
        return self.history.ancestors({self.history.good, *self.passing} - {self.history.bad})

    @cached_property
    def mended(self) -> list[str]:
        """Commits that fail although a later one passes, oldest first: an older failure, or a disturbed run."""
        return self.history.ordered(self.failing & self.cleared)

    @cached_property
    def excused(self) -> set[str]:
        """Commits that would fail in any case, since they branched off before an older failure was mended.

        An unrelated history that was merged in is the same: it never had the code that passes.
        """
        history = self.history
        excused: set[str] = set()
        for commit in self.confirmed.intersection(self.mended):
            after = history.descendants([commit])
            excused |= after - history.descendants(after & self.passing)
        if roots := [commit for commit in self.failing - self.cleared if not history.parents[commit]]:
            excused |= history.descendants(roots) - history.descendants(self.passing) - {history.bad}
        return excused

    @cached_property
    def candidates(self) -> list[str]:
        """The commits that can still be the culprit, oldest first. The last one fails."""
        history = self.history
        oldest_failure = history.ordered({history.bad} | (self.failing - self.cleared - self.excused))[0]
        return history.ordered(history.ancestors([oldest_failure]) - self.cleared)

    @cached_property
    def untested(self) -> set[str]:
        return set(self.candidates[:-1]) - self.results.keys() - self.excused

    @cached_property
    def frontier(self) -> list[str]:
        """The cleared parents of the candidates."""
        parents = {parent for commit in self.candidates for parent in self.history.parents[commit]}
        return self.history.ordered(parents & self.cleared)

    @cached_property
    def witnesses(self) -> list[str]:
        """Commits on other branches that would clear an untestable candidate by passing."""
        history, untestable = self.history, self.untestable
        stretch = history.descendants(untestable.intersection(self.candidates), untestable)
        following = {child for commit in stretch for child in history.children[commit]}
        following -= self.results.keys() | self.cleared | self.excused
        return history.ordered(following - history.descendants(self.failing - self.cleared)) if following else []
