"""Code with the same rare words as an edit shows conventions that the edit should follow, but never names."""

import math
from collections import defaultdict
from collections.abc import Iterable

from cervello_tui.retrieval.source import Unit

#: A word in more units than this is not rare, and is not worth the time.
_COMMON = 50
#: Every unit is taken to have this many more rare words, so that a tiny one cannot match on a single word.
_PADDING = 4
#: Fewer shared words than this are chance.
_FEWEST = 4


class Resemblance:
    """Cosine similarity over the words inside names, each weighted by its rarity."""

    def __init__(self, units: Iterable[Unit]) -> None:
        named = [unit for unit in units if unit.symbol]
        self._holders: dict[str, list[Unit]] = defaultdict(list)
        for unit in named:
            for term in unit.terms:
                self._holders[term].append(unit)
        self._rarity = {term: math.log(1 + len(named) / len(found)) ** 2 for term, found in self._holders.items()}
        padding = _PADDING * math.log(1 + len(named) / 4) ** 2
        self._length = {unit: (math.fsum(map(self._rarity.__getitem__, unit.terms)) + padding) ** 0.5 for unit in named}

    def to(self, unit: Unit) -> list[tuple[Unit, float]]:
        """The most alike first."""
        shared: dict[Unit, float] = defaultdict(float)
        for term in sorted(unit.terms) if unit in self._length else ():
            if len(self._holders[term]) <= _COMMON:
                for other in self._holders[term]:
                    shared[other] += self._rarity[term]
        cosines = ((other, total / self._length[other] / self._length[unit]) for other, total in shared.items())
        terms = set(unit.terms)
        alike = (found for found in cosines if len(terms.intersection(found[0].terms)) >= _FEWEST)
        return sorted(alike, key=lambda found: -found[1])
