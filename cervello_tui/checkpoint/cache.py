"""Results that can be worked out again, kept on disk between runs. Losing one costs time and nothing else.

Keys include Cervello's version, so a change to what any cached result means needs a new one.
"""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from cervello_tui import __version__
from cervello_tui.domain.text import digest

#: Entries in each of 256 folders, about 16,000 in all.
_PER_FOLDER = 64
_Value = TypeVar("_Value")
Key = tuple[object, ...]


class Cache:
    """Values come back as JSON gives them, with lists for tuples."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory

    def get(self, key: Key, compute: Callable[[], _Value]) -> _Value:
        if (value := self.find(key)) is None:
            self.put(key, value := compute())
        return cast(_Value, value)

    def find(self, key: Key) -> Any:
        """None where there is no such entry."""
        with suppress(OSError, ValueError):
            return json.loads(self._path(key).read_bytes())

    def put(self, key: Key, value: object) -> None:
        path = self._path(key)
        with suppress(OSError):
            self._directory.mkdir(mode=0o700, exist_ok=True)
            path.parent.mkdir(exist_ok=True)
            if len(entries := list(path.parent.iterdir())) >= _PER_FOLDER:
                min(entries, key=lambda entry: entry.stat().st_mtime).unlink()
            unfinished = path.with_suffix(f".{os.urandom(4).hex()}")
            unfinished.write_text(json.dumps(value))
            unfinished.replace(path)

    def _path(self, key: Key) -> Path:
        name = digest(__version__, *key)
        return self._directory / name[:2] / name[2:]
