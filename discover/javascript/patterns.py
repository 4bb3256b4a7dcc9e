"""The value that a name receives from a declaration, a destructuring pattern or a call."""

from __future__ import annotations

from tree_sitter import Node

from discover.javascript import grammar
from discover.javascript.declarations import PARAMETERS
from discover.javascript.embedded.jsdoc import documented_parameter, documented_variable
from discover.javascript.expressions import expression
from discover.javascript.loaders import amd_dependency
from discover.javascript.owners import COMPONENT_MAKERS
from discover.javascript.typings import declared_type, type_of
from discover.model.expressions import NOTHING, Attr, Either, Expr, Item, KeyOf, Many, Text, Vague
from discover.regexes import regex
from discover.symbols import Symbol
from discover.syntax.nodes import enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_COMPONENT_TYPES = regex(
    r"(?:\w+\.)?(?:V?FC|Function(?:al)?Component|ComponentType|(?:ForwardRef|Named)ExoticComponent)"
)
_WITH_REF = regex(r"(?:\w+\.)?(?:ForwardRefRenderFunction|RefForwardingComponent)")
_ARRAY_METHODS = ("map", "forEach", "filter", "find", "some", "every", "flatMap", "findIndex")


def received(file: ParsedFile, pattern: Node) -> Expr:
    """The value that a name or a pattern receives."""
    parent = pattern.parent
    if parent is None or parent.parent is None:
        return Vague.UNKNOWN
    match parent.type:
        case "object_pattern" if pattern.type != "rest_pattern":
            return Attr(received(file, parent), file.spelling(field(pattern, "left") or pattern))
        case "pair_pattern":
            return Attr(received(file, parent.parent), grammar.key_name(file, field(parent, "key")))
        case "object_pattern" | "assignment_pattern" | "object_assignment_pattern" | "rest_pattern":
            return received(file, parent)
        case "array_pattern":
            return _element(received(file, parent), items(parent).index(pattern))
        case "variable_declarator":
            return _variable(file, parent)
        case "assignment_expression":
            return expression(file, field(parent, "right"))
        case "for_in_statement" if grammar.has_token(parent, "of"):
            return _each(expression(file, field(parent, "right")))
        case "for_in_statement":
            return KeyOf(expression(file, field(parent, "right")))
        case "catch_clause":
            return Vague.UNKNOWN
    return _parameter(file, pattern, parent)


def annotated(file: ParsedFile, declaration: Node) -> Expr:
    """The type that TypeScript or JSDoc gives to a variable, a parameter or a field."""
    if field(declaration, "type") is None and declaration.type == "variable_declarator":
        return documented_variable(file, declaration)
    return declared_type(file, declaration)


def _each(container: Expr) -> Expr:
    return container.element if isinstance(container, Many) else Item(container)


def _element(whole: Expr, position: int) -> Expr:
    """In `const [auth, db] = await Promise.all([import("./auth"), import("./db")])` each name gets its own."""
    match whole:
        case Many(Either(elements)) if position < len(elements):
            return elements[position]
    return Item(whole)


def _variable(file: ParsedFile, declarator: Node) -> Expr:
    promised, value = annotated(file, declarator), field(declarator, "value")
    given = NOTHING if value is None else expression(file, value)
    if isinstance(given, Symbol) and given.is_anonymous and _declared_props(file, declarator):
        return given  # the function in `forwardRef(...)`, which shows more than React's type
    # `const key: string = "login"` is still that key.
    return given if promised is Vague.UNKNOWN or isinstance(given, Text) else promised


def _parameter(file: ParsedFile, pattern: Node, parent: Node) -> Expr:
    parameter = parent if parent.type in PARAMETERS else pattern
    promised = declared_type(file, parameter)
    function = enclosing(pattern, grammar.FUNCTIONS | grammar.SIGNATURES)
    if promised is not Vague.UNKNOWN or function is None:
        return promised
    if grammar.parameters(function)[:1] == [parameter] and (given := _first_argument(file, function)):
        return given
    return amd_dependency(file, function, parameter) or documented_parameter(file, function, file.spelling(pattern))


def _declared_props(file: ParsedFile, declarator: Node | None) -> Expr | None:
    for declared in items(field(declarator, "type")):
        if _COMPONENT_TYPES.fullmatch(file.spelling(field(declared, "name"))):
            return type_of(file, field(declared, "type_arguments"))
        if _WITH_REF.fullmatch(file.spelling(field(declared, "name"))):
            return type_of(file, items(field(declared, "type_arguments"))[-1])
    return None


def _first_argument(file: ParsedFile, function: Node) -> Expr | None:
    """What a promise or an array passes to a callback, and React to a `const Badge: FC<Props>`."""
    call = grammar.call_taking(function)
    component = call if call and COMPONENT_MAKERS.fullmatch(grammar.callee(file, call)) else function
    if props := _declared_props(file, component.parent):
        return props
    if COMPONENT_MAKERS.fullmatch(grammar.callee(file, call)) and (types := items(field(call, "type_arguments"))):
        return type_of(file, types[-1])  # `forwardRef<Element, Props>` and `memo<Props>`
    method = field(call, "function")
    name, receiver = file.spelling(field(method, "property")), field(method, "object")
    if name == "then" and function == grammar.arguments(call)[0]:
        return expression(file, receiver)
    return _each(expression(file, receiver)) if name in _ARRAY_METHODS else None
