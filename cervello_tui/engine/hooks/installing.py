"""Switching the hooks on and off. What they do is in `pushing` and `stopping`."""

import os
import shlex
import sys
from pathlib import Path

from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Severity
from cervello_tui.domain.text import decode, digest
from cervello_tui.engine.core import Engine, store_directory_of
from cervello_tui.git.repository import NotARepositoryError, Repository

_HEADER = "#!/bin/sh\n# Written by `cervello hook install pre-push`. Checksum: {checksum}\n"
# Python exits 1 when it cannot even start, so the script asks for another status to mean "stop the push".
# -P keeps the repository's own modules off the import path.
_BODY = """\
python={python}
set -- hook pre-push --stop-status 3 {options}-- "$@"
if [ -x "$python" ]; then "$python" -P -m cervello_tui "$@"; else cervello "$@"; fi
case $? in
    0) ;;
    3 | 130) exit 1 ;;
    *) echo "cervello: THE REVIEW FAILED: Cervello could not run. The push goes ahead unreviewed." >&2 ;;
esac
"""
_STOP_MARKER = "stop-hook"


def pre_push_path(engine: Engine) -> Path:
    if folder := engine.repo.settings.get("core.hookspath"):
        return engine.repo.root / Path(folder).expanduser() / "pre-push"
    return engine.repo.common_dir / "hooks" / "pre-push"


def install_pre_push(engine: Engine, fail_on: Severity | None = None) -> Path:
    path = pre_push_path(engine)
    if path.parent.exists() and not path.parent.is_dir():
        raise CervelloError(f"git's hooks are switched off: {path.parent} is not a folder. Unset core.hooksPath.")
    if os.path.lexists(path) and not _is_ours(path):
        raise CervelloError(
            f"{path} holds another hook, or an edited one, and was left as it is. "
            'To run both, add this line to it before anything reads stdin: cervello hook pre-push "$@" || exit'
        )
    body = _BODY.format(python=shlex.quote(sys.executable), options=f"--fail-on {fail_on} " if fail_on else "")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(_script(body), encoding="utf-8")
    path.chmod(0o755)
    return path


def uninstall_pre_push(engine: Engine) -> Path | None:
    """The path that was removed, or None where there was no hook."""
    path = pre_push_path(engine)
    if not os.path.lexists(path):
        return None
    if not _is_ours(path):
        raise CervelloError(f"{path} holds another hook, or an edited one, and was left as it is. Edit it yourself.")
    path.unlink()
    return path


def _script(body: str) -> str:
    return _HEADER.format(checksum=digest(body)) + body


def _is_ours(path: Path) -> bool:
    """Whether we wrote it and nobody has edited it since."""
    if path.is_symlink() or not path.is_file():
        return False
    text = decode(path.read_bytes())
    return text == _script(text.split("\n", _HEADER.count("\n"))[-1])


def stop_hook_is_on(directory: Path) -> bool:
    """The plugin asks wherever an agent works, so the answer needs neither the store nor the user's settings."""
    try:
        repo = Repository.discover(directory)
    except NotARepositoryError:
        return False
    if switch := os.environ.get("CERVELLO_STOP_HOOK", "").strip().lower():
        return switch in ("1", "true", "yes", "on")
    return (store_directory_of(repo) / _STOP_MARKER).exists()


def switch_stop_hook(engine: Engine, on: bool) -> None:
    if on:
        (engine.store.directory / _STOP_MARKER).touch()
    else:
        (engine.store_directory / _STOP_MARKER).unlink(missing_ok=True)
