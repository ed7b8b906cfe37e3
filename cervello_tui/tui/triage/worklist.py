"""The findings in the list: which pass the filters, which is selected, and how they add up."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from cervello_tui.domain.finding import Finding
from cervello_tui.domain.label import Verdict, spoken
from cervello_tui.domain.reviewer import MISSED

#: What the list can be filtered by, and a finding's value for each.
FACETS: dict[str, Callable[[Finding], str]] = {
    "label": lambda finding: spoken(finding.label),
    "severity": lambda finding: finding.severity,
    "category": lambda finding: finding.category,
    "reviewer": lambda finding: finding.reviewer,
    "file": lambda finding: finding.location.path,
}
#: A finding, whichever of its records now stands.
Key = tuple[str, str]


def key_of(finding: Finding) -> Key:
    return finding.alarm, finding.reviewer


class Worklist:
    """A row that stops passing the filters stays until they are next applied, so the list holds still."""

    def __init__(self) -> None:
        self.all: dict[Key, Finding] = {}
        self.rows: list[Finding] = []
        self.index: int | None = None
        #: The row that the selection last had, where its finding has gone.
        self.vacated = 0
        #: Values of one facet are alternatives; facets narrow each other.
        self.filters: dict[str, set[str]] = {}
        self.show_hidden = False
        self.hidden = 0
        #: Labels of the rows.
        self.progress: Counter[Verdict | None] = Counter()
        #: Labels of all that reviewers raised. Filtering or hiding a finding never changes these.
        self.raised: Counter[Verdict | None] = Counter()
        self.by_alarm: dict[str, list[Key]] = {}
        self.by_path: dict[str, list[int]] = {}
        self._row_of: dict[Key, int] = {}

    @property
    def selected(self) -> Finding | None:
        return None if self.index is None else self.rows[self.index]

    @property
    def _selected_key(self) -> Key | None:
        return key_of(self.selected) if self.selected else None

    def load(self, findings: Sequence[Finding]) -> None:
        """Replace the findings. The selected one stays selected, and listed, for as long as it exists.

        No other takes its place, since the next label would land on a finding that the owner has not read.
        """
        self.all = {key_of(finding): finding for finding in findings}
        self.raised = Counter(finding.label for finding in self.all.values() if _counts(finding))
        self.by_alarm = defaultdict(list)
        for key in self.all:
            self.by_alarm[key[0]].append(key)
        if self.index is not None and self._selected_key not in self.all:
            self.vacated, self.index = self.index, None
        self.apply_filters(keep=self._selected_key)

    def apply_filters(self, keep: Key | None = None) -> None:
        was, index = self._selected_key, self.index
        passing = [(key, finding) for key, finding in self.all.items() if key == keep or self._passes(finding)]
        rows = [finding for key, finding in passing if self.show_hidden or key == keep or not finding.hidden]
        self.hidden = len(passing) - len(rows)
        self._row_of = {key_of(finding): number for number, finding in enumerate(rows)}
        self.by_path = defaultdict(list)
        for number, finding in enumerate(rows):
            self.by_path[finding.location.path].append(number)
        self.progress = Counter(finding.label for finding in rows)
        self.index, self.rows = None, rows
        if was and index is not None and rows:
            self.index = self._row_of.get(was, min(index, len(rows) - 1))

    def update(self, finding: Finding) -> None:
        """Take a finding's newer labels and marks."""
        key = key_of(finding)
        if (old := self.all.get(key)) is None:
            return
        self.all[key] = finding
        tallies = [self.raised] if _counts(finding) else []
        if key in self._row_of:
            self.rows[self._row_of[key]] = finding
            tallies.append(self.progress)
        for tally in tallies:
            tally[old.label] -= 1
            tally[finding.label] += 1

    def select(self, key: Key) -> None:
        """Select a finding, listing it if need be."""
        if key not in self._row_of:
            self.apply_filters(keep=key)
        self.index = self._row_of.get(key, self.index)

    def onward(self) -> Iterator[int]:
        """Row numbers from the selection to the end, then from the start."""
        start = min(self.vacated, len(self.rows)) if self.index is None else self.index
        return chain(range(start, len(self.rows)), range(start))

    def next_unlabelled(self) -> int | None:
        return (
            next((number for number in self.onward() if not self.rows[number].label), None)
            if self.progress[None]
            else None
        )

    def _passes(self, finding: Finding) -> bool:
        return all(FACETS[facet](finding) in values for facet, values in self.filters.items())


def _counts(finding: Finding) -> bool:
    return finding.reviewer != MISSED and not finding.refutation
