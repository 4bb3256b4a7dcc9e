"""The value that a TypeScript type promises, in the resolver's terms."""

from __future__ import annotations

from tree_sitter import Node

from discover.javascript import grammar
from discover.javascript.owners import this_in_class
from discover.javascript.paths import path
from discover.model.expressions import NOTHING, Attr, Called, Either, Expr, Many, Typed, Vague
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile

# A promise counts as its value, since `await` is passed over too.
_SAME_MEMBERS = frozenset(
    {"Promise", "Awaited", "Readonly", "Partial", "Required", "NonNullable", "Pick", "Omit", "InstanceType"}
    | {"Mocked", "MockedObject", "DeepReadonly"}
)
_CONTAINERS = frozenset({"Array", "ReadonlyArray", "Set", "ReadonlySet", "Iterable", "Record"})
_WORDS: dict[str, Expr] = {
    **dict.fromkeys(("any", "unknown", "object"), Vague.UNKNOWN),
    **dict.fromkeys(("null", "undefined", "void", "never"), NOTHING),
}


def declared_type(file: ParsedFile, declaration: Node | None) -> Expr:
    """Of a variable, a parameter or a field."""
    return type_of(file, field(declaration, "type"))


def type_of(file: ParsedFile, node: Node | None) -> Expr:
    if node is None:
        return Vague.UNKNOWN
    parts = items(node)
    match node.type:
        case "type_annotation" | "parenthesized_type" | "readonly_type" | "constraint" | "type_arguments" if parts:
            return type_of(file, parts[0])
        case "type_identifier" | "nested_type_identifier" | "member_expression":
            return Typed(path(file, node))
        case "union_type" | "intersection_type":
            return Either(tuple(type_of(file, part) for part in parts))
        case "array_type":
            return Many(type_of(file, parts[0]))
        case "generic_type":
            return _generic(file, parts[0], items(parts[-1]))
        case "type_query":
            return path(file, parts[0])
        case "lookup_type":
            return _indexed(file, parts[0], parts[-1])
        case "this_type":
            return this_in_class(file, node)
        case "literal_type" | "predefined_type":
            return _WORDS.get(file.spelling(node), Vague.OPAQUE)
        case "tuple_type" | "function_type":
            return Vague.OPAQUE
    return Vague.UNKNOWN


def _generic(file: ParsedFile, head: Node, arguments: list[Node]) -> Expr:
    name = file.spelling(head).rpartition(".")[2] if arguments else ""
    if name in _SAME_MEMBERS:
        return type_of(file, arguments[0])
    if name == "ReturnType":
        return Called(type_of(file, arguments[0]))
    if name in _CONTAINERS:
        return Many(type_of(file, arguments[-1]))
    return type_of(file, head)


def _indexed(file: ParsedFile, owner: Node, index: Node) -> Expr:
    """`Client["session"]`"""
    key = grammar.literal(file, index.named_child(0)) if index.named_child_count else None
    return Vague.UNKNOWN if key is None else Attr(type_of(file, owner), key)
