"""The value that a TypeScript type promises, in the resolver's terms."""

from __future__ import annotations

from tree_sitter import Node

from discover.javascript import grammar
from discover.javascript.owners import owner_of, this_in_class
from discover.javascript.paths import path
from discover.model.expressions import NOTHING, Attr, Called, Either, Expr, KeyOf, Many, Passed, Text, Typed, Vague
from discover.syntax.nodes import descendants, field, items
from discover.syntax.parsed_file import ParsedFile

# A promise counts as its value, since `await` is passed over too.
_SAME_MEMBERS = frozenset(
    {"Promise", "Awaited", "Readonly", "Partial", "Required", "NonNullable", "Pick", "Omit", "InstanceType"}
    | {"Mocked", "MockedObject", "DeepReadonly", "PromiseLike", "NoInfer", "PropsWithChildren"}
)
_CONTAINERS = frozenset({"Array", "ReadonlyArray", "Set", "ReadonlySet", "Iterable"})
_WORDS: dict[str, Expr] = {
    **dict.fromkeys(("any", "unknown", "object"), Vague.UNKNOWN),
    **dict.fromkeys(("null", "undefined", "void", "never"), NOTHING),
}


def declared_type(file: ParsedFile, declaration: Node | None) -> Expr:
    """Of a variable, a parameter or a field."""
    return type_of(file, field(declaration, "type"))


def returned_type(file: ParsedFile, function: Node | None) -> Expr:
    return type_of(file, field(function, "return_type"))


def same_members(file: ParsedFile, generic: Node) -> bool:
    """Whether it is a type such as `Partial<Draft>`, whose members are its argument's."""
    return file.spelling(field(generic, "name")).rpartition(".")[2] in _SAME_MEMBERS


def is_built_on(file: ParsedFile, node: Node, parameter: Node | None) -> bool:
    """Whether the type has the members of this type parameter, as `Omit<T, K> & Extra` has."""
    if node.type in ("intersection_type", "parenthesized_type"):
        return any(is_built_on(file, part, parameter) for part in items(node))
    if node.type == "generic_type" and same_members(file, node):
        return any(is_built_on(file, first, parameter) for first in items(field(node, "type_arguments"))[:1])
    return file.spelling(node) == file.spelling(parameter)


def has_own_members(node: Node) -> bool:
    """Whether the type, or a part of it, lists members between braces."""
    if node.type in ("union_type", "intersection_type", "parenthesized_type"):
        return any(map(has_own_members, items(node)))
    return node.type == "object_type" and [entry.type for entry in items(node)] != ["index_signature"]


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
        case "object_type":
            return Typed(owner_of(file, node)) if has_own_members(node) else _indexed_by(file, parts[0])
        case "index_type_query":
            return KeyOf(type_of(file, parts[0]))
        case "conditional_type":
            return Either((type_of(file, parts[-2]), type_of(file, parts[-1])))
        case "type_query":
            return path(file, parts[0])
        case "lookup_type":
            return _indexed(file, parts[0], parts[-1])
        case "this_type":
            return this_in_class(file, node)
        case "literal_type" if (text := grammar.literal(file, node.named_child(0))) is not None:
            return Text(text)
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
    if name.startswith("ComponentProps") and [part.type for part in items(arguments[0])] == ["identifier"]:
        return Passed(type_of(file, arguments[0]), 0)
    if name in _CONTAINERS:
        return Many(type_of(file, arguments[-1]))
    if name == "Record":
        return _record(file, arguments[0], arguments[-1])
    if name in ("Exclude", "Extract"):
        return type_of(file, arguments[0])
    return Typed(path(file, head), tuple(type_of(file, argument) for argument in arguments))


def _indexed_by(file: ParsedFile, signature: Node) -> Expr:
    """`{ [key: string]: Client }` and `{ [K in keyof Form]: string }`"""
    keys = field(signature, "index_type") or field(signature.named_child(0), "type")
    is_remapped = field(signature.named_child(0), "alias") is not None
    return Vague.UNKNOWN if keys is None or is_remapped else _record(file, keys, field(signature, "type"))


def _record(file: ParsedFile, keys: Node, values: Node | None) -> Expr:
    if keys.type == "index_type_query":
        return type_of(file, keys.named_child(0))
    element = type_of(file, values)
    if element is Vague.UNKNOWN:
        return element  # any object fits `Record<string, any>`
    may_be_members = any(part.type == "type_identifier" for part in descendants(keys))
    return Either((Many(element), Vague.UNKNOWN)) if may_be_members else Many(element)


def _indexed(file: ParsedFile, owner: Node, index: Node) -> Expr:
    """`Client["session"]` and `Parameters<typeof connect>[0]`"""
    is_parameters = file.spelling(field(owner, "name")) in ("Parameters", "ConstructorParameters")
    if is_parameters and file.spelling(index).isdecimal():
        return Passed(type_of(file, field(owner, "type_arguments")), int(file.spelling(index)))
    key = grammar.literal(file, index.named_child(0)) if index.named_child_count else None
    return Vague.UNKNOWN if key is None else Attr(type_of(file, owner), key)
