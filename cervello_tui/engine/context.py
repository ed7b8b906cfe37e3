"""Context for the prompts about one change."""

from cervello_tui.domain.change import Checkpoint
from cervello_tui.engine import changes
from cervello_tui.engine.core import Engine
from cervello_tui.retrieval.retriever import Retriever


def retriever(engine: Engine, checkpoint: Checkpoint) -> Retriever:
    return Retriever(changes.tree(engine, checkpoint), engine.cache)
