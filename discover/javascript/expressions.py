"""JavaScript expressions, patterns and types, in the resolver's terms."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.code import Code, climb, enclosing, field, items
from discover.javascript import grammar, modules, scopes
from discover.javascript.interop import required
from discover.values import (
    DEFAULT,
    GLOBALS,
    Attr,
    Called,
    Either,
    Expr,
    Item,
    Joined,
    Loaded,
    Many,
    Passed,
    Super,
    Symbol,
    Text,
    Typed,
    Vague,
)

NOTHING = Either(())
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


def own_module(code: Code) -> Symbol:
    return modules.module_of(code.repository, code.path)


def is_exports(code: Code, node: Node | None) -> bool:
    """Whether the node is the CommonJS exports object."""
    if node is None or node.type not in ("identifier", "member_expression"):
        return False
    text = code.spelling(node)
    if text == "module.exports":
        return True
    if text == "exports":
        return True  # also the parameter of a UMD factory
    return text in scopes.export_aliases(code) and not scopes.lookup(code, node, text).is_local


def expression(code: Code, node: Node | None) -> Expr:
    if node is None:
        return Vague.UNKNOWN
    kind = node.type
    if kind in ("identifier", "shorthand_property_identifier"):
        return _name(code, node)
    if kind == "type_identifier":
        return scopes.lookup(code, node, code.spelling(node), "type")
    if kind in ("member_expression", "nested_identifier", "nested_type_identifier"):
        if is_exports(code, node):
            return own_module(code)
        base, name = expression(code, items(node)[0]), code.spelling(items(node)[-1])
        return Typed(base) if name == "prototype" else base if name == "constructor" else Attr(base, name)
    if kind == "subscript_expression":
        base, key = expression(code, field(node, "object")), grammar.literal(code, field(node, "index"))
        return Item(base) if key is None else Attr(base, key)
    if kind in ("as_expression", "type_assertion"):
        parts = items(node)
        value, cast = (parts[0], parts[-1]) if kind == "as_expression" else (parts[-1], parts[0])
        promised = Vague.UNKNOWN if value == cast else type_of(code, cast)
        inner = expression(code, value)
        # A cast changes what the compiler believes, not which module this is.
        return inner if promised is Vague.UNKNOWN else Either((promised, inner)) if _names_module(inner) else promised
    if kind in grammar.WRAPPERS or kind == "instantiation_expression":
        return expression(code, items(node)[0])
    if kind in ("assignment_expression", "sequence_expression"):
        return expression(code, items(node)[-1])
    if kind == "call_expression":
        return _call(code, node)
    if kind == "new_expression":
        return Typed(expression(code, field(node, "constructor")))
    if kind in ("this", "super"):
        return _this(code, node)
    if kind == "ternary_expression":
        return Either((expression(code, field(node, "consequence")), expression(code, field(node, "alternative"))))
    if kind == "binary_expression":
        operator = code.spelling(field(node, "operator"))
        sides = (expression(code, field(node, "left")), expression(code, field(node, "right")))
        return Joined(sides) if operator == "+" else Either(sides) if operator in ("||", "??", "&&") else Vague.OPAQUE
    if kind in grammar.STRINGS:
        if (text := grammar.literal(code, node)) is not None:
            return Text(text)
        return Joined(
            tuple(
                expression(code, items(part)[0]) if part.type == "template_substitution" else Text(code.spelling(part))
                for part in items(node)
            )
        )
    if kind == "array":
        elements = items(node)
        return Many(
            Either(tuple(expression(code, part) for part in elements)) if 0 < len(elements) < 50 else Vague.UNKNOWN
        )
    if kind in ("null", "undefined"):
        return NOTHING
    if kind == "object":  # a copy made by spreading has the members of the original
        copied = [expression(code, items(part)[0]) for part in items(node) if part.type == "spread_element"]
        return Either(tuple(copied)) if copied else Vague.OPAQUE
    return Vague.OPAQUE if kind in _LITERALS else Vague.UNKNOWN


def _names_module(expr: Expr) -> bool:
    return isinstance(expr, Loaded | Either) or (isinstance(expr, Symbol) and not expr.is_local and len(expr.path) < 2)


def _name(code: Code, node: Node) -> Expr:
    name = code.spelling(node)
    if is_exports(code, node):
        return own_module(code)
    in_type = node.parent is not None and node.parent.type == "nested_type_identifier"
    place = scopes.lookup(code, node, name, "type" if in_type else "value")
    return GLOBALS if place == GLOBALS.child(name) and name in _GLOBAL_OBJECTS else place


def _call(code: Code, call: Node) -> Expr:
    name, given = grammar.callee(code, call), grammar.arguments(call)
    if given and (name in IMPORTERS or REQUIRERS.fullmatch(name)):
        specifier = grammar.literal(code, given[0])
        if specifier is None:
            return Loaded(expression(code, given[0]), code.path)
        module = modules.resolve(code.repository, specifier, code.path)
        return module if name in IMPORTERS else required(code.repository, module)
    if given and _PASS_THROUGH.fullmatch(name):
        return expression(code, given[0])
    if not given and (original := _mocked_original(code, call, name)):
        return original
    if name == "Promise.all" and given:
        return expression(code, given[0])
    return Called(expression(code, field(call, "function")))


def _mocked_original(code: Code, call: Node, name: str) -> Symbol | None:
    """The module that a `vi.mock` factory gets by calling its own parameter."""
    factory = enclosing(call, grammar.FUNCTIONS) if b".mock(" in code.text or b".doMock(" in code.text else None
    mock = factory.parent.parent if factory is not None and factory.parent is not None else None
    parameters = code.spelling(field(factory, "parameters") or field(factory, "parameter"))
    if not MOCKERS.fullmatch(grammar.callee(code, mock)) or not name or name != parameters.strip("() "):
        return None
    named = grammar.arguments(mock)[0]
    specifier = grammar.literal(code, next(iter(grammar.arguments(named)), named))
    return modules.resolve(code.repository, specifier, code.path) if specifier else None


def owner_of(code: Code, container: Node) -> Symbol | None:
    """The place that holds a class, interface or object literal."""
    name = field(container, "name")
    outer = grammar.wrapped(container).parent
    if outer is not None and outer.type == "arguments" and _PASS_THROUGH.fullmatch(grammar.callee(code, outer.parent)):
        outer = outer.parent and outer.parent.parent
    if outer is not None and container.type in ("class", "object", "object_type", "function_expression"):
        if outer.type in ("variable_declarator", "type_alias_declaration"):
            name = field(outer, "name")
        elif outer.type == "intersection_type":
            return _alias_owner(code, outer)
        elif outer.type == "assignment_expression" and name is None:
            return _assigned_place(code, field(outer, "left"), container)
        elif outer.type == "export_statement" and name is None:
            is_exports_object = container.type == "object" and not grammar.has_token(outer, "default")
            return own_module(code) if is_exports_object else own_module(code).child(DEFAULT)
    declared = scopes.declared_by(code, name) if name is not None else None
    if declared is None:
        return None
    if (
        container.type == "object"
        and code.spelling(name) in scopes.export_aliases(code)
        and declared.scope == code.root
    ):
        return own_module(code)
    return scopes.place_in(code, declared.scope, code.spelling(name))


def _alias_owner(code: Code, part: Node) -> Symbol | None:
    outer = next(parent for _, parent in climb(part) if parent.type != "intersection_type")
    return owner_of(code, outer) if outer.type == "type_alias_declaration" else None


def _assigned_place(code: Code, left: Node | None, value: Node) -> Symbol | None:
    if is_exports(code, left):
        return own_module(code) if value.type == "object" else own_module(code).child(DEFAULT)
    if left is None or left.type != "member_expression":
        return None
    base, name = field(left, "object"), code.spelling(field(left, "property"))
    if is_exports(code, base):
        return own_module(code).child(name)
    return scopes.lookup(code, base, code.spelling(base)) if name == "prototype" and base else None


def _this(code: Code, node: Node) -> Expr:
    for child, parent in climb(node):
        if parent.type == "class_body" and parent.parent and (cls := owner_of(code, parent.parent)):
            return Super(cls) if node.type == "super" else cls if grammar.has_token(child, "static") else Typed(cls)
        if parent.type in grammar.FUNCTIONS and parent.type != "arrow_function":
            outer = parent.parent
            if outer is not None and outer.type != "class_body":
                return _this_of_function(code, parent, outer)
    return Vague.UNKNOWN


def _this_of_function(code: Code, function: Node, outer: Node) -> Expr:
    first = next(iter(items(field(function, "parameters"))), None)
    if first is not None and code.spelling(field(first, "pattern")) == "this":
        return type_of(code, field(first, "type"))
    holder = outer.parent if outer.type == "pair" else outer
    if holder is not None and holder.type == "object":
        return owner_of(code, holder) or context_of(code, holder)
    left = field(outer, "left") if outer.type == "assignment_expression" else None
    if left is not None and left.type == "member_expression":
        return expression(code, field(left, "object"))
    constructor = owner_of(code, function)
    return Typed(constructor) if constructor and constructor.name[:1].isupper() else Vague.UNKNOWN


def context_of(code: Code, literal: Node) -> Expr:
    """The type that the surroundings of an object literal ask it to have."""
    for child, parent in climb(literal):
        kind = parent.type
        if kind in ("as_expression", "satisfies_expression") and len(items(parent)) > 1:
            if (promised := type_of(code, items(parent)[-1])) is not Vague.UNKNOWN:
                return promised
        elif kind in ("variable_declarator", "public_field_definition", "required_parameter"):
            return type_of(code, field(parent, "type"))
        elif kind == "arguments" and parent.parent:
            called = field(parent.parent, "function")
            constructor = Attr(expression(code, field(parent.parent, "constructor")), "constructor")
            return Passed(expression(code, called) if called else constructor, items(parent).index(child))
        elif kind in ("return_statement", "arrow_function"):
            function = parent if kind == "arrow_function" else enclosing(parent, grammar.FUNCTIONS)
            return type_of(code, field(function, "return_type"))
        elif kind == "array":
            return Item(context_of(code, parent))
        elif kind == "pair" and parent.parent:
            return Attr(context_of(code, parent.parent), grammar.key_name(code, field(parent, "key")))
        elif kind == "assignment_expression":
            return expression(code, field(parent, "left"))
        elif kind not in ("parenthesized_expression", "ternary_expression"):
            break
    return Vague.UNKNOWN


def type_of(code: Code, node: Node | None) -> Expr:
    """The value that a type promises."""
    if node is None:
        return Vague.UNKNOWN
    kind, parts = node.type, items(node)
    if kind in ("type_annotation", "parenthesized_type", "readonly_type", "constraint", "type_arguments") and parts:
        return type_of(code, parts[0])
    if kind in ("union_type", "intersection_type"):
        return Either(tuple(type_of(code, part) for part in parts))
    if kind == "array_type":
        return Many(type_of(code, parts[0]))
    if kind == "generic_type":
        head, given = code.spelling(parts[0]).rpartition(".")[2], items(parts[-1])
        if head in _TRANSPARENT_TYPES and given:
            return type_of(code, given[0])
        if head == "ReturnType" and given:
            return Called(type_of(code, given[0]))
        return Many(type_of(code, given[-1])) if head in _CONTAINER_TYPES and given else type_of(code, parts[0])
    if kind == "type_query":
        return expression(code, parts[0])
    if kind == "lookup_type" and (key := grammar.literal(code, next(iter(items(parts[-1])), None))) is not None:
        return Attr(type_of(code, parts[0]), key)
    if kind == "this_type":
        return _this(code, node)
    if kind in ("type_identifier", "nested_type_identifier", "member_expression"):
        return Typed(expression(code, node))
    if kind == "literal_type":
        return NOTHING if code.spelling(node) in ("null", "undefined") else Vague.OPAQUE
    if kind == "predefined_type":
        text = code.spelling(node)
        return Vague.UNKNOWN if text in ("any", "unknown", "object") else NOTHING if text == "void" else Vague.OPAQUE
    return Vague.OPAQUE if kind in ("tuple_type", "function_type") else Vague.UNKNOWN
