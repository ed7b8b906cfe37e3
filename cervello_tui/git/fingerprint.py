"""Tells whether git would print the same patch as before, in a small part of the time that printing it takes."""

import os
import re
import time

from cervello_tui.domain.text import digest
from cervello_tui.git.endpoints import Endpoints
from cervello_tui.git.patch import MAX_FILES, compare, untracked_paths
from cervello_tui.git.repository import Repository

_RECORD = re.compile(rb":\d+ \d+ \w+ (\w+) \w+\0([^\0]*)\0")
#: A file written this recently could be written again with no change to its times: some file systems count in seconds.
_SETTLED_NS = 2_000_000_000


def fingerprint(repo: Repository, ends: Endpoints) -> str | None:
    """Names all that the patch depends on: the blobs, the files on disk, their attributes and git's settings.

    None where that cannot be told for sure.
    """
    listing = compare(repo, ends, "--raw", "-z", "--no-renames")
    records = _RECORD.findall(listing)
    untracked = untracked_paths(repo, ends)
    if len(records) + len(untracked) > MAX_FILES:
        return None
    # git gives no blob for a file that is deleted, or that it would have to read from the working tree.
    unstored = [path for blob, path in records if not blob.strip(b"0")] if ends.in_working_tree else []
    on_disk = [_stamp(os.fsencode(repo.root) + b"/" + path) for path in (*unstored, *untracked)]
    if any(stamp and stamp[0] > time.time_ns() - _SETTLED_NS for stamp in on_disk):
        return None
    paths = b"".join(path + b"\0" for path in (*(path for _, path in records), *untracked))
    attributes = repo.read("check-attr", "-z", "--stdin", "--all", stdin=paths) if paths else b""
    return digest(ends, listing, untracked, on_disk, attributes, repo.settings)


def _stamp(path: bytes) -> tuple[int, ...]:
    """First the time of the last change, which no program can set back."""
    try:
        facts = os.lstat(path)
    except OSError:
        return ()
    return facts.st_ctime_ns, facts.st_mtime_ns, facts.st_size, facts.st_ino, facts.st_mode
