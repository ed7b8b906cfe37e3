"""How far a pre-labeler agrees with the owner."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from cervello_tui.domain.label import VERDICTS, Verdict, latest, owners_verdict
from cervello_tui.domain.reviewer import MISSED, model_of
from cervello_tui.stats.history import History, Record
from cervello_tui.stats.intervals import Bootstrap, Rate, clustered_wilson, rate_json, widest
from cervello_tui.stats.precision import clustered

#: The owner's verdict, then the model's.
Cell = tuple[Verdict, Verdict]
CELLS: tuple[Cell, ...] = tuple((owner, model) for owner in VERDICTS for model in VERDICTS)
_DECIDED = tuple(cell for cell in CELLS if "unsure" not in cell)


@dataclass(frozen=True)
class Table:
    """Pairs of labels. The rates are over the `n` pairs where both decided."""

    counts: dict[Cell, int]
    n: int = 0
    agreed: int = 0
    #: The owner's commoner verdict, and how many of the `n` have it.
    majority: Verdict = "real"
    in_majority: int = 0
    changes: int = 0
    observed: Rate | None = None
    #: What always giving the majority verdict would score.
    baseline: Rate | None = None
    kappa: Rate | None = None
    records: Mapping[Cell, Sequence[Record]] = field(default_factory=dict, compare=False, repr=False)

    @property
    def pairs(self) -> int:
        return sum(self.counts.values())

    def to_json(self) -> dict[str, object]:
        return {
            "n": self.n,
            "changes": self.changes,
            "observed": rate_json(self.observed),
            "baseline": rate_json(self.baseline),
            "kappa": rate_json(self.kappa),
            "table": {owner: {model: self.counts[owner, model] for model in VERDICTS} for owner in VERDICTS},
        }


@dataclass(frozen=True)
class Agreement:
    labeler: str
    #: Whether these are findings that the same model raised.
    own: bool
    blind: Table
    #: Findings that the owner labelled only after this pre-label was shown.
    assisted: Table
    #: Blind labels that the owner changed to the model's after seeing it. They still count as made.
    persuaded: int

    def to_json(self) -> dict[str, object]:
        apart = {"assisted": self.assisted.to_json(), "persuaded": self.persuaded}
        return {"labeler": self.labeler, "self": self.own} | self.blind.to_json() | apart


def agreements(history: History) -> list[Agreement]:
    logs = {record.said for record in history.records}
    labelers = sorted({label.by for said in logs for label in said.log if label.kind == "model"})
    if not labelers:
        return []
    # One record of each alarm makes one pair, however many reviewers raised it.
    judged: dict[str, Record] = {}
    for reviewer in sorted(history.raised.keys() - {MISSED}, reverse=True):
        judged |= history.raised[reviewer]
    rows = []
    for labeler in labelers:
        its_own: dict[str, Record] = {}
        for reviewer in sorted(history.raised):
            if model_of(reviewer) == model_of(labeler):
                its_own |= history.raised[reviewer]
        others = (record for alarm, record in judged.items() if alarm not in its_own)
        rows += [_agreement(history, labeler, False, others), _agreement(history, labeler, True, its_own.values())]
    return [row for row in rows if row.blind.pairs or row.assisted.pairs]


def _agreement(history: History, labeler: str, own: bool, records: Iterable[Record]) -> Agreement:
    alike = defaultdict(list)
    for record in records:
        alike[record.said].append(record)
    blind: dict[Cell, list[Record]] = defaultdict(list)
    assisted: dict[Cell, list[Record]] = defaultdict(list)
    persuaded = 0
    for said, group in alike.items():
        prelabel = latest(said.log, "model").get(labeler)
        if not prelabel or not (answer := prelabel.label):
            continue
        if before := owners_verdict(label for label in said.log if not label.saw(labeler)):
            blind[before, answer] += group
            if before != answer and said.verdict == answer:
                persuaded += len(group)
        elif said.verdict:
            assisted[said.verdict, answer] += group
    return Agreement(labeler, own, _table(history, blind), _table(history, assisted), persuaded)


def _table(history: History, records: Mapping[Cell, Sequence[Record]]) -> Table:
    counts = {cell: len(records.get(cell, ())) for cell in CELLS}
    by_checkpoint = [Counter([record.checkpoint for record in records.get(cell, ())]) for cell in _DECIDED]
    tables = []
    for cluster_of in history.clusterings:
        columns = [clustered(column, cluster_of) for column in by_checkpoint]
        rows = [tuple(column.get(cluster, 0) for column in columns) for cluster in set[str]().union(*columns)]
        tables.append(table(counts, rows, records))
    return replace(
        tables[0],
        observed=widest(one.observed for one in tables),
        baseline=widest(one.baseline for one in tables),
        kappa=widest(one.kappa for one in tables),
    )


def table(counts: dict[Cell, int], rows: Sequence[tuple[int, ...]], records: Mapping[Cell, Sequence[Record]]) -> Table:
    """`rows` holds each change's decided pairs: both real, owner only, model only, neither."""
    both, owner_only, model_only, neither = totals = [counts[cell] for cell in _DECIDED]
    observed = clustered_wilson([(row[0] + row[3], sum(row)) for row in rows])
    says_real = both + owner_only >= model_only + neither
    most = slice(0, 2) if says_real else slice(2, 4)
    baseline = clustered_wilson([(sum(row[most]), sum(row)) for row in rows])
    if not observed or not baseline:
        return Table(counts, records=records)
    bootstrap = Bootstrap(rows)
    kappa = None
    if (chance := _chance(*totals)) < 1:
        # Kappa rescales agreement, so Wilson's bounds are rescaled the same way.
        kappa = Rate(*(max(-1, (share - chance) / (1 - chance)) for share in observed))
        kappa = kappa.widened(bootstrap.interval(_kappa))
    return Table(
        counts,
        n=sum(totals),
        agreed=both + neither,
        majority="real" if says_real else "false_positive",
        in_majority=sum(totals[most]),
        changes=len(rows),
        observed=observed.widened(bootstrap.interval(_observed)),
        baseline=baseline.widened(bootstrap.interval(lambda *cells: sum(cells[most]) / sum(cells))),
        kappa=kappa,
        records=records,
    )


# These take counts, or arrays of resampled counts.
def _observed(both: Any, owner_only: Any, model_only: Any, neither: Any) -> Any:
    return (both + neither) / (both + owner_only + model_only + neither)


def _chance(both: Any, owner_only: Any, model_only: Any, neither: Any) -> Any:
    expected = (both + owner_only) * (both + model_only) + (neither + owner_only) * (neither + model_only)
    return expected / (both + owner_only + model_only + neither) ** 2


def _kappa(*cells: Any) -> Any:
    return (_observed(*cells) - _chance(*cells)) / (1 - _chance(*cells))
