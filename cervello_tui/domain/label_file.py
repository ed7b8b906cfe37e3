"""What `labels.v1` files hold, how they give times, and how two copies of a label log are joined."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.finding import Finding
from cervello_tui.domain.label import FIRST_DATE, Label, Mark
from cervello_tui.domain.run import Run

SCHEMA = "labels.v1"
_EPOCH, _MICROSECOND = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)
_EPOCH_WITHOUT_ZONE = _EPOCH.replace(tzinfo=None)


@dataclass
class LabelFile:
    findings: dict[str, Finding] = field(default_factory=dict)
    #: By alarm, oldest first.
    labels: dict[str, list[Label]] = field(default_factory=dict)
    marks: dict[str, list[Mark]] = field(default_factory=dict)
    #: By checkpoint: `read` and `unread`.
    change_marks: dict[str, list[Mark]] = field(default_factory=dict)
    runs: dict[str, Run] = field(default_factory=dict)
    #: The code, where the file holds it.
    checkpoints: dict[str, Checkpoint] = field(default_factory=dict)
    #: The findings whose line gave no severity.
    unrated: set[str] = field(default_factory=set)


def microseconds(time: datetime | None) -> int:
    """A file's time as it is stored: 0 for none. One without a zone is UTC."""
    if time is None:
        return 0
    return (time - (_EPOCH if time.tzinfo else _EPOCH_WITHOUT_ZONE)) // _MICROSECOND


def written_time(at: int) -> str | None:
    """A stored time as a file gives it. None for an entry that came with no time."""
    return f"{(_EPOCH_WITHOUT_ZONE + _MICROSECOND * at).isoformat()}Z" if at >= FIRST_DATE else None


def same_finding(first: Finding, second: Finding) -> bool:
    """Whether two findings with one id can be copies of each other."""
    return (first.checkpoint, first.reviewer, first.location) == (second.checkpoint, second.reviewer, second.location)


def later_state(run: Run, known: Run | None) -> bool:
    """Whether this copy of a run is news. One may have been exported while it was still going."""
    return known is None or run.outcome == "complete" != known.outcome


def new_labels(known: Sequence[Label], incoming: Sequence[Label]) -> list[Label]:
    """The incoming labels that a log lacks. Once they are added, the same labels bring nothing more."""
    if not known and _is_dated_and_distinct(incoming):
        return list(incoming)
    verdicts = {(label.by, label.kind, label.at): label.label for label in known}
    last_undated = {(label.by, label.kind): label for label in known if label.at < FIRST_DATE}
    # With no times to go by, an author's labels are news only if they end in something else than the log does.
    endings = {(label.by, label.kind): (label.label, label.seen) for label in incoming if label.at < FIRST_DATE}
    settled = {author for author, last in last_undated.items() if endings.get(author) == (last.label, last.seen)}
    new = []
    for label in incoming:
        author, at = (label.by, label.kind), label.at
        if at < FIRST_DATE:
            if author in settled:
                continue
            at = last_undated[author].at + 1 if author in last_undated else 0
            last_undated[author] = label._replace(at=at)
        # A verdict that was edited in the file, under its old time, goes right after the one that it replaces.
        while verdicts.get((*author, at), label.label) != label.label:
            at += 1
        if (*author, at) not in verdicts:
            verdicts[*author, at] = label.label
            new.append(label if at == label.at else label._replace(at=at))
    return new


def _is_dated_and_distinct(log: Sequence[Label]) -> bool:
    """As nearly every exported log is, which then needs no joining with itself."""
    return len({label.at for label in log if label.at >= FIRST_DATE}) == len(log)


def new_marks(known: Sequence[Mark], incoming: Sequence[Mark]) -> list[Mark]:
    """The incoming marks that a log lacks."""
    keys = set(map(_identity, known))
    return [mark for mark in dict.fromkeys(incoming) if _identity(mark) not in keys]


def _identity(mark: Mark) -> Mark:
    """A note whose code an export left out is still the same note."""
    return mark._replace(text="") if mark.kind == "note" and mark.at >= FIRST_DATE else mark
