"""Scores each unit by how the change leads to it. Interest starts at the edits, and fades with every step."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from cervello_tui.domain.diff import merge_ranges
from cervello_tui.retrieval import names
from cervello_tui.retrieval.edits import Edit
from cervello_tui.retrieval.links import Links
from cervello_tui.retrieval.names import Reference
from cervello_tui.retrieval.resemblance import Resemblance
from cervello_tui.retrieval.snippet import Passage
from cervello_tui.retrieval.source import Source, Unit

# What each kind of step is worth.
_ENCLOSING = 1.5
_USED = 1.0
_CALLER = 0.8
_FURTHER = 0.7
_WRITER = 0.6
_SIMILAR = 0.8
_FELLOW_USER = 0.4
_NAMESAKE = 0.4
_USED_NEARBY = 0.35
_FELLOW_MEMBER = 0.3
#: Tests matter less than the code that they test, as context and as a part of the change.
_TEST = 0.3
#: Each further reason for a unit counts this much of the one before, so one good reason beats many poor ones.
_NEXT_REASON = 0.5

#: How many of the best units are followed a step further, and how many users of one name are kept.
_FOLLOWED, _USERS = 80, 8
_AROUND_EDIT = 15


@dataclass
class _Interest:
    #: The best score for each kind of reason, and how to word it.
    reasons: dict[str, tuple[float, str]] = field(default_factory=dict)
    #: The names that matter in the unit, in case it is too long to show whole.
    names: set[str] = field(default_factory=set)
    #: Those of a type's fields that the lines under review use.
    fields: set[str] = field(default_factory=set)

    @property
    def score(self) -> float:
        ranked = sorted(self.reasons.values(), reverse=True)
        return sum(score * _NEXT_REASON**rank for rank, (score, _) in enumerate(ranked))


def passages(edits: Sequence[Edit], sources: Sequence[Source]) -> Iterator[Passage]:
    for edit in edits:
        if edit.unit and edit.unit.symbol and not edit.deleted:
            spans = _surroundings(edit.unit, edit.lines)
            yield Passage(_ENCLOSING * _weight(edit.source), edit.source, spans, f"rest of {edit.unit.name}")
    for unit, interest in _Ranking(edits, sources).interests.items():
        if not unit.is_bare:
            yield Passage(interest.score, unit.source, unit.excerpt(interest.names), max(interest.reasons.values())[1])


class _Ranking:
    def __init__(self, edits: Sequence[Edit], sources: Sequence[Source]) -> None:
        self.interests: dict[Unit, _Interest] = defaultdict(_Interest)
        self._links = Links(sources, [edit.unit for edit in edits if edit.deleted and edit.unit])
        self._edited = {edit.unit for edit in edits}
        for edit in edits:
            if not edit.deleted:
                self._add_definitions(edit)
        for unit, score in self._best():
            self._add_fellows(unit, score)
        for edit in edits:
            self._add_callers(edit)
        self._add_similar(edits, sources)
        for _ in range(2):
            for unit, score in self._best():
                self._add_further(unit, score)

    def _add(self, unit: Unit, score: float, kind: str, reason: str, name: str = "") -> None:
        if unit not in self._edited:
            interest = self.interests[unit]
            interest.reasons[kind] = max(interest.reasons.get(kind, (0, "")), (score, reason))
            interest.names.update([name] if name else [])

    def _best(self) -> list[tuple[Unit, float]]:
        scored = ((unit, interest.score) for unit, interest in self.interests.items() if _leads_on(unit.source))
        return [(unit, min(score, 1)) for unit, score in sorted(scored, key=lambda item: -item[1])[:_FOLLOWED]]

    def _meant(self, source: Source, scope: str, references: Iterable[Reference]) -> Iterator[tuple[Unit, float, str]]:
        """Each unit that the references may mean, how likely that is, and the name if it is a field of the unit."""
        for reference in references:
            for unit, likelihood in self._links.meanings(source, scope, reference).items():
                yield unit, likelihood, "" if unit.symbol and unit.symbol.name == reference.name else reference.name

    def _add_definitions(self, edit: Edit) -> None:
        # Outside any unit stand the imports, whose names count where they are used.
        steps = [(names.references(edit.text), _USED if edit.unit else _USED_NEARBY)]
        scope = edit.unit.scope if edit.unit else ""
        if edit.unit:
            own_type = [Reference("", scope), *(Reference("self", name) for name in names.CONSTRUCTORS)]
            steps.append(([*edit.unit.references, *own_type], _USED_NEARBY))
        for references, worth in steps:
            for unit, likelihood, name in self._meant(edit.source, scope, references):
                self._add(unit, _weight(edit.source) * worth * likelihood, "used", f"defines {unit.name}", name)
                if name and worth == _USED and not edit.source.is_test and unit not in self._edited:
                    self.interests[unit].fields.add(name)

    def _add_further(self, origin: Unit, score: float) -> None:
        """A thin wrapper passes on nearly all its interest. A unit that uses many things shares it out."""
        meant = [found for found in self._meant(origin.source, origin.scope, origin.references) if found[0] != origin]
        spread = max(1, sum({unit: likelihood for unit, likelihood, _ in meant}.values())) ** 0.3
        for unit, likelihood, name in meant:
            # The helpers beside a function hold its contract more often than what it imports does.
            worth = _FURTHER * (1 if unit.source is origin.source else 0.6)
            self._add(unit, score * worth * likelihood / spread, "further", f"defines {unit.name}", name)

    def _add_fellows(self, used: Unit, score: float) -> None:
        """What sets the same fields, what uses the same thing, and its type's other methods show its contract."""
        if not used.symbol:
            return
        for name in sorted(self.interests[used].fields):
            self._add_users(name, used, score * _WRITER, "sets")
        if used.symbol.kind != "type":
            self._add_users(used.symbol.name, used, score * _FELLOW_USER, "also uses")
        members = [unit for unit in used.source.units if unit.symbol and used.scope and unit.scope == used.scope]
        for unit in members:
            if unit is not used:
                self._add(unit, score * _FELLOW_MEMBER / len(members) ** 0.3, "member", f"defines {unit.name}")

    def _add_callers(self, edit: Edit) -> None:
        weight = _weight(edit.source)
        for symbol in edit.symbols:
            if target := edit.unit if edit.deleted else edit.source.unit_at(symbol.line):
                # Most code that names a type only passes it along.
                worth = weight * _CALLER * (0.5 if symbol.kind == "type" else 1)
                self._add_users(symbol.name, target, worth, "uses the deleted" if edit.deleted else "uses")
            if symbol.kind == "function" and symbol.owner:
                namesakes = self._links.namesakes(symbol)
                for unit in namesakes:
                    worth = weight * _NAMESAKE * _weight(unit.source) * edit.source.closeness(unit.source.path)
                    self._add(unit, worth / len(namesakes) ** 0.5, "namesake", f"defines {unit.name}")

    def _add_users(self, name: str, target: Unit, score: float, verb: str) -> None:
        users = [user for user in self._links.users(name, target) if user[0] not in self._edited]
        if verb == "sets":
            users = [user for user in users if names.sets(user[0].text, name)]
        # Only the tests of what changed are related tests.
        for tests in (False, True) if target in self._edited else (False,):
            kept = sorted((user for user in users if user[0].source.is_test == tests), key=lambda user: -user[1])
            for rank, (unit, likelihood) in enumerate(kept[:_USERS], 1):
                # One of two users says much about how a thing is meant to be used; one of fifty says little.
                worth = score * likelihood * (0.6 / rank if tests else 1) / (rank * len(kept)) ** 0.25
                self._add(unit, worth, verb, f"{'test that ' if tests else ''}{verb} {name}", name)

    def _add_similar(self, edits: Sequence[Edit], sources: Sequence[Source]) -> None:
        resemblance = Resemblance(unit for source in filter(_leads_on, sources) for unit in source.units)
        for edit in edits:
            if edit.unit and not edit.source.is_test:
                # A line or two resemble too much by chance.
                worth = _SIMILAR * min(1, len(edit.lines) / 10) ** 0.5
                alike = [found for found in resemblance.to(edit.unit) if found[0] not in self._edited]
                for unit, cosine in alike[:_USERS]:
                    self._add(unit, worth * cosine, "similar", f"resembles {edit.unit.name}")


def _leads_on(source: Source) -> bool:
    return not source.is_test and not source.is_vendored


def _weight(source: Source) -> float:
    return _TEST if source.is_test else 1


def _surroundings(unit: Unit, lines: list[int]) -> list[range]:
    """The whole unit or, if it is very long, its signature and what is near the edits."""
    if len(unit.lines) <= 6 * _AROUND_EDIT:
        return [unit.lines]
    marks = [unit.lines.start, *lines]
    near = merge_ranges([range(line - _AROUND_EDIT, line + _AROUND_EDIT + 1) for line in marks])
    return [range(max(span.start, unit.lines.start), min(span.stop, unit.lines.stop)) for span in near]
