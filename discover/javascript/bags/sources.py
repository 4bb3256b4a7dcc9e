"""Where an object comes from."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from discover.javascript import grammar, members, scopes
from discover.javascript.assertions import is_subject
from discover.javascript.bags.functions import callee_of, is_copy, name_of_function, react_heritage
from discover.javascript.declarations import PARAMETERS
from discover.javascript.owners import TAGS
from discover.javascript.typings import same_members
from discover.model.bags import Declared, Given, Held, Place, Typing
from discover.model.bindings import Binding
from discover.model.expressions import Expr
from discover.syntax.nodes import climb, descendants, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_FEEDING = ("map", "flatMap", "forEach", "filter", "find", "some", "every", "then")
_AROUND_TYPES = ("generic_type", "union_type", "intersection_type", "parenthesized_type")


def parameter(binding: Binding) -> tuple[Expr, Place] | None:
    for child, parent in climb(binding.node):
        function = parent.parent if parent.type == "formal_parameters" else parent
        if function is not None and child in grammar.parameters(function):
            return name_of_function(binding.file, function), grammar.parameters(function).index(child)
        if not (parent.type.endswith("pattern") or parent.type in PARAMETERS):
            break
    return None


def props_owner(file: ParsedFile, bag: Node) -> Expr | None:
    cls = enclosing(bag, grammar.CLASSES) if file.spelling(bag) == "this.props" else None
    return scopes.declared_symbol(file, field(cls, "name")) if cls and react_heritage(file, cls) else None


def given(file: ParsedFile, callee: Node) -> list[tuple[Place, Node]] | None:
    for call in [parent for _, parent in climb(callee)][:3]:
        if call.type in TAGS:
            return [(0, call)] if callee == field(call, "name") else None
        if call.type in ("call_expression", "new_expression"):
            function, skipped = callee_of(file, call)
            if grammar.arguments(call)[:1] == [callee] and file.spelling(field(function, "property")) in _FEEDING:
                # It gets whatever the array or the promise holds.
                return [] if is_subject(file, callee) else [(0, call)]
            return list(enumerate(grammar.arguments(call)[skipped:])) if function == callee else None
    return None


def made_of(file: ParsedFile, bag: Node) -> list[Node] | None:
    match bag.type:
        case "object" | "jsx_opening_element" | "jsx_self_closing_element":
            entries = [node for entry in items(bag) for node in (entry, *items(entry)[:1])]
            is_computed = any(entry.type == "computed_property_name" for entry in entries)
            return None if is_computed else [items(entry)[0] for entry in entries if entry.type == "spread_element"]
        case kind if kind in grammar.WRAPPERS:
            return items(bag)[:1]
        case "ternary_expression" | "binary_expression":
            return items(bag)[1 if file.spelling(field(bag, "operator")) in ("", "&&") else 0 :]
        case "variable_declarator" | "assignment_expression" | "field_definition" | "public_field_definition":
            return list(filter(None, [field(bag, "value") or field(bag, "right")]))
        case "call_expression" if is_copy(file, bag):
            return grammar.arguments(bag)
        case kind if kind in (*grammar.STRINGS, *grammar.FUNCTIONS, "number", "null", "undefined", "true", "false"):
            return []
    return None


def values_in(file: ParsedFile, outer: Node, key: str) -> list[Node]:
    entries = items(outer) if outer.type in ("object", *TAGS) else []
    own = [entry for entry in entries if members.name_of(file, entry) == key]
    values = (items(entry)[-1] if entry.type in ("pair", "jsx_attribute") else entry for entry in own)
    return [items(value)[0] if value.type == "jsx_expression" else value for value in values]


def taken_from(file: ParsedFile, access: Node) -> tuple[Node, str] | None:
    if access.type != "member_expression":
        return None
    return items(access)[0], file.spelling(items(access)[-1])


def keys_to(binding: Binding) -> tuple[str, ...] | None:
    return [(), *(keys for _, keys in _patterns_around(binding))][-1]


def defaults(binding: Binding) -> list[tuple[Node, tuple[str, ...]]]:
    found = []
    for pattern, keys in _patterns_around(binding):
        holder = pattern.parent
        has_default = holder is not None and (holder.type in PARAMETERS or holder.type.endswith("assignment_pattern"))
        if has_default and keys is not None and (value := field(holder, "right") or field(holder, "value")):
            found.append((value, keys))
    return found


def _patterns_around(binding: Binding) -> Iterator[tuple[Node, tuple[str, ...] | None]]:
    """The name and each pattern that holds it, with the keys that lead from there to the name."""
    keys: tuple[str, ...] = ()
    for child, parent in climb(binding.node):
        yield child, keys
        key = field(child, "key") or field(child, "left") or child
        if not parent.type.endswith("pattern"):
            return
        if parent.type == "array_pattern" or key.type == "computed_property_name":
            yield parent, None
            return
        if parent.type == "object_pattern" and child.type != "rest_pattern":
            keys = (grammar.key_name(binding.file, key), *keys)


def results(binding: Binding) -> list[Node] | None:
    function = grammar.unwrapped(field(binding.declaration, "value") or binding.declaration)
    if function is not None and function.type in grammar.SIGNATURES:
        return []  # an overload
    body = field(function, "body")
    if function is None or body is None or function.type not in grammar.FUNCTIONS or grammar.has_token(function, "*"):
        return None
    if body.type != "statement_block":
        return [body]
    statements = (part for part in descendants(body, stop=grammar.FUNCTIONS) if part.type == "return_statement")
    return [value for statement in statements for value in items(statement)]


def typed_by(file: ParsedFile, written: Node) -> list[Typing] | None:
    for _, parent in climb(written):
        is_argument = parent.type == "type_arguments" and parent.parent and same_members(file, parent.parent)
        if parent.type in ("lookup_type", "index_type_query"):
            return []
        if parent.type not in _AROUND_TYPES and not is_argument:
            is_part = parent.type in ("type_annotation", "extends_type_clause")
            return _declared_with(file, parent.parent if is_part and parent.parent else parent)
    return None


def _declared_with(file: ParsedFile, declaration: Node) -> list[Typing] | None:
    name = scopes.declared_symbol(file, field(declaration, "name"))
    match declaration.type:
        case "type_alias_declaration" | "interface_declaration" if name:
            return [Declared(name)]
        case "variable_declarator" if name:
            return [Held(name)]
        case kind if kind in PARAMETERS and declaration.parent and (function := declaration.parent.parent):
            place = grammar.parameters(function).index(declaration)
            has_body = function.type in grammar.FUNCTIONS or function.type == "function_signature"
            return [Given(file, function, place, component=name_of_function(file, function))] if has_body else None
        case kind if kind in grammar.FUNCTIONS:
            return [Held(name_of_function(file, declaration), is_result=True)]
    return None
