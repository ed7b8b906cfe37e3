"""What a model is told about a finding, to test it or to fix it."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from cervello_tui.checkpoint.tree import Tree
from cervello_tui.domain.finding import Finding
from cervello_tui.domain.masking import mask_text
from cervello_tui.domain.text import decode, split_lines
from cervello_tui.providers.prompts import estimate_tokens, fence
from cervello_tui.reproduce.reproduction import runner_of
from cervello_tui.retrieval.names import is_test
from cervello_tui.retrieval.retriever import Retriever

#: More context than this distracts more than it helps.
_MAX_TOKENS = 12_000
_MAX_LINE = 400
_EXAMPLE_LINES = 40


@dataclass(frozen=True)
class Briefing:
    text: str
    #: The files that it shows, in whole or in part.
    paths: frozenset[str]


def brief(finding: Finding, tree: Tree, retriever: Retriever, tokens: int, *, with_example: bool) -> Briefing:
    """The finding, as much of the cited file as fits in half the room, and related code in the rest."""
    tokens = min(tokens, _MAX_TOKENS)
    path, start, end = finding.location
    said = "\n".join((str(finding.location), finding.title, finding.explanation, finding.suggestion)).strip()
    lines = split_lines(decode(tree.read([path])[path]))
    shown = _window(lines, start, end, tokens // 2)
    code = "\n".join(f"{number} {lines[number - 1][:_MAX_LINE].rstrip()}" for number in shown)
    sections = [fence("finding", abridged(said, tokens // 8)), fence("code", code, path=path)]
    if with_example and (example := _example(tree, path)):
        opening = split_lines(decode(tree.read([example]).get(example, b"")))[:_EXAMPLE_LINES]
        sections.append(fence("start of an existing test", abridged("\n".join(opening), tokens // 8), path=example))
    left = tokens - sum(map(estimate_tokens, sections))
    snippets = retriever.for_lines({path: range(start, end + 1)}, left, {path: shown})
    if snippets:
        sections.append(fence("related code", "".join(snippet.render() for snippet in snippets).rstrip()))
    return Briefing("\n\n".join(sections), frozenset({path, *(snippet.location.path for snippet in snippets)}))


def abridged(text: str, tokens: int) -> str:
    """Masked, with its middle left out if it is too long."""
    text = mask_text(text)
    if (size := estimate_tokens(text)) <= tokens:
        return text
    half = max(1, len(text) * tokens // size // 2)
    return f"{text[:half]}\n[…]\n{text[-half:]}"


def _window(lines: list[str], start: int, end: int, tokens: int) -> range:
    """The lines nearest the cited ones that fit."""
    first = last = start
    for number in sorted(range(1, len(lines) + 1), key=lambda number: max(start - number, number - end, 0)):
        if (tokens := tokens - estimate_tokens(lines[number - 1][:_MAX_LINE]) - 1) < 0:
            break
        first, last = min(first, number), max(last, number)
    return range(first, last + 1)


def _example(tree: Tree, cited: str) -> str | None:
    """A test that shows how this project imports its code and sets it up: the cited file's own, if it has one."""
    stem = PurePosixPath(cited).stem
    tests = [path for path in tree.paths() if is_test(path) and runner_of(path) == runner_of(cited) and path != cited]
    return min(tests, key=lambda path: (stem not in PurePosixPath(path).name, "__init__" in path, path), default=None)
