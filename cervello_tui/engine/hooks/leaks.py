"""Searches all that a push sends for secrets. It needs no checkpoint, so no exclusion or setting can hide one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cervello_tui.checkpoint.exclusions import Excluder
from cervello_tui.checkpoint.secrets import adds_secret, is_key_store
from cervello_tui.config import Rules
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Location
from cervello_tui.domain.masking import mask_keys, masked_keys
from cervello_tui.domain.text import decode, split_lines
from cervello_tui.engine.core import Engine
from cervello_tui.git import published
from cervello_tui.git.published import Version
from cervello_tui.git.pushes import Update
from cervello_tui.git.repository import Repository
from cervello_tui.review.secrets import Secret, in_secret_file, new_keys
from cervello_tui.store import settings

#: GitHub takes no larger file either.
MAX_SEARCHED_BYTES = 100 << 20
_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")


class Leak(NamedTuple):
    secret: Secret
    #: Empty for what only a tag holds.
    commit: str
    place: str


class Searched(NamedTuple):
    leaks: list[Leak]
    #: The paths of files that were too large to search.
    skipped: list[str]


def in_commits(repo: Repository, commits: Sequence[str]) -> Searched:
    """The secrets that the commits add, to any file or in a message."""
    leaks, skipped = _in_files(repo, published.versions(repo, commits))
    for commit, message in published.messages(repo, commits):
        leaks += [Leak(key, commit, f"the message of commit {commit[:8]}") for key in _in_message(message)]
    return Searched(leaks, skipped)


def in_tags(repo: Repository, updates: Iterable[Update]) -> Searched:
    """The secrets that the refs send outside any commit. A branch is always a commit."""
    leaks, files = [], []
    for update in updates:
        if not update.remote_ref.startswith("refs/heads/"):
            name = update.remote_ref.removeprefix("refs/tags/")
            keys = (key for message in published.tag_messages(repo, update.local) for key in _in_message(message))
            leaks += [Leak(key, "", f"the message of tag {name}") for key in keys]
            files += published.bare_files(repo, update.local, name)
    in_files, skipped = _in_files(repo, files)
    return Searched(leaks + in_files, skipped)


def _in_files(repo: Repository, versions: Sequence[Version]) -> Searched:
    excluder = Excluder(repo, Rules(), ())
    leaks = []
    for version, content in published.contents(repo, [one for one in versions if one.size <= MAX_SEARCHED_BYTES]):
        search = _in_secret_file if excluder.by_name(version.path, "") == "secret_file" else _in_file
        holder = f"commit {version.commit[:8]}" if version.commit else "a tagged file"
        leaks += [Leak(key, version.commit, f"{holder} at {key.location}") for key in search(repo, version, content)]
    return Searched(leaks, sorted({one.path for one in versions if one.size > MAX_SEARCHED_BYTES}))


def allow(engine: Engine, fingerprint: str) -> None:
    fingerprint = fingerprint.strip().lower()
    if not re.fullmatch(r"[0-9a-f]{4}|[0-9a-f]{6}", fingerprint):
        # What was typed may be the key itself, so it is not repeated.
        raise CervelloError("That is not a fingerprint. Give the 4 or 6 characters that the stopped push printed.")
    settings.put(engine.store, f"allowed secret {fingerprint}", engine.owner)


def is_allowed(engine: Engine, secret: Secret) -> bool:
    return settings.get(engine.store, f"allowed secret {secret.fingerprint}") is not None


def _in_file(repo: Repository, version: Version, content: bytes) -> Iterator[Secret]:
    if lines := _lines_with_keys(content):
        earlier = (line for old in repo.blobs(version.earlier).values() for _, line in _lines_with_keys(old))
        yield from new_keys(version.path, lines, {key for line in earlier for key in masked_keys(line)})


def _in_secret_file(repo: Repository, version: Version, content: bytes) -> Iterator[Secret]:
    if is_key_store(content) and version.blob not in version.earlier:
        yield Secret(Location(version.path, 1, 1), "key-store", version.blob[:6])
        return
    sides = [*((b"-", old) for old in repo.blobs(version.earlier).values()), (b"+", content)]
    body = b"".join(sign + line + b"\n" for sign, side in sides for line in _as_utf_8(side).split(b"\n"))
    if fingerprint := adds_secret(body):
        yield in_secret_file(version.path, fingerprint)


def _in_message(message: bytes) -> Iterator[Secret]:
    return new_keys("", _lines_with_keys(message), set())


def _lines_with_keys(content: bytes) -> list[tuple[int, str]]:
    """The number and the masked text of each."""
    # A marker that is there already, as in exported labels, is no key.
    content = _as_utf_8(content).replace(b"[masked:", b"[")
    if (masked := mask_keys(content)) == content:
        return []
    return [(number, line) for number, line in enumerate(split_lines(decode(masked)), 1) if "[masked:" in line]


def _as_utf_8(content: bytes) -> bytes:
    """PowerShell's `>` writes UTF-16, in which no pattern would match."""
    return content.decode("utf-16", "replace").encode() if content.startswith(_UTF_16_MARKS) else content
