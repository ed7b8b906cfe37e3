"""Picks the few files to parse out of the whole repository."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from cervello_tui.retrieval import names, plain_text
from cervello_tui.retrieval.edits import Edit
from cervello_tui.retrieval.library import Library
from cervello_tui.retrieval.source import Source
from cervello_tui.syntax.symbols import Symbol

_MAX_NAMES = 300
#: Files and bytes to read for what the change touches itself, and then for what those files import.
_FIRST_ROUND = (40, 800_000)
_SECOND_ROUND = (10, 150_000)
#: A line or two get this share of those files, and the share grows with each further line.
_LEAST_SHARE, _FULL_AT_LINES = 0.25, 80
#: Files kept for each name: a name that is everywhere says nothing about any one of them.
_PER_NAME = 8
_SHORT_NAME = 5
#: A called name, a member, a type or a constant, as against a local variable or a word of a comment.
_DEFINED_ELSEWHERE = re.compile(r"\b[^\W\d]\w+(?=[(!{])|(?<=[.:])[^\W\d]\w+|\b[A-Z]\w+")


class Candidates(NamedTuple):
    sources: list[Source]
    #: How many files of the repository hold each name that was looked for.
    spread: dict[str, int]


def candidates(library: Library, edits: Sequence[Edit]) -> Candidates:
    changed = {edit.source.path: edit.source for edit in edits}
    defined, mentioned = _wanted(edits)
    hits = library.search(defined.keys() - mentioned.keys(), mentioned, changed)
    scores: dict[str, float] = defaultdict(float)
    # Common names are in the same files, which may be most of the repository.
    may_call, closeness = cache(_may_call), cache(Source.closeness)
    for name, paths in hits.items():
        if asker := mentioned.get(name) or defined.get(name):
            likelihood = partial(may_call if name in mentioned else closeness, asker)
            for path in heapq.nlargest(_PER_NAME, paths, key=likelihood):
                scores[path] += likelihood(path) / min(len(paths), 2 * _PER_NAME) ** 0.5
    for source in changed.values():
        for path in _imports(library, source):
            scores[path] += source.closeness(path) / 2
        for path in heapq.nlargest(2, library.tests.get(names.stem(source.path), ()), key=source.closeness):
            scores[path] += 0.5
    share = min(1, _LEAST_SHARE + sum(len(edit.lines) or 1 for edit in edits) / _FULL_AT_LINES)
    sources = library.read([*changed, *_best(library, scores, changed, *_FIRST_ROUND, share)])

    further: dict[str, float] = defaultdict(float)
    for source in sources:
        for path in _imports(library, source):
            further[path] += scores.get(source.path, 0) * source.closeness(path)
    sources += library.read(_best(library, further, [source.path for source in sources], *_SECOND_ROUND, share))
    return Candidates(sources, {name: len(paths) for name, paths in hits.items()})


def _wanted(edits: Sequence[Edit]) -> tuple[dict[str, Source], dict[str, Source]]:
    """The names whose definitions are wanted, and those whose every mention is; each with a file that asks."""
    used: list[tuple[str, Source]] = []
    altered: list[tuple[str, Source]] = []
    for edit in edits:
        if not edit.source.family:
            altered += [(name, edit.source) for name in plain_text.telling_names(edit)]
            continue
        used += [(name, edit.source) for name in _DEFINED_ELSEWHERE.findall(edit.text)]
        if edit.unit and not edit.source.is_test:
            altered += [(_known_by(symbol), edit.source) for symbol in edit.symbols]
    return _commonest(used), _commonest(altered)


def _known_by(symbol: Symbol) -> str:
    """A method such as `get` is named everywhere. The files that call this one name its type too."""
    is_common = symbol.owner and len(symbol.name) <= _SHORT_NAME and symbol.name.isalpha()
    return symbol.owner.rpartition(".")[2] if is_common else symbol.name


def _may_call(source: Source, path: str) -> float:
    return 0.02 if names.is_vendored(path) else 0.4 + 0.6 * names.nearness(source.path, path)


def _commonest(asked: list[tuple[str, Source]]) -> dict[str, Source]:
    askers = dict(reversed(asked))
    counts = Counter(name for name, _ in asked if len(name) <= 100 and names.WORD.fullmatch(name))
    return {name: askers[name] for name, _ in counts.most_common(_MAX_NAMES)}


def _imports(library: Library, source: Source) -> list[str]:
    """For each name in the file's imports, the likeliest file of that name."""
    found = []
    for name in sorted(source.imported):
        paths = [path for path in library.modules.get(name, ()) if names.family(path) == source.family]
        # A Go import names a folder, and the search finds the right files in it.
        if paths and source.family != "go":
            found.append(max(paths, key=lambda path: (source.closeness(path), names.nearness(source.path, path))))
    return found


def _best(
    library: Library, scores: Mapping[str, float], have: Iterable[str], files: int, size: int, share: float
) -> list[str]:
    chosen: list[str] = []
    for path in sorted(scores.keys() - set(have), key=lambda path: (-scores[path], path)):
        if len(chosen) < files * share and library.size(path) <= size:
            size -= library.size(path)
            chosen.append(path)
    return chosen
