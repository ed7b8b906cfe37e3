"""Exporting labels to `labels.v1` files, and importing them."""

import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from cervello_tui.checkpoint.exclusions import LABEL_ATTRIBUTES, LABEL_FOLDER
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Finding
from cervello_tui.domain.label import Label, Mark, latest, owners_verdict
from cervello_tui.domain.label_file import LabelFile, later_state, new_labels, new_marks, same_finding
from cervello_tui.domain.quoted_keys import masked
from cervello_tui.domain.text import count
from cervello_tui.engine import labelling
from cervello_tui.engine.core import Engine
from cervello_tui.store import checkpoints, findings, label_files, labels, runs
from cervello_tui.store.database import Store

if TYPE_CHECKING:
    from cervello_tui.stats.report import Disagreement

STANDARD_STREAM = Path("-")


@dataclass(frozen=True)
class Exported:
    path: Path
    findings: int
    labelled: int
    #: Pre-labels that were left out, because the owner has neither seen them nor labelled their findings.
    withheld: int


@dataclass(frozen=True)
class Imported:
    read: int
    new_findings: int
    new_labels: int
    #: Of the findings read, those on which owners now differ.
    disagreements: Sequence["Disagreement"]


def unexported(engine: Engine) -> int:
    """How many findings have an owner's label that no file holds."""
    return label_files.unexported(engine.store)


def read(paths: Sequence[Path]) -> LabelFile:
    """A folder stands for its `.jsonl` files, and `-` for stdin."""
    from cervello_tui.importers import labels as reader

    held = reader.read(_contents(paths))
    if held == LabelFile():
        raise CervelloError(f"{', '.join(map(str, paths))} is empty. Export the labels again.")
    return held


def _contents(paths: Sequence[Path]) -> Iterator[tuple[str, bytes]]:
    from cervello_tui.importers.json_input import read_limited

    for path in paths:
        if path == STANDARD_STREAM:
            yield "stdin", read_limited(sys.stdin.buffer)
        elif path.is_dir():
            if not (inside := sorted(path.glob("*.[jJ][sS][oO][nN][lL]"))):
                raise CervelloError(f"{path} holds no .jsonl file. Name a label file.")
            yield from _contents(inside)
        else:
            with path.open("rb") as stream:
                yield str(path), read_limited(stream)


def import_labels(engine: Engine, paths: Sequence[Path] = ()) -> Imported:
    """Add what the files hold and the store lacks: all of it, or on any fault nothing."""
    held, store = read(paths or [engine.repo.root / LABEL_FOLDER]), engine.store
    # Masking is slow, so it is done before the write lock is taken.
    stored_ids = findings.alarms(store, held.findings).keys()
    unmasked = [finding for id, finding in held.findings.items() if id not in stored_ids]
    held.findings |= {finding.id: finding for finding in masked(unmasked)}
    with store.transaction():
        known = _known(store, held)
        held = _under_stored_alarms(held, known)
        new_findings = _add_findings(store, held, known)
        _add_code(store, held, known)
        stored_runs = {run.id: run for run in runs.load(store)}
        runs.save(store, *(run for run in held.runs.values() if later_state(run, stored_runs.get(run.id))))
        stored_labels = labels.labels_of(store, held.labels)
        lacking = _lacking(stored_labels, held)
        place = label_files.last_label(store)
        added = labels.insert_labels(store, ((alarm, label) for alarm, log in lacking.items() for label in log))
        label_files.imported_after(store, place)
        _add_marks(store, held.marks)
        _add_marks(store, held.change_marks)
    joined = {alarm: sorted(stored_labels[alarm] + log, key=attrgetter("at")) for alarm, log in lacking.items()}
    return Imported(len(held.findings), new_findings, added, _disagreements(held, joined))


def _known(store: Store, held: LabelFile) -> dict[str, Finding]:
    """By id, the file's findings as the store has them."""
    return {finding.id: finding for finding in findings.with_ids(store, held.findings)}


def _under_stored_alarms(held: LabelFile, known: Mapping[str, Finding]) -> LabelFile:
    """Another clone may have filed a finding under another alarm. Its labels belong to the one that it has here."""
    aliases: dict[str, str] = {}
    for id, stored in known.items():
        if not same_finding(stored, held.findings[id]):
            raise CervelloError(
                f"The `id` {id} already names another finding here, at {stored.location} in {stored.checkpoint}. "
                "Give the file's findings ids of their own. Nothing was imported."
            )
        aliases.setdefault(held.findings[id].alarm, stored.alarm)
    if all(stored.alarm == held.findings[id].alarm for id, stored in known.items()):
        return held
    moved = replace(held, findings={}, labels={}, marks={})
    for id, finding in held.findings.items():
        alarm = known[id].alarm if id in known else aliases.get(finding.alarm, finding.alarm)
        moved.findings[id] = finding if alarm == finding.alarm else replace(finding, alarm=alarm)
        log, marks = moved.labels.setdefault(alarm, []), moved.marks.setdefault(alarm, [])
        log += new_labels(log, held.labels[finding.alarm]) if log else held.labels[finding.alarm]
        marks += new_marks(marks, held.marks.get(finding.alarm, []))
    return moved


def _lacking(stored: Mapping[str, Sequence[Label]], held: LabelFile) -> dict[str, list[Label]]:
    """By alarm, the file's labels that the stored logs lack."""
    return {alarm: new_labels(stored[alarm], log) for alarm, log in held.labels.items()}


def _add_findings(store: Store, held: LabelFile, known: Mapping[str, Finding]) -> int:
    # Runs give the order in which records were raised, and so which of them is superseded.
    times = {run.id: run.at for run in held.runs.values()}
    new = [finding for finding in held.findings.values() if finding.id not in known]
    label_files.add_unrated(store, held.unrated - known.keys())
    return findings.add(store, sorted(new, key=lambda finding: times.get(finding.run or "", 0)))


def _add_code(store: Store, held: LabelFile, known: Iterable[str]) -> None:
    arriving = {id for id in held.checkpoints if not checkpoints.exists(store, id)}
    for id in sorted(arriving):
        checkpoints.save(store, held.checkpoints[id], from_git=False)
    for finding in masked([held.findings[id] for id in known if held.findings[id].checkpoint in arriving]):
        label_files.restore_code(store, finding)


def _add_marks(store: Store, logs: Mapping[str, Sequence[Mark]]) -> None:
    stored = labels.marks_of(store, logs)
    new = ((subject, mark) for subject, log in logs.items() for mark in new_marks(stored[subject], log))
    labels.insert_marks(store, new)


def _disagreements(held: LabelFile, logs: dict[str, list[Label]]) -> Sequence["Disagreement"]:
    from cervello_tui.stats.history import history_in
    from cervello_tui.stats.report import disagreements

    unsure = {id: finding for id, finding in held.findings.items() if owners_verdict(logs[finding.alarm]) == "unsure"}
    return disagreements(history_in(LabelFile(unsure, logs)))


def export(engine: Engine, path: Path | None = None, *, with_code: bool = False) -> Exported:
    """Write every stored finding. With no path, or a folder, the file is named after the owner."""
    from cervello_tui.exporters.labels import lines

    target = _target(engine, path)
    if target != STANDARD_STREAM and target.is_file() and target.stat().st_size:
        _check_replaceable(engine, target)
    held, withheld, place = _gather(engine, with_code)
    content = (f"{line}\n".encode() for line in lines(held, with_code=with_code))
    if target == STANDARD_STREAM:
        sys.stdout.buffer.writelines(content)
        sys.stdout.buffer.flush()
    elif not held.findings and not held.runs and not held.change_marks:
        raise CervelloError("There is nothing to export yet. Review a change, or import findings, and label them.")
    else:
        _write(target, content)
        if path is None and not os.path.lexists(attributes := target.with_name(".gitattributes")):
            attributes.write_text(LABEL_ATTRIBUTES)
        label_files.exported_up_to(engine.store, place)
    labelled = sum(finding.label is not None for finding in held.findings.values())
    return Exported(target, len(held.findings), labelled, withheld)


def _target(engine: Engine, path: Path | None) -> Path:
    if path and (path == STANDARD_STREAM or not path.is_dir()):
        return path
    # A file for each owner means that teammates never edit the same one.
    name = re.sub(r"[^\w@.+-]", "_", engine.owner).lstrip(".")
    target = (path or engine.repo.root / LABEL_FOLDER) / f"{name}.jsonl"
    if path is None and not target.resolve().is_relative_to(engine.repo.root.resolve()):
        raise CervelloError(f"{target} leads outside the repository. To write there, name the file.")
    return target


def _check_replaceable(engine: Engine, target: Path) -> None:
    """An export must not write over labels that it would not write again."""
    try:
        held = read([target])
        held = _under_stored_alarms(held, _known(engine.store, held))
    except CervelloError as error:
        raise CervelloError(f"{target} was left as it is, as it is not a label file of this store. {error}") from None
    if lacking := sum(map(len, _lacking(labels.labels_of(engine.store, held.labels), held).values())):
        raise CervelloError(
            f"{target} holds {count(lacking, 'label')} that this store lacks, so it was left as it is. "
            f"Run `cervello labels import {target}` first, or export to another file."
        )


def _gather(engine: Engine, with_code: bool) -> tuple[LabelFile, int, int]:
    """What to export, how many pre-labels it leaves out, and the place in the label log that it reaches."""
    store, owner = engine.store, engine.owner
    with store.snapshot():
        place = label_files.last_label(store)
        stored = findings.select(store)
        held = LabelFile(
            change_marks=labels.change_marks(store),
            runs={run.id: run for run in runs.load(store)},
            unrated=label_files.unrated(store),
        )
    # Writing a pre-label to a file shows it. That is harmless only once this owner has decided.
    decided = [finding for finding in stored if owner in latest(finding.labels, "owner")]
    revealed = {finding.id: finding for finding in labelling.reveal_all(engine, decided)}
    withheld = {}
    for finding in (revealed.get(one.id, one) for one in stored):
        held.findings[finding.id] = finding
        shown = finding.shown
        held.labels[finding.alarm] = [label for label in finding.labels if label.kind == "owner" or label.by in shown]
        held.marks[finding.alarm] = [mark for mark in finding.marks if mark.kind not in ("read", "unread")]
        withheld[finding.alarm] = len(finding.prelabels.keys() - shown)
    for id in {finding.checkpoint for finding in stored} if with_code else ():
        if checkpoint := checkpoints.load(store, id):
            held.checkpoints[id] = checkpoint
    return held, sum(withheld.values()), place


def _write(target: Path, content: Iterable[bytes]) -> None:
    """A failure or a kill leaves the old file whole."""
    if target.exists() and not target.is_file():
        # A pipe or a device cannot be replaced.
        target.write_bytes(b"".join(content))
        return
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as stream:
            stream.writelines(content)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
