"""Choosing a change, now or from the store."""

from dataclasses import replace

from cervello_tui.checkpoint import capture as capturing
from cervello_tui.checkpoint.tree import Tree
from cervello_tui.domain.change import ChangeSpec, Checkpoint, FileChange
from cervello_tui.domain.errors import CervelloError
from cervello_tui.engine.core import Engine
from cervello_tui.git.endpoints import Endpoints, resolve
from cervello_tui.git.fingerprint import fingerprint
from cervello_tui.store import checkpoints

#: A change with fewer lines is read again about as quickly as it is looked up.
_WORTH_REMEMBERING = 2000


def capture(engine: Engine, spec: ChangeSpec) -> Checkpoint:
    """Capture a change. It is stored only once something is recorded on it.

    A big one that is stored, and that nothing has touched since, comes from the store, each file when it is needed.
    """
    repo, config = engine.repo, engine.config
    ends = resolve(repo, spec)
    state = fingerprint(repo, ends)
    if state and (known := _recall(engine, ends, state)):
        return known
    checkpoint = capturing.capture(repo, ends, config)
    # The second look rules out an edit during the capture.
    if state and sum(checkpoint.size) >= _WORTH_REMEMBERING and fingerprint(repo, ends) == state:
        label_files = [file.facts() for file in checkpoint.label_files]
        engine.cache.put((state, config), (checkpoint.id, checkpoint.notices, label_files))
    return checkpoint


def _recall(engine: Engine, ends: Endpoints, state: str) -> Checkpoint | None:
    if not (remembered := engine.cache.find((state, engine.config))):
        return None
    id, notices, label_files = remembered
    if not (checkpoint := checkpoints.load(engine.store, id)):
        return None
    listed = tuple(FileChange(**facts) for facts in label_files)
    return replace(checkpoint, head=ends.head, title=ends.title, notices=tuple(notices), label_files=listed)


def stored(engine: Engine, id: str) -> Checkpoint:
    if checkpoint := checkpoints.load(engine.store, id):
        return checkpoint
    raise CervelloError(f"The code of change {id} is not stored here: its findings came from a label file.")


def tree(engine: Engine, checkpoint: Checkpoint) -> Tree:
    return Tree(engine.repo, checkpoint, engine.config)
