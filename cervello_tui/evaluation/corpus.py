"""Finds a corpus's cases, and chooses among them."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.evaluation import SPLITS, Case, Split
from cervello_tui.domain.text import digest
from cervello_tui.evaluation import case_file
from cervello_tui.evaluation.case_file import CaseFile

PATCH = "change.patch"
#: What tools leave in a codebase. pip, for one, compiles the wheel's copy.
_LITTER = {".git", "__pycache__", ".pytest_cache", ".ruff_cache", ".mypy_cache", ".DS_Store"}


@dataclass(frozen=True)
class Source:
    """A case, and the files that it is made from."""

    case: Case
    folder: Path
    file: CaseFile
    #: None for a recipe.
    codebase: Path | None


def built_in() -> Path:
    """Inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parent.parent
    return package / "corpus" if (package / "corpus").is_dir() else package.parent / "corpus"


def load(corpus: Path, splits: Sequence[Split] = SPLITS, patterns: Sequence[str] = ()) -> list[Source]:
    """The cases of these splits whose ids match a pattern, or all where there is none. Sorted by id."""
    hashed = cache(tree_digest)
    return [_source(corpus, folder, hashed) for folder in _chosen(corpus, splits, patterns)]


def _chosen(corpus: Path, splits: Sequence[Split], patterns: Sequence[str]) -> list[Path]:
    folders = _folders(corpus)
    chosen = {id: folder for id, folder in folders.items() if _split_of(folder) in splits}
    for pattern in patterns:
        if not any(_matches(id, pattern) for id in chosen):
            elsewhere = next((folder.parent.name for id, folder in folders.items() if _matches(id, pattern)), None)
            cure = f"It is in {elsewhere}." if elsewhere else f"They are: {', '.join(chosen) or 'none'}."
            raise CervelloError(f"No case of {' or '.join(splits)} matches `{pattern}`. {cure}")
    if not chosen:
        raise CervelloError(f"{corpus} has no case in {' or '.join(splits)}. Choose another --split.")
    return [folder for id, folder in chosen.items() if any(_matches(id, pattern) for pattern in patterns or ["*"])]


def _source(corpus: Path, folder: Path, hashed: Callable[[Path], str]) -> Source:
    file = case_file.read(folder / case_file.NAME)
    if recipe := file.recipe:
        codebase = None
        fingerprint = digest(recipe.good.sha256, recipe.bad.sha256, recipe.path, recipe.function)
    else:
        codebase = corpus / "codebases" / str(file.codebase)
        if not codebase.is_dir():
            raise CervelloError(f"The codebase of case {folder.name} is missing: {codebase} is not a folder.")
        fingerprint = digest(hashed(codebase), (folder / PATCH).read_bytes())
    defects = tuple(entry.defect for entry in file.defects)
    return Source(Case(folder.name, _split_of(folder), file.summary, fingerprint, defects), folder, file, codebase)


def _split_of(folder: Path) -> Split:
    for split in SPLITS:
        if split == folder.parent.name.lower():
            return split
    raise CervelloError(f"{folder.parent} is not a split. Put its cases under {', '.join(SPLITS)}.")


def _matches(id: str, pattern: str) -> bool:
    return fnmatch(id.lower(), pattern.lower())


def _folders(corpus: Path) -> dict[str, Path]:
    folders: dict[str, Path] = {}
    for folder in sorted(corpus.glob("cases/*/[!.]*/"), key=lambda folder: folder.name):
        if other := folders.get(folder.name):
            raise CervelloError(f"Two cases have one id: {other} and {folder}. Rename one.")
        folders[folder.name] = folder
    if not folders:
        raise CervelloError(f"{corpus} has no cases/SPLIT/CASE/{case_file.NAME}. `cervello eval add` makes one.")
    return folders


def files_in(codebase: Path, under: str = "") -> Iterator[str]:
    """A codebase's paths, sorted. Links are left out: one could lead to the truth, or to the user's own files."""
    for entry in sorted((codebase / under).iterdir()):
        if entry.name not in _LITTER and not entry.is_symlink():
            yield from files_in(codebase, f"{under}{entry.name}/") if entry.is_dir() else [under + entry.name]


def tree_digest(codebase: Path) -> str:
    return digest([(path, hashlib.sha256((codebase / path).read_bytes()).digest()) for path in files_in(codebase)])
