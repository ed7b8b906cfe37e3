"""Checkpoints, with both sides of every changed file, so that they outlive their commits."""

import json
import zlib
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from peewee import Table

from cervello_tui.domain.change import Checkpoint, FileChange
from cervello_tui.domain.clock import now
from cervello_tui.store.database import Store, StoreError, among, columns

CHECKPOINT = Table("checkpoint")
BODY = Table("body")
#: Bodies that came from a label file, or are damaged. They are replaced when git next gives the same file.
DOUBTED = Table("doubted_body")
#: Files to a transaction: a big change must not keep a label waiting for the write lock.
_BATCH = 200


class Listed(NamedTuple):
    id: str
    title: str
    at: int


def save(store: Store, checkpoint: Checkpoint, *, from_git: bool = True) -> None:
    if exists(store, checkpoint.id):
        return
    _save_bodies(store, checkpoint, from_git)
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
        _save_bodies(store, checkpoint, from_git)
        store.insert(CHECKPOINT, [row])


def _save_bodies(store: Store, checkpoint: Checkpoint, from_git: bool) -> None:
    files = {file.digest: file for file in checkpoint.included}
    stored = {digest for (digest,) in store.rows(BODY.select(BODY.c.digest).where(among(BODY.c.digest, files)))}
    new = [file for digest, file in files.items() if digest not in stored]
    if not from_git:
        store.insert(DOUBTED, [{"digest": file.digest} for file in new])
    _write_bodies(store, new)


def _write_bodies(store: Store, files: Sequence[FileChange]) -> None:
    for start in range(0, len(files), _BATCH):
        rows = [
            {"digest": file.digest, "data": zlib.compress(file.body(), 1)} for file in files[start : start + _BATCH]
        ]
        store.insert(BODY, rows, replace=True)


def doubted(store: Store, checkpoint: Checkpoint) -> list[FileChange]:
    """Its files whose stored bodies may not be what git has."""
    digests = {digest for (digest,) in store.rows(DOUBTED.select(DOUBTED.c.digest))}
    return [file for file in checkpoint.included if file.digest in digests]


def correct(store: Store, captured: Checkpoint) -> None:
    """Let what git has just given replace any doubted copy, and guidelines that came from a label file."""
    if files := doubted(store, captured):
        _write_bodies(store, files)
        store.run(DOUBTED.delete().where(among(DOUBTED.c.digest, (file.digest for file in files))))
    differs = (CHECKPOINT.c.id == captured.id) & (CHECKPOINT.c.guidelines != captured.guidelines)
    if store.rows(CHECKPOINT.select(CHECKPOINT.c.id).where(differs)):
        store.run(CHECKPOINT.update({CHECKPOINT.c.guidelines: captured.guidelines}).where(differs))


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
        store.insert(DOUBTED, [{"digest": digest}])
        raise StoreError(f"A stored file is missing or damaged in {store.path}. Review the change again.") from None
