"""Tokens that declare a member: of a class, an interface, an object literal or the CommonJS exports."""

from __future__ import annotations

from typing import NamedTuple

from tree_sitter import Node

from discover.javascript import grammar, scopes
from discover.javascript.expressions import expression, is_exports, owner_of, type_of
from discover.model.bindings import Binding
from discover.model.expressions import Expr, Typed, Vague
from discover.symbols import GLOBALS, Kind, Symbol
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile

_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_KEY_FIELDS = dict.fromkeys((*_METHODS, "public_field_definition", "property_signature", "enum_assignment"), "name") | {
    "field_definition": "property",
    "pair": "key",
}


class Member(NamedTuple):
    owner: Symbol | None  # None in a literal or a type that has no name
    entry: Node
    container: Node | None  # None for an assignment


def declared_member(file: ParsedFile, key: Node) -> Member | None:
    """The member that this key declares. A quoted key is given as its string node."""
    entry = key if key.type == "shorthand_property_identifier" else key.parent
    if entry is None or entry.parent is None:
        return None
    if entry.type == "enum_body":
        return Member(owner_of(file, entry.parent), key, entry)
    if entry == key or (entry.type in _KEY_FIELDS and key == field(entry, _KEY_FIELDS[entry.type])):
        body = entry.parent
        container = body if body.type in ("object", "object_type") else body.parent
        if container is None:
            return None
        return Member(file.module if _extends_exports(file, container) else owner_of(file, container), entry, body)
    if key.type == "identifier":  # in brackets or as an argument it is a variable, not a name
        return None
    if entry.type in ("member_expression", "subscript_expression") and key != field(entry, "object"):
        assignment = entry.parent
        if assignment.type == "assignment_expression" and entry == field(assignment, "left"):
            owner = _assigned_on(file, field(entry, "object"))
            return Member(owner, assignment, None) if owner else None
    if entry.type == "arguments" and grammar.callee(file, entry.parent) == "Object.defineProperty":
        given = items(entry)
        if len(given) == 3 and key == given[1] and is_exports(file, given[0]):
            return Member(file.module, entry.parent, None)
    return None


def _extends_exports(file: ParsedFile, literal: Node) -> bool:
    call = literal.parent.parent if literal.parent and literal.parent.type == "arguments" else None
    return grammar.callee(file, call) == "Object.assign" and is_exports(file, grammar.arguments(call)[0])


def _assigned_on(file: ParsedFile, target: Node | None) -> Symbol | None:
    if target is None:
        return None
    value = expression(file, grammar.unwrapped(target))
    if value in (file.module, GLOBALS) and isinstance(value, Symbol):
        return value
    if target.type == "this" or file.spelling(field(target, "property")) == "prototype":
        owner = value.type if isinstance(value, Typed) else value
        return owner if isinstance(owner, Symbol) else None
    return None


def initialised(
    file: ParsedFile, name: Node, declaration: Node, value: Node | None, kind: Kind = Kind.VARIABLE
) -> Binding:
    """The binding that a name gets from the expression that it is set to."""
    inner = grammar.unwrapped(value)
    if inner is not None and inner.type in grammar.FUNCTIONS:
        return Binding(file, name, Kind.FUNCTION, inner)
    if inner is not None and inner.type == "class":
        return Binding(file, name, Kind.CLASS, inner)
    if inner is not None and inner.type == "object" and not any(part.type == "spread_element" for part in items(inner)):
        return Binding(file, name, Kind.OBJECT, inner)
    return Binding(file, name, kind, declaration, expression(file, value))


def member_binding(file: ParsedFile, key: Node, member: Member) -> Binding:
    entry = member.entry
    kind = Kind.VARIABLE if member.owner is not None and not member.owner.path else Kind.ATTRIBUTE
    if entry.type in _METHODS:
        if grammar.has_token(entry, "get"):
            return Binding(file, key, Kind.FUNCTION, entry, _getter_value(file, entry))
        return Binding(file, key, Kind.FUNCTION, entry)
    if entry == key:
        return Binding(file, key, kind, entry, expression(file, key))
    if entry.type == "call_expression":
        described = [part for part in items(grammar.arguments(entry)[2]) if grammar.key_name(file, _key(part)) == "get"]
        getter = (field(described[0], "value") or described[0]) if described else None
        return Binding(file, key, kind, entry, _getter_value(file, getter) if getter else Vague.UNKNOWN)
    if (declared := field(entry, "type")) is not None:
        inner = items(declared)[0]
        if inner.type == "function_type":
            return Binding(file, key, Kind.FUNCTION, inner)
        return Binding(file, key, kind, entry, type_of(file, declared), is_annotated=True)
    return initialised(file, key, entry, field(entry, "value") or field(entry, "right"), kind)


def _key(entry: Node) -> Node | None:
    return field(entry, "key") or field(entry, "name")


def _getter_value(file: ParsedFile, getter: Node) -> Expr:
    if declared := field(getter, "return_type"):
        return type_of(file, declared)
    body = field(getter, "body")
    last = items(body)[-1:] if body is not None and body.type == "statement_block" else []
    return expression(file, next(iter(items(last[0])), None) if last else body)


def parameter_property(file: ParsedFile, declared: scopes.Declared) -> Symbol | None:
    """The member that `constructor(private x)` declares along with the parameter."""
    construct, body = declared.construct, declared.scope.parent
    modified = any(
        part.type in ("accessibility_modifier", "readonly", "override_modifier") for part in construct.children
    )
    owner = owner_of(file, body.parent) if modified and body is not None and body.parent else None
    return owner and owner.child(file.spelling(declared.node))
