"""Which files of a part need no second reading, after an edit to other files of the change.

A finding in one file can rest on another. So a file is read again if it may have to do with an edited file, or with
another file of its part that is read again. In doubt, it is.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from cervello_tui.domain.change import Checkpoint, FileChange
from cervello_tui.domain.text import decode
from cervello_tui.identity.layout import Layout
from cervello_tui.review.parts import Part

#: Documents name much of the code, and nothing in it depends on them.
_PROSE = (".md", ".rst", ".adoc")
_WORD = re.compile(r"\w+")
_COMPOUND = re.compile(r"[^\W_]_[^\W_]|[a-z][A-Z]")
#: A name that is given a value: at the margin of code, or anywhere in a file of settings.
_GLOBAL = re.compile(r"(?m)^(?:export )?(\w+) ?[:=]")
_SETTING = re.compile(r"""(?m)^[ \t"'-]{0,80}(\w+)["' ]{0,8}[:=]""")


class _Names(NamedTuple):
    #: What others would call it by: its own name, what it defines, and the long names on its changed lines.
    own: set[str]
    words: set[str]


class Reuse:
    def __init__(self, now: Checkpoint, before: Checkpoint, read: Collection[str], parts: Sequence[Part]) -> None:
        """`read` holds the files that the reviewer finished in `before`, which has the same base."""
        same = {file.path for file in {*now.included} & {*before.included}}
        shares = Counter(excerpt.file.path for part in parts for excerpt in part)
        # A file in several parts has findings that cannot be told apart by part.
        self._settled = {path for path in same.intersection(read) if shares[path] == 1}
        edited = (file for side in (now, before) for file in side.included if file.path not in same)
        self._edited = _joined(map(_names, edited if self._settled else ()))

    def to_read(self, part: Part) -> Part:
        """The part, less the files whose earlier findings stand."""
        if self._settled.isdisjoint(excerpt.file.path for excerpt in part):
            return part
        names = {excerpt.file.path: _names(excerpt.file) for excerpt in part}
        owners, users = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
        for path, (own, words) in names.items():
            for index, listed in ((owners, own), (users, words)):
                for word in listed:
                    index[word].append(path)
        again = names.keys() - self._settled
        waiting = [self._edited, *(names[path] for path in again)]
        while waiting:
            own, words = waiting.pop()
            linked = {path for word in own for path in users.pop(word, ())}
            linked |= {path for word in words for path in owners.pop(word, ())}
            waiting += [names[path] for path in linked - again]
            again |= linked
        return tuple(excerpt for excerpt in part if excerpt.file.path in again)


def _joined(several: Iterable[_Names]) -> _Names:
    joined = _Names(set(), set())
    for own, words in several:
        joined.own.update(own)
        joined.words.update(words)
    return joined


def _names(file: FileChange) -> _Names:
    if file.path.lower().endswith(_PROSE):
        return _Names(set(), set())
    body = decode(file.body())
    changed = "\n".join(row for row in body.split("\n") if row.startswith(("+", "-")))
    own = {word for word in _WORD.findall(changed) if _COMPOUND.search(word)}
    for path in map(PurePosixPath, (file.path, file.old_path or file.path)):
        own.update(_WORD.findall(path.parent.name if path.stem in ("__init__", "index", "mod") else path.stem))
    for content in (file.content("old"), file.content("new")):
        defined = set(_WORD.findall(" ".join(Layout(content).extents)))
        own.update(defined, (_GLOBAL if defined else _SETTING).findall(decode(content)))
    return _Names({name for name in own if not name.startswith("__")}, set(_WORD.findall(body)))
