"""The way in: from lines under review to the snippets that go with them."""

import threading
from collections.abc import Collection, Mapping
from pathlib import Path

from cervello_tui.checkpoint.tree import Tree
from cervello_tui.retrieval import plain_text, ranking
from cervello_tui.retrieval.cache import Cache
from cervello_tui.retrieval.candidates import candidates
from cervello_tui.retrieval.edits import edits_in
from cervello_tui.retrieval.library import Library
from cervello_tui.retrieval.snippet import Snippet, pack


class Retriever:
    """Keep one for each checkpoint: it remembers the files that it has read. Threads may share it."""

    def __init__(self, tree: Tree, cache_directory: Path) -> None:
        self.tree = tree
        self._library = Library(tree, Cache(cache_directory))
        self._lock = threading.Lock()

    def for_lines(
        self,
        lines: Mapping[str, Collection[int]],
        budget_tokens: int,
        shown: Mapping[str, Collection[int]] | None = None,
    ) -> list[Snippet]:
        """What helps most in judging these new-side lines, best first, leaving out them and the lines in `shown`.

        The answer depends on the checkpoint and the arguments alone, never on earlier calls or the cache.
        """
        if budget_tokens <= 0:
            return []
        with self._lock:
            edits = [edit for path in sorted(lines) for edit in edits_in(self._library, path, set(lines[path]))]
            if not edits:
                return []
            sources, spread = candidates(self._library, edits)
            code = [edit for edit in edits if edit.source.family]
            text = [edit for edit in edits if not edit.source.family]
            passages = [*(ranking.passages(code, sources) if code else ()), *plain_text.passages(text, sources, spread)]
            shown = shown or {}
            return pack(
                passages,
                budget_tokens,
                {path: {*lines.get(path, ()), *shown.get(path, ())} for path in {*lines, *shown}},
            )
