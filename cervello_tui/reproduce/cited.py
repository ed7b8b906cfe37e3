"""What it means to run the cited lines, which may be half a statement, a signature or a comment."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from cervello_tui.domain.finding import Location
from cervello_tui.domain.text import decode
from cervello_tui.reproduce.nodes import FUNCTIONS, lines, parts
from cervello_tui.syntax.grammars import parse

if TYPE_CHECKING:
    from tree_sitter import Node

_BLOCKS = frozenset({"module", "block", "program", "statement_block"})
_BRANCHES = frozenset({"elif_clause", "except_clause", "catch_clause"})
#: These leave no trace when they are reached.
_SILENT = frozenset(
    {"global_statement", "nonlocal_statement", "hash_bang_line", "interface_declaration", "type_alias_declaration"}
    | {"function_declaration", "generator_function_declaration"}
)
#: The list travels in an environment variable.
_MAX_STATEMENTS = 2000


class Statement(NamedTuple):
    #: Its own lines: for an `if`, those before its body.
    first_line: int
    last_line: int
    in_function: bool
    #: Where it starts, in UTF-16 units, as V8 counts.
    offset: int


class _Found(NamedTuple):
    node: "Node"
    own_lines: range
    function: "Node | None"


def statements(location: Location, source: bytes) -> list[Statement]:
    """The statements of which a reproduction must run at least one.

    Importing a file runs its `def` lines, so those never count: a cited signature or comment stands for its function.
    """
    source = source.removeprefix(b"\xef\xbb\xbf")
    tree = parse(location.path, source)
    found = list(_statements(tree.root_node)) if tree else []

    def cited(span: range) -> bool:
        return span.start <= location.end_line and location.start_line < span.stop

    in_cited_function = [item for item in found if item.function and cited(_with_decorators(item.function))]
    chosen = (
        [item for item in in_cited_function if cited(item.own_lines)]
        or in_cited_function
        or [item for item in found if cited(item.own_lines)]
        or [item for item in found if not item.function]
    )
    result, position, offset = [], 0, 0
    for node, span, function in chosen[:_MAX_STATEMENTS]:
        offset += len(decode(source[position : node.start_byte]).encode("utf-16-le")) // 2
        position = node.start_byte
        result.append(Statement(span[0], span[-1], function is not None, offset))
    return result


def _statements(root: "Node") -> Iterator[_Found]:
    waiting: list[tuple[Node, bool, Node | None]] = [(root, False, None)]
    while waiting:
        node, is_statement, function = waiting.pop()
        if is_statement and node.type not in _BLOCKS | _SILENT and not _is_docstring(node):
            yield _Found(node, _own_lines(node), function)
        bodies = node.children_by_field_name("body") if node.type in FUNCTIONS or "switch_" in node.type else []
        # In JavaScript a branch needs no braces.
        bare = node.children_by_field_name("consequence") if node.type == "if_statement" else []
        for child in reversed(parts(node)):
            starts = node.type in _BLOCKS or child.type in _BRANCHES or child in bodies or child in bare
            inside = node if node.type in FUNCTIONS and child in bodies else function
            waiting.append((child, starts and child.type != "switch_body", inside))


def _own_lines(node: "Node") -> range:
    span = lines(node)
    inner = node.child_by_field_name("definition") or node
    body = inner.child_by_field_name("consequence") or inner.child_by_field_name("body")
    body = body or next((child for child in parts(inner) if child.type in _BLOCKS), None)
    if body is None or body.prev_sibling is None:
        return span
    return range(span.start, max(span.start + 1, lines(body.prev_sibling).stop))


def _is_docstring(node: "Node") -> bool:
    return node.type == "expression_statement" and [child.type for child in parts(node)] == ["string"]


def _with_decorators(function: "Node") -> range:
    parent = function.parent
    return lines(parent if parent and parent.type == "decorated_definition" else function)
