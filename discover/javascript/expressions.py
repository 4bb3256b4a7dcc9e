"""JavaScript expressions, patterns and types, in the resolver's terms."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.javascript import grammar, modules, scopes
from discover.model.expressions import (
    NOTHING,
    Attr,
    Called,
    Either,
    Expr,
    Item,
    Joined,
    Loaded,
    Manner,
    Many,
    Passed,
    Super,
    Text,
    Typed,
    Vague,
)
from discover.symbols import DEFAULT, GLOBALS, Symbol, is_class_by_convention
from discover.syntax.nodes import climb, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

REQUIRERS = re.compile(r"(?:module\.)?require|jest\.(?:require(?:Actual|Mock)|(?:createMock|genMock)FromModule)|rewire")
IMPORTERS = ("import", "vi.importActual", "vi.importMock")
MOCKERS = re.compile(r"(?:jest|vi)\.(?:mock|doMock|setMock|unstable_mockModule)|(?:t\.)?mock\.module")
_PASS_THROUGH = re.compile(
    r"(?:jest|vi)\.mocked|mocked|Object\.(?:freeze|seal|create)|__(?:importStar|toESM)|_interop\w+"
)
_GLOBAL_OBJECTS = ("window", "globalThis", "global", "self")
_LITERALS = frozenset({"number", "true", "false", "regex", "object", "arrow_function", "function_expression"})
_TRANSPARENT_TYPES = frozenset(
    {"Promise", "Awaited", "Readonly", "Partial", "Required", "NonNullable", "Pick", "Omit", "InstanceType"}
    | {"Mocked", "MockedObject", "DeepReadonly"}
)
_CONTAINER_TYPES = frozenset({"Array", "ReadonlyArray", "Set", "ReadonlySet", "Iterable", "Record"})


def is_exports(file: ParsedFile, node: Node | None) -> bool:
    """Whether the node is the CommonJS exports object."""
    if node is None or node.type not in ("identifier", "member_expression"):
        return False
    text = file.spelling(node)
    if text == "module.exports":
        return True
    if text == "exports":
        return True  # also the parameter of a UMD factory
    return text in scopes.export_aliases(file) and not scopes.lookup(file, node, text).is_local


def expression(file: ParsedFile, node: Node | None) -> Expr:
    if node is None:
        return Vague.UNKNOWN
    kind = node.type
    if kind in ("identifier", "shorthand_property_identifier"):
        return _name(file, node)
    if kind == "type_identifier":
        return scopes.lookup(file, node, file.spelling(node), "type")
    if kind in ("member_expression", "nested_identifier", "nested_type_identifier"):
        if is_exports(file, node):
            return file.module
        base, name = expression(file, items(node)[0]), file.spelling(items(node)[-1])
        return Typed(base) if name == "prototype" else base if name == "constructor" else Attr(base, name)
    if kind == "subscript_expression":
        base, key = expression(file, field(node, "object")), grammar.literal(file, field(node, "index"))
        return Item(base) if key is None else Attr(base, key)
    if kind in ("as_expression", "type_assertion"):
        parts = items(node)
        value, cast = (parts[0], parts[-1]) if kind == "as_expression" else (parts[-1], parts[0])
        promised = Vague.UNKNOWN if value == cast else type_of(file, cast)
        inner = expression(file, value)
        # A cast changes what the compiler believes, not which module this is.
        return inner if promised is Vague.UNKNOWN else Either((promised, inner)) if _names_module(inner) else promised
    if kind in grammar.WRAPPERS or kind == "instantiation_expression":
        return expression(file, items(node)[0])
    if kind in ("assignment_expression", "sequence_expression"):
        return expression(file, items(node)[-1])
    if kind == "call_expression":
        return _call(file, node)
    if kind == "new_expression":
        return Typed(expression(file, field(node, "constructor")))
    if kind in ("this", "super"):
        return _this(file, node)
    if kind == "ternary_expression":
        return Either((expression(file, field(node, "consequence")), expression(file, field(node, "alternative"))))
    if kind == "binary_expression":
        operator = file.spelling(field(node, "operator"))
        sides = (expression(file, field(node, "left")), expression(file, field(node, "right")))
        return Joined(sides) if operator == "+" else Either(sides) if operator in ("||", "??", "&&") else Vague.OPAQUE
    if kind in grammar.STRINGS:
        if (text := grammar.literal(file, node)) is not None:
            return Text(text)
        return Joined(
            tuple(
                expression(file, items(part)[0]) if part.type == "template_substitution" else Text(file.spelling(part))
                for part in items(node)
            )
        )
    if kind == "array":
        elements = items(node)
        return Many(
            Either(tuple(expression(file, part) for part in elements)) if 0 < len(elements) < 50 else Vague.UNKNOWN
        )
    if kind in ("null", "undefined"):
        return NOTHING
    if kind == "object":  # a copy made by spreading has the members of the original
        copied = [expression(file, items(part)[0]) for part in items(node) if part.type == "spread_element"]
        return Either(tuple(copied)) if copied else Vague.OPAQUE
    return Vague.OPAQUE if kind in _LITERALS else Vague.UNKNOWN


def _names_module(expr: Expr) -> bool:
    return isinstance(expr, Loaded | Either) or (isinstance(expr, Symbol) and not expr.is_local and len(expr.path) < 2)


def _name(file: ParsedFile, node: Node) -> Expr:
    name = file.spelling(node)
    if is_exports(file, node):
        return file.module
    in_type = node.parent is not None and node.parent.type == "nested_type_identifier"
    place = scopes.lookup(file, node, name, "type" if in_type else "value")
    return GLOBALS if place == GLOBALS.child(name) and name in _GLOBAL_OBJECTS else place


def _call(file: ParsedFile, call: Node) -> Expr:
    name, given = grammar.callee(file, call), grammar.arguments(call)
    if given and (name in IMPORTERS or REQUIRERS.fullmatch(name)):
        return Loaded(expression(file, given[0]), file.path, Manner.DYNAMIC if name in IMPORTERS else Manner.REQUIRE)
    if given and _PASS_THROUGH.fullmatch(name):
        return expression(file, given[0])
    if not given and (original := _mocked_original(file, call, name)):
        return original
    if name == "Promise.all" and given:
        return expression(file, given[0])
    return Called(expression(file, field(call, "function")))


def _mocked_original(file: ParsedFile, call: Node, name: str) -> Symbol | None:
    """The module that a `vi.mock` factory gets by calling its own parameter."""
    factory = enclosing(call, grammar.FUNCTIONS) if b".mock(" in file.text or b".doMock(" in file.text else None
    mock = factory.parent.parent if factory is not None and factory.parent is not None else None
    parameters = file.spelling(field(factory, "parameters") or field(factory, "parameter"))
    if not MOCKERS.fullmatch(grammar.callee(file, mock)) or not name or name != parameters.strip("() "):
        return None
    named = grammar.arguments(mock)[0]
    specifier = grammar.literal(file, next(iter(grammar.arguments(named)), named))
    return modules.resolve(file.project, specifier, file.path) if specifier else None


def owner_of(file: ParsedFile, container: Node) -> Symbol | None:
    """The place that holds a class, interface or object literal."""
    name = field(container, "name")
    outer = grammar.wrapped(container).parent
    if outer is not None and outer.type == "arguments" and _PASS_THROUGH.fullmatch(grammar.callee(file, outer.parent)):
        outer = outer.parent and outer.parent.parent
    if outer is not None and container.type in ("class", "object", "object_type", "function_expression"):
        if outer.type in ("variable_declarator", "type_alias_declaration"):
            name = field(outer, "name")
        elif outer.type == "intersection_type":
            return _alias_owner(file, outer)
        elif outer.type == "assignment_expression" and name is None:
            return _assigned_place(file, field(outer, "left"), container)
        elif outer.type == "export_statement" and name is None:
            is_exports_object = container.type == "object" and not grammar.has_token(outer, "default")
            return file.module if is_exports_object else file.module.child(DEFAULT)
    declared = scopes.declared_by(file, name) if name is not None else None
    if declared is None:
        return None
    if (
        container.type == "object"
        and file.spelling(name) in scopes.export_aliases(file)
        and declared.scope == file.root
    ):
        return file.module
    return scopes.place_in(file, declared.scope, file.spelling(name))


def _alias_owner(file: ParsedFile, part: Node) -> Symbol | None:
    outer = next(parent for _, parent in climb(part) if parent.type != "intersection_type")
    return owner_of(file, outer) if outer.type == "type_alias_declaration" else None


def _assigned_place(file: ParsedFile, left: Node | None, value: Node) -> Symbol | None:
    if is_exports(file, left):
        return file.module if value.type == "object" else file.module.child(DEFAULT)
    if left is None or left.type != "member_expression":
        return None
    base, name = field(left, "object"), file.spelling(field(left, "property"))
    if is_exports(file, base):
        return file.module.child(name)
    return scopes.lookup(file, base, file.spelling(base)) if name == "prototype" and base else None


def _this(file: ParsedFile, node: Node) -> Expr:
    for child, parent in climb(node):
        if parent.type == "class_body" and parent.parent and (cls := owner_of(file, parent.parent)):
            return Super(cls) if node.type == "super" else cls if grammar.has_token(child, "static") else Typed(cls)
        if parent.type in grammar.FUNCTIONS and parent.type != "arrow_function":
            outer = parent.parent
            if outer is not None and outer.type != "class_body":
                return _this_of_function(file, parent, outer)
    return Vague.UNKNOWN


def _this_of_function(file: ParsedFile, function: Node, outer: Node) -> Expr:
    first = next(iter(items(field(function, "parameters"))), None)
    if first is not None and file.spelling(field(first, "pattern")) == "this":
        return type_of(file, field(first, "type"))
    holder = outer.parent if outer.type == "pair" else outer
    if holder is not None and holder.type == "object":
        return owner_of(file, holder) or context_of(file, holder)
    left = field(outer, "left") if outer.type == "assignment_expression" else None
    if left is not None and left.type == "member_expression":
        return expression(file, field(left, "object"))
    constructor = owner_of(file, function)
    return Typed(constructor) if constructor and is_class_by_convention(constructor) else Vague.UNKNOWN


def context_of(file: ParsedFile, literal: Node) -> Expr:
    """The type that the surroundings of an object literal ask it to have."""
    for child, parent in climb(literal):
        kind = parent.type
        if kind in ("as_expression", "satisfies_expression") and len(items(parent)) > 1:
            if (promised := type_of(file, items(parent)[-1])) is not Vague.UNKNOWN:
                return promised
        elif kind in ("variable_declarator", "public_field_definition", "required_parameter"):
            return type_of(file, field(parent, "type"))
        elif kind == "arguments" and parent.parent:
            called = field(parent.parent, "function")
            constructor = Attr(expression(file, field(parent.parent, "constructor")), "constructor")
            return Passed(expression(file, called) if called else constructor, items(parent).index(child))
        elif kind in ("return_statement", "arrow_function"):
            function = parent if kind == "arrow_function" else enclosing(parent, grammar.FUNCTIONS)
            return type_of(file, field(function, "return_type"))
        elif kind == "array":
            return Item(context_of(file, parent))
        elif kind == "pair" and parent.parent:
            return Attr(context_of(file, parent.parent), grammar.key_name(file, field(parent, "key")))
        elif kind == "assignment_expression":
            return expression(file, field(parent, "left"))
        elif kind not in ("parenthesized_expression", "ternary_expression"):
            break
    return Vague.UNKNOWN


def type_of(file: ParsedFile, node: Node | None) -> Expr:
    """The value that a type promises."""
    if node is None:
        return Vague.UNKNOWN
    kind, parts = node.type, items(node)
    if kind in ("type_annotation", "parenthesized_type", "readonly_type", "constraint", "type_arguments") and parts:
        return type_of(file, parts[0])
    if kind in ("union_type", "intersection_type"):
        return Either(tuple(type_of(file, part) for part in parts))
    if kind == "array_type":
        return Many(type_of(file, parts[0]))
    if kind == "generic_type":
        head, given = file.spelling(parts[0]).rpartition(".")[2], items(parts[-1])
        if head in _TRANSPARENT_TYPES and given:
            return type_of(file, given[0])
        if head == "ReturnType" and given:
            return Called(type_of(file, given[0]))
        return Many(type_of(file, given[-1])) if head in _CONTAINER_TYPES and given else type_of(file, parts[0])
    if kind == "type_query":
        return expression(file, parts[0])
    if kind == "lookup_type" and (key := grammar.literal(file, next(iter(items(parts[-1])), None))) is not None:
        return Attr(type_of(file, parts[0]), key)
    if kind == "this_type":
        return _this(file, node)
    if kind in ("type_identifier", "nested_type_identifier", "member_expression"):
        return Typed(expression(file, node))
    if kind == "literal_type":
        return NOTHING if file.spelling(node) in ("null", "undefined") else Vague.OPAQUE
    if kind == "predefined_type":
        text = file.spelling(node)
        return Vague.UNKNOWN if text in ("any", "unknown", "object") else NOTHING if text == "void" else Vague.OPAQUE
    return Vague.OPAQUE if kind in ("tuple_type", "function_type") else Vague.UNKNOWN
