"""The value that a type annotation promises, in the resolver's terms."""

from __future__ import annotations

from tree_sitter import Node

from discover.model.expressions import NOTHING, Either, Expr, Many, Typed, Vague
from discover.python import grammar, scopes
from discover.python.embedded.annotations import quoted
from discover.python.names import named
from discover.syntax.nodes import enclosing, items
from discover.syntax.parsed_file import ParsedFile

# A value of such a type has the members of one of the type's arguments.
_TRANSPARENT = frozenset(
    {"Optional", "Union", "Final", "ClassVar", "Required", "NotRequired", "ReadOnly", "Awaitable", "Mapped", "InitVar"}
    | {"type", "Type"}
)
_SEQUENCES = frozenset(
    {"list", "List", "set", "Set", "frozenset", "deque", "Sequence", "Iterable", "Iterator", "Collection"}
    | {"AsyncIterator", "AsyncIterable", "Generator", "AsyncGenerator"}
)
_MAPPINGS = frozenset({"dict", "Dict", "Mapping", "MutableMapping"})
_ANYTHING = ("Any", "object", "ModuleType")


def annotation(file: ParsedFile, node: Node | None) -> Expr:
    if node is None:
        return Vague.UNKNOWN
    parts = items(node)
    match node.type:
        case "type" | "parenthesized_expression" | "expression_statement" | "module" if parts:
            return annotation(file, parts[0])
        case "string":
            code = quoted(file, node)
            return annotation(code, code.root)
        case "union_type" | "binary_operator":
            return _any_of(file, parts)
        case "generic_type":
            return _generic(file, parts[0], items(parts[1]))
        case "subscript":
            return _generic(file, parts[0], parts[1:])
        case "none":
            return NOTHING
    return _plain(file, node)


def _any_of(file: ParsedFile, types: list[Node]) -> Expr:
    return Either(tuple(annotation(file, node) for node in types))


def _generic(file: ParsedFile, head: Node, arguments: list[Node]) -> Expr:
    name = grammar.last_name(file, head)
    if name in _TRANSPARENT:
        return _any_of(file, arguments)
    if name == "Annotated":
        return _any_of(file, arguments[:1])
    if name in _SEQUENCES:
        return Many(_any_of(file, arguments[:1]))
    if name in _MAPPINGS:
        return Many(_any_of(file, arguments[-1:]))
    if name in ("tuple", "Tuple"):
        return Many(_any_of(file, [node for node in arguments if file.spelling(node) != "..."]))
    return annotation(file, head)


def _plain(file: ParsedFile, node: Node) -> Expr:
    name = grammar.last_name(file, node)
    if name in _ANYTHING:
        return Vague.UNKNOWN
    host, spot = file.anchor or (file, node)
    if name == "Self" and (cls := enclosing(spot, ("class_definition",))):
        return Typed(scopes.defined(host, cls))
    return Typed(named(file, node))
