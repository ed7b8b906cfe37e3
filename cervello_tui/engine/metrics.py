"""The statistics: of all history, of one change, or of label files."""

from collections.abc import Sequence
from dataclasses import replace
from heapq import nlargest
from operator import attrgetter
from pathlib import Path

from cervello_tui.domain.change import Checkpoint
from cervello_tui.engine.collecting import no_collection
from cervello_tui.engine.core import Engine
from cervello_tui.stats.history import Record, history_in
from cervello_tui.stats.report import Report, report
from cervello_tui.store import metrics


def of_history(engine: Engine) -> Report:
    with no_collection():
        return report(metrics.history(engine.store))


def of_change(engine: Engine, checkpoint: Checkpoint) -> Report:
    from cervello_tui.engine import findings

    standing = findings.of_change(engine, checkpoint)
    return report(metrics.history_of_change(engine.store, checkpoint.id, standing))


def of_files(paths: Sequence[Path]) -> Report:
    from cervello_tui.engine.label_files import read

    with no_collection():
        return report(history_in(read(paths)))


def findings_behind(engine: Engine, records: Sequence[Record], labeler: str | None = None) -> list[str]:
    """The ids to list for a number, the most recently labelled first.

    To list a cell of a pre-labeler's table is to show its answer on each of them, so that is recorded.
    """
    from cervello_tui.engine import backlog, labelling
    from cervello_tui.store import findings

    ids = [record.id for record in nlargest(backlog.QUEUE_LENGTH, records, key=attrgetter("labelled_at", "id"))]
    if labeler:
        listed = findings.with_ids(engine.store, ids)
        only = [replace(one, labels=tuple(label for label in one.labels if label.by == labeler)) for one in listed]
        labelling.reveal_all(engine, only)
    return ids
