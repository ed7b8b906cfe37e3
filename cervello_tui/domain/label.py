"""Labels and marks: two append-only logs, and what they add up to."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

Verdict = Literal["real", "false_positive", "unsure"]
VERDICTS: tuple[Verdict, ...] = ("real", "false_positive", "unsure")
LabelKind = Literal["owner", "model"]
#: Starts the name that an agent signs its marks with.
AGENT = "agent:"
#: On an alarm: `note`, `confirm`, `dismiss`, `restore` (takes back either), `shown` (the text names the pre-labeler).
#: On a checkpoint: `read` (the owner read all of it) and `unread`.
MarkKind = Literal["note", "confirm", "dismiss", "restore", "shown", "read", "unread"]
#: In `Label.seen`, from a label file that says only that the label was not blind.
EVERY_LABELER = "*"
#: A label file may give no times. Its labels then count up from 0, and stay below this.
FIRST_DATE = 1_000_000


class Label(NamedTuple):
    by: str
    kind: LabelKind
    #: None takes back this author's earlier label.
    label: Verdict | None
    at: int = 0
    #: The pre-labelers whose answers could have swayed the owner: see `Finding.influences_on`.
    seen: tuple[str, ...] = ()
    #: A pre-labeler's reason.
    reason: str = ""

    @property
    def blind(self) -> bool:
        return not self.seen

    def saw(self, labeler: str) -> bool:
        return labeler in self.seen or EVERY_LABELER in self.seen


class Mark(NamedTuple):
    kind: MarkKind
    by: str
    text: str = ""
    at: int = 0


def latest(labels: Iterable[Label], kind: LabelKind) -> dict[str, Label]:
    """Each author's standing label, from a log in the order that it was written."""
    last = {label.by: label for label in labels if label.kind == kind}
    return {by: label for by, label in last.items() if label.label}


def owners_verdict(labels: Iterable[Label]) -> Verdict | None:
    """What the owners say. Owners who disagree count as unsure."""
    verdicts = {label.label for label in latest(labels, "owner").values()}
    return "unsure" if len(verdicts) > 1 else next(iter(verdicts), None)


def fully_read(marks: Mapping[str, Sequence[Mark]]) -> set[str]:
    return {checkpoint for checkpoint, log in marks.items() if log and log[-1].kind == "read"}


def spoken(verdict: Verdict | None) -> str:
    return (verdict or "unlabelled").replace("_", " ")
