"""A line of work: the checkpoints that one change goes through as it is edited, committed and rebased."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from cervello_tui.domain.change import Checkpoint, FileChange
from cervello_tui.domain.text import digest

_WITNESSES = 8
#: Characters kept of a witness, and the fewest that mean anything.
_LONGEST, _SHORTEST = 200, 8


class Witness(NamedTuple):
    """One changed line. Another checkpoint that changes it in the same way holds some of the same work."""

    path: str
    digest: str
    row: str


class Work(NamedTuple):
    """One stretch of a line of work: a branch on one base, or one committed range."""

    id: str
    base: str
    #: Empty for a committed range, which need not be on the branch that is checked out.
    branch: str
    #: Shared by all the stretches of one line.
    line: str = ""
    witnesses: tuple[Witness, ...] = ()


def work_of(checkpoint: Checkpoint, branch: str) -> Work:
    base, branch = checkpoint.base or "", "" if checkpoint.head else branch
    # The title tells staged changes from the working tree's.
    return Work(digest(base, branch, checkpoint.head or checkpoint.title), base, branch)


def witnesses(checkpoint: Checkpoint) -> tuple[Witness, ...]:
    """The longest changed lines of the most changed files: the least likely to be shared by chance."""
    files = _most_changed(checkpoint)
    return tuple(
        Witness(file.path, file.digest, row)
        for file in files
        for row in sorted(_rows(file), key=lambda row: (-len(row), row))[: _WITNESSES // len(files)] or [""]
    )


def lines_through(checkpoint: Checkpoint, own: Work, others: Iterable[Work]) -> set[str]:
    """The lines of work that the checkpoint continues."""
    rows = cache(_rows)
    most_changed = _most_changed(checkpoint)

    def holds(witness: Witness) -> bool:
        # A file that is no longer there may have been renamed.
        files = [file] if (file := checkpoint.by_path.get(witness.path)) else most_changed
        return any(file.digest == witness.digest or witness.row in rows(file) for file in files)

    lines: set[str] = set()
    for work in others:
        same = work.id == own.id or (work.branch and (work.base, work.branch) == (own.base, own.branch))
        if work.line not in lines and (same or any(map(holds, work.witnesses))):
            lines.add(work.line)
    return lines


def _most_changed(checkpoint: Checkpoint) -> list[FileChange]:
    return sorted(checkpoint.included, key=lambda file: -(file.added or 0) - (file.removed or 0))[:_WITNESSES]


def _rows(file: FileChange) -> set[str]:
    changed = (row for row in file.body().decode(errors="replace").split("\n") if row.startswith(("+", "-")))
    return {row for row in ("".join(row.split())[:_LONGEST] for row in changed) if len(row) >= _SHORTEST}
