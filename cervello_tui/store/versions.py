"""The checkpoints that each line of work has gone through."""

from collections.abc import Collection
from typing import NamedTuple

from cervello_tui.store.checkpoints import CHECKPOINT
from cervello_tui.store.database import Store, among
from cervello_tui.store.pins import VERSION, WORK
from cervello_tui.store.runs import RUN


class Version(NamedTuple):
    checkpoint: str
    work: str
    line: str
    #: Empty for a committed range.
    branch: str

    @property
    def change(self) -> tuple[str, str]:
        """Shared by the edits of one change. A line also holds its branch's single commits, which are no such edits."""
        return (self.line, self.branch) if self.branch else (self.work, "")


def of_lines(store: Store, lines: Collection[str] | None = None) -> list[Version]:
    """The stored ones of these lines or of all, newest first."""
    query = (
        VERSION.select(VERSION.c.checkpoint, WORK.c.id, WORK.c.line, WORK.c.branch)
        .join(WORK, on=WORK.c.id == VERSION.c.work)
        .join(CHECKPOINT, on=CHECKPOINT.c.id == VERSION.c.checkpoint)
        .order_by(CHECKPOINT.c.at.desc())
    )
    return list(map(Version._make, store.rows(query if lines is None else query.where(among(WORK.c.line, lines)))))


def reviewed_on(store: Store, base: str | None, reviewer: str, limit: int) -> list[str]:
    """The stored checkpoints on this base that the reviewer has run on, the latest run first."""
    query = (
        RUN.select(RUN.c.checkpoint)
        .join(CHECKPOINT, on=CHECKPOINT.c.id == RUN.c.checkpoint)
        .where((RUN.c.reviewer == reviewer) & (CHECKPOINT.c.base == base))
    )
    return list(dict.fromkeys(id for (id,) in store.rows(query.order_by(RUN.c.at.desc()).limit(limit))))
