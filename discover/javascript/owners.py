"""The symbol whose members a class, an interface or an object literal declares."""

from __future__ import annotations

from tree_sitter import Node

from discover.javascript import grammar, scopes
from discover.javascript.module_systems import export_aliases
from discover.javascript.paths import is_exports
from discover.model.expressions import Expr, Super, Typed, Vague
from discover.regexes import regex
from discover.symbols import ANONYMOUS, DEFAULT, Symbol, local
from discover.syntax.nodes import climb, field
from discover.syntax.parsed_file import ParsedFile

# These give back their first argument, or something with the same members.
PASS_THROUGH = regex(r"(?:jest|vi)\.mocked|mocked|Object\.(?:freeze|seal|create)|__(?:importStar|toESM)|_interop\w+")
COMPONENT_MAKERS = regex(r"(?:React\.)?(?:forwardRef|memo)")  # the result takes the props of their argument
COMPONENT_BASE = regex(r"(?:React\.)?(?:Pure)?Component")
TAGS = ("jsx_opening_element", "jsx_self_closing_element")  # their attributes are the keys of an object

_EXPRESSIONS = ("class", "object", "object_type", "function_expression")
_TYPE_LISTS = ("intersection_type", "union_type", "parenthesized_type")


def owner_of(file: ParsedFile, container: Node) -> Symbol:
    return _named(file, container) or local(file.path, file.module.origin, ANONYMOUS, container.byte_range)


def _named(file: ParsedFile, container: Node) -> Symbol | None:
    if container.type in TAGS:
        return None
    if container.type == "object" and (cls := _assigned_to_prototype(file, container)):
        return cls
    own_name = field(container, "name")
    holder = _holder_of(file, container) if container.type in _EXPRESSIONS else None
    if holder is not None and holder.type in ("variable_declarator", "type_alias_declaration"):
        # The members of `const draft: Draft = {}` are looked up in Draft.
        is_typed = container.type == "object" and field(holder, "type") is not None
        variable = _variable(file, field(holder, "name"), container)
        return None if is_typed and variable != file.module else variable
    is_assigned = holder is not None and holder.type == "assignment_expression"
    assigned = _assigned(file, field(holder, "left"), container) if is_assigned else None
    if assigned and (own_name is None or assigned.path == (file.spelling(own_name),)):
        return assigned  # in `exports.Client = class Client {}` the two names are one thing
    if holder is None or own_name is not None:
        return scopes.declared_symbol(file, own_name)
    if holder.type == "pair" and holder.parent is not None and container.type == "object":
        key = field(holder, "key")
        is_computed = key is None or key.type == "computed_property_name"
        return None if is_computed else owner_of(file, holder.parent).child(grammar.key_name(file, key))
    if holder.type == "export_statement":
        is_exports_object = container.type == "object" and not grammar.has_token(holder, "default")  # export = {}
        return file.module if is_exports_object else file.module.child(DEFAULT)
    return None


def _assigned_to_prototype(file: ParsedFile, literal: Node) -> Symbol | None:
    """`Object.assign(Client.prototype, { ... })`"""
    call = grammar.call_taking(literal)
    target = grammar.arguments(call)[0] if grammar.callee(file, call) == "Object.assign" else None
    return _assigned(file, target, literal) if is_own_prototype(file, target) else None


def is_prototype(file: ParsedFile, node: Node | None) -> bool:
    return file.spelling(field(node, "property")) == "prototype"


def is_own_prototype(file: ParsedFile, node: Node | None) -> bool:
    """That of a class or a function which the file defines, and not of a parameter or an import."""
    made = initial_value(file, field(node, "object")) if is_prototype(file, node) else None
    return made is not None and made.type in (*grammar.FUNCTIONS, *grammar.CLASSES)


def initial_value(file: ParsedFile, name: Node | None) -> Node | None:
    """What its one declaration makes of a name: the function or the class itself, or a variable's value."""
    match scopes.visible(file, name, file.spelling(name)) if name and name.type == "identifier" else []:
        case [only] if only.node == field(only.construct, "name"):
            return grammar.unwrapped(field(only.construct, "value")) or only.construct
    return None


def _holder_of(file: ParsedFile, container: Node) -> Node | None:
    """What stands around it, past casts, `Object.freeze(...)` and the other parts of a union or an intersection."""
    value = grammar.wrapped(container)
    call = grammar.call_taking(value)
    if call is not None and PASS_THROUGH.fullmatch(grammar.callee(file, call)):
        value = call
    return next((parent for _, parent in climb(value) if parent.type not in _TYPE_LISTS), None)


def _variable(file: ParsedFile, name: Node | None, value: Node) -> Symbol | None:
    symbol = scopes.declared_symbol(file, name)
    if symbol is not None and value.type == "object" and symbol.is_private and symbol.name in export_aliases(file):
        return file.module  # const api = {}; module.exports = api;
    return symbol


def _assigned(file: ParsedFile, target: Node | None, value: Node) -> Symbol | None:
    if is_exports(file, target):
        return file.module if value.type == "object" else file.module.child(DEFAULT)
    base, name = field(target, "object"), file.spelling(field(target, "property"))
    if base is None or not name:
        return None
    if is_exports(file, base):
        return file.module.child(name)
    return scopes.lookup(file, base, file.spelling(base)) if name == "prototype" else None


def this_in_class(file: ParsedFile, node: Node) -> Expr:
    """What `this` or `super` is in the nearest class."""
    for member, body in climb(node):
        if body.type not in ("class_body", "interface_body") or body.parent is None:
            continue
        cls = owner_of(file, body.parent)
        if node.type == "super":
            return Super(cls)
        return cls if is_static(member) else Typed(cls)
    return Vague.UNKNOWN


def is_static(member: Node) -> bool:
    return grammar.has_token(member, "static") or grammar.has_token(member, "static get")
