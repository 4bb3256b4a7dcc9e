"""JavaScript expressions, in the resolver's terms."""

from __future__ import annotations

from tree_sitter import Node

from discover.javascript import grammar, loaders, paths
from discover.javascript.owners import COMPONENT_BASE, COMPONENT_MAKERS, PASS_THROUGH, owner_of, this_in_class
from discover.javascript.typings import declared_type, type_of
from discover.model.expressions import (
    NOTHING,
    Attr,
    Called,
    Either,
    Expr,
    Item,
    Joined,
    KeyOf,
    Loaded,
    Many,
    Text,
    Typed,
    Vague,
)
from discover.symbols import ANONYMOUS, Symbol, is_class_by_convention, local
from discover.syntax.nodes import climb, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_MOST_ELEMENTS = 50


def expression(file: ParsedFile, node: Node | None) -> Expr:
    if node is None:
        return Vague.UNKNOWN
    if node.type in paths.NAMES or paths.is_exports(file, node):
        return paths.path(file, node)
    parts = items(node)
    match node.type:
        case "member_expression" if parts[0].type == "this" and (props := _declared_props(file, node)):
            return props
        case kind if kind in paths.PATHS:
            return paths.member(expression(file, parts[0]), file.spelling(parts[-1]))
        case "subscript_expression":
            return _subscript(file, node)
        case "as_expression" if len(parts) > 1:
            return _cast(file, parts[0], parts[-1])
        case "type_assertion":
            return _cast(file, parts[-1], parts[0])
        case kind if parts and (kind in grammar.WRAPPERS or kind == "instantiation_expression"):
            return expression(file, parts[0])
        case "assignment_expression" | "sequence_expression":
            return expression(file, parts[-1])
        case "call_expression":
            return _call(file, node)
        case "new_expression":
            return _new(file, node)
        case "this" | "super":
            return _this(file, node)
        case "ternary_expression":
            return _any_of(file, parts[1:])
        case "binary_expression":
            return _binary(file, node)
        case "string" | "template_string":
            return _string(file, node)
        case "array":
            return Many(_any_of(file, parts) if 0 < len(parts) < _MOST_ELEMENTS else Vague.UNKNOWN)
        case "object" | "class":
            return owner_of(file, node)
        case "null" | "undefined":
            return NOTHING
        case "unary_expression" | "number" | "true" | "false" | "regex" | "arrow_function" | "function_expression":
            return Vague.OPAQUE
    return Vague.UNKNOWN


def _declared_props(file: ParsedFile, access: Node) -> Expr | None:
    """`this.props` in `class App extends React.Component<Props>`, whether or not React's types are installed."""
    cls = enclosing(access, grammar.CLASSES) if file.spelling(access) == "this.props" else None
    clauses = (clause for part in items(cls) if part.type == "class_heritage" for clause in items(part))
    base = next((clause for clause in clauses if COMPONENT_BASE.fullmatch(file.spelling(field(clause, "value")))), None)
    types = field(base, "type_arguments")
    return type_of(file, types) if types and isinstance(_this(file, items(access)[0]), Typed) else None


def _any_of(file: ParsedFile, nodes: list[Node]) -> Either:
    return Either(tuple(expression(file, node) for node in nodes))


def _subscript(file: ParsedFile, node: Node) -> Expr:
    base = expression(file, field(node, "object"))
    key = grammar.literal(file, field(node, "index"))
    return Item(base) if key is None else Attr(base, key)


def _cast(file: ParsedFile, value: Node, cast: Node) -> Expr:
    inner, promised = expression(file, value), type_of(file, cast)
    if promised is Vague.UNKNOWN:
        return inner
    if isinstance(promised, Many) and isinstance(promised.element, KeyOf) and _lists_strings(value):
        return inner  # `["a", "b"] as (keyof Options)[]` has these keys, and not any
    # `(auth as Legacy).old` changes what the compiler believes, not which module this is.
    return Either((promised, inner)) if _may_be_module(inner) else promised


def _lists_strings(node: Node) -> bool:
    return node.type == "array" and {item.type for item in items(node)} == {"string"}


def _may_be_module(expr: Expr) -> bool:
    if isinstance(expr, Symbol):
        return not expr.is_nested
    return isinstance(expr, Loaded | Either)


def _new(file: ParsedFile, node: Node) -> Expr:
    """A promise counts as its value. One that is kept may also be used as the promise that it is."""
    cls = expression(file, field(node, "constructor"))
    if not (isinstance(cls, Symbol) and cls.is_global and cls.path == ("Promise",)):
        return Typed(cls)
    value = type_of(file, field(node, "type_arguments"))
    is_result = node.parent is not None and node.parent.type.startswith(("return", "arrow", "await"))
    return value if is_result else Either((Typed(cls), value))


def _call(file: ParsedFile, call: Node) -> Expr:
    if module := loaders.loaded_by(file, call):
        return module
    if specifier := loaders.specifier_in(file, call):
        return Loaded(expression(file, specifier), file.path, loaders.manner_of(file, call))
    name, arguments = grammar.callee(file, call), grammar.arguments(call)
    if arguments and (PASS_THROUGH.fullmatch(name) or name in ("Promise.all", "withDefaults")):
        return expression(file, arguments[0])
    if arguments and name in ("Object.keys", "Object.entries"):
        key = KeyOf(expression(file, arguments[0]))
        return Many(key if name == "Object.keys" else Many(Either((key, Vague.UNKNOWN))))
    if arguments and COMPONENT_MAKERS.fullmatch(name) and arguments[0].type in grammar.FUNCTIONS:
        return local(file.path, file.module.origin, ANONYMOUS, arguments[0].byte_range)
    if arguments and COMPONENT_MAKERS.fullmatch(name) and arguments[0].type == "identifier":
        return Either((expression(file, arguments[0]),))  # it takes the same props, and is no other name for it
    if name == "defineProps" and (written := field(call, "type_arguments")):
        return type_of(file, written)
    return Called(expression(file, field(call, "function")))


def _binary(file: ParsedFile, node: Node) -> Expr:
    sides = (expression(file, field(node, "left")), expression(file, field(node, "right")))
    match file.spelling(field(node, "operator")):
        case "+":
            return Joined(sides)
        case "&&":
            return sides[1]
        case "||" | "??":
            return Either(sides)
    return Vague.OPAQUE


def _string(file: ParsedFile, node: Node) -> Expr:
    if (text := grammar.literal(file, node)) is not None:
        return Text(text)
    return Joined(tuple(_template_part(file, part) for part in items(node)))


def _template_part(file: ParsedFile, part: Node) -> Expr:
    if part.type == "template_substitution":
        return expression(file, part.named_child(0))
    return Text(file.spelling(part))


def _this(file: ParsedFile, node: Node) -> Expr:
    for _, parent in climb(node):
        if parent.type == "class_body":
            break
        has_own_this = parent.type in grammar.FUNCTIONS and parent.type != "arrow_function"
        if has_own_this and parent.parent is not None and parent.parent.type != "class_body":
            return _this_in_function(file, parent, parent.parent)
    return this_in_class(file, node)


def _this_in_function(file: ParsedFile, function: Node, outer: Node) -> Expr:
    for parameter in items(field(function, "parameters"))[:1]:
        if file.spelling(field(parameter, "pattern")) == "this":
            return declared_type(file, parameter)
    literal = outer.parent if outer.type == "pair" else outer
    if literal is not None and literal.type == "object":
        return owner_of(file, literal)
    # Client.prototype.login = function () {}
    if outer.type == "assignment_expression" and (holder := field(field(outer, "left"), "object")):
        return expression(file, holder)
    constructor = owner_of(file, function)
    return Typed(constructor) if is_class_by_convention(constructor) else Vague.UNKNOWN
