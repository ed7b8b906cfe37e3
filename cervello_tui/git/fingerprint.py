"""Tells whether git would print the same patch as before, in a small part of the time that printing it takes."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from cervello_tui.domain.text import digest
from cervello_tui.git.endpoints import Endpoints
from cervello_tui.git.patch import compare, untracked_paths
from cervello_tui.git.repository import Repository

_RECORD = re.compile(rb":\d+ \d+ \w+ (\w+) \w+\0([^\0]*)\0")
#: Two writes this close together may leave a file's times the same: some file systems count in seconds.
_SETTLED_NS = 2_000_000_000


class Fingerprint(NamedTuple):
    #: Names all that the patch depends on: the blobs, the files on disk, their attributes and git's settings.
    id: str
    paths: list[bytes]


def fingerprint(repo: Repository, ends: Endpoints) -> Fingerprint:
    listing = compare(repo, ends, "--raw", "-z", "--no-renames")
    records, untracked = _RECORD.findall(listing), untracked_paths(repo, ends)
    # git gives no blob for a file that is deleted, or that it would have to read from the working tree.
    unstored = [path for blob, path in records if not blob.strip(b"0")] if ends.in_working_tree else []
    root = os.fsencode(repo.root)
    on_disk = [_stamp(b"%s/%s" % (root, path)) for path in (*unstored, *untracked)]
    paths = [*(path for _, path in records), *untracked]
    attributes = repo.read("check-attr", "-z", "--stdin", "--all", stdin=b"".join(path + b"\0" for path in paths))
    return Fingerprint(digest(ends, listing, untracked, on_disk, attributes, repo.settings), paths)


def untouched_since(repo: Repository, ends: Endpoints, paths: Iterable[bytes], nanoseconds: int) -> bool:
    """Whether these files and the index have surely not been written, made or removed since then."""
    root = os.fsencode(repo.root)
    places = [b"%s/%s" % (root, path) for path in paths] if ends.in_working_tree else []
    places += [] if ends.head else [os.fsencode(repo.git_dir / "index")]
    return all(_last_touched(place) < nanoseconds - _SETTLED_NS for place in places)


def _last_touched(path: bytes) -> int:
    """A file that is gone went no later than its folder last changed."""
    return stamp[0] if (stamp := _stamp(path)) else _last_touched(path.rpartition(b"/")[0] or b"/")


def _stamp(path: bytes) -> tuple[int, ...]:
    """First the time of the last change, which no program can set back. Empty where there is no such file."""
    try:
        facts = os.lstat(path)
    except OSError:
        return ()
    return facts.st_ctime_ns, facts.st_mtime_ns, facts.st_size, facts.st_ino, facts.st_mode
