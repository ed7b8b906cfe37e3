"""Context for files with no grammar: the lines around an edit, and where its rarer names stand elsewhere."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from cervello_tui.domain.diff import merge_ranges
from cervello_tui.retrieval.edits import Edit
from cervello_tui.retrieval.names import WORD
from cervello_tui.retrieval.snippet import Passage
from cervello_tui.retrieval.source import Source

_AROUND_EDIT = 15
#: How far up to look for the line that opens the block around an edit.
_OPENER_WITHIN = 80
_PER_NAME = 4
#: A telling name is made of several words, or is called. Prose and keywords are neither.
_COMPOUND = re.compile(r"[a-z][A-Z]|[A-Za-z]_[A-Za-z]")
_CALLED = re.compile(r"\b(\w{4,})\(")
_DEFINING = (
    r"^\s*(?:(?!return\b|new\b|else\b|await\b|throw\b)[\w#<>\[\],*&.:]+\s+)+[*&]?{0}\b|^\s*[\"']?{0}[\"']?\s*[:=]"
)


def telling_names(edit: Edit) -> list[str]:
    """Those on the edit's lines, and on the lines that open the blocks around them."""
    openers = (line for span in _spans(edit) for line in _openers(edit.source.lines, span.start))
    text = "\n".join([edit.text, *openers])
    called = set(_CALLED.findall(text))
    return [word for word in dict.fromkeys(WORD.findall(text)) if word in called or _COMPOUND.search(word)]


def passages(edits: Sequence[Edit], sources: Sequence[Source], spread: Mapping[str, int]) -> Iterator[Passage]:
    wanted = {name for edit in edits for name in telling_names(edit) if name in spread}
    for edit in edits:
        for span in _spans(edit):
            yield Passage(1, edit.source, [range(span.start - _AROUND_EDIT, span.start)], "above the change")
            yield Passage(0.7, edit.source, [range(span.stop, span.stop + _AROUND_EDIT)], "below the change")
    edited = {(edit.source.path, line) for edit in edits for line in edit.lines}
    places: dict[str, list[tuple[Source, int]]] = defaultdict(list)
    for source in sources if wanted else ():
        for number, text in enumerate(source.lines, 1):
            if (source.path, number) not in edited:
                for name in wanted.intersection(WORD.findall(text)):
                    places[name].append((source, number))
    for name in sorted(places):
        defining = re.compile(_DEFINING.format(name))
        found = [(bool(defining.match(source.lines[line - 1][:200])), source, line) for source, line in places[name]]
        rarity = spread[name] ** -0.5
        for rank, (defines, source, line) in enumerate(sorted(found, key=lambda place: not place[0])[:_PER_NAME], 1):
            if defines:
                yield Passage(rarity / rank, source, [range(line - 3, line + 15)], f"seems to define {name}")
            else:
                yield Passage(rarity / rank / 2, source, [range(line - 3, line + 4)], f"mentions {name}")


def _spans(edit: Edit) -> list[range]:
    return merge_ranges([range(line, line + 1) for line in edit.lines])


def _openers(lines: Sequence[str], line: int) -> Iterator[str]:
    """Going up from a line, each one that is indented less than the last."""
    depth = len(lines[line - 1]) - len(lines[line - 1].lstrip())
    for text in reversed(lines[max(0, line - _OPENER_WITHIN) : line - 1]):
        if WORD.search(text) and (indent := len(text) - len(text.lstrip())) < depth:
            depth = indent
            yield text
