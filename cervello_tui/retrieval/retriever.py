"""The way in: from lines under review to the snippets that go with them."""

import threading
from collections.abc import Collection, Mapping

from cervello_tui.checkpoint.cache import Cache
from cervello_tui.checkpoint.tree import Tree
from cervello_tui.retrieval import plain_text, ranking
from cervello_tui.retrieval.candidates import candidates
from cervello_tui.retrieval.edits import edits_in
from cervello_tui.retrieval.library import Library
from cervello_tui.retrieval.snippet import Snippet, pack, quote


class Retriever:
    """Keep one for each checkpoint: it remembers the files that it read last. Threads may share it."""

    def __init__(self, tree: Tree, cache: Cache, kept_bytes: int) -> None:
        """Between questions it keeps `kept_bytes` of source, or all that the last one needed: the next is often near.

        With its indexes, source takes ten times its size.
        """
        self._least_kept = self._kept_bytes = kept_bytes
        self.tree = tree
        self._cache = cache
        self._library = Library(tree, self._cache)
        self._lock = threading.Lock()

    def for_lines(
        self,
        lines: Mapping[str, Collection[int]],
        budget_tokens: int,
        shown: Mapping[str, Collection[int]] | None = None,
    ) -> list[Snippet]:
        """What helps most in judging these new-side lines, leaving out those and the lines in `shown`.

        The answer depends on the checkpoint and the arguments alone, never on earlier calls or the cache.
        """
        if budget_tokens <= 0:
            return []
        asked = {path: set(lines[path]) for path in sorted(lines)}
        hidden = {path: {*lines.get(path, ()), *(shown or {}).get(path, ())} for path in {*lines, *(shown or {})}}
        with self._lock:
            plain = [sorted((path, sorted(found)) for path, found in each.items()) for each in (asked, hidden)]
            # Only places are cached. The text is read again, so the cache holds no code.
            places = self._cache.get(
                (self._library.id, budget_tokens, plain),
                lambda: [(*one.location, one.reason) for one in self._choose(asked, budget_tokens, hidden)],
            )
            sources = {source.path: source for source in self._library.read(place[0] for place in places)}
            snippets = [quote(sources[path], start, end, reason) for path, start, end, reason in places]
            self._library.trim(self._kept_bytes)
            return snippets

    def _choose(
        self, lines: Mapping[str, set[int]], budget_tokens: int, shown: Mapping[str, set[int]]
    ) -> list[Snippet]:
        self._library.read(lines)
        edits = [edit for path in lines for edit in edits_in(self._library, path, lines[path])]
        if not edits:
            return []
        sources, spread = candidates(self._library, edits)
        # The last question's files go before these are indexed.
        self._kept_bytes = max(self._least_kept, sum(source.size for source in sources))
        self._library.trim(self._kept_bytes)
        code = [edit for edit in edits if edit.source.family]
        text = [edit for edit in edits if not edit.source.family]
        passages = [*(ranking.passages(code, sources) if code else ()), *plain_text.passages(text, sources, spread)]
        return pack(passages, budget_tokens, shown)
