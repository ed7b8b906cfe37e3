"""The owner's earlier verdicts that are most like a finding."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from cervello_tui.domain.finding import Category, Finding
from cervello_tui.domain.label import Verdict

#: Below this cosine, two findings share only common words.
_ALIKE = 0.05


class Precedent(NamedTuple):
    """As much of a labelled finding as a prompt shows."""

    title: str
    explanation: str
    path: str
    category: Category
    label: Verdict | None
    note: str


class Precedents:
    """Ranks by the cosine of word sets, with rare words counting for more."""

    def __init__(self, labelled: Iterable[Finding]) -> None:
        self._labelled: list[Precedent] = []
        self._having: dict[str, list[int]] = defaultdict(list)
        for index, each in enumerate(labelled):
            shown = each.title, each.explanation, each.location.path, each.category
            self._labelled.append(Precedent(*shown, each.label, each.note))
            for term in _terms(each):
                self._having[term].append(index)
        self._squares = [0.0] * len(self._labelled)
        for term in sorted(self._having):
            weight = self._weight(term)
            for index in self._having[term]:
                self._squares[index] += weight

    def like(self, finding: Finding, most: int) -> list[Precedent]:
        """The most alike first."""
        terms = _terms(finding)
        shared: dict[int, float] = defaultdict(float)
        for term in terms:
            weight = self._weight(term)
            for index in self._having.get(term, ()):
                shared[index] += weight
        length = math.sqrt(sum(map(self._weight, terms)))
        scored = [(score / math.sqrt(self._squares[index]) / length, index) for index, score in shared.items()]
        return [self._labelled[index] for score, index in heapq.nlargest(most, scored) if score >= _ALIKE]

    def _weight(self, term: str) -> float:
        return math.log(1 + (len(self._labelled) + 1) / (len(self._having.get(term, ())) + 1)) ** 2


def _terms(finding: Finding) -> list[str]:
    """Sorted, so that sums of floats, and so the prompt, are the same in every process."""
    words = re.findall(r"[^\W\d_]{3,}", f"{finding.title} {finding.explanation[:600]}".lower())
    facts = [f"category:{finding.category}", f"path:{finding.location.path}", f"rule:{finding.rule or finding.id}"]
    return sorted({*(word.removesuffix("s") for word in words), *facts})
