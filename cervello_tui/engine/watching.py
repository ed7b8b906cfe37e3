"""Keeping a view in step with what other threads and processes write."""

from collections.abc import Container

from cervello_tui.domain.label import Label, Mark
from cervello_tui.domain.revision import Revision
from cervello_tui.engine.core import Engine
from cervello_tui.store import labels, revisions

Logs = dict[str, tuple[tuple[Label, ...], tuple[Mark, ...]]]


def revision(engine: Engine) -> Revision:
    return revisions.current(engine.store)


def logs_since(engine: Engine, since: Revision, alarms: Container[str]) -> Logs:
    """The whole labels and marks of those alarms that have a newer one."""
    touched = [alarm for alarm in revisions.alarms_since(engine.store, since) if alarm in alarms]
    if not touched:
        return {}
    labelled, marked = labels.labels_of(engine.store, touched), labels.marks_of(engine.store, touched)
    return {alarm: (tuple(labelled[alarm]), tuple(marked[alarm])) for alarm in touched}
