"""The checkpoint's files, read and parsed on demand."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from cervello_tui.checkpoint.cache import Cache
from cervello_tui.checkpoint.tree import Tree
from cervello_tui.domain.diff import Side
from cervello_tui.domain.text import digest
from cervello_tui.retrieval import names
from cervello_tui.retrieval.search import search
from cervello_tui.retrieval.source import Source
from cervello_tui.retrieval.word_index import WordIndex
from cervello_tui.syntax.grammars import language_of
from cervello_tui.syntax.symbols import Symbol, symbols_of

#: Lines this long on average are a bundler's or a generator's.
_MINIFIED = 200
#: A bigger file is searched as plain text: its syntax tree and indexes would take fifty times its size.
_PARSED_BYTES = 500_000


class Library:
    """Everything comes through `Tree`, so exclusions and masking apply to it."""

    def __init__(self, tree: Tree, cache: Cache) -> None:
        self.tree = tree
        self._cache = cache
        self._sources: dict[str, Source | None] = {}

    def read(self, paths: Iterable[str]) -> list[Source]:
        """Those that exist and may be shown, in the order asked for."""
        paths = list(dict.fromkeys(paths))
        missing = [path for path in paths if path not in self._sources]
        contents = self.tree.read(missing)
        for path in missing:
            content = contents.get(path, b"")
            readable = 0 < len(content) < _MINIFIED * (content.count(b"\n") + 10)
            self._sources[path] = self._source(path, content, "new") if readable else None
        self._sources |= {path: self._sources.pop(path) for path in paths}
        return [source for path in paths if (source := self._sources[path])]

    def trim(self, kept_bytes: int) -> None:
        """Forget the files that were read longest ago. Units are compared by identity, so never do this mid-ranking."""
        kept = 0
        for path, source in reversed(list(self._sources.items())):
            if source and kept > kept_bytes:
                del self._sources[path]
                source.forget()
            elif source:
                kept += source.size

    def old_side(self, path: str) -> Source:
        return self._source(path, self.tree.checkpoint.by_path[path].content("old"), "old")

    def size(self, path: str) -> int:
        return entry.size if (entry := self.tree.unchanged.get(path)) else self._changed.sizes.get(path, 0)

    def search(
        self, defined: Collection[str], mentioned: Collection[str], like: Collection[str]
    ) -> dict[str, list[str]]:
        """See `search`. Code is looked for among files of the same languages as those in `like`."""
        families = {names.family(path) for path in like}
        pathspecs = (
            [] if None in families else sorted(f"*.{end}" for end in self._ends if names.family(f".{end}") in families)
        )
        unchanged, base = self.tree.unchanged, self.tree.checkpoint.base
        found: dict[str, list[str]] = defaultdict(list)
        if base and unchanged:
            asked = (base, sorted(defined), sorted(mentioned), pathspecs)
            for name, paths in self._cache.get(asked, lambda: search(self.tree.repo, *asked)).items():
                found[name] = [path for path in paths if path in unchanged]
        for name in (*defined, *mentioned):
            found[name] += self._changed.holders(name)
        return {name: paths for name, paths in sorted(found.items()) if paths}

    @cached_property
    def id(self) -> str:
        """Names all that can be read: the checkpoint, less what the user's settings exclude today."""
        return digest(self.tree.checkpoint.id, self._paths)

    @cached_property
    def modules(self) -> dict[str, list[str]]:
        """Files with a grammar, by the name that imports them."""
        found = defaultdict(list)
        for path in self._paths:
            if names.family(path):
                found[names.module(path)[1]].append(path)
        return dict(found)

    @cached_property
    def tests(self) -> dict[str, list[str]]:
        """Test files, by the name of the file that they seem to test."""
        found = defaultdict(list)
        for path in self._paths:
            if ("est" in path or "spec" in path) and names.is_test(path):
                tested = names.stem(path).removeprefix("test_")
                for suffix in ("_test", "_spec", "Tests", "Test"):
                    tested = tested.removesuffix(suffix)
                found[tested].append(path)
        return dict(found)

    @cached_property
    def _paths(self) -> list[str]:
        return self.tree.paths()

    @cached_property
    def _ends(self) -> set[str]:
        return {path.rpartition(".")[2] for path in self._paths}

    @cached_property
    def _changed(self) -> WordIndex:
        return WordIndex(self.tree.checkpoint.included)

    def _source(self, path: str, content: bytes, side: Side) -> Source:
        if not (language := language_of(path)) or len(content) > _PARSED_BYTES:
            return Source(path, content, None)
        file = self.tree.checkpoint.by_path.get(path)
        key = (language, file.digest, side) if file else (language, self.tree.unchanged[path].blob)
        return Source(path, content, [Symbol(*row) for row in self._cache.get(key, lambda: symbols_of(path, content))])
