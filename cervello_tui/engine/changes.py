"""Choosing a change, now or from the store."""

from cervello_tui.checkpoint import capture as capturing
from cervello_tui.checkpoint.tree import Tree
from cervello_tui.domain.change import ChangeSpec, Checkpoint
from cervello_tui.domain.errors import CervelloError
from cervello_tui.engine.core import Engine
from cervello_tui.store import checkpoints


def capture(engine: Engine, spec: ChangeSpec) -> Checkpoint:
    """Capture a change. It is stored only once something is recorded on it."""
    return capturing.capture(engine.repo, spec, engine.config)


def stored(engine: Engine, id: str) -> Checkpoint:
    if checkpoint := checkpoints.load(engine.store, id):
        return checkpoint
    raise CervelloError(f"The code of change {id} is not stored here: its findings came from a label file.")


def tree(engine: Engine, checkpoint: Checkpoint) -> Tree:
    return Tree(engine.repo, checkpoint, engine.config)
