"""The distinct defects behind the real findings: two reviewers on one defect make one defect."""

from collections import defaultdict, deque
from collections.abc import Iterator
from operator import attrgetter

from cervello_tui.domain.finding import compatible
from cervello_tui.domain.reviewer import MISSED
from cervello_tui.stats.history import Groups, History, Record

#: How many earlier defects of a file a finding is held against. It keeps a pile on one line from costing its square.
_WINDOW = 32
_PLACE = attrgetter("start_line", "end_line", "id")


def known_defects(history: History) -> list[list[Record]]:
    """Each defect as all its records, refuted ones and the owner's own marks included."""
    real = [record for record in history.records if record.verdict == "real"]
    same = Groups()
    for records in _overlapping(real):
        for first, second in _matches(records):
            same.join(first.alarm, second.alarm)
    joined = same.joined()
    defects = defaultdict(list)
    for record in real:
        defects[joined.get(record.alarm, record.alarm)].append(record)
    return list(defects.values())


def _overlapping(records: list[Record]) -> Iterator[list[Record]]:
    """The groups of two or more records whose lines overlap, each in the order of its lines."""
    by_file = defaultdict(list)
    for record in records:
        by_file[record.checkpoint, record.path].append(record)
    for in_file in by_file.values():
        group: list[Record] = []
        end = 0
        for record in sorted(in_file, key=_PLACE):
            if record.start_line > end:
                if len(group) > 1:
                    yield group
                group = []
            group.append(record)
            if record.end_line > end:
                end = record.end_line
        if len(group) > 1:
            yield group


def _matches(records: list[Record]) -> Iterator[tuple[Record, Record]]:
    """Pairs in one file that are one defect. A finding must match all of a defect, so a wide one joins no two."""
    by_alarm = defaultdict(list)
    for record in records:
        by_alarm[record.alarm].append(record)
    recent: deque[list[Record]] = deque(maxlen=_WINDOW)
    for alarm in by_alarm.values():
        first = alarm[0]
        while recent and recent[0][0].end_line < first.start_line:
            recent.popleft()
        fitting = [defect for defect in recent if all(_alike(ours, theirs) for ours in alarm for theirs in defect)]
        if fitting:
            # The last of equals starts nearest.
            defect = max(reversed(fitting), key=lambda defect: defect[0].category == first.category)
            yield defect[0], first
            defect += alarm
        else:
            recent.append(alarm)


def _alike(first: Record, second: Record) -> bool:
    # Nearby is not enough: the lines must overlap.
    if first.reviewer == second.reviewer or first.end_line < second.start_line or second.end_line < first.start_line:
        return False
    for miss, other in ((first, second), (second, first)):
        # An owner who marks a miss beside a finding that they have already judged means another defect.
        if miss.reviewer == MISSED and other.labelled_at < miss.labelled_at:
            return False
    return "other" in (first.category, second.category) or compatible(first.category, second.category)
