"""Checkpoints, with both sides of every changed file, so that they outlive their commits."""

import json
import zlib
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from peewee import Table

from cervello_tui.domain.change import Checkpoint, FileChange
from cervello_tui.domain.clock import now
from cervello_tui.store.database import Store, StoreError, among, columns

CHECKPOINT = Table("checkpoint")
BODY = Table("body")
#: Files to a transaction: a big change must not keep a label waiting for the write lock.
_BATCH = 200


class Listed(NamedTuple):
    id: str
    title: str
    at: int


def save(store: Store, checkpoint: Checkpoint) -> None:
    if exists(store, checkpoint.id):
        return
    _save_bodies(store, checkpoint)
    row = {
        "id": checkpoint.id,
        "base": checkpoint.base,
        "head": checkpoint.head,
        "title": checkpoint.title,
        "files": json.dumps([file.facts() for file in checkpoint.files]),
        "guidelines": checkpoint.guidelines,
        "at": now(),
    }
    with store.transaction():
        # A prune may have taken a body that no stored checkpoint needed yet.
        _save_bodies(store, checkpoint)
        store.insert(CHECKPOINT, [row])


def _save_bodies(store: Store, checkpoint: Checkpoint) -> None:
    files = {file.digest: file for file in checkpoint.included}
    stored = {digest for (digest,) in store.rows(BODY.select(BODY.c.digest).where(among(BODY.c.digest, files)))}
    new = [file for digest, file in files.items() if digest not in stored]
    for start in range(0, len(new), _BATCH):
        batch = new[start : start + _BATCH]
        store.insert(BODY, [{"digest": file.digest, "data": zlib.compress(file.body(), 1)} for file in batch])


def exists(store: Store, id: str) -> bool:
    return bool(store.rows(CHECKPOINT.select(CHECKPOINT.c.id).where(CHECKPOINT.c.id == id)))


def load(store: Store, id: str) -> Checkpoint | None:
    """None for a change that is known only from a label file."""
    query = CHECKPOINT.select(*columns(CHECKPOINT, "base head title files guidelines")).where(CHECKPOINT.c.id == id)
    for base, head, title, listed, guidelines in store.rows(query):
        files = tuple(FileChange(**file, body=partial(_body, store, file["digest"])) for file in json.loads(listed))
        return Checkpoint(base, head, title, files, guidelines)
    return None


def recent(store: Store, limit: int | None = None) -> list[Listed]:
    """Newest first."""
    query = CHECKPOINT.select(*columns(CHECKPOINT, "id title at")).order_by(CHECKPOINT.c.at.desc()).limit(limit)
    return [Listed(*row) for row in store.rows(query)]


def paths(store: Store, ids: Iterable[str]) -> dict[str, set[str]]:
    query = CHECKPOINT.select(CHECKPOINT.c.id, CHECKPOINT.c.files).where(among(CHECKPOINT.c.id, ids))
    return {id: {file["path"] for file in json.loads(listed)} for id, listed in store.rows(query)}


def _body(store: Store, digest: str) -> bytes:
    if not digest:
        return b""
    try:
        return zlib.decompress(store.value(BODY.select(BODY.c.data).where(BODY.c.digest == digest)) or b"")
    except zlib.error:
        raise StoreError(f"A stored file is missing or damaged in {store.path}. Review the change again.") from None
