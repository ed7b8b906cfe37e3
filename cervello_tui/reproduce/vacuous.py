"""Spots an assertion that would fail whatever the project did, such as `assert False` after a call.

A failure counts if what is asserted, or whether the assertion is reached, can depend on something outside the test.
"""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from cervello_tui.reproduce.nodes import FUNCTIONS, ancestors, function_around, lines, parts, root_of, text, walk
from cervello_tui.syntax.grammars import parse

if TYPE_CHECKING:
    from tree_sitter import Node

_CALLS = frozenset({"call", "call_expression", "new_expression"})
_MUTABLE = _CALLS | FUNCTIONS | {"list", "dictionary", "set", "array", "object"}
_NAMES = frozenset({"identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"})
#: Built-ins whose result depends on their arguments alone.
_PURE = re.compile(
    r"abs|all|any|bool|dict|float|int|isinstance|len|list|max|min|object|print|range|repr|round|set|sorted|str|sum"
    r"|tuple|type|approx|math|Array|Boolean|JSON|Math|NaN|Number|Object|String|console|\w*(Error|Exception)"
)
#: The fields through which each kind of node gives a name a value.
_BINDS = {
    **dict.fromkeys(("assignment", "augmented_assignment", "for_statement", "for_in_clause"), "left"),
    **dict.fromkeys(("assignment_expression", "augmented_assignment_expression", "for_in_statement"), "left"),
    **dict.fromkeys(("variable_declarator", "named_expression"), "name"),
    **dict.fromkeys(FUNCTIONS, "parameters"),
    "update_expression": "argument",
    "as_pattern": "alias",
}
_PLAIN_BINDINGS = {"assignment": "right", "variable_declarator": "value"}
_IMPORTS = frozenset({"import_statement", "import_from_statement"})
_DEFINITIONS = frozenset({"function_definition", "function_declaration", "class_definition", "class_declaration"})
_TOOLS = re.compile(r"""(import|from) (pytest|math)\b|.*["'](node:)?assert(/strict)?["']""", re.DOTALL)
#: These let a helper reach something that it was not given.
_REACHING = _IMPORTS | {"global_statement", "nonlocal_statement", "this", "import", "assignment_pattern"}
_CHECK = re.compile(r"(?:(?:self|pytest|(?:t\.)?assert(?:\.strict)?|strict)\.)?(\w+)")
#: How many of a check's arguments decide it. The rest is its message.
_DECIDING = (
    (re.compile(r"fail|AssertionError"), 0),
    (re.compile(r"assert|strict|ok|ifError|throws|rejects|assert(True|False|IsNone|IsNotNone)"), 1),
    (re.compile(r"assert(Raises|Warns)Regex"), 3),
    (re.compile(r"(?i)(not)?(deep)?(strict)?equal|match|doesNotMatch|assert(?-i:[A-Z])\w+|raises"), 2),
)
_EXPECTS_ERROR = re.compile(r"\b(raises|warns|suppress|assertRaises\w*|assertWarns\w*)\(")
_CONDITIONS = ("condition", "subject", "right")
_BRANCHING = frozenset(
    {"if_statement", "elif_clause", "while_statement", "for_statement", "for_in_statement", "match_statement"}
    | {"switch_statement", "ternary_expression"}
)
_EXITS = frozenset({"return_statement", "continue_statement", "break_statement"})


def is_vacuous(path: str, source: str, stack: Sequence[int]) -> bool:
    """`stack` holds the test's lines that were running when it failed, the innermost last."""
    tree = parse(path, source.encode())
    if not tree or not stack:
        return False
    nodes = list(walk(tree.root_node))
    try:
        doomed = [node for node in nodes if stack[-1] in _head(node) and _is_doomed(node)]
        callers = [node for node in nodes if node.type in _CALLS and lines(node).start in stack[:-1]]
        return any(not any(map(_is_conditional, [node, *callers])) for node in doomed)
    except RecursionError:
        # An expression too deep to judge is no proof.
        return True


def _head(node: "Node") -> range:
    return lines(parts(node)[0] if node.type == "with_statement" else node)


def _deciders(node: "Node") -> list["Node"] | None:
    """The parts that decide whether this check fails. None where the node is no check."""
    if node.type == "assert_statement":
        return parts(node)[:1]
    if node.type in ("raise_statement", "throw_statement"):
        return [] if "AssertionError" in text(node) else None
    if node.type == "with_statement" and _EXPECTS_ERROR.search(text(parts(node)[0])):
        return parts(node)[1:]
    arguments = node.child_by_field_name("arguments")
    named = _CHECK.fullmatch(text(node.child_by_field_name("function")))
    if not named or not arguments or any(parent.type == "with_clause" for parent in ancestors(node)):
        return None
    if named[0] == named[1] and _origins(named[1], node):
        return None
    return next((parts(arguments)[:number] for names, number in _DECIDING if names.fullmatch(named[1])), None)


def _is_doomed(check: "Node") -> bool:
    deciders = _deciders(check)
    return deciders is not None and (_same(deciders) or all(_is_fixed(node, check) for node in deciders))


def _always_fails(node: "Node") -> bool:
    """Whether every way through it ends in a doomed check."""
    children = parts(node)
    if node.type == "if_statement":
        return children[-1].type == "else_clause" and all(map(_always_fails, children[1:]))
    if node.type == "try_statement":
        handlers = _handlers(node)
        others = [child for child in children if child not in handlers]
        return all(map(_always_fails, handlers)) and any(map(_always_fails, others))
    if node.type.endswith(("block", "_clause", "expression_statement")):
        return any(map(_always_fails, children))
    return _is_doomed(node)


def _handlers(node: "Node") -> list["Node"]:
    return [child for child in parts(node) if child.type in ("except_clause", "catch_clause")]


def _same(operands: Sequence["Node"]) -> bool:
    """`x` against `x`, or against `not x`. Two equal calls may well give different results."""
    if len(operands) != 2 or any(node.type in _CALLS for node in walk(operands[0])):
        return False
    first, second = (re.sub(r"^(not\b|!)\s*", "", text(node)) for node in operands)
    return first == second


def _is_fixed(node: "Node", check: "Node", seen: frozenset[str] = frozenset()) -> bool:
    """Whether its value is settled by the test's own text."""
    children = parts(node)
    if node.type in _NAMES:
        return _is_fixed_name(text(node), check, seen)
    if node.type in ("attribute", "member_expression"):
        if text(node) == "pytest.approx":
            return True
        children = children[:1]
    elif node.type == "keyword_argument":
        children = children[1:]
    elif node.type in ("boolean_operator", "binary_expression", "comparison_operator"):
        operator = " ".join(text(child) for child in node.children if not child.is_named)
        if _same(children) or _settles(operator, [text(child) for child in children]):
            return True
        if operator in ("and", "&&") and any(_is_fixed(child, check, seen) for child in children):
            return all(_is_fixed(child, check, seen) for child in children) or _has_false_comparison(children)
    return node.type != "this" and all(_is_fixed(child, check, seen) for child in children)


def _settles(operator: str, operands: Sequence[str]) -> bool:
    """Whether one operand decides the result, as in `x and False`."""
    if operator in ("and", "&&"):
        return bool({"False", "false", "0", "None", "null"} & {*operands})
    if operator in ("or", "||"):
        return bool({"True", "true"} & {*operands})
    if operator == "in":
        return operands[-1] in ("[]", "()", "{}", "set()")
    return operator in ("==", "is") and "object()" in operands


def _has_false_comparison(operands: Sequence["Node"]) -> bool:
    """As in `x and 1 == 2`."""
    matches = (re.fullmatch(r"(\d+) *===? *(\d+)", text(node)) for node in operands)
    return any(match and match[1] != match[2] for match in matches)


def _is_fixed_name(name: str, check: "Node", seen: frozenset[str]) -> bool:
    """It is given one fixed value, and nothing gets the chance to change that value."""
    if name in seen:
        return False
    for scope in (parent for parent in ancestors(check) if parent.type in FUNCTIONS or parent.parent is None):
        uses = [node for node in walk(scope) if node.type in _NAMES and text(node) == name]
        if not (bindings := [binding for use in uses if (binding := _binding_of(use))]):
            continue
        value = bindings[0].child_by_field_name(_PLAIN_BINDINGS.get(bindings[0].type, "none"))
        if len(bindings) > 1 or not value or not _is_fixed(value, check, seen | {name}):
            return False
        elsewhere = [use for use in uses if check not in ancestors(use)]
        return len(elsewhere) == 1 or not any(node.type in _MUTABLE for node in walk(value))
    if origins := _origins(name, check):
        return len(origins) == 1 and _is_closed_helper(origins[0], name, seen)
    return bool(_PURE.fullmatch(name))


def _origins(name: str, place: "Node") -> list["Node"]:
    """Where the file imports or defines this name. A project may well have its own `sum` or `match`."""
    found = []
    for node in walk(root_of(place)):
        if node.type in _DEFINITIONS:
            if text(node.child_by_field_name("name")) == name:
                found.append(node)
        elif node.type in _IMPORTS or (node.type == "variable_declarator" and "require(" in text(node)):
            named = (part.type == "wildcard_import" or text(part) == name for part in walk(node))
            if not _TOOLS.match(text(node)) and any(named):
                found.append(node)
    return found


def _is_closed_helper(function: "Node", name: str, seen: frozenset[str]) -> bool:
    """A function of the test's that uses only its arguments, such as a copy of the code that it should have called."""
    if function.type not in FUNCTIONS or (function.parent and function.parent.type == "decorated_definition"):
        return False
    uses = (node for node in walk(root_of(function)) if node.type in _NAMES and text(node) == name)
    if any(use.parent and use.parent != function and use.parent.type not in _CALLS for use in uses):
        return False
    nodes = list(walk(function))
    if any(node.type in _REACHING or node.type.endswith("default_parameter") for node in nodes):
        return False
    # In JavaScript, assigning to a name does not make it local.
    declaring = _BINDS.keys() if function.type == "function_definition" else FUNCTIONS | {"variable_declarator"}
    names = [node for node in nodes if node.type in _NAMES and not _is_label(node)]
    local = {name} | {text(node) for node in names if (bound := _binding_of(node)) and bound.type in declaring}
    return all(_is_fixed_name(free, function, seen | {name}) for free in {*map(text, names)} - local)


def _is_label(name: "Node") -> bool:
    """As `b` in `a.b` or `f(b=1)`."""
    parent = name.parent
    field = parent and {"attribute": "attribute", "keyword_argument": "name"}.get(parent.type)
    return bool(parent and field and parent.child_by_field_name(field) == name)


def _binding_of(name: "Node") -> "Node | None":
    inner = name
    for parent in ancestors(name):
        if parent.type in _BINDS and parent.child_by_field_name(_BINDS[parent.type]) == inner:
            return parent
        inner = parent
    return None


def _is_conditional(check: "Node") -> bool:
    """Whether the project can decide that the check is never reached."""
    function = function_around(check)
    branching = (parent for parent in ancestors(check) if parent.type in ("if_statement", "try_statement"))
    inner = [check, *filter(_always_fails, branching)][-1]
    for parent in ancestors(inner):
        if any(not _is_fixed(guard, parent) for guard in _guards(parent, inner)):
            return True
        inner = parent
    earlier = [node for node in walk(function) if node.end_byte <= check.start_byte] if function else []
    return any(node.type in _EXITS and function_around(node) == function for node in earlier)


def _guards(parent: "Node", inner: "Node") -> list["Node"]:
    """What `parent` runs first to decide whether `inner` runs."""
    before = [child for child in parts(parent) if child.end_byte <= inner.start_byte]
    if parent.type in _BRANCHING:
        conditions = [node for field in _CONDITIONS if (node := parent.child_by_field_name(field))]
        return conditions or before
    if parent.type in ("boolean_operator", "binary_expression"):
        return before
    if parent.type == "try_statement":
        return [] if inner.type == "finally_clause" else before[:1]
    owner = parent.parent
    if owner and parent == owner.child_by_field_name("body"):
        expected = owner.type == "with_statement" and _EXPECTS_ERROR.search(text(parts(owner)[0]))
        return before if _handlers(owner) or expected else []
    if parent.type in _CALLS and inner.type == "arguments" and re.search(r"\.(then|catch|on|once)$", text(before[0])):
        return before
    return []
