"""Captures a change as a checkpoint."""

import hashlib
from dataclasses import replace
from functools import partial

from cervello_tui.checkpoint.exclusions import LABEL_FOLDER, Excluder, is_own_file
from cervello_tui.checkpoint.secrets import adds_secret
from cervello_tui.config import GUIDELINES_FILE, REPOSITORY_FILE, Config, Rules
from cervello_tui.domain.change import Checkpoint, Exclusion, FileChange, FileStatus
from cervello_tui.domain.diff import side_of, unchanged_body
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.masking import mask
from cervello_tui.domain.text import decode
from cervello_tui.git.endpoints import Endpoints
from cervello_tui.git.patch import FilePatch, read_patches
from cervello_tui.git.repository import EXECUTABLE, Repository

#: An oversized file's lines are still counted, up to this size.
_COUNTED_BYTES = 8 << 20
_STATUS: dict[str, FileStatus] = {"A": "added", "D": "deleted", "R": "renamed"}


def capture(repo: Repository, ends: Endpoints, config: Config) -> Checkpoint:
    rules, guidelines = base_rules(repo, ends.base, config)
    patches = _patches(repo, ends, rules)
    excluder = Excluder(repo, rules, {path for patch in patches for path in _paths(patch)})
    # Sizes matter only where git gave no body to measure.
    sizes = repo.sizes(blob for patch in patches if not patch.body for blob in patch.blobs if blob.strip("0"))
    # git prints no content for a file that only moved or changed mode.
    same = [patch.blobs[0] for patch in patches if not patch.body and not patch.binary]
    contents = repo.blobs([blob for blob in same if 0 < sizes.get(blob, 0) <= rules.max_file_bytes])
    files, label_files = [], []
    for patch in sorted(patches, key=lambda patch: patch.path):
        if not patch.body and not patch.binary:
            patch = replace(patch, body=unchanged_body(contents.get(patch.blobs[0], b"")))
        excluded = _exclusion(patch, excluder, _size(repo, ends, patch, sizes, rules))
        if _is_export(patch, excluded):
            label_files.append(_file(patch, "label_file"))
        else:
            files.append(_file(patch, excluded))
    touched = {path for patch in patches for path in _paths(patch)}
    notices = [
        f"This change edits {name}. It is judged by the base's version."
        for name in (GUIDELINES_FILE, REPOSITORY_FILE)
        if name in touched
    ]
    if guidelines is None:
        notices.append(f"The base's {GUIDELINES_FILE} is not used. It must be UTF-8 text inside the repository.")
    return Checkpoint(
        ends.base, ends.head, ends.title, tuple(files), guidelines or "", (*ends.notices, *notices), tuple(label_files)
    )


def base_rules(repo: Repository, base: str | None, config: Config) -> tuple[Rules, str | None]:
    """The rules and guidelines as the base has them: a change cannot rewrite what it is judged by.

    The guidelines are None where their file is there but cannot be read.
    """
    names = [f"{base}:{REPOSITORY_FILE}", f"{base}:{GUIDELINES_FILE}"]
    found = repo.objects(names, follow_links=True) if base else {}
    settings, guidelines = (found.get(name, b"") for name in names)
    if settings is None:
        raise CervelloError(f"{REPOSITORY_FILE} (as committed in the base) does not lead to a file of the repository.")
    text = None if guidelines is None or b"\0" in guidelines else decode(mask(guidelines)).replace("\r\n", "\n")
    return config.rules_with(settings), text


def _patches(repo: Repository, ends: Endpoints, rules: Rules) -> list[FilePatch]:
    read = partial(read_patches, repo, ends, big_file_bytes=max(_COUNTED_BYTES, rules.max_file_bytes))
    patches = read()
    # A change could hide its own code by calling it binary in .gitattributes.
    attributes = (patch for patch in patches if patch.path.endswith(".gitattributes"))
    if any(patch.binary for patch in patches) and not all(is_own_file(patch.path, patch.body) for patch in attributes):
        return read(force_text=True)
    return patches


def _is_export(patch: FilePatch, excluded: Exclusion | None) -> bool:
    if excluded == "oversized" and not patch.body:
        # Too big to be read, so only its place tells.
        return patch.path.startswith(f"{LABEL_FOLDER}/") and patch.path.endswith(".jsonl")
    return excluded in ("label_file", "oversized") and is_own_file(patch.path, patch.body)


def _paths(patch: FilePatch) -> tuple[str, str]:
    return patch.old_path or patch.path, patch.path


def _size(repo: Repository, ends: Endpoints, patch: FilePatch, sizes: dict[str, int], rules: Rules) -> int:
    """The larger side's size, or any figure under the limit where both are under it."""
    if len(patch.body) > rules.max_file_bytes:
        return max(len(side_of(patch.body, "old")), len(side_of(patch.body, "new")))
    unstored = patch.binary and ends.in_working_tree and (repo.root / patch.path).is_file()
    on_disk = (repo.root / patch.path).lstat().st_size if unstored else 0
    return max(on_disk, *(sizes.get(blob, 0) for blob in patch.blobs))


def _exclusion(patch: FilePatch, excluder: Excluder, size: int) -> Exclusion | None:
    if patch.letter == "U":
        return "unmerged"
    # Both names count: renaming `.env` does not make it safe to send.
    for path, mode in zip(_paths(patch), patch.modes, strict=True):
        if reason := excluder.by_name(path, mode):
            return reason
    if patch.binary and size <= _COUNTED_BYTES:
        return "binary"
    return "oversized" if patch.binary or size > excluder.max_bytes else excluder.by_content(patch.path, patch.body)


def _file(patch: FilePatch, excluded: Exclusion | None) -> FileChange:
    def lines(sign: bytes) -> int | None:
        if patch.binary or excluded == "binary":
            return None
        return patch.body.count(b"\n" + sign) + patch.body.startswith(sign)

    return FileChange(
        patch.path,
        patch.old_path,
        _STATUS.get(patch.letter, "modified"),
        lines(b"+"),
        lines(b"-"),
        excluded,
        executable=patch.modes[1] == EXECUTABLE,
        digest="" if excluded else hashlib.sha256(patch.body).hexdigest()[:32],
        body=bytes if excluded else partial(mask, patch.body),
        adds_secret=adds_secret(patch.body) if excluded == "secret_file" else "",
    )
