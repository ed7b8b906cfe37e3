"""Writes `labels.v1`: one finding a line, in an order and a form that do not depend on who exports it, or when."""

import json
import re
from base64 import b64encode
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict
from operator import attrgetter
from typing import Any

from cervello_tui.domain.change import Checkpoint, FileChange
from cervello_tui.domain.finding import Finding
from cervello_tui.domain.label import EVERY_LABELER, Label, Mark
from cervello_tui.domain.label_file import SCHEMA, LabelFile, written_time
from cervello_tui.domain.masking import mask_text
from cervello_tui.domain.run import Run
from cervello_tui.domain.text import printable

LEFT_OUT = "[code]"
#: A fenced block, closed or not; indented lines; or a span in backticks.
_QUOTED = re.compile(r"(?ms)(`{3,}+|~{3,}+).*?(?:\1|\Z)|^(?: {4}|\t)[^\n]*(?:\n(?: {4}|\t)[^\n]*)*|``.+?``|`[^`]+`")
_NAME = re.compile(r"`[\w./:-]+(?:\(\))?`")
_NOT_ASCII = re.compile(r"[^\x00-\x7e]")
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode

Fields = dict[str, Any]
Prose = Callable[[str], str]


def lines(held: LabelFile, *, with_code: bool) -> Iterator[str]:
    findings = sorted(held.findings.values(), key=lambda finding: (finding.checkpoint, finding.location, finding.id))
    changes = _changes(held, sorted({finding.checkpoint for finding in findings}))
    for finding in findings:
        fields = _finding(held, finding, with_code)
        if finding.checkpoint in changes:
            fields["changes"] = changes.pop(finding.checkpoint)
        yield _line(fields)
    for facts in changes.values():
        yield _line({"schema": SCHEMA, "changes": facts})


def without_code(text: str) -> str:
    """Prose less the code that it quotes. A single name in backticks stays."""
    if not ("`" in text or "~~~" in text or "    " in text or "\t" in text):
        return text
    return _QUOTED.sub(lambda quoted: quoted[0] if _NAME.fullmatch(quoted[0]) else LEFT_OUT, text)


def _line(fields: Fields) -> str:
    text = _encode(fields)
    if text.isascii() and "\x7f" not in text:
        return text
    # Other scripts stay readable in a diff; what would end a line or steer a terminal is escaped.
    return _NOT_ASCII.sub(lambda char: char[0] if printable(char[0]) == char[0] else f"\\u{ord(char[0]):04x}", text)


def _present(**fields: Any) -> Fields:
    return {name: value for name, value in fields.items() if value}


def _finding(held: LabelFile, finding: Finding, with_code: bool) -> Fields:
    prose: Prose = str if with_code else without_code
    labels = sorted(held.labels.get(finding.alarm, ()), key=attrgetter("at", "kind", "by"))
    fields: Fields = {
        "schema": SCHEMA,
        "id": finding.id,
        "change": finding.checkpoint,
        "reviewer": finding.reviewer,
        "location": finding.location._asdict(),
        "category": finding.category,
        "severity": finding.severity,
        "title": finding.title,
        "labels": [_label(label, prose) for label in labels],
    }
    if finding.id in held.unrated:
        del fields["severity"]
    fields |= _present(
        marks=_marks(held.marks.get(finding.alarm, []), prose),
        alarm=finding.alarm != finding.id and finding.alarm,
        run=finding.run,
        rule=finding.rule,
        explanation=prose(finding.explanation),
        refutation=prose(finding.refutation),
    )
    if finding.confidence is not None:
        fields["confidence"] = finding.confidence
    if with_code:
        evidence = [
            {name: said for name, said in asdict(item).items() if name != "status"} for item in finding.evidence
        ]
        fields |= _present(suggestion=finding.suggestion, evidence=evidence)
    return fields


def _label(label: Label, prose: Prose) -> Fields:
    fields: Fields = {"by": label.by, "kind": label.kind, "label": label.label or "withdrawn"}
    if label.kind == "owner":
        fields["blind"] = label.blind
        if label.seen and label.seen != (EVERY_LABELER,):
            fields["seen"] = label.seen
    if at := written_time(label.at):
        fields["at"] = at
    if reason := prose(label.reason):
        fields["reason"] = reason
    return fields


def _marks(marks: list[Mark], prose: Prose) -> list[Fields]:
    return [_mark(mark, prose) for mark in sorted(marks, key=lambda mark: (mark.at, mark))]


def _mark(mark: Mark, prose: Prose) -> Fields:
    fields = {"kind": mark.kind, "by": mark.by}
    if mark.text:
        # What people type has not been masked before.
        fields["text"] = mark.text if mark.kind == "shown" else prose(mask_text(mark.text))
    if at := written_time(mark.at):
        fields["at"] = at
    return fields


def _changes(held: LabelFile, with_findings: list[str]) -> dict[str, list[Fields]]:
    """What is known of each change, by the change whose first line carries it.

    A review that found nothing still counts toward cost and recall. It has no line, so it rides on the next change's.
    """
    runs = defaultdict(list)
    for run in sorted(held.runs.values(), key=lambda run: (run.at, run.id)):
        runs[run.checkpoint].append(_run(run))
    carried = defaultdict(list)
    for id in sorted(runs.keys() | held.change_marks.keys() | held.checkpoints.keys()):
        following = min(bisect_left(with_findings, id), len(with_findings) - 1)
        carrier = with_findings[following] if with_findings else id
        code = _code(held.checkpoints[id]) if id in held.checkpoints else None
        marks = _marks(held.change_marks.get(id, []), str)
        carried[carrier].append({"id": id} | _present(runs=runs[id], marks=marks, code=code))
    return carried


def _run(run: Run) -> Fields:
    facts = {name: getattr(run, name) for name in ("id", "reviewer", "outcome", "claims", "invalid_location")}
    return facts | vars(run.usage) | _present(at=written_time(run.at))


def _code(checkpoint: Checkpoint) -> Fields:
    facts = {name: getattr(checkpoint, name) for name in ("base", "head", "title", "guidelines")}
    return facts | {"files": list(map(_file, checkpoint.files))}


def _file(file: FileChange) -> Fields:
    fields = {name: value for name, value in vars(file).items() if name != "body"}
    try:
        return fields | {"diff": file.body().decode()}
    except UnicodeDecodeError:
        return fields | {"diff_base64": b64encode(file.body()).decode()}
