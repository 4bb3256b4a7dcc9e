"""The Python parser, and the shapes of nodes that several modules ask about."""

from __future__ import annotations

import keyword
from collections.abc import Iterator

from tree_sitter import Node, Parser

from discover.syntax.nodes import climb, field, items
from discover.syntax.parsed_file import ParsedFile
from discover.syntax.parser import parser_for

FUNCTIONS = frozenset({"function_definition", "lambda"})
COMPREHENSIONS = frozenset(
    {"list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression"}
)
IMPORTS = frozenset({"import_statement", "import_from_statement", "future_import_statement"})
STRINGS = frozenset({"string", "concatenated_string"})
SEQUENCES = frozenset({"list", "tuple", "set", "expression_list"})


def parser() -> Parser:
    return parser_for("tree_sitter_python")


def is_name(text: str, as_member: bool) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)


def parent_of(node: Node) -> Node:
    """For a node that is known not to be the root."""
    assert node.parent is not None
    return node.parent


def is_field(node: Node, holder: str, name: str) -> bool:
    """Whether the node is that field of a parent of that type: the `function` of a `call`."""
    outer = node.parent
    return outer is not None and outer.type == holder and node == field(outer, name)


def last_name(file: ParsedFile, path: Node | None) -> str:
    """`Optional` for `typing.Optional`."""
    return file.spelling(path).rpartition(".")[2]


def path_ending_in(name: Node) -> Node:
    """`auth.login` for its `login`. Any other name is a path by itself."""
    return parent_of(name) if is_field(name, "attribute", "attribute") else name


def child_holding(ancestor: Node, node: Node) -> Node:
    """The ancestor's child that the node is, or is part of."""
    return next(child for child, parent in climb(node) if parent == ancestor)


def inside_quotes(string: Node) -> tuple[int, int]:
    return string.children[0].end_byte, string.children[-1].start_byte


def is_docstring(string: Node) -> bool:
    return parent_of(string).type == "expression_statement"


# Calls


def positional(call: Node) -> list[Node]:
    arguments = field(call, "arguments")
    if arguments is None:
        return []
    if arguments.type != "argument_list":
        return [arguments]  # sum(x for x in xs)
    return [node for node in items(arguments) if node.type not in ("keyword_argument", "dictionary_splat")]


def keyword_value(file: ParsedFile, call: Node, name: str) -> Node | None:
    keywords = (node for node in items(field(call, "arguments")) if node.type == "keyword_argument")
    return next((field(node, "value") for node in keywords if file.spelling(field(node, "name")) == name), None)


def argument(file: ParsedFile, call: Node, position: int, keyword: str = "") -> Node | None:
    given = positional(call)
    return given[position] if position < len(given) else keyword_value(file, call, keyword)


def call_given(argument: Node) -> Node | None:
    """The call that the node is a whole argument of."""
    outer = parent_of(argument)
    if outer.type == "keyword_argument":
        outer = parent_of(outer)
    return parent_of(outer) if is_field(outer, "call", "arguments") else None


def callee_object(call: Node) -> Node | None:
    """`text` in `text.format(x)`."""
    return field(field(call, "function"), "object")


def calls_before(call: Node) -> Iterator[Node]:
    """`expect(auth).to_have("a")` and `expect(auth)`, for `expect(auth).to_have("a").to_have("b")`."""
    node = field(call, "function")
    while node := field(node, "object") or field(node, "function"):
        if node.type == "call":
            yield node


# Definitions


def statement_defining(definition: Node) -> Node:
    """A `def` or a `class` with its decorators."""
    outer = parent_of(definition)
    return outer if outer.type == "decorated_definition" else definition


def decorator_expressions(definition: Node) -> list[Node]:
    return [items(node)[0] for node in statement_defining(definition).named_children if node.type == "decorator"]


def decorators(file: ParsedFile, definition: Node) -> list[str]:
    """The last name of each decorator: `fixture` for `@pytest.fixture(scope="module")`."""
    return [last_name(file, field(node, "function") or node) for node in decorator_expressions(definition)]


def bases(cls: Node) -> list[Node]:
    """Without their type arguments: `Generic` for `Generic[T]`."""
    listed = (base for base in items(field(cls, "superclasses")) if base.type != "keyword_argument")
    return [field(base, "value") or base for base in listed]


def base_names(file: ParsedFile, cls: Node) -> list[str]:
    return [last_name(file, base) for base in bases(cls)]


def class_around(node: Node) -> Node | None:
    """The nearest class whose body holds the node, at any depth."""
    return next((parent for child, parent in climb(node) if is_field(child, "class_definition", "body")), None)


def is_async(construct: Node) -> bool:
    return construct.children[0].type == "async"


def is_in_annotation(node: Node) -> bool:
    return any(parent.type == "type" for _, parent in climb(node))
