"""What a file defines, and where."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from cervello_tui.syntax.grammars import Language, language_of, parse, query

if TYPE_CHECKING:
    from tree_sitter import Node

#: A `block` adds methods to a type that is defined elsewhere, as Rust's `impl` does.
Kind = Literal["function", "type", "value", "block"]
_KINDS: tuple[Kind, ...] = ("function", "type", "block", "value")

# The grammars' own tags queries miss constants, fields, and TypeScript's plain functions.
_PYTHON = """
(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @type
(module (expression_statement (assignment left: (identifier) @name) @value))
(class_definition body: (block (expression_statement (assignment left: (identifier) @name) @value)))
"""
_SCRIPT = """
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: (_) @name) @function
(class_declaration name: (_) @name) @type
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression)]) @function
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression)]) @function
(assignment_expression left: (member_expression property: (_) @name)
    right: [(arrow_function) (function_expression)]) @function
(program (_ (variable_declarator name: (identifier) @name) @value))
(export_statement (_ (variable_declarator name: (identifier) @name) @value))
"""
_TYPESCRIPT = f"""{_SCRIPT}
(abstract_class_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(method_signature name: (_) @name) @function
(abstract_method_signature name: (_) @name) @function
(public_field_definition name: (_) @name) @value
(interface_body (property_signature name: (_) @name) @value)
"""
_GO = """
(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name) @function
(method_elem name: (_) @name) @function
(type_spec name: (_) @name) @type
(type_alias name: (_) @name) @type
(field_declaration name: (_) @name) @value
(source_file (const_declaration (const_spec name: (identifier) @name) @value))
(source_file (var_declaration (var_spec name: (identifier) @name) @value))
(source_file (var_declaration (var_spec_list (var_spec name: (identifier) @name) @value)))
"""
_RUST = """
(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(macro_definition name: (_) @name) @function
(struct_item name: (_) @name) @type
(enum_item name: (_) @name) @type
(trait_item name: (_) @name) @type
(type_item name: (_) @name) @type
(impl_item type: (_) @name) @block
(mod_item name: (_) @name body: (_)) @block
(const_item name: (_) @name) @value
(static_item name: (_) @name) @value
(field_declaration name: (_) @name) @value
(enum_variant name: (_) @name) @value
"""
_DEFINITIONS: dict[Language, str] = {
    "python": _PYTHON,
    "javascript": f"{_SCRIPT}(field_definition property: (_) @name) @value",
    "typescript": _TYPESCRIPT,
    "tsx": _TYPESCRIPT,
    "go": _GO,
    "rust": _RUST,
}
_WRAPPERS = frozenset(
    {"decorated_definition", "export_statement", "expression_statement", "lexical_declaration"}
    | {"variable_declaration", "type_declaration", "const_declaration", "var_declaration"}
)
_PREAMBLES = frozenset({"comment", "line_comment", "block_comment", "attribute_item", "decorator"})


class Symbol(NamedTuple):
    name: str
    #: The names around it, such as `Ledger` for a method. Empty at the top of a file.
    owner: str
    kind: Kind
    #: Its first line, with the comments and decorators above it.
    start_line: int
    #: The line that names it.
    line: int
    end_line: int

    @property
    def qualified(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name


def symbols_of(path: str, source: bytes) -> list[Symbol]:
    """In the file's order, each before those inside it. Empty where there is no grammar for the file."""
    if (language := language_of(path)) is None or (tree := parse(path, source)) is None:
        return []
    from tree_sitter import QueryCursor

    matches = QueryCursor(query(language, _DEFINITIONS[language])).matches(tree.root_node)
    # A function that is bound to a name also matches as a value; the earlier pattern wins.
    by_name = {found["name"][0].start_byte: found for _, found in sorted(matches, key=lambda match: -match[0])}
    symbols: list[Symbol] = []
    around: list[tuple[int, str]] = []
    for _, found in sorted(by_name.items()):
        kind = next(kind for kind in _KINDS if kind in found)
        node, name = found[kind][0], found["name"][0]
        while around and around[-1][0] <= name.start_byte:
            around.pop()
        owner = _bare(found["owner"][0]) if "owner" in found else around[-1][1] if around else ""
        end_line = node.end_point[0] + bool(node.end_point[1])
        symbols.append(Symbol(_bare(name), owner, kind, _first_line(node), name.start_point[0] + 1, end_line))
        # Go's `a, b int` is one node with two names, and neither is inside the other.
        if kind != "value" or language != "go":
            around.append((node.end_byte, symbols[-1].qualified))
    return symbols


def innermost(symbols: Sequence[Symbol], last_line: int) -> list[Symbol | None]:
    """The smallest symbol around each line, by line number."""
    found: list[Symbol | None] = [None] * (last_line + 1)
    for symbol in symbols:
        end = min(symbol.end_line, last_line) + 1
        found[symbol.start_line : end] = [symbol] * (end - symbol.start_line)
    return found


def _bare(name: "Node") -> str:
    """`Ledger` for `*Ledger[T]` or `&Ledger<T>`."""
    return (name.text or b"").decode(errors="replace").lstrip("*&#").partition("<")[0].partition("[")[0]


def _first_line(node: "Node") -> int:
    while (parent := node.parent) and parent.type in _WRAPPERS:
        if parent.type != "decorated_definition" and parent.start_point[0] < node.start_point[0]:
            break
        node = parent
    row = node.start_point[0]
    above = node.prev_named_sibling
    # Python's grammar puts the comments that open a block before the block.
    if above is None and node.parent and node.parent.type == "block":
        above = node.parent.prev_named_sibling
    while above and above.type in _PREAMBLES and above.end_point[0] + bool(above.end_point[1]) >= row:
        before = above.prev_named_sibling
        # A comment at the end of a line of code belongs to that code.
        if before and before.end_point[0] == above.start_point[0] and before.end_point[1]:
            break
        row, above = above.start_point[0], before
    return row + 1
