"""The one place that loads tree-sitter and its grammars, each on first use."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import tree_sitter

Language = Literal["python", "javascript", "typescript", "tsx", "go", "rust"]

_EXTENSIONS: dict[Language, tuple[str, ...]] = {
    "python": ("py", "pyi", "pyw"),
    "javascript": ("js", "jsx", "mjs", "cjs"),
    "typescript": ("ts", "mts", "cts"),
    "tsx": ("tsx",),
    "go": ("go",),
    "rust": ("rs",),
}
_PIECE = 1024
_BY_EXTENSION = {extension: language for language, extensions in _EXTENSIONS.items() for extension in extensions}
#: TypeScript's own query only adds to JavaScript's.
_HIGHLIGHTS: dict[Language, tuple[tuple[str, str], ...]] = {
    "javascript": (("javascript", "highlights"), ("javascript", "highlights-jsx")),
    "typescript": (("javascript", "highlights"), ("typescript", "highlights")),
    "tsx": (("javascript", "highlights"), ("javascript", "highlights-jsx"), ("typescript", "highlights")),
}


def language_of(path: str) -> Language | None:
    """None where there is no grammar for the file."""
    _, dot, extension = path.rpartition(".")
    return _BY_EXTENSION.get(extension.lower()) if dot else None


def parse(path: str, source: bytes, *, in_pieces: bool = False) -> "tree_sitter.Tree | None":
    """The file's syntax tree, or None where there is no grammar for it. Safe on any thread.

    The parser holds the interpreter until it is done, unless it is fed `in_pieces`, between which other threads run.
    """
    if (language := language_of(path)) is None:
        return None
    from tree_sitter import Parser

    parser = Parser(_grammar(language))
    return parser.parse(lambda start, _: source[start : start + _PIECE]) if in_pieces else parser.parse(source)


@cache
def query(language: Language, source: str) -> "tree_sitter.Query":
    from tree_sitter import Query

    return Query(_grammar(language), source)


@cache
def highlights_query(language: Language) -> "tree_sitter.Query":
    files = (
        Path(import_module(f"tree_sitter_{package}").__path__[0], "queries", f"{name}.scm")
        for package, name in _HIGHLIGHTS.get(language, ((language, "highlights"),))
    )
    return query(language, "\n".join(file.read_text(encoding="utf-8") for file in files))


@cache
def _grammar(language: Language) -> "tree_sitter.Language":
    import tree_sitter

    if language in ("typescript", "tsx"):
        return tree_sitter.Language(getattr(import_module("tree_sitter_typescript"), f"language_{language}")())
    return tree_sitter.Language(import_module(f"tree_sitter_{language}").language())
