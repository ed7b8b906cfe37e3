"""What an unfinished evaluation has on disk. Evaluations with the same key share it."""

import fcntl
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.evaluation import Evaluation
from cervello_tui.engine.core import Engine


class RunningError(CervelloError):
    pass


@contextmanager
def locked(engine: Engine, evaluation: Evaluation) -> Iterator[None]:
    """A second command would take a running evaluation for an interrupted one, and pay for its runs again."""
    locks = engine.store.directory / "locks"
    locks.mkdir(exist_ok=True)
    with (locks / f"eval-{evaluation.key}").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise RunningError(
                "The same evaluation is running already. `cervello eval report` shows how far it is."
            ) from None
        yield


def folder(engine: Engine, evaluation: Evaluation) -> Path:
    """Holds each run's own store until the run ends, so that a stopped one keeps the answers that were paid for."""
    return engine.store.directory / "eval-runs" / evaluation.key


def discard(engine: Engine, evaluation: Evaluation) -> None:
    shutil.rmtree(folder(engine, evaluation), ignore_errors=True)
