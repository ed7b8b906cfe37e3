"""Everything that some commits would publish: each version of each file, and their messages."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cervello_tui.domain.text import decode
from cervello_tui.git.repository import Repository, path_text

_BATCH_BYTES = 16 << 20
#: A commit's id, or a file that it changes. A merge has a colon, a mode and a blob for each further parent.
_RECORD = re.compile(
    rb"(?P<commit>\w+)\0|:+(?:\d{6} )+(?P<blobs>(?:[0-9a-f]{40,} )+)(?:R\d+\0[^\0]*|[A-Z]+)\0(?P<path>[^\0]*)\0"
)


class Version(NamedTuple):
    """A file as one commit writes it."""

    commit: str
    path: str
    blob: str
    size: int
    #: The file's blob in each parent.
    earlier: list[str]


def versions(repo: Repository, commits: Sequence[str]) -> list[Version]:
    """In the commits' order. A merge writes only what differs from every parent."""
    options = ("--stdin", "--root", "-r", "-c", "--raw", "-z", "--find-renames")
    written, commit = [], ""
    for record in _RECORD.finditer(repo.read("diff-tree", *options, stdin=_lines(commits))):
        if record["commit"]:
            commit = decode(record["commit"])
        else:
            *earlier, blob = decode(record["blobs"]).split()
            written.append(Version(commit, path_text(record["path"]), blob, 0, earlier))
    # A deleted file and a submodule have no blob, and so no size.
    sizes = repo.sizes({version.blob for version in written})
    return [version._replace(size=sizes[version.blob]) for version in written if version.blob in sizes]


def contents(repo: Repository, wanted: Sequence[Version]) -> Iterator[tuple[Version, bytes]]:
    """Reads a few megabytes at a time, since a first push holds the whole history."""
    batches: list[list[Version]] = []
    room = 0
    for version in wanted:
        if not batches or version.size > room:
            batches.append([])
            room = _BATCH_BYTES
        batches[-1].append(version)
        room -= version.size
    for batch in batches:
        blobs = repo.blobs([version.blob for version in batch])
        yield from ((version, blobs[version.blob]) for version in batch)


def messages(repo: Repository, commits: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """Each commit's id and its whole message, unmasked."""
    options = ("--no-walk=unsorted", "--stdin", "--no-commit-header", "--encoding=UTF-8", "--format=%H%x00%B%x00")
    fields = repo.read("rev-list", *options, stdin=_lines(commits)).split(b"\0")
    return zip((decode(id).strip() for id in fields[0::2]), fields[1::2], strict=False)


def tag_messages(repo: Repository, id: str) -> Iterator[bytes]:
    """Those of an annotated tag, and of the tags that it tags."""
    while tag := repo.ask("cat-file", "tag", id):
        yield tag.partition("\n\n")[2].encode()
        id = tag.split()[1]


def bare_files(repo: Repository, id: str, name: str) -> list[Version]:
    """What a ref to a file or a folder, rather than to a commit, would publish."""
    kind, target = repo.ask("cat-file", "-t", f"{id}^{{}}"), repo.ask("rev-parse", f"{id}^{{}}") or ""
    if kind == "tree":
        return [
            Version("", path, entry.blob, entry.size, []) for path, entry in repo.tree(target).items() if entry.size
        ]
    return [Version("", name, target, repo.sizes([target])[target], [])] if kind == "blob" else []


def _lines(ids: Sequence[str]) -> bytes:
    return "".join(f"{id}\n" for id in ids).encode()
