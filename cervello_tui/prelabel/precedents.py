"""The owner's earlier verdicts that are most like a finding."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from cervello_tui.domain.finding import Finding

#: Below this cosine, two findings share only common words.
_ALIKE = 0.05


class Precedents:
    """Ranks by the cosine of word sets, with rare words counting for more."""

    def __init__(self, labelled: Sequence[Finding]) -> None:
        self._labelled = labelled
        terms = [_terms(finding) for finding in labelled]
        self._having: dict[str, list[int]] = defaultdict(list)
        for index, its_terms in enumerate(terms):
            for term in its_terms:
                self._having[term].append(index)
        self._lengths = [self._length(its_terms) for its_terms in terms]

    def like(self, finding: Finding, most: int) -> list[Finding]:
        """The most alike first."""
        terms = _terms(finding)
        shared: dict[int, float] = defaultdict(float)
        for term in terms:
            weight = self._weight(term)
            for index in self._having.get(term, ()):
                shared[index] += weight
        length = self._length(terms)
        scored = [(score / self._lengths[index] / length, index) for index, score in shared.items()]
        return [self._labelled[index] for score, index in heapq.nlargest(most, scored) if score >= _ALIKE]

    def _weight(self, term: str) -> float:
        return math.log(1 + (len(self._labelled) + 1) / (len(self._having.get(term, ())) + 1)) ** 2

    def _length(self, terms: Iterable[str]) -> float:
        return math.sqrt(sum(map(self._weight, terms)))


def _terms(finding: Finding) -> list[str]:
    """Sorted, so that sums of floats, and so the prompt, are the same in every process."""
    words = re.findall(r"[^\W\d_]{3,}", f"{finding.title} {finding.explanation[:600]}".lower())
    facts = [f"category:{finding.category}", f"path:{finding.location.path}", f"rule:{finding.rule or finding.id}"]
    return sorted({*(word.removesuffix("s") for word in words), *facts})
