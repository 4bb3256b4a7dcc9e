"""What the code around an expression does with it."""

from __future__ import annotations

from tree_sitter import Node

from discover.model.occurrences import Role
from discover.python import grammar, scopes
from discover.python.names import called_word
from discover.syntax.nodes import climb, field, items
from discover.syntax.parsed_file import Form, ParsedFile

# Where a function takes the class that it tests for: the position, and the keyword.
_CLASS_TESTS = {
    **dict.fromkeys(("isinstance", "issubclass"), (1, "")),
    **dict.fromkeys(("assertIsInstance", "assertNotIsInstance"), (1, "cls")),
    **dict.fromkeys(("assertIsSubclass", "assertNotIsSubclass"), (1, "superclass")),
    **dict.fromkeys(("raises", "assertRaises", "assertRaisesRegex", "assertRaisesRegexp"), (0, "expected_exception")),
    **dict.fromkeys(("assertRaisesMessage", "assert_raises", "errisinstance"), (0, "expected_exception")),
    **dict.fromkeys(("warns", "assertWarns", "assertWarnsRegex", "assertWarnsMessage"), (0, "expected_warning")),
    **dict.fromkeys(("subgroup", "group_contains"), (0, "")),
    "simplefilter": (1, "category"),
    "filterwarnings": (2, "category"),
    "xfail": (2, "raises"),
}
_TESTS_EVERY_ARGUMENT = ("suppress", "RaisesGroup")
# These only put classes side by side: `(A, B)`, `A | B`, `(A, *OTHERS)`.
_GROUPS = frozenset({"tuple", "expression_list", "parenthesized_expression", "binary_operator", "list_splat"})


def role_of(file: ParsedFile, expression: Node) -> Role:
    """The role of a name, or of a dotted path, that is read."""
    outer = grammar.parent_of(expression)
    if grammar.is_field(expression, "call", "function"):
        return Role.CALL
    if outer.type == "decorator":
        return Role.DECORATOR
    if outer.type == "type" or file.form is Form.ANNOTATION:
        return Role.ANNOTATION
    if _is_base(expression):
        return Role.BASE
    if _is_tested_for(file, expression) or _is_in_tested_constant(file, expression):
        return Role.CLASS_TEST
    return Role.ARGUMENT if outer.type in ("argument_list", "keyword_argument") else Role.REFERENCE


def _is_base(expression: Node) -> bool:
    """`class New(Old)` or `class New(Old[int])`."""
    base = grammar.parent_of(expression) if grammar.is_field(expression, "subscript", "value") else expression
    return grammar.is_field(grammar.parent_of(base), "class_definition", "superclasses")


def _group_around(expression: Node) -> tuple[Node, Node]:
    """The outermost tuple or union that the expression is in, and the node that holds that."""
    return next((child, parent) for child, parent in climb(expression) if parent.type not in _GROUPS)


def _is_tested_for(file: ParsedFile, expression: Node) -> bool:
    group, outer = _group_around(expression)
    match outer.type:
        case "except_clause" | "class_pattern":
            return True
        case "as_pattern":
            return grammar.parent_of(outer).type == "except_clause"
        case "comparison_operator":
            return any(_is_class_of_something(file, operand) for operand in items(outer) if operand != group)
        case "argument_list" | "keyword_argument":
            call = next(parent for _, parent in climb(group) if parent.type in ("call", "class_definition"))
            return _tests_for(file, call, group)
    return False


def _is_class_of_something(file: ParsedFile, operand: Node) -> bool:
    """`type(error) is Old`, `error.__class__ == Old`, and `exc_type is Old` in an `__exit__`."""
    text = file.spelling(operand)
    return text.startswith("type(") or text.endswith((".__class__", ".type", "exc_type"))


def _tests_for(file: ParsedFile, call: Node, argument: Node) -> bool:
    function = called_word(file, call)
    if function in _CLASS_TESTS:
        return argument == grammar.argument(file, call, *_CLASS_TESTS[function])
    return function in _TESTS_EVERY_ARGUMENT


def _is_in_tested_constant(file: ParsedFile, expression: Node) -> bool:
    """`RETRIED = (Old, OSError)`, in a file that goes on to `except RETRIED`."""
    group, outer = _group_around(expression)
    constant = field(outer, "left")
    if group.type not in ("tuple", "expression_list") or outer.type != "assignment" or constant is None:
        return False
    reads = map(grammar.path_ending_in, scopes.identifiers(file, file.spelling(constant)))
    return any(_is_tested_for(file, read) for read in reads)
