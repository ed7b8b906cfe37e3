"""Scores each unit by how the change leads to it. Interest starts at the edits, and fades with every step."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from cervello_tui.domain.diff import merge_ranges
from cervello_tui.retrieval import names
from cervello_tui.retrieval.edits import Edit
from cervello_tui.retrieval.links import Links
from cervello_tui.retrieval.snippet import Passage
from cervello_tui.retrieval.source import Source, Unit

# What each kind of step is worth.
_ENCLOSING = 1.5
_USED = 1.0
_USED_NEARBY = 0.35
_CALLER = 0.8
_NAMESAKE = 0.4
_FELLOW_USER = 0.4
_SIMILAR = 0.6
_FURTHER = 0.3
#: Tests matter less than the code that they test, as context and as a part of the change.
_TEST = 0.3
#: Further reasons for a unit add this share of their worth, so that one good reason beats many poor ones.
_EXTRA = 0.25

#: How many of the best units are followed a step further, and how many users of one name are kept.
_FOLLOWED, _USERS = 60, 8
_AROUND_EDIT = 15


@dataclass
class _Interest:
    best: float = 0
    total: float = 0
    reason: str = ""
    #: The names that matter in the unit, in case it is too long to show whole.
    names: set[str] = field(default_factory=set)

    @property
    def score(self) -> float:
        return self.best + min(self.best, _EXTRA * (self.total - self.best))


def passages(edits: Sequence[Edit], sources: Sequence[Source]) -> Iterator[Passage]:
    ranking = _Ranking(edits, sources)
    for edit in edits:
        if edit.unit and edit.unit.symbol and not edit.deleted:
            yield Passage(
                _ENCLOSING * _weight(edit.source),
                edit.source,
                _surroundings(edit.unit, edit.lines),
                f"rest of {edit.unit.name}",
            )
    for unit, interest in ranking.interests.items():
        yield Passage(interest.score, unit.source, unit.excerpt(interest.names), interest.reason)


class _Ranking:
    def __init__(self, edits: Sequence[Edit], sources: Sequence[Source]) -> None:
        self.interests: dict[Unit, _Interest] = defaultdict(_Interest)
        self._links = Links(sources, [edit.unit for edit in edits if edit.deleted and edit.unit])
        self._edited = {edit.unit for edit in edits}
        for edit in edits:
            self._add_definitions(edit)
        used = self._best()
        for edit in edits:
            self._add_callers(edit)
        for unit, score in used:
            if unit.symbol:
                self._add_users(unit.symbol.name, unit, score * _FELLOW_USER, "also uses")
        self._add_similar(edits, sources)
        followed: set[Unit] = set()
        for _ in range(2):
            for unit, score in self._best():
                if unit not in followed:
                    followed.add(unit)
                    self._follow(unit.source, unit.scope, unit.references, score * _FURTHER, unit)

    def _add(self, unit: Unit, score: float, reason: str, name: str = "") -> None:
        if unit not in self._edited:
            interest = self.interests[unit]
            interest.total += score
            interest.names.add(name)
            if score > interest.best:
                interest.best, interest.reason = score, reason

    def _best(self) -> list[tuple[Unit, float]]:
        scored = ((unit, interest.score) for unit, interest in self.interests.items() if not unit.source.is_test)
        return sorted(scored, key=lambda item: -item[1])[:_FOLLOWED]

    def _follow(
        self, source: Source, scope: str, references: Iterable[names.Reference], score: float, origin: Unit | None
    ) -> None:
        for reference in references:
            for unit, likelihood in self._links.meanings(source, scope, reference).items():
                if unit is not origin:
                    is_field = unit.symbol and unit.symbol.name != reference.name
                    self._add(unit, score * likelihood, f"defines {unit.name}", reference.name if is_field else "")

    def _add_definitions(self, edit: Edit) -> None:
        weight, unit = _weight(edit.source), edit.unit
        if edit.deleted:
            return
        used = names.references(edit.text)
        # Outside any unit stand the imports, whose names count where they are used.
        self._follow(edit.source, unit.scope if unit else "", used, weight * (_USED if unit else _USED_NEARBY), unit)
        if unit:
            nearby = [*(dict.fromkeys(unit.references).keys() - used), names.Reference("", unit.scope)]
            self._follow(edit.source, unit.scope, sorted(nearby), weight * _USED_NEARBY, unit)
            for name in names.CONSTRUCTORS:
                self._follow(edit.source, unit.scope, [names.Reference("self", name)], weight * _USED_NEARBY, unit)

    def _add_callers(self, edit: Edit) -> None:
        for symbol in edit.symbols:
            weight = _weight(edit.source)
            if target := edit.unit if edit.deleted else edit.source.unit_at(symbol.line):
                self._add_users(symbol.name, target, weight * _CALLER, "uses the deleted" if edit.deleted else "uses")
            if symbol.kind == "function" and symbol.owner:
                namesakes = self._links.namesakes(symbol)
                for unit in namesakes:
                    worth = weight * _NAMESAKE * _weight(unit.source) * edit.source.closeness(unit.source.path)
                    self._add(unit, worth / len(namesakes) ** 0.5, f"defines {unit.name}")

    def _add_users(self, name: str, target: Unit, score: float, verb: str) -> None:
        users = [user for user in self._links.users(name, target) if user[0] not in self._edited]
        for tests in (False, True):
            kept = sorted((user for user in users if user[0].source.is_test == tests), key=lambda user: -user[1])
            # One of two users says much about how a thing is meant to be used; one of fifty says little.
            share = _TEST / 2 if tests and verb == "also uses" else _TEST * 2 if tests else 1
            for rank, (unit, likelihood) in enumerate(kept[:_USERS], 1):
                worth = score * share * likelihood / (rank * len(kept)) ** 0.35
                self._add(unit, worth, f"{'tests' if tests else verb} {name}", name)

    def _add_similar(self, edits: Sequence[Edit], sources: Sequence[Source]) -> None:
        """Code with the same rare words shows conventions that the change should follow, but never names."""
        units = [unit for source in sources if source.family and not source.is_test for unit in source.units]
        holders: dict[str, list[Unit]] = defaultdict(list)
        for unit in units:
            for term in unit.terms:
                holders[term].append(unit)
        rarity = {term: math.log(1 + len(units) / len(found)) ** 2 for term, found in holders.items()}
        length = {unit: math.fsum(map(rarity.__getitem__, unit.terms)) ** 0.5 for unit in units}
        for edit in edits:
            if edit.unit in length and edit.unit:
                shared: Counter[Unit] = Counter()
                for term in sorted(edit.unit.terms):
                    for unit in holders[term] if len(holders[term]) <= 50 else ():
                        shared[unit] += rarity[term] / length[unit] / length[edit.unit]  # type: ignore[assignment]
                alike = [(unit, cosine) for unit, cosine in shared.most_common() if unit not in self._edited]
                for unit, cosine in alike[:_USERS]:
                    self._add(unit, _SIMILAR * cosine, f"resembles {edit.unit.name}")


def _weight(source: Source) -> float:
    return _TEST if source.is_test else 1


def _surroundings(unit: Unit, lines: list[int]) -> list[range]:
    """The whole unit or, if it is very long, its signature and what is near the edits."""
    if len(unit.lines) <= 6 * _AROUND_EDIT:
        return [unit.lines]
    marks = [unit.lines.start, *lines]
    near = merge_ranges([range(line - _AROUND_EDIT, line + _AROUND_EDIT + 1) for line in marks])
    return [range(max(span.start, unit.lines.start), min(span.stop, unit.lines.stop)) for span in near]
