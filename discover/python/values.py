"""What one declaration gives its name."""

from __future__ import annotations

from tree_sitter import Node

from discover.model.bindings import Binding
from discover.model.expressions import NOTHING, Attr, Called, Either, Expr, Item, Many, Text, Typed, Vague
from discover.python import grammar, scopes
from discover.python.annotations import annotation
from discover.python.binders import Declaration, is_parameter
from discover.python.calls import returns, takes_receiver
from discover.python.expressions import expression
from discover.python.fixtures import given_to_test
from discover.python.imports import imported
from discover.python.names import called_word
from discover.symbols import Kind
from discover.syntax.nodes import contains, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_PROPERTIES = frozenset({"property", "cached_property"})
_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")


def binding_of(declaration: Declaration) -> Binding:
    file, node, construct = declaration
    kind, value = _kind_and_value(declaration)
    is_annotated = field(construct, "type") is not None and isinstance(value, Typed | Either | Many)
    return Binding(file, node, kind, construct, value, is_annotated)


def _kind_and_value(declaration: Declaration) -> tuple[Kind, Expr | None]:
    file, _, construct = declaration
    if construct.type in grammar.IMPORTS:
        return Kind.IMPORT, imported(declaration)
    if is_parameter(construct):
        return Kind.PARAMETER, _parameter(declaration)
    match construct.type:
        case "function_definition" if _PROPERTIES.intersection(grammar.decorators(file, construct)):
            return Kind.FUNCTION, returns(file, construct)
        case "function_definition":
            return Kind.FUNCTION, None
        case "class_definition":
            return Kind.CLASS, None
        case "type_alias_statement":
            return Kind.TYPE, annotation(file, field(construct, "right"))
        case "assignment":
            return Kind.VARIABLE, _assigned(file, construct) if _is_whole_target(declaration) else Vague.UNKNOWN
    return Kind.OTHER, _other(declaration)


def _is_whole_target(declaration: Declaration) -> bool:
    """Not so either name in `a, b = pair`."""
    return grammar.path_ending_in(declaration.node).parent == declaration.construct


def _assigned(file: ParsedFile, assignment: Node) -> Expr:
    declared, right = field(assignment, "type"), field(assignment, "right")
    if right is not None and right.type == "call" and called_word(file, right) == "TypeVar":
        return annotation(file, grammar.keyword_value(file, right, "bound"))
    if right is not None and right.type == "string" and declared and grammar.last_name(file, declared) == "TypeAlias":
        return annotation(file, right)
    value = expression(file, right)
    # These two annotations name no type; and the text of `KEY: str = "old"` says more than its type.
    if declared is None or grammar.last_name(file, declared) in ("Final", "TypeAlias") or isinstance(value, Text):
        return value
    promised = annotation(file, declared)
    return value if promised is Vague.UNKNOWN else promised


def _other(declaration: Declaration) -> Expr:
    file, _, construct = declaration
    if declaration.is_deletion:
        return NOTHING
    if not _is_whole_target(declaration):
        return Vague.UNKNOWN
    match construct.type:
        case "named_expression":
            return expression(file, field(construct, "value"))
        case "for_statement" | "for_in_clause":
            return Item(expression(file, field(construct, "right")))
        case "as_pattern_target":
            return _caught_or_entered(file, grammar.parent_of(construct))
    return Vague.UNKNOWN


def _caught_or_entered(file: ParsedFile, pattern: Node) -> Expr:
    subject = items(pattern)[0]
    if grammar.parent_of(pattern).type == "except_clause":
        classes = items(subject) if subject.type == "tuple" else [subject]
        return Either(tuple(Typed(expression(file, cls)) for cls in classes))
    statement = enclosing(pattern, ("with_statement",))
    method = "__aenter__" if statement and grammar.is_async(statement) else "__enter__"
    return Called(Attr(expression(file, subject), method))


def _parameter(declaration: Declaration) -> Expr:
    file, name, construct = declaration
    if grammar.parent_of(name).type.endswith("splat_pattern"):
        return Vague.OPAQUE
    method = receiver_of(declaration)
    if method is None and construct.type == "parameters":
        return given_to_test(file, name)
    if method is None:
        return annotation(file, field(construct, "type"))
    cls = scopes.defined(file, scopes.scope_of(file, method))
    return cls if takes_class(file, method) or file.spelling(name) == "cls" else Typed(cls)


def receiver_of(declaration: Declaration) -> Node | None:
    """The method whose `self` or `cls` this declares."""
    file, name, construct = declaration
    function = enclosing(name, grammar.FUNCTIONS) if is_parameter(construct) else None
    if function is None or not contains(items(field(function, "parameters"))[0], name):
        return None
    return function if takes_receiver(file, function) else None


def takes_class(file: ParsedFile, method: Node) -> bool:
    is_implicit = file.spelling(field(method, "name")) in _IMPLICIT_CLASS_METHODS
    return is_implicit or "classmethod" in grammar.decorators(file, method)
