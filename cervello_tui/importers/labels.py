"""Reads `labels.v1`. Lines that repeat a finding, as teammates' files and git's union merges do, are joined."""

import hashlib
import re
from base64 import b64decode
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from operator import attrgetter

from cervello_tui.domain.change import Checkpoint, FileChange
from cervello_tui.domain.finding import Evidence, Finding, Location
from cervello_tui.domain.label import EVERY_LABELER, Label, Mark, latest
from cervello_tui.domain.label_file import LabelFile, later_state, microseconds, new_labels, new_marks, same_finding
from cervello_tui.domain.masking import mask, mask_text
from cervello_tui.domain.run import Run
from cervello_tui.domain.spend import Usage
from cervello_tui.importers.json_input import Value, values
from cervello_tui.importers.labels_schema import (
    ChangeFields,
    ChangesLine,
    FileFields,
    FindingLine,
    LabelFields,
)

_BODY = re.compile(rb"(?:[-+ \\][^\n]*\n)*+")
_TIME = attrgetter("at")


def read(files: Iterable[tuple[str, bytes]]) -> LabelFile:
    """Join files, each given as its name and content. The first fault raises, naming its line and field."""
    held = LabelFile()
    aliases: dict[str, str] = {}
    for name, data in files:
        for whole in values(data, name, drop_nulls=True):
            # `jq --slurp` makes a list of the lines.
            for value in whole.each() if isinstance(whole.data, list) else [whole]:
                only_changes = isinstance(value.data, dict) and value.data.keys() == {"schema", "changes"}
                line = value.parse(ChangesLine if only_changes else FindingLine)
                if isinstance(line, FindingLine):
                    _take_finding(held, aliases, line, value)
                for index, change in enumerate(line.changes):
                    _take_change(held, change, value, index)
    return held


def _take_finding(held: LabelFile, aliases: dict[str, str], line: FindingLine, value: Value) -> None:
    place = Location(line.location.path, line.location.start_line, line.location.end_line or line.location.start_line)
    if place.end_line < place.start_line:
        raise value.error("should not be less than `start_line`", "location", "end_line")
    named = line.alarm or line.id
    known = held.findings.get(line.id)
    # Two clones with different histories can file one finding under different alarms. The first name stays.
    alarm = known.alarm if known else aliases.get(named, named)
    if alarm != named:
        aliases.setdefault(named, alarm)
    finding = Finding(
        id=line.id,
        alarm=alarm,
        checkpoint=line.change,
        reviewer=line.reviewer,
        run=known.run if known and known.run else line.run,
        location=place,
        category=line.category,
        severity=line.severity or "major",
        title=line.title,
        explanation=line.explanation,
        suggestion=line.suggestion,
        confidence=line.confidence,
        evidence=tuple(Evidence(**vars(item)) for item in line.evidence),
        rule=line.rule,
        refutation=line.refutation,
    )
    if known and not same_finding(known, finding):
        raise value.error(f"`{line.id}` already names another finding, at {known.location} in {known.checkpoint}", "id")
    # Of two copies, the one that was exported with its code says more.
    if not known or finding.suggestion or finding.evidence:
        held.findings[line.id] = finding
        if line.severity:
            held.unrated.discard(line.id)
        else:
            held.unrated.add(line.id)
    labels = list(_in_order(map(_label, line.labels)))
    log = held.labels.get(alarm, [])
    held.labels[alarm] = sorted(log + new_labels(log, labels), key=_TIME)
    # Marks with no times keep their order by counting up from 0.
    marks = [Mark(mark.kind, mark.by, mark.text, microseconds(mark.at) or n) for n, mark in enumerate(line.marks)]
    _add_marks(held.marks, alarm, marks + _implied_marks(labels, marks))


def _label(fields: LabelFields) -> Label:
    verdict, at = None if fields.label == "withdrawn" else fields.label, microseconds(fields.at)
    if fields.kind == "model":
        return Label(fields.by, "model", verdict, at, reason=fields.reason)
    seen = fields.seen if fields.seen or fields.blind else (EVERY_LABELER,)
    return Label(fields.by.lower(), "owner", verdict, at, seen)


def _in_order(log: Iterable[Label]) -> Iterator[Label]:
    """A log is oldest first, so a label with no time comes right after its author's dated one before it."""
    latest_at: dict[tuple[str, str], int] = {}
    for label in log:
        if not label.at and (before := latest_at.get((label.by, label.kind))):
            label = label._replace(at=before + 1)
        latest_at[label.by, label.kind] = label.at
        yield label


def _implied_marks(labels: Sequence[Label], marks: Sequence[Mark]) -> list[Mark]:
    """A pre-label that stands in a file beside an owner's label has been shown, whether or not the line says so."""
    owner = next((label.by for label in labels if label.kind == "owner"), None)
    unmarked = latest(labels, "model").keys() - {mark.text for mark in marks if mark.kind == "shown"}
    return [Mark("shown", owner, labeler) for labeler in sorted(unmarked)] if owner else []


def _add_marks(logs: dict[str, list[Mark]], subject: str, marks: Sequence[Mark]) -> None:
    if marks:
        log = logs.get(subject, [])
        logs[subject] = sorted(log + new_marks(log, marks), key=_TIME)


def _take_change(held: LabelFile, change: ChangeFields, value: Value, index: int) -> None:
    for fields in change.runs:
        run = Run(
            change.id,
            fields.reviewer,
            fields.outcome,
            claims=fields.claims,
            invalid_location=fields.invalid_location,
            usage=Usage(fields.input_tokens, fields.output_tokens, fields.dollars, fields.seconds),
            id=fields.id,
            at=microseconds(fields.at),
        )
        if later_state(run, held.runs.get(run.id)):
            held.runs[run.id] = run
    marks = [Mark(mark.kind, mark.by, at=microseconds(mark.at) or n) for n, mark in enumerate(change.marks)]
    _add_marks(held.change_marks, change.id, marks)
    if code := change.code:
        files = []
        for number, file in enumerate(code.files):
            try:
                files.append(_file(file))
            except ValueError:
                where = ("changes", index, "code", "files", number, "diff")
                raise value.error("is damaged: it is not the diff that `digest` names", *where) from None
        checkpoint = Checkpoint(code.base, code.head, mask_text(code.title), tuple(files), code.guidelines)
        if checkpoint.id != change.id:
            raise value.error(f"is not the code of change {change.id}", "changes", index, "code")
        held.checkpoints[change.id] = checkpoint


def _file(fields: FileFields) -> FileChange:
    body = b64decode(fields.diff_base64, validate=True) or fields.diff.encode()
    # The digest was taken before any key was masked.
    intact = hashlib.sha256(body).hexdigest()[:32] == fields.digest or b"[masked" in body
    if not fields.excluded and not (intact and _BODY.fullmatch(body)):
        raise ValueError(fields.path)
    return FileChange(**fields.model_dump(exclude={"diff", "diff_base64"}), body=partial(mask, body))
