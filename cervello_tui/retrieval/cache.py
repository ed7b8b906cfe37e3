"""Results that depend only on git objects, kept on disk between runs. Losing one costs time and nothing else."""

import json
import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, cast

from cervello_tui import __version__
from cervello_tui.domain.text import digest

#: Entries in each of 256 folders, about 16,000 in all.
_PER_FOLDER = 64
_Value = TypeVar("_Value")


class Cache:
    def __init__(self, directory: Path) -> None:
        self._directory = directory

    def get(self, key: tuple[object, ...], compute: Callable[[], _Value]) -> _Value:
        """The value comes back as JSON gives it, with lists for tuples."""
        name = digest(__version__, *key)
        path = self._directory / name[:2] / name[2:]
        with suppress(OSError, ValueError):
            return cast(_Value, json.loads(path.read_bytes()))
        value = compute()
        with suppress(OSError):
            self._write(path, json.dumps(value))
        return value

    def _write(self, path: Path, text: str) -> None:
        self._directory.mkdir(mode=0o700, exist_ok=True)
        path.parent.mkdir(exist_ok=True)
        if len(entries := list(path.parent.iterdir())) >= _PER_FOLDER:
            min(entries, key=lambda entry: entry.stat().st_mtime).unlink()
        partial = path.with_suffix(f".{secrets.token_hex(4)}")
        partial.write_text(text)
        partial.replace(path)
