"""The Python parser, and the groups of nodes that several modules ask about."""

from __future__ import annotations

from tree_sitter import Node, Parser, Tree

from discover import parsing
from discover.code import Code, field, items

FUNCTIONS = frozenset({"function_definition", "lambda"})
COMPREHENSIONS = frozenset(
    {"list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression"}
)
IMPORTS = frozenset({"import_statement", "import_from_statement", "future_import_statement"})
STRINGS = frozenset({"string", "concatenated_string"})

# The grammar does not know defaults for type parameters.
_BLANKS = (rb"(?m)^[ \t]*(?:async def|def|class|type) \w+\[(?:[^\]=\n]*(=[^,\]\[\n]*)){1}(?:[^\]=\n]*(=[^,\]\[\n]*))?",)


def parser() -> Parser:
    return parsing.parser_for("tree_sitter_python")


def parse(code: Code) -> Tree:
    return parsing.parse(code, parser(), _BLANKS)


def positional(call: Node) -> list[Node]:
    arguments = field(call, "arguments")
    if arguments is None or arguments.type != "argument_list":
        return [arguments] if arguments else []
    return [node for node in items(arguments) if node.type not in ("keyword_argument", "dictionary_splat")]


def argument(code: Code, call: Node, position: int, keyword: str = "") -> Node | None:
    given = positional(call)
    if position < len(given):
        return given[position]
    named = (node for node in items(field(call, "arguments")) if node.type == "keyword_argument")
    return next((field(node, "value") for node in named if code.spelling(field(node, "name")) == keyword), None)


def decorators(code: Code, definition: Node) -> list[str]:
    """The last name of each decorator: `fixture` for `@pytest.fixture(scope="module")`."""
    outer = definition.parent
    if outer is None or outer.type != "decorated_definition":
        return []
    texts = (code.spelling(node) for node in outer.named_children if node.type == "decorator")
    return [text[1:].partition("(")[0].strip().rpartition(".")[2] for text in texts]
