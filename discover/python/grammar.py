"""The Python parser, and the groups of nodes that several modules ask about."""

from __future__ import annotations

from tree_sitter import Node, Parser

from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import Parse, ParsedFile
from discover.syntax.parser import parse_with, parser_for

FUNCTIONS = frozenset({"function_definition", "lambda"})
COMPREHENSIONS = frozenset(
    {"list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression"}
)
IMPORTS = frozenset({"import_statement", "import_from_statement", "future_import_statement"})
STRINGS = frozenset({"string", "concatenated_string"})

# The grammar does not know defaults for type parameters.
_BLANKS = (rb"(?m)^[ \t]*(?:async def|def|class|type) \w+\[(?:[^\]=\n]*(=[^,\]\[\n]*)){1}(?:[^\]=\n]*(=[^,\]\[\n]*))?",)


def parser() -> Parser:
    return parser_for("tree_sitter_python")


def parse(file: ParsedFile) -> Parse:
    return parse_with(file, parser(), _BLANKS)


def positional(call: Node) -> list[Node]:
    arguments = field(call, "arguments")
    if arguments is None or arguments.type != "argument_list":
        return [arguments] if arguments else []
    return [node for node in items(arguments) if node.type not in ("keyword_argument", "dictionary_splat")]


def argument(file: ParsedFile, call: Node, position: int, keyword: str = "") -> Node | None:
    given = positional(call)
    if position < len(given):
        return given[position]
    named = (node for node in items(field(call, "arguments")) if node.type == "keyword_argument")
    return next((field(node, "value") for node in named if file.spelling(field(node, "name")) == keyword), None)


def decorators(file: ParsedFile, definition: Node) -> list[str]:
    """The last name of each decorator: `fixture` for `@pytest.fixture(scope="module")`."""
    outer = definition.parent
    if outer is None or outer.type != "decorated_definition":
        return []
    texts = (file.spelling(node) for node in outer.named_children if node.type == "decorator")
    return [text[1:].partition("(")[0].strip().rpartition(".")[2] for text in texts]
