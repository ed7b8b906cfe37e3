"""Context for the prompts about one change."""

from cervello_tui.domain.change import Checkpoint
from cervello_tui.engine import changes
from cervello_tui.engine.core import Engine
from cervello_tui.retrieval.retriever import Retriever

#: Bytes of source that stay indexed between questions. A review asks about a whole change, and each of its
#: requests reads dozens of files. The pre-labeler asks about a line or two, and lives as long as the workbench.
FOR_A_CHANGE, FOR_A_FINDING = 8_000_000, 100_000


def retriever(engine: Engine, checkpoint: Checkpoint, kept_bytes: int = FOR_A_CHANGE) -> Retriever:
    return Retriever(changes.tree(engine, checkpoint), engine.cache, kept_bytes)
