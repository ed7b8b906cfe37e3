"""What the store keeps about label files: which labels no file holds yet, and what a file left unsaid."""

from collections.abc import Iterable

from peewee import SQL, Table, fn

from cervello_tui.domain.finding import Finding
from cervello_tui.store.database import Store
from cervello_tui.store.findings import FINDING, evidence_json
from cervello_tui.store.labels import LABEL

UNRATED_FINDING = Table("unrated")
#: A trigger adds to it, so no way of writing a label can forget to.
UNEXPORTED = Table("unexported")


def unexported(store: Store) -> int:
    """A label that was given and taken back since the last export leaves nothing to lose."""
    earlier, last = LABEL.alias("earlier"), LABEL.alias("latest")
    others = (earlier.c.alarm == UNEXPORTED.c.alarm) & (earlier.c.kind == "owner")
    in_a_file = fn.EXISTS(earlier.select(SQL("1")).where(others & (earlier.c.seq < UNEXPORTED.c.first)))
    query = UNEXPORTED.select(fn.COUNT(SQL("*"))).join(last, on=last.c.seq == UNEXPORTED.c.last)
    return int(store.value(query.where(last.c.label.is_null(False) | in_a_file)))


def last_label(store: Store) -> int:
    """A place in the label log, for the two functions below."""
    return int(store.value(LABEL.select(fn.MAX(LABEL.c.seq))) or 0)


def exported_up_to(store: Store, place: int) -> None:
    store.run(UNEXPORTED.delete().where(UNEXPORTED.c.last <= place))


def imported_after(store: Store, place: int) -> None:
    store.run(UNEXPORTED.delete().where(UNEXPORTED.c.first > place))


def unrated(store: Store) -> set[str]:
    return {id for (id,) in store.rows(UNRATED_FINDING.select(UNRATED_FINDING.c.finding))}


def add_unrated(store: Store, ids: Iterable[str]) -> None:
    store.insert(UNRATED_FINDING, ({"finding": id} for id in ids))


def restore_code(store: Store, finding: Finding) -> None:
    """Fill in what an earlier import, of a file without code, had to leave out."""
    texts = {getattr(FINDING.c, name): getattr(finding, name) for name in ("explanation", "refutation", "suggestion")}
    store.run(FINDING.update(texts | {FINDING.c.evidence: evidence_json(finding)}).where(FINDING.c.id == finding.id))
