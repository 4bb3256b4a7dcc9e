"""Tokens that declare a member: of a class, an interface, an object literal or the CommonJS exports."""

from __future__ import annotations

import re
from typing import NamedTuple

from tree_sitter import Node

from discover.javascript import grammar, scopes
from discover.javascript.declarations import Declaration, class_of_property
from discover.javascript.expressions import expression
from discover.javascript.owners import TAGS, initial_value, is_own_prototype, is_prototype, is_static, owner_of
from discover.javascript.paths import is_exports
from discover.javascript.typings import type_of
from discover.model.bindings import Binding
from discover.model.expressions import Expr, Typed, Vague
from discover.symbols import DEFAULT, GLOBALS, Kind, Symbol
from discover.syntax.nodes import climb, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

METHODS = ("method_definition", "method_signature", "abstract_method_signature")

_KEY_FIELDS = {
    **dict.fromkeys((*METHODS, "public_field_definition", "property_signature", "enum_assignment"), "name"),
    "field_definition": "property",
    "pair": "key",
}


class Member(NamedTuple):
    owner: Symbol
    entry: Node
    body: Node | None  # the braces that hold the entry; None for an assignment
    is_static: bool = False

    @property
    def literal(self) -> Node | None:
        return self.body if self.body is not None and self.body.type == "object" else None


def key_of(entry: Node) -> Node | None:
    if entry.type == "jsx_attribute":
        return entry.named_child(0)
    return field(entry, _KEY_FIELDS[entry.type]) if entry.type in _KEY_FIELDS else None


def name_of(file: ParsedFile, entry: Node) -> str:
    """The key of an entry in a class, a literal, a tag or a pattern; empty if it has none."""
    key = key_of(entry) or field(entry, "key") or field(entry, "left")
    if key is not None and key.type == "computed_property_name":
        return grammar.literal(file, key.named_child(0)) or ""
    return grammar.key_name(file, entry if entry.type.startswith("shorthand") else key)


def declared_member(file: ParsedFile, key: Node) -> Member | None:
    """The member that this key declares. A quoted key is given as its string node."""
    parent = key.parent
    if parent is None or parent.parent is None or key.type == "identifier":
        return None
    if key.type == "shorthand_property_identifier" or parent.type == "enum_body":
        return _entry(file, key, parent)
    if key == key_of(parent):
        return _entry(file, parent, parent.parent)
    if parent.type == "computed_property_name" and key.type in grammar.STRINGS:  # ["save"]() {}
        return declared_member(file, parent)
    if key in (field(parent, "property"), field(parent, "index")):
        return _assignment(file, parent, parent.parent)
    return _defined_export(file, key)


def _entry(file: ParsedFile, entry: Node, body: Node) -> Member | None:
    container = body if body.type in ("object", "object_type", *TAGS) else body.parent
    if container is None or (body.type in TAGS and is_intrinsic(file, body)):
        return None
    call = grammar.call_taking(container)
    if grammar.callee(file, call) == "Object.assign" and is_exports(file, grammar.arguments(call)[0]):
        return Member(file.module, entry, body)
    return Member(owner_of(file, container), entry, body, is_static(entry))


def is_intrinsic(file: ParsedFile, tag: Node) -> bool:
    """`<div>` and `<my-element>` name no variable."""
    name = file.spelling(field(tag, "name"))
    return "." not in name and (name[:1].islower() or "-" in name or ":" in name)


def _assignment(file: ParsedFile, target: Node, assignment: Node) -> Member | None:
    """`exports.old = f`, `window.old = f`, `this.old = f` and `Client.prototype.old = f`"""
    receiver = field(target, "object")
    if receiver is None or assignment.type != "assignment_expression" or target != field(assignment, "left"):
        return None
    if receiver.type == "this" and _is_declared_elsewhere(file, target):
        return None
    spelled = _own_object(file, receiver)
    value = expression(file, grammar.unwrapped(spelled))
    is_own = spelled.type == "this" or (is_prototype(file, spelled) and not _is_parameter(file, items(spelled)[0]))
    owner = value.type if is_own and isinstance(value, Typed) else value
    if isinstance(owner, Symbol) and (is_own or owner in (file.module, GLOBALS)):
        return Member(owner, assignment, None, _is_in_static(assignment))
    if isinstance(owner, Symbol) and _is_beside_definition(file, target, assignment):
        return Member(owner, assignment, None, is_static=True)
    return None


def _is_parameter(file: ParsedFile, name: Node) -> bool:
    """A plugin is given the class that it adds to."""
    declarations = scopes.visible(file, name, file.spelling(name)) if name.type == "identifier" else []
    return any(
        enclosing(own.node, ("formal_parameters",)) or own.node == field(own.node.parent, "parameter")
        for own in declarations[:1]
        if own.node != field(own.construct, "name")
    )


def _own_object(file: ParsedFile, receiver: Node) -> Node:
    """`this` after `var self = this`, and the prototype after `var proto = Client.prototype`, if each is set once."""
    value = None if grammar.is_typed(file) else initial_value(file, receiver)
    if value is None or not (value.type == "this" or is_own_prototype(file, value)):
        return receiver
    scope = enclosing(value, grammar.FUNCTIONS) or file.root
    writes = re.findall(rb"(?<![\w$.])%b\s*=(?![=>])" % re.escape(file.bytes_of(receiver)), file.bytes_of(scope))
    return value if len(writes) == 1 else receiver


def _is_beside_definition(file: ParsedFile, target: Node, assignment: Node) -> bool:
    """`Client.create = f` declares a member in the block that defines Client. Elsewhere it is a patch."""
    made, statement = initial_value(file, field(target, "object")), assignment.parent
    if made is None or statement is None or enclosing(made, ("program", "statement_block")) != statement.parent:
        return False
    if made.type == "object":  # only a method: `options.size = 1` fills in data
        return not items(made) and (field(assignment, "right") or made).type in (*grammar.FUNCTIONS, "class")
    # A symbol does not tell a static member from the instances' one of the same name.
    name = file.spelling(field(target, "property"))
    is_shared = f".prototype.{name} ".encode() in file.text or any(
        name_of(file, own) == name for own in items(field(made, "body"))
    )
    return made.type in (*grammar.FUNCTIONS, *grammar.CLASSES) and not is_prototype(file, target) and not is_shared


def _is_declared_elsewhere(file: ParsedFile, target: Node) -> bool:
    """In TypeScript, `this.size = 1` declares nothing. It only tells more of a field in the same class body."""
    body, name = enclosing(target, ("class_body",)), file.spelling(field(target, "property"))
    return body is not None and grammar.is_typed(file) and all(name_of(file, entry) != name for entry in items(body))


def _is_in_static(node: Node) -> bool:
    return any(body.type == "class_body" and is_static(member) for member, body in climb(node))


def _defined_export(file: ParsedFile, key: Node) -> Member | None:
    """`Object.defineProperty(exports, "old", { get })`, as compilers write a re-export."""
    call = grammar.call_taking(key)
    if call is None or grammar.callee(file, call) != "Object.defineProperty":
        return None
    arguments = grammar.arguments(call)
    is_export = len(arguments) == 3 and key == arguments[1] and is_exports(file, arguments[0])
    return Member(file.module, call, None) if is_export else None


def initialised(
    file: ParsedFile, name: Node, declaration: Node, value: Node | None, kind: Kind = Kind.VARIABLE
) -> Binding:
    """The binding that a name gets from the expression that it is set to."""
    inner = grammar.unwrapped(value)
    if inner is None:
        return Binding(file, name, kind, declaration, Vague.UNKNOWN)
    if inner.type in grammar.FUNCTIONS:
        return Binding(file, name, Kind.FUNCTION, inner)
    if inner.type in ("class", "object"):
        binding = Binding(file, name, Kind.CLASS if inner.type == "class" else Kind.OBJECT, inner)
        # In `this.options = {}` the literal has a symbol of its own, which holds its members.
        owner = owner_of(file, inner)
        return binding if owner.name in (grammar.key_name(file, name), DEFAULT, "") else binding._replace(value=owner)
    return Binding(file, name, kind, declaration, expression(file, value))


def member_binding(file: ParsedFile, key: Node, member: Member) -> Binding:
    return _binding(file, key, member)._replace(is_static=member.is_static)


def _binding(file: ParsedFile, key: Node, member: Member) -> Binding:
    entry = member.entry
    kind = Kind.ATTRIBUTE if member.owner.path else Kind.VARIABLE
    if entry.type == "jsx_attribute":
        written = items(entry)[-1]
        held = next(iter(items(written)), None) if written.type == "jsx_expression" else written
        return initialised(file, key, entry, held, kind)
    if entry.type in METHODS:
        value = _getter_value(file, entry) if grammar.has_token(entry, "get") else None
        return Binding(file, key, Kind.FUNCTION, entry, value)
    if entry == key:
        return Binding(file, key, kind, entry, expression(file, key))
    if entry.type == "call_expression":
        return Binding(file, key, kind, entry, _described_value(file, grammar.arguments(entry)[2]))
    annotation = field(entry, "type")
    if annotation is None:
        return initialised(file, key, entry, field(entry, "value") or field(entry, "right"), kind)
    if items(annotation)[0].type == "function_type":
        return Binding(file, key, Kind.FUNCTION, items(annotation)[0])
    return Binding(file, key, kind, entry, type_of(file, annotation), is_annotated=True)


def _described_value(file: ParsedFile, descriptor: Node) -> Expr:
    for entry in items(descriptor):
        if grammar.key_name(file, key_of(entry)) == "get":
            return _getter_value(file, field(entry, "value") or entry)
    return Vague.UNKNOWN


def _getter_value(file: ParsedFile, getter: Node) -> Expr:
    if declared := field(getter, "return_type"):
        return type_of(file, declared)
    body = field(getter, "body")
    if body is None or body.type != "statement_block":
        return expression(file, body)
    returned = (value for statement in items(body)[-1:] for value in items(statement))
    return expression(file, next(returned, None))


def parameter_property(declaration: Declaration) -> Symbol | None:
    """The member that `constructor(private client: Client)` declares."""
    cls = class_of_property(declaration)
    return cls and owner_of(declaration.file, cls).child(declaration.file.spelling(declaration.node))
