"""Finds a big change in the store, so that git need not print it again. Its files are then loaded on demand."""

from dataclasses import replace

from cervello_tui.domain.change import Checkpoint, FileChange
from cervello_tui.engine.core import Engine
from cervello_tui.git.endpoints import Endpoints
from cervello_tui.git.fingerprint import fingerprint, untouched_since
from cervello_tui.store import checkpoints

#: A change with fewer lines is read again about as quickly as it is looked up.
_WORTH_REMEMBERING = 2000


def remember(engine: Engine, ends: Endpoints, checkpoint: Checkpoint, started: int) -> None:
    """`started` is when its capture began, in nanoseconds. After an edit since then, nothing is remembered."""
    if sum(checkpoint.size) < _WORTH_REMEMBERING:
        return
    state = fingerprint(engine.repo, ends)
    captured = (path.encode() for file in checkpoint.listed for path in (file.path, file.old_path) if path)
    if untouched_since(engine.repo, ends, {*state.paths, *captured}, started):
        label_files = [file.facts() for file in checkpoint.label_files]
        # The id does not cover the guidelines, and the stored ones may have come from a label file.
        facts = (state.id, checkpoint.id, checkpoint.guidelines, checkpoint.notices, label_files)
        engine.cache.put(_key(engine, ends), facts)


def recall(engine: Engine, ends: Endpoints) -> Checkpoint | None:
    """None unless it is remembered, stored, and just as it was."""
    if not (remembered := engine.cache.find(_key(engine, ends))):
        return None
    state, id, guidelines, notices, label_files = remembered
    if fingerprint(engine.repo, ends).id != state or not (checkpoint := checkpoints.load(engine.store, id)):
        return None
    if checkpoints.doubted(engine.store, checkpoint):
        return None
    listed = tuple(FileChange(**facts) for facts in label_files)
    return replace(
        checkpoint, head=ends.head, title=ends.title, guidelines=guidelines, notices=tuple(notices), label_files=listed
    )


def _key(engine: Engine, ends: Endpoints) -> tuple[object, ...]:
    return "change", engine.repo.root, ends, engine.config
