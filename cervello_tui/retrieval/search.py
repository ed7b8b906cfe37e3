"""One `git grep` over the base commit, which tells which files are worth reading."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import groupby

from cervello_tui.git.repository import Repository, path_text
from cervello_tui.git.runner import GitError
from cervello_tui.retrieval.names import WRITTEN

# The user's own grep settings would reshape the output.
_OPTIONS = ("-z", "-o", "-I", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules")
_KEYWORDS = "def |class |func |fn |function |struct |enum |trait |interface |type |static |const "
#: A name that is being defined or set. Trying these only where a wanted name starts halves the search's time.
_DEFINED = "|".join(
    [
        rf"(?<={_KEYWORDS})\w+",
        r"(?<=\) )\w+(?=\()",  # A method, in Go.
        r"(?<=\s)\w+(?=\(.*\{}?\r?$)",  # A method, in JavaScript.
        r"(?<=^|^\t)\w+(?= *[:=])",  # A constant, in Python or Go.
        rf"(?<=\.)\w++(?={WRITTEN})",
    ]
)
_NO_MATCH = 1
#: git would keep all that it maps of its packs. These halve its memory, at no cost in time.
_LEAN = ("core.packedGitWindowSize=1m", "core.packedGitLimit=8m", "core.deltaBaseCacheLimit=8m")


def search(
    repo: Repository, commit: str, defined: Collection[str], mentioned: Collection[str], pathspecs: Collection[str]
) -> dict[str, list[str]]:
    """For each name, the files that seem to define or set it (for `defined`) or hold it at all (for `mentioned`)."""
    patterns = [rf"{_any_of(mentioned)}(?!\w)"] if mentioned else []
    patterns += [rf"(?={_any_of(defined)}(?!\w))(?:{_DEFINED})"] if defined else []
    if not patterns:
        return {}
    try:
        output = _grep(repo, ["-P", "-e", rf"\b(?:{'|'.join(patterns)})"], commit, pathspecs)
    except GitError:
        # Some builds of git have no Perl patterns. Plain words are slower and find more than is needed.
        words = (word for name in sorted({*defined, *mentioned}) for word in ("-e", name))
        output = _grep(repo, ["-F", "-w", *words], commit, pathspecs)
    found = defaultdict(list)
    for path, name in sorted(set(re.findall(rb"[^:]*:([^\0]*)\0(.*)\n", output))):
        found[name.decode(errors="replace")].append(path_text(path))
    return found


def _grep(repo: Repository, pattern: list[str], commit: str, pathspecs: Collection[str]) -> bytes:
    try:
        return repo.read("grep", *_OPTIONS, *pattern, commit, "--", *pathspecs, settings=_LEAN, env={"LC_ALL": "C"})
    except GitError as error:
        if error.status == _NO_MATCH:
            return b""
        raise


def _any_of(words: Iterable[str]) -> str:
    """A pattern shaped as a tree of prefixes, so that hundreds of words cost little more than one."""
    branches = []
    for first, group in groupby(sorted(words), key=lambda word: word[:1]):
        rests = [word[1:] for word in group]
        branches.append(first + (rests[0] if len(rests) == 1 else _any_of(rests)))
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
