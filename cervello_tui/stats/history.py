"""The facts that every statistic is derived from, whether they come from the store or from a label file."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from operator import attrgetter
from typing import Literal, NamedTuple

from cervello_tui.domain.finding import CATEGORIES, SEVERITIES, Category
from cervello_tui.domain.label import Label, LabelKind, Verdict, fully_read, owners_verdict
from cervello_tui.domain.label_file import LabelFile
from cervello_tui.domain.run import Outcome, Run

#: The severity of a finding whose label file gave none.
UNRATED = "unrated"
Breakdown = Literal["category", "severity"]
PARTS: dict[Breakdown, Sequence[str]] = {"category": CATEGORIES, "severity": (*SEVERITIES, UNRATED)}


class Said:
    """An alarm's labels, less their times and reasons. Most alarms' are then alike, and can share one of these."""

    def __init__(self, log: Iterable[tuple[str, LabelKind, Verdict | None, tuple[str, ...]]]) -> None:
        #: Each author's are in the order that they were made.
        self.log = [Label(by, kind, verdict, seen=seen) for by, kind, verdict, seen in log]
        self.verdict = owners_verdict(self.log)


@dataclass(slots=True)
class Record:
    """A finding, less its words. The statistics read each many times, and slots are the quickest to read."""

    id: str
    alarm: str
    checkpoint: str
    run: str | None
    reviewer: str
    path: str
    start_line: int
    end_line: int
    category: Category
    severity: str
    refuted: bool
    said: Said
    verdict: Verdict | None
    #: When an owner first labelled it.
    labelled_at: int


class RunFacts(NamedTuple):
    id: str
    checkpoint: str
    reviewer: str
    outcome: Outcome
    claims: int
    invalid_location: int
    dollars: float | None
    seconds: float
    at: int


class Groups:
    """Names that have been joined into groups."""

    def __init__(self) -> None:
        self._parents: dict[str, str] = {}

    def __getitem__(self, name: str) -> str:
        """The group's least name, whatever the order of the joins."""
        while (parent := self._parents.get(name)) is not None:
            # Pointing past the parent shortens the next walk.
            self._parents[name] = self._parents.get(parent, parent)
            name = self._parents[name]
        return name

    def joined(self) -> dict[str, str]:
        """The group of each name that is not its own."""
        return {name: self[name] for name in self._parents}

    def join(self, first: str, second: str) -> None:
        least, other = sorted((self[first], self[second]))
        if least != other:
            self._parents[other] = least


@dataclass(frozen=True)
class History:
    """Nothing derived from it depends on the order of the records or runs. Confirm and dismiss are not in it."""

    records: Sequence[Record]
    runs: Sequence[RunFacts] = ()
    #: The checkpoints that the owner has marked fully read.
    read: Collection[str] = ()

    @cached_property
    def changes(self) -> dict[str, str]:
        """The change that each checkpoint is part of. Checkpoints that share an alarm are not independent."""
        groups = Groups()
        first: dict[str, str] = {}
        for record in self.records:
            if (other := first.setdefault(record.alarm, record.checkpoint)) != record.checkpoint:
                groups.join(other, record.checkpoint)
        checkpoints = {*map(attrgetter("checkpoint"), self.records), *(run.checkpoint for run in self.runs)}
        return {checkpoint: groups[checkpoint] for checkpoint in checkpoints}

    @cached_property
    def clusterings(self) -> tuple[dict[str, str], ...]:
        """Each way of giving checkpoints to clusters: by change, then alone. An interval must hold for both.

        One long-lived false alarm can chain unrelated work into a single change, which would leave nothing to resample.
        """
        alone = {checkpoint: checkpoint for checkpoint in self.changes}
        return (self.changes,) if alone == self.changes else (self.changes, alone)

    @cached_property
    def raised(self) -> dict[str, dict[str, Record]]:
        """By reviewer and alarm, the one record that counts: the first that was shown, else the first refuted."""
        raised: dict[str, dict[str, Record]] = defaultdict(dict)
        for record in self.records:
            own = raised[record.reviewer]
            if (other := own.setdefault(record.alarm, record)) is not record:
                own[record.alarm] = min(other, record, key=lambda one: (one.refuted, self.raised_at(one), one.id))
        return dict(raised)

    @cached_property
    def unlabelled(self) -> dict[tuple[str, str], int]:
        """For each checkpoint and reviewer that showed a finding on it, how many of those have no label."""
        counts: dict[tuple[str, str], int] = defaultdict(int)
        for record in self.records:
            if not record.refuted:
                counts[record.checkpoint, record.reviewer] += record.verdict is None
        return dict(counts)

    @cached_property
    def repeats(self) -> dict[tuple[str, str], set[str]]:
        """For a checkpoint and a reviewer, the other checkpoints on which it first raised the same real findings."""
        found = defaultdict(set)
        for record in (record for record in self.records if record.verdict == "real"):
            if (first := self.raised[record.reviewer][record.alarm].checkpoint) != record.checkpoint:
                found[record.checkpoint, record.reviewer].add(first)
        return dict(found)

    @cached_property
    def runs_by_id(self) -> dict[str | None, RunFacts]:
        return {run.id: run for run in self.runs}

    @cached_property
    def runs_of(self) -> dict[str, list[RunFacts]]:
        by_reviewer = defaultdict(list)
        for run in self.runs:
            by_reviewer[run.reviewer].append(run)
        return dict(by_reviewer)

    def shown_by(self, reviewer: str) -> list[Record]:
        return [record for record in self.raised.get(reviewer, {}).values() if not record.refuted]

    def raised_at(self, record: Record) -> int:
        """0 where its run is not known."""
        run = self.runs_by_id.get(record.run)
        return run.at if run else 0


def history_in(held: LabelFile) -> History:
    shared = cache(Said)
    records = []
    for finding in held.findings.values():
        log = held.labels[finding.alarm]
        said = shared(tuple((label.by, label.kind, label.label, label.seen) for label in log))
        record = Record(
            id=finding.id,
            alarm=finding.alarm,
            checkpoint=finding.checkpoint,
            run=finding.run,
            reviewer=finding.reviewer,
            path=finding.location.path,
            start_line=finding.location.start_line,
            end_line=finding.location.end_line,
            category=finding.category,
            severity=UNRATED if finding.id in held.unrated else finding.severity,
            refuted=bool(finding.refutation),
            said=said,
            verdict=said.verdict,
            labelled_at=min((label.at for label in log if label.kind == "owner"), default=0),
        )
        records.append(record)
    runs = list(map(_facts, held.runs.values()))
    return History(records, runs, fully_read(held.change_marks))


def _facts(run: Run) -> RunFacts:
    dollars, seconds = run.usage.dollars, run.usage.seconds
    return RunFacts(
        run.id, run.checkpoint, run.reviewer, run.outcome, run.claims, run.invalid_location, dollars, seconds, run.at
    )
