"""Historical cases: pinned wheels from pip's configured index, which are only ever read as archives."""

import ast
import hashlib
import io
import shutil
import sys
import zipfile
from importlib.util import find_spec

from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.masking import mask_text
from cervello_tui.domain.text import one_line
from cervello_tui.evaluation.case_file import Recipe, Release
from cervello_tui.sandbox.process import run, scratch_directory

#: Wheels only, because pip would run a source archive's build to read its metadata.
_DOWNLOAD = ("download", "--no-deps", "--only-binary=:all:", "--no-input", "--quiet", "--retries=0", "--timeout=15")
_SECONDS = 90
_MAX_UNPACKED = 200 << 20


class UnavailableError(CervelloError):
    """A release cannot be had now. Its case is not run, and the others are."""


async def sides(recipe: Recipe) -> tuple[dict[str, bytes], bytes]:
    """The base's files, and the changed file's new side. The base is the bad release, with the good one's function."""
    bad, good = await files_of(recipe.project, recipe.bad), await files_of(recipe.project, recipe.good)
    if recipe.path not in bad:
        raise CervelloError(f"{recipe.project} {recipe.bad.version} has no file {recipe.path}.")
    before = transplant(recipe.function, good.get(recipe.path, b""), into=bad[recipe.path])
    return bad | {recipe.path: before}, bad[recipe.path]


def transplant(function: str, donor: bytes, *, into: bytes) -> bytes:
    """A source file with one function as the donor has it, or without it if the donor has none."""
    lines, place = into.splitlines(keepends=True), _lines_of(function, into)
    if place is None:
        raise CervelloError(f"The recipe's file defines no `{function}`.")
    if taken := _lines_of(function, donor):
        lines[place] = donor.splitlines(keepends=True)[taken]
    else:
        blank_after = not b"".join(lines[place.stop : place.stop + 1]).strip()
        del lines[place.start : place.stop + blank_after]
    return b"".join(lines)


def _lines_of(function: str, source: bytes) -> slice | None:
    try:
        scope = ast.parse(source).body
    except SyntaxError as error:
        raise CervelloError(f"The recipe's file is not valid Python: {error}") from None
    place = None
    for name in function.split("."):
        definitions = (
            node for node in scope if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef)
        )
        # The last of a name is the one in force: those before it are overloads.
        if (found := {node.name: node for node in definitions}.get(name)) is None:
            return None
        scope = found.body
        place = slice(min(node.lineno for node in (found, *found.decorator_list)) - 1, found.end_lineno)
    return place


async def files_of(project: str, release: Release) -> dict[str, bytes]:
    """A release's files, less the wheel's own metadata."""
    with zipfile.ZipFile(io.BytesIO(await _wheel(project, release))) as wheel:
        entries = [entry for entry in wheel.infolist() if not entry.is_dir() and ".dist-info/" not in entry.filename]
        if sum(entry.file_size for entry in entries) > _MAX_UNPACKED:
            raise CervelloError(f"{project} {release.version} unpacks to more than 200 MiB, the limit for a recipe.")
        return {entry.filename: wheel.read(entry) for entry in entries}


async def _wheel(project: str, release: Release) -> bytes:
    from platformdirs import user_cache_path

    cached = user_cache_path("cervello") / "releases" / f"{release.sha256}.whl"
    if cached.exists() and _is_pinned(data := cached.read_bytes(), release):
        return data
    data = await _download(project, release)
    cached.parent.mkdir(parents=True, exist_ok=True)
    cached.write_bytes(data)
    return data


async def _download(project: str, release: Release) -> bytes:
    named = f"{project} {release.version}"
    # Some installers make an environment that has no pip of its own.
    pip = [sys.executable, "-m", "pip"] if find_spec("pip") else [shutil.which("pip3") or "pip"]
    with scratch_directory() as scratch:
        try:
            done = await run([*pip, *_DOWNLOAD, f"{project}=={release.version}"], cwd=scratch, timeout=_SECONDS)
        except FileNotFoundError:
            raise UnavailableError(f"Fetching {named} takes pip. Install it, then run this again.") from None
        if done.exit_code:
            said = "no answer in time" if done.timed_out else done.output.strip().rpartition("\n")[2]
            said = one_line(mask_text(said)).removeprefix("ERROR: ")
            raise UnavailableError(f"pip could not fetch {named} ({said}). Run this again when online.")
        for path in scratch.glob("*.whl"):
            if _is_pinned(data := path.read_bytes(), release):
                return data
    raise UnavailableError(f"The wheel that pip fetched for {named} has not the pinned sha256. Check pip's index.")


def _is_pinned(data: bytes, release: Release) -> bool:
    return hashlib.sha256(data).hexdigest() == release.sha256
