"""Starts the workbench. A child process reads the change while this one loads Textual, which halves the wait."""

import gc
import os
import pickle
import signal
import sys
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn, TypeVar

from cervello_tui.cli.options import open_engine
from cervello_tui.domain.change import ChangeSpec
from cervello_tui.domain.errors import CervelloError
from cervello_tui.engine.core import Choices
from cervello_tui.engine.opening import Opening, open_change

if TYPE_CHECKING:
    from cervello_tui.tui.app import Workbench

Result = TypeVar("Result")
_FOR_THE_FIRST_PAINT = (
    "textual.widgets._toast",
    "textual.widgets._tooltip",
    "tree_sitter",
)


def open_workbench(
    spec: ChangeSpec,
    choices: Choices,
    then: "Callable[[Workbench], object] | None" = None,
    after: Callable[[], object] | None = None,
) -> NoReturn:
    """`then`, plain or async, is called once the workbench is up; `after`, once the terminal is given back."""
    # Textual draws on stderr.
    if not all(stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        open_engine(choices)
        raise CervelloError(
            "The workbench needs a terminal. Without one, use `cervello review` or `cervello findings`."
        )
    # Start-up makes many objects and no garbage.
    gc.disable()
    # Later, drawing a frame makes and drops thousands of objects, which should not set a collection off.
    gc.set_threshold(10_000)
    opened: Callable[[], Opening] = _in_child(lambda: open_change(open_engine(choices), spec))
    # Textual paints on a timer; at its default of 60 a second, a key can wait a whole frame before work on it starts.
    os.environ.setdefault("TEXTUAL_FPS", "500")
    # For this long after an Escape, the next key would be taken for part of it.
    os.environ.setdefault("ESCDELAY", "25")
    from cervello_tui.tui import escape_key
    from cervello_tui.tui.actions import unknown_ids
    from cervello_tui.tui.app import Workbench

    escape_key.install()
    # The child is usually the slower one, so load what the first paint would otherwise wait for.
    for module in _FOR_THE_FIRST_PAINT:
        import_module(module)
    opening = opened()
    if unknown := unknown_ids(opening.engine.config.keys):
        raise CervelloError(f"`{unknown[0]}` under [keys] in your config is not an action. docs/keys.md lists them.")
    # Background threads hand the interpreter back sooner, so a key does not wait for them.
    sys.setswitchinterval(0.0005)
    workbench = Workbench(opening, then)
    workbench.run()
    if after:
        after()
    # All is committed, and background work is cancelled. A thread still parsing must not hold the exit up.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(workbench.return_code or 0)


def _in_child(work: Callable[[], Result]) -> Callable[[], Result]:
    """Start `work` in a fork, and return what waits for its result. `multiprocessing` costs 20 ms to load."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            os.close(reading)
            try:
                outcome: object = work()
            except Exception as error:
                outcome = error
            with os.fdopen(writing, "wb") as pipe:
                pickle.dump(outcome, pipe, pickle.HIGHEST_PROTOCOL)
        finally:
            os._exit(0)
    os.close(writing)

    def wait() -> Result:
        try:
            with os.fdopen(reading, "rb") as pipe:
                outcome: Result = pickle.load(pipe)
        except (EOFError, pickle.UnpicklingError):
            raise CervelloError("The process that reads the change was ended, perhaps for want of memory.") from None
        os.waitpid(child, 0)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    return wait
