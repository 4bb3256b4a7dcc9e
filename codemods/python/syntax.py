"""Python's expressions, as a template needs to know them."""

from __future__ import annotations

import ast
import re
import warnings

from tree_sitter import Node

from codemods.fix import Piece
from codemods.language import Grammar
from codemods.python import precedence
from codemods.python.precedence import OPERATIONS
from codemods.python.statements import parse_statement
from codemods.templates import Sort, is_statement
from discover.model.bindings import Binding
from discover.model.signatures import Call
from discover.python import grammar, scopes
from discover.python.calls import call_at
from discover.python.language import parse_file
from discover.python.names import called_name
from discover.regexes import regex
from discover.syntax.nodes import climb, descendants, enclosing, field, items
from discover.syntax.parsed_file import Form, ParsedFile
from discover.workspace.project import Project
from discover.workspace.source import Source

_STRING_PARTS = ("string_start", "string_content", "string_end", "escape_sequence")
_BRACKETED = (
    *("argument_list", "parameters", "parenthesized_expression", "list", "tuple", "set", "dictionary"),
    *grammar.COMPREHENSIONS,
)
_LIST_LIKE = (Sort.LIST, Sort.OBJECT)  # whether a set counts as a list depends on what the rule does with it
# Such a text is better written as a bytes literal, which has no \u and no \N.
_ENCODED_LITERAL = regex(r"""(["'])(?:(?!\1)[ -\[\]-~]|\\[\\'"abfnrtvx0-3])*\1\.encode\(["']latin-1["']\)""")
_HARMLESS_DECORATORS = ("staticmethod", "classmethod", "overload", "override")

GRAMMAR = Grammar(
    blocks=("module", "block"),
    functions=("function_definition", "lambda"),
    deferring=("lambda", "generator_expression"),
    lists=("argument_list", "list", "tuple", "set", "dictionary"),
    enclosures=("keyword_argument", "pair", "parenthesized_expression"),
    operations=OPERATIONS,
    effects=("call", "await", "yield", "named_expression", "list_splat", "for_in_clause"),
    constants=("integer", "float", "true", "false", "none", "ellipsis", "tuple", "list", "dictionary", *_STRING_PARTS),
    variables=("identifier",),
    awaiting="await",
    attribute="attribute",
    mapping="dictionary",
    strings=grammar.STRINGS,
    transparent=("parenthesized_expression", "type"),
    spreads=("list_splat", "dictionary_splat"),
    spread_items="*",
    spread_entries="**",
    assignments=("assignment", "augmented_assignment"),
    targets=(
        *("delete_statement", "pattern_list", "tuple_pattern", "list_pattern", "as_pattern_target"),
        *("case_pattern", "class_pattern", "union_pattern", "keyword_pattern", "dict_pattern"),
    ),
    mutables=("list", "set", "dictionary"),
    loops=("for_statement", "while_statement", "for_in_clause"),
    literal_sorts={
        **dict.fromkeys(grammar.STRINGS, (Sort.STRING,)),
        **dict.fromkeys(("integer", "float"), (Sort.NUMBER,)),
        **dict.fromkeys(("list", "tuple", "list_comprehension"), (Sort.LIST,)),
        **dict.fromkeys(("set", "set_comprehension", "generator_expression"), _LIST_LIKE),
        **dict.fromkeys(("dictionary", "dictionary_comprehension"), (Sort.OBJECT,)),
        **dict.fromkeys(("true", "false", "none", "not_operator"), (Sort.OTHER,)),
        "lambda": (Sort.FUNCTION,),
    },
    type_sorts={
        **dict.fromkeys(("str", "bytes", "repr", "chr", "format"), (Sort.STRING,)),
        **dict.fromkeys(("int", "float", "len", "ord"), (Sort.NUMBER,)),
        **dict.fromkeys(("list", "List", "tuple", "Tuple", "sorted"), (Sort.LIST,)),
        **dict.fromkeys(("set", "Set", "frozenset", "range"), _LIST_LIKE),
        **dict.fromkeys(("dict", "Dict", "Mapping"), (Sort.OBJECT,)),
        **dict.fromkeys(("bool", "None"), (Sort.OTHER,)),
        "Callable": (Sort.FUNCTION,),
    },
    synonyms={"generic_type": "subscript", "union_type": "binary_operator", "member_type": "attribute"},
    groupings=("type_parameter",),
)


def parse_expression(text: str, project: Project) -> tuple[ParsedFile, Node] | None:
    if is_statement(text):
        return parse_statement(text, project)
    file = parse_file(Source("template.py", _in_function(f"({text}\n)").encode()), project)
    pair = file.at(len(_in_function("")) - len(", 0"), len(file.text))
    if file.root.has_error or pair.type != "expression_list" or len(items(pair)) != 2:
        return None
    top = items(pair)[0]
    if any(node.type == "string_start" and "`" in file.spelling(node) for node in descendants(top)):
        return None  # the grammar still takes Python 2's backticks, but these are meant for JavaScript
    if any(node.type == "list_splat" and file.spelling(node).startswith("**") for node in descendants(top)):
        return None  # and it reads `{a, **rest}` as a set
    if top.type == "parenthesized_expression":  # a tuple or a generator keeps them
        top = items(top)[0]
    return file, top


def _in_function(expression: str) -> str:
    """Where `await` and `yield` are allowed, and a line that ends too early is an error."""
    return f"async def _migrate_():\n yield {expression}, 0"


def _compiles(expression: str) -> bool:
    """tree-sitter accepts `f(key=1, 2)`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(_in_function(expression), "template", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def fitted(pieces: list[Piece], text: str, file: ParsedFile, place: Node) -> list[Piece] | None:
    if not _compiles(f"({text}\n)"):
        return None
    if _ENCODED_LITERAL.fullmatch(text):
        return ["b" + text.rpartition(".encode")[0]]
    if string := enclosing(place, ("string",)):
        return _inside_string(pieces, text, file.spelling(string.children[-1]))
    # An argument that went on over several lines may have lost the brackets that allowed it.
    if "\n" in text and not enclosing(place, _BRACKETED) and not _compiles(text):
        return ["(", *pieces, ")"]
    return pieces


def needs_parentheses(inner: Node, place: Node) -> bool:
    """A statement cannot be put in brackets as a whole, so each part that goes on over several lines needs its own."""
    around = enclosing(place, (*_BRACKETED, "assert_statement", "raise_statement", "assignment"))
    is_bare = around is not None and around.type not in _BRACKETED and inner.start_point.row != inner.end_point.row
    is_broken_off = is_bare and not _is_one_expression(inner.text or b"")
    return is_broken_off or precedence.needs_parentheses(inner, place)


def _is_one_expression(code: bytes) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(code.decode(errors="replace"), mode="eval")
    except (SyntaxError, ValueError):
        return False
    return True


def _inside_string(pieces: list[Piece], text: str, quote: str) -> list[Piece] | None:
    if text.startswith("{") or text.endswith("}"):  # `f"{{key: value}}"` would be plain text
        pieces = ["(", *pieces, ")"]
    if len(quote) > 1:
        return pieces
    # Before Python 3.12, an f-string's own quote cannot stand inside it.
    other = "'" if quote == '"' else '"'
    if any(isinstance(piece, str) and quote in piece and other in piece for piece in pieces):
        return None
    return [piece.replace(quote, other) if isinstance(piece, str) else piece for piece in pieces]


def is_conditional(node: Node) -> bool:
    return any(_may_skip(parent, child) for child, parent in climb(node))


def _may_skip(parent: Node, child: Node) -> bool:
    match parent.type:
        case "boolean_operator":
            return child == field(parent, "right")
        case "comparison_operator":  # `a < b < c` may stop after b
            return child in items(parent)[2:]
        case "conditional_expression":
            return child != items(parent)[1]
    return parent.type == "lambda" or parent.type in grammar.COMPREHENSIONS


def can_await(file: ParsedFile, node: Node) -> bool:
    # A list comprehension can await for the function around it. A generator would become an async one.
    transparent = grammar.COMPREHENSIONS - {"generator_expression"}
    scope = next(scope for scope in scopes.scopes_around(file, node) if scope.type not in transparent)
    if scope == file.root:
        return file.form is Form.NOTEBOOK
    return _is_async(scope)


def _is_async(function: Node) -> bool:
    return function.children[0].type == "async"


def returned_call(binding: Binding) -> Call | None:
    file, function = binding.file, binding.declaration
    if function.type != "function_definition" or not all(map(_is_harmless, grammar.decorators(file, function))):
        return None
    body = [statement for statement in items(field(function, "body")) if not _only_warns(file, statement)]
    if len(body) != 1 or body[0].type != "return_statement" or not items(body[0]):
        return None
    value = items(body[0])[0]
    if _is_async(function):
        if value.type != "await":  # it turns a plain result into a coroutine
            return None
        value = items(value)[0]
    callee = field(value, "function")
    return call_at(file, callee) if callee else None


def _is_harmless(decorator: str) -> bool:
    return decorator in _HARMLESS_DECORATORS or "deprecat" in decorator.lower()


def _only_warns(file: ParsedFile, statement: Node) -> bool:
    """Or is a docstring, or an import."""
    if statement.type != "expression_statement":
        return statement.type in grammar.IMPORTS
    value = items(statement)[0]
    if value.type != "call":
        return value.type in grammar.STRINGS
    name = called_name(file, value)
    if name == "warn" or name.endswith("warnings.warn") or "deprecat" in name.lower():
        return True
    return "deprecat" in file.spelling(value).lower() and re.search(r"warn|log|print", name) is not None
