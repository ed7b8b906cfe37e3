"""Without mounts, whatever names the working tree must be pointed at the candidate instead.

A command that took its tests from the candidate and its code from the working tree would pass the check of GOOD and
BAD, and then blame the commit that added the test.
"""

import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

_EDITABLE_INSTALLS = ("lib/*/site-packages/*.pth", "lib/*/site-packages/__editable__*.py")
_SEARCH_PATHS = ("PATH", "PYTHONPATH", "NODE_PATH", "VIRTUAL_ENV")
_LARGEST_SCRIPT = 1 << 16


def redirect_copy(environment: Path, root: Path, tree: Path) -> None:
    """Rewrite the scripts and editable installs in a candidate's copy of a Python environment."""
    for file, text in _texts(environment, "bin/*", *_EDITABLE_INSTALLS):
        if (moved := _paths_under(root).sub(lambda path: f"{tree}{path[1]}", text)) != text:
            mode = file.stat().st_mode
            # It is a link to the copy that all candidates share.
            file.unlink()
            file.write_bytes(os.fsencode(moved))
            file.chmod(mode)


def redirected(env: Mapping[str, str], command: Sequence[str], root: Path, tree: Path) -> dict[str, str]:
    """The variables to change. Where no copy of an environment is used, PYTHONPATH overrules its installs."""
    values = {name: env[name].split(os.pathsep) for name in _SEARCH_PATHS if env.get(name)}
    programs = filter(None, (shutil.which(name) for name in (command[0], "python3")))
    environments = {Path(found).absolute().parent.parent for found in programs}
    named = {Path(match[0]).parent.parent for word in command for match in _paths_under(root).finditer(word)}
    for environment in sorted({path for path in environments if not path.is_relative_to(root)} | named):
        for file, text in _texts(environment, *_EDITABLE_INSTALLS):
            # A .pth file names a folder to import from; a finder names the package itself.
            for path in (Path(match[0]) for match in _paths_under(root).finditer(text)):
                values.setdefault("PYTHONPATH", []).append(str(path if file.suffix == ".pth" else path.parent))
    return {name: os.pathsep.join(_moved(entry, root, tree) for entry in entries) for name, entries in values.items()}


def _moved(entry: str, root: Path, tree: Path) -> str:
    return str(tree / Path(entry).relative_to(root)) if Path(entry).is_relative_to(root) else entry


def _paths_under(root: Path) -> re.Pattern[str]:
    return re.compile(rf"""{re.escape(str(root))}((?:/[^\s'"]*)?)(?![^\s'"])""")


def _texts(environment: Path, *patterns: str) -> Iterator[tuple[Path, str]]:
    for file in (file for pattern in patterns for file in environment.glob(pattern)):
        small = not file.is_symlink() and file.is_file() and file.stat().st_size <= _LARGEST_SCRIPT
        if small and b"\0" not in (data := file.read_bytes()):
            yield file, os.fsdecode(data)
