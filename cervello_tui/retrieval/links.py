"""Which definition a reference probably means, judged by imports, qualifiers and owners, without types."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from cervello_tui.retrieval import names
from cervello_tui.retrieval.names import Reference
from cervello_tui.retrieval.source import Source, Unit
from cervello_tui.syntax.symbols import Symbol

_LIKELY_ENOUGH = 0.05


class Links:
    def __init__(self, sources: Sequence[Source], deleted: Sequence[Unit]) -> None:
        """Deleted units stay definitions, so that the callers which they leave behind are found."""
        self._sources = [source for source in sources if source.family]
        self._definitions: dict[str, list[tuple[Symbol, Unit]]] = defaultdict(list)
        for source in self._sources:
            for name, found in source.definitions.items():
                self._definitions[name] += found
        for unit in deleted:
            if unit.symbol:
                self._definitions[unit.symbol.name].append((unit.symbol, unit))
        self._meanings: dict[tuple[Source, str, Reference], dict[Unit, float]] = {}
        self._uses: dict[str, dict[Unit, dict[Unit, float]]] = {}
        self._closeness = lru_cache(maxsize=None)(Source.closeness)
        # How other projects use their own code says nothing about this one.
        self._users: dict[str, list[Unit]] = defaultdict(list)
        defined = frozenset(self._definitions)
        for unit in (unit for source in self._sources if not source.is_vendored for unit in source.units):
            for name in defined.intersection(unit.words):
                self._users[name].append(unit)

    def meanings(self, source: Source, scope: str, reference: Reference) -> dict[Unit, float]:
        """Each unit that the reference may mean, with its likelihood. They add up to 1 at most."""
        if reference.name not in self._definitions:
            return {}
        if (key := (source, scope, reference)) not in self._meanings:
            fits = {
                unit: self._fit(source, scope, reference.qualifier, symbol, unit.source)
                for symbol, unit in self._definitions[reference.name]
                if unit.source.family == source.family and (source.is_test or not unit.source.is_test)
            }
            total = max(1, sum(fits.values()))
            self._meanings[key] = {unit: fit / total for unit, fit in fits.items() if fit / total >= _LIKELY_ENOUGH}
        return self._meanings[key]

    def users(self, name: str, target: Unit) -> list[tuple[Unit, float]]:
        """The units that refer to the target by this name, each with the likelihood that it does."""
        if name not in self._uses:
            uses = self._uses[name] = defaultdict[Unit, dict[Unit, float]](dict)
            for user in self._users.get(name, ()):
                # A definition mentions its own name, and that is no use of it.
                if not (user.symbol and user.symbol.name == name and user.text.count(name) == 1):
                    for reference in user.references_to(name):
                        for meant, likelihood in self.meanings(user.source, user.scope, reference).items():
                            uses[meant][user] = max(likelihood, uses[meant].get(user, 0))
        return [found for found in self._uses[name].get(target, {}).items() if found[0] is not target]

    def namesakes(self, symbol: Symbol) -> list[Unit]:
        """Other types' methods of the same name: the one that it overrides, and other implementations."""
        found = self._definitions.get(symbol.name, ())
        return [unit for other, unit in found if other.kind == "function" and other.owner not in ("", symbol.owner)]

    def _fit(self, source: Source, scope: str, qualifier: str, symbol: Symbol, home: Source) -> float:
        """1 is a fair guess; more is near certainty, which crowds the other guesses out."""
        closeness = self._closeness(source, home.path)
        if not qualifier:
            if symbol.owner:
                return 0
            if home.path == source.path:
                return 20
            return 3 * closeness if symbol.name in source.imported or (source.family == "go" and closeness == 1) else 0
        if not symbol.owner:
            if qualifier == names.module(home.path)[1]:
                return 5 * closeness
            return 0.3 * closeness if qualifier in source.imported else 0
        owner = symbol.owner.rpartition(".")[2]
        if qualifier == owner or (qualifier in names.SELF and symbol.owner == scope):
            return 20 * closeness
        fit = closeness * (1 if source.knows(owner) else 0.4)
        if qualifier in names.SELF:
            # Inherited, perhaps; but most such names are attributes that a constructor sets.
            return fit / 3
        # `self._ledger.post` means `Ledger.post`.
        named_after = set(names.terms(qualifier)).intersection(names.terms(f"{owner} {names.module(home.path)[1]}"))
        return 1 + 5 * fit if named_after else fit
