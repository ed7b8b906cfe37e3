"""Walking syntax trees, in terms that hold for Python, JavaScript and TypeScript alike."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from cervello_tui.domain.text import decode

if TYPE_CHECKING:
    from tree_sitter import Node

FUNCTIONS = frozenset(
    {"function_definition", "lambda", "function_declaration", "function_expression", "arrow_function"}
    | {"method_definition", "generator_function", "generator_function_declaration"}
)


def parts(node: "Node") -> list["Node"]:
    return [child for child in node.named_children if child.type != "comment"]


def walk(node: "Node") -> Iterator["Node"]:
    """The node and all below it, in the file's order."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(parts(node))


def ancestors(node: "Node") -> Iterator["Node"]:
    while parent := node.parent:
        yield (node := parent)


def root_of(node: "Node") -> "Node":
    return [node, *ancestors(node)][-1]


def function_around(node: "Node") -> "Node | None":
    return next((parent for parent in ancestors(node) if parent.type in FUNCTIONS), None)


def text(node: "Node | None") -> str:
    return decode(node.text or b"") if node else ""


def lines(node: "Node") -> range:
    return range(node.start_point[0] + 1, node.end_point[0] + 2)
