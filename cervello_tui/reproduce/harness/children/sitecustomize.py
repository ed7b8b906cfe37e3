"""Notes which lines of the cited file run: in pytest's process, and in any Python that a test starts.

Python loads a module of this name as it starts. Like `run_pytest.py`, it keeps to Python 3.8.
"""

from __future__ import annotations

import json
import os
import sys
import threading
from inspect import CO_OPTIMIZED

# By name, so that a test which patches `os` does not patch these.
from os import ftruncate, getpid, pread, write
from types import FrameType
from typing import Any

_LOG_BYTES = 1 << 20


class Tracer:
    def __init__(self, cited: str, first_process: int, log: str) -> None:
        self._cited, self._first_process = cited, first_process
        #: Other processes append their lines here. It stays open, since a test may change the temporary folder.
        self._log = os.open(log, os.O_RDWR | os.O_APPEND | os.O_CREAT)
        #: Each line, with whether a function was running it.
        self._ran: set[tuple[int, bool]] = set()
        self._is_cited: dict[str, bool] = {}
        self._watch()

    def seen(self) -> set[tuple[int, bool]]:
        rows = pread(self._log, _LOG_BYTES, 0).split(b"\n")[:-1]
        return self._ran | {(int(row[1:]), row[:1] == b"1") for row in rows}

    def restart(self) -> None:
        self._ran.clear()
        ftruncate(self._log, 0)
        self._watch()

    def _watch(self) -> None:
        if self._cited:
            threading.settrace(self._call)
            sys.settrace(self._call)

    def _call(self, frame: FrameType, event: str, argument: object) -> Any:
        name = frame.f_code.co_filename
        if name not in self._is_cited:
            self._is_cited[name] = os.path.realpath(name) == self._cited
        return self._line if self._is_cited[name] else None

    def _line(self, frame: FrameType, event: str, argument: object) -> Any:
        line = (frame.f_lineno, bool(frame.f_code.co_flags & CO_OPTIMIZED))
        if event == "line" and line not in self._ran:
            self._ran.add(line)
            if getpid() != self._first_process:
                write(self._log, b"%d%d\n" % (line[1], line[0]))
        return self._line


if "CERVELLO_TRACE" in os.environ:
    tracer = Tracer(*json.loads(os.environ["CERVELLO_TRACE"]))
