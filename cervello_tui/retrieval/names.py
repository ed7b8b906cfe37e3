"""What can be read from names alone: references, the words in them, and which files belong together."""

import re
import sys
from functools import lru_cache
from typing import NamedTuple

from cervello_tui.syntax.grammars import language_of

WORD = re.compile(r"[^\W\d]\w*")
_CHAIN = re.compile(r"\.?\b[^\W\d]\w*(?:(?:[?!]?\.|::)[^\W\d]\w*)*")
#: What follows a field that is being written. git's patterns and Python's both read it.
WRITTEN = r"(?:\[[^\]\n]{0,80}\])?(?: ?[-+*|]?=(?!=)|\+\+|\.(?:append|add|push|insert|extend|update|pop|remove)\()"
_WRITE = re.compile(rf"\.(\w+){WRITTEN}")
_TERM = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])")
_TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__|specs?|testdata)/|(?:^|/)(?:test_|conftest\.)|[._](?:test|spec)\.|Tests?\.\w+$"
)
_VENDORED = re.compile(r"(?:^|/)(?:_?vendor|node_modules|third_party|site-packages)/")
#: A file with one of these names is imported by its folder's name.
_FOLDER_FILES = ("__init__", "index", "mod", "lib")
SELF = ("self", "this", "cls", "Self")
CONSTRUCTORS = ("__init__", "__post_init__", "constructor")


class Reference(NamedTuple):
    #: What stands before the dot: empty for a bare name, and `?` for an expression.
    qualifier: str
    name: str


def references(text: str) -> list[Reference]:
    """Each reference once, in order. Comments and strings count: they often name what the code relies on."""
    return _in_chains(_CHAIN.findall(text))


def references_to(name: str, lines: list[str]) -> list[Reference]:
    """Those of `references` that have this name, at a fraction of the cost. None spans two lines."""
    chains = [chain for line in lines if name in line for chain in _CHAIN.findall(line) if name in chain]
    return [reference for reference in _in_chains(chains) if reference.name == name]


def _in_chains(chains: list[str]) -> list[Reference]:
    return list(dict.fromkeys(reference for chain in dict.fromkeys(chains) for reference in _links(chain)))


@lru_cache(maxsize=1 << 12)
def _links(chain: str) -> tuple[Reference, ...]:
    names = WORD.findall(chain)
    return tuple(map(Reference, ["?" if chain[0] == "." else "", *names], names))


@lru_cache(maxsize=1 << 12)
def terms(name: str) -> tuple[str, ...]:
    """The plain words inside a name, singular: `binding` and `store` for `BindingStore` or `bindings_store`."""
    return tuple([sys.intern(term.lower().removesuffix("s")) for term in _TERM.findall(name)])


def sets(text: str, field: str) -> bool:
    """Whether the code seems to assign to a field of this name, or to alter what it holds."""
    return any(match[1] == field for match in _WRITE.finditer(text))


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


@lru_cache(maxsize=1 << 13)
def is_vendored(path: str) -> bool:
    return bool(_VENDORED.search(path))


@lru_cache(maxsize=1 << 13)
def family(path: str) -> str | None:
    """Languages of one family call each other. None where there is no grammar."""
    language = language_of(path)
    return "javascript" if language in ("typescript", "tsx") else language


def folder(path: str) -> str:
    return path.rpartition("/")[0]


def stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0].replace("-", "_")


@lru_cache(maxsize=1 << 13)
def module(path: str) -> tuple[str, str]:
    """The last two names in an import of this file: its package's, and its own."""
    *_, outer, inner = ["", "", *folder(path).replace("-", "_").split("/")]
    return (outer, inner) if stem(path) in _FOLDER_FILES or path.endswith(".go") else (inner, stem(path))


def nearness(first: str, second: str) -> float:
    """From 0 to 1 (the same folder): how much of their way from the root two files share."""
    return _nearness(first[: first.rfind("/") + 1], second[: second.rfind("/") + 1])


@lru_cache(maxsize=1 << 13)
def _nearness(first: str, second: str) -> float:
    folders = first.split("/")[:-1], second.split("/")[:-1]
    shared = 0
    for one, other in zip(*folders, strict=False):
        if one != other:
            break
        shared += 1
    return (shared + 1) / (max(map(len, folders)) + 1)
