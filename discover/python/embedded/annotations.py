"""Types in quotes: `x: "Client"`, `list["Client"]`, `cast("Client", x)`."""

from __future__ import annotations

from tree_sitter import Node

from discover.memo import memoized
from discover.python import grammar
from discover.python.names import called_word, imported_name
from discover.syntax.injections import Injection
from discover.syntax.nodes import climb, field, items
from discover.syntax.parsed_file import Form, ParsedFile

# What a type is put together with, besides subscripts.
_CONNECTIVES = frozenset(
    {"list", "tuple", "binary_operator", "parenthesized_expression", "type_parameter", "union_type"}
    | {"keyword_argument", "constrained_type", "concatenated_string"}
)
# The positions at which a function takes types.
_TAKES_TYPES = {
    "cast": slice(0, 1),
    "ForwardRef": slice(0, 1),
    "assert_type": slice(1, 2),
    "NewType": slice(1, 2),
    "TypeVar": slice(1, None),
    "TypeAliasType": slice(1, 2),
}
_GENERIC_BUILTINS = frozenset({"list", "dict", "set", "tuple", "type", "frozenset"})


@memoized
def quoted(file: ParsedFile, string: Node) -> ParsedFile:
    """The code inside a quoted annotation."""
    injection = Injection(file.text)
    injection.glue(b"(")  # it may go over several lines
    injection.copy(*grammar.inside_quotes(string))
    injection.glue(b")")
    return file.embedded(string, injection, Form.ANNOTATION)


def is_annotation(file: ParsedFile, string: Node) -> bool:
    is_in_type = file.form is Form.ANNOTATION
    for child, parent in climb(string):
        match parent.type:
            case "type":
                is_in_type = True
            case "subscript" | "generic_type":
                if _holds_values(file, parent, string):
                    return False
                is_in_type = is_in_type or _is_generic(file, parent)
            case "argument_list":
                return is_in_type or _takes_type(file, parent, child)
            case "assignment":
                return is_in_type or grammar.last_name(file, field(parent, "type")) == "TypeAlias"
            case kind if kind not in _CONNECTIVES:
                break
    return is_in_type


def _holds_values(file: ParsedFile, subscript: Node, string: Node) -> bool:
    """`Literal["old"]`, and `Annotated[int, "old"]` after its first argument."""
    head, *arguments = items(subscript)
    if subscript.type == "generic_type":
        arguments = items(arguments[0])
    name = grammar.last_name(file, head)
    return name == "Literal" or (name == "Annotated" and arguments[0].end_byte <= string.start_byte)


def _is_generic(file: ParsedFile, subscript: Node) -> bool:
    """`list["Client"]` or `class Repo(Base["Client"])`, and not `table["Client"]`."""
    head = items(subscript)[0]
    is_base = grammar.is_field(grammar.parent_of(subscript), "class_definition", "superclasses")
    is_from_typing = imported_name(file, head).startswith(("typing", "collections.abc"))
    return is_base or is_from_typing or file.spelling(head) in _GENERIC_BUILTINS


def _takes_type(file: ParsedFile, arguments: Node, argument: Node) -> bool:
    positions = _TAKES_TYPES.get(called_word(file, grammar.parent_of(arguments)))
    return positions is not None and argument in items(arguments)[positions]
