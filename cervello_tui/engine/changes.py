"""Choosing a change, now or from the store."""

import time

from cervello_tui.checkpoint import capture as capturing
from cervello_tui.checkpoint.tree import Tree
from cervello_tui.domain.change import ChangeSpec, Checkpoint
from cervello_tui.domain.errors import CervelloError
from cervello_tui.engine import recalling
from cervello_tui.engine.core import Engine
from cervello_tui.git.endpoints import resolve
from cervello_tui.store import checkpoints


def capture(engine: Engine, spec: ChangeSpec) -> Checkpoint:
    """Capture a change. It is stored only once something is recorded on it."""
    ends = resolve(engine.repo, spec)
    if known := recalling.recall(engine, ends):
        return known
    started = time.time_ns()
    checkpoint = capturing.capture(engine.repo, ends, engine.config)
    checkpoints.correct(engine.store, checkpoint)
    recalling.remember(engine, ends, checkpoint, started)
    return checkpoint


def stored(engine: Engine, id: str) -> Checkpoint:
    if checkpoint := checkpoints.load(engine.store, id):
        return checkpoint
    raise CervelloError(f"The code of change {id} is not stored here: its findings came from a label file.")


def tree(engine: Engine, checkpoint: Checkpoint) -> Tree:
    return Tree(engine.repo, checkpoint, engine.config)
