"""Turns a labelled change, or a bisection's culprit, into a case."""

import re
import shutil
from pathlib import Path
from typing import NamedTuple

from cervello_tui.domain.change import ChangeSpec, Checkpoint
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.evaluation import Defect, Split
from cervello_tui.domain.finding import Finding
from cervello_tui.domain.text import count, one_line
from cervello_tui.engine import changes, findings, labelling
from cervello_tui.engine.core import Engine
from cervello_tui.engine.evaluation.planning import OWN, corpus_path
from cervello_tui.evaluation import case_file, corpus
from cervello_tui.evaluation.layout import patch_between
from cervello_tui.sandbox.process import scratch_directory
from cervello_tui.stats.defects import known_defects
from cervello_tui.store import bisections, metrics


class Added(NamedTuple):
    id: str
    folder: Path
    defects: list[Defect]
    notices: list[str]


def culprit(engine: Engine) -> Checkpoint:
    """The first bad commit of the latest bisection that found one."""
    if not (commit := next((each.first_bad for each in bisections.recent(engine.store) if each.first_bad), None)):
        raise CervelloError("No bisection here has found a culprit. Run `cervello bisect` first.")
    return changes.capture(engine, ChangeSpec(commit=commit))


def add(
    engine: Engine,
    checkpoint: Checkpoint,
    *,
    name: str | None = None,
    split: Split = "dev",
    corpus_name: str = OWN,
    is_culprit: bool = False,
) -> Added:
    """The findings that the owner labelled real become the case's defects."""
    if not checkpoint.included:
        raise CervelloError(
            f"The change ({checkpoint.title}) has no file to review. Choose another, with --commit say."
        )
    standing = findings.of_change(engine, checkpoint)
    defects = _defects(engine, checkpoint, standing)
    is_read = labelling.is_read(engine, checkpoint)
    undecided = [each for each in standing if each.label in (None, "unsure") and not each.hidden]
    if not defects and is_culprit:
        raise CervelloError(
            "The culprit has no marked defect. "
            f"Mark it with `cervello missed PATH:LINE --commit {(checkpoint.head or '')[:8]}`, then add it."
        )
    if not defects and (not is_read or undecided):
        raise CervelloError(
            f"Nothing in {checkpoint.title} is labelled real. Label a finding, or use `cervello missed`. "
            "For a clean control, label every finding and run `cervello missed --done`."
        )
    id = name or f"change-{checkpoint.id[:8]}"
    if not re.fullmatch(case_file.PLAIN_NAME, id):
        raise CervelloError(f"`{id}` cannot name a case. Use letters, digits, dots, dashes and underscores.")
    root = corpus_path(engine, corpus_name)
    if taken := next(root.glob(f"cases/*/{id}"), None):
        raise CervelloError(f"That case exists already: {taken}. Delete it first, or choose another --name.")
    folder = root / "cases" / split / id
    _write(engine, checkpoint, defects, root, folder)
    notices = []
    if undecided:
        notices.append(f"Left out as unlabelled or unsure: {count(len(undecided), 'finding')}.")
    if not is_read:
        notices.append("The change is not marked fully read. A real defect that the case lacks will count as noise.")
    return Added(id, folder, defects, notices)


def _defects(engine: Engine, checkpoint: Checkpoint, standing: list[Finding]) -> list[Defect]:
    """Two reviewers on one defect make one defect, as they do for recall. The tightest finding describes it."""
    real = {each.id: each for each in standing if each.label == "real" and checkpoint.has_lines(*each.location)}
    defects = []
    for records in known_defects(metrics.history_of_change(engine.store, checkpoint.id, standing)):
        if group := [real[record.id] for record in records if record.id in real]:
            best = min(group, key=_vagueness)
            description = one_line(f"{best.title.rstrip('.')}. {best.explanation}")
            defects.append(Defect(best.location, None if best.category == "other" else best.category, description))
    return sorted(defects, key=lambda defect: defect.location)


def _vagueness(finding: Finding) -> tuple[bool, int]:
    return finding.category == "other", finding.location.end_line - finding.location.start_line


def _write(engine: Engine, checkpoint: Checkpoint, defects: list[Defect], root: Path, folder: Path) -> None:
    """Both sides come from the checkpoint, so they have passed its exclusions and its masking."""
    tree = changes.tree(engine, checkpoint)
    with scratch_directory() as scratch:
        old, new, case = scratch / "old", scratch / "new", scratch / "case"
        for directory in (old, new, case):
            directory.mkdir()
        tree.write(old, "old")
        tree.write(new, "new")
        codebase = corpus.tree_digest(old)
        (case / corpus.PATCH).write_bytes(patch_between(old, new, scratch / "repository"))
        (case / case_file.NAME).write_text(case_file.text_of(codebase, checkpoint.title, defects), encoding="utf-8")
        for source, target in ((old, root / "codebases" / codebase), (case, folder)):
            if not target.exists():
                # Under a hidden name until it is whole, so that an interruption leaves no half of a case.
                partial = target.with_name(f".{target.name}")
                shutil.copytree(source, partial, dirs_exist_ok=True).rename(target)
