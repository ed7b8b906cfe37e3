"""The commits between GOOD and BAD as a graph, and how to cut a part of it into equal pieces."""

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cached_property

#: Ancestors are counted among at most this many commits, evenly spaced, so the cost stays linear in the range.
_SAMPLE = 4096


class History:
    def __init__(self, parents: Mapping[str, Sequence[str]], good: str, bad: str, bases: Sequence[str]) -> None:
        """`parents` holds the ancestors of BAD that GOOD lacks, each after its parents. `bases` are the merge bases."""
        self.good, self.bad, self.bases = good, bad, tuple(bases)
        self.range = list(parents)
        # GOOD's own history is not loaded. Of the places where the range leaves it, all that counts is who is older.
        outside = dict.fromkeys(parent for own in parents.values() for parent in own if parent not in parents)
        forks = [commit for commit in outside if commit not in bases]
        self.parents: dict[str, Sequence[str]] = dict.fromkeys(forks, ())
        self.parents |= dict.fromkeys(bases, forks)
        self.parents.setdefault(good, bases)
        self.parents |= parents
        #: Grows from parent to child.
        self.position = {commit: index for index, commit in enumerate(self.parents)}

    @cached_property
    def children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {commit: [] for commit in self.parents}
        for commit, parents in self.parents.items():
            for parent in parents:
                children[parent].append(commit)
        return children

    def ancestors(self, commits: Iterable[str], within: Container[str] | None = None) -> set[str]:
        """These commits and all before them."""
        return _reach(commits, self.parents, self.parents if within is None else within)

    def descendants(self, commits: Iterable[str], within: Container[str] | None = None) -> set[str]:
        """These commits and all after them."""
        return _reach(commits, self.children, self.parents if within is None else within)

    def ordered(self, commits: Iterable[str]) -> list[str]:
        """Oldest first."""
        return sorted(commits, key=self.position.__getitem__)

    def spread(self, candidates: Sequence[str], untested: Container[str], probes: int) -> list[str]:
        """Untested candidates whose results leave the fewest. The last candidate is known to be bad."""
        *inner, _ = candidates
        gaps = self._gaps(inner, untested)
        untestable = len(inner) - sum(map(len, gaps))
        # A gap between two untestable commits is likely to be untestable too, so those at the ends go first.
        worth = [len(gap) / (untestable if 0 < index < len(gaps) - 1 else 1) for index, gap in enumerate(gaps)]
        shares = [0] * len(gaps)
        for _ in range(probes):
            if roomy := [index for index, gap in enumerate(gaps) if shares[index] < len(gap)]:
                shares[max(roomy, key=lambda index: worth[index] / (shares[index] + 1))] += 1
        return [probe for gap, share in zip(gaps, shares, strict=True) for probe in self._cut(gap, share)]

    def _gaps(self, commits: Sequence[str], untested: Container[str]) -> list[list[str]]:
        """The untested commits, grouped by their newest untestable ancestor. The first and last group may be empty."""
        after: dict[str, int] = {}
        gaps: dict[int, list[str]] = defaultdict(list, {0: []})
        for commit in commits:
            if commit in untested:
                after[commit] = max((after.get(parent, 0) for parent in self.parents[commit]), default=0)
                gaps[after[commit]].append(commit)
            else:
                after[commit] = len(gaps)
                gaps[after[commit]] = []
        return list(gaps.values())

    def _cut(self, commits: Sequence[str], probes: int) -> list[str]:
        """The probes that part these commits into one more pieces than there are probes."""
        if not probes or probes >= len(commits):
            return list(commits[:probes])
        lower_pieces = (probes + 1) // 2
        target = (len(commits) + 1) * lower_pieces / (probes + 1)
        weights = self._weights(commits)
        pivot = min(commits, key=lambda commit: abs(weights[commit] - target))
        below = self.ancestors([pivot], weights)
        lower = [commit for commit in commits if commit in below and commit != pivot]
        upper = [commit for commit in commits if commit not in below]
        # Where branches do not allow an even cut, the probes follow the commits.
        lower_probes = round((probes + 1) * len(below) / (len(commits) + 1)) - 1
        lower_probes = max(0, probes - 1 - len(upper), min(lower_probes, probes - 1, len(lower)))
        return [*self._cut(lower, lower_probes), pivot, *self._cut(upper, probes - 1 - lower_probes)]

    def _weights(self, commits: Sequence[str]) -> dict[str, int]:
        """How many of these commits each one contains, itself included."""
        step = math.ceil(len(commits) / _SAMPLE)
        # Each sampled commit is one bit, so that the union of two parents' ancestors is quick.
        contained: dict[str, int] = {}
        for index, commit in enumerate(commits):
            bits = 0 if index % step else 1 << index // step
            for parent in self.parents[commit]:
                bits |= contained.get(parent, 0)
            contained[commit] = bits
        return {commit: bits.bit_count() * step for commit, bits in contained.items()}


def _reach(start: Iterable[str], edges: Mapping[str, Sequence[str]], within: Container[str]) -> set[str]:
    reached = set(start)
    pending = list(reached)
    while pending:
        for commit in edges[pending.pop()]:
            if commit not in reached and commit in within:
                reached.add(commit)
                pending.append(commit)
    return reached
