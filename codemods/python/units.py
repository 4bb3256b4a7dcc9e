"""Python, as the gate's `Reading` protocol wants it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from tree_sitter import Node

from codemods.gate.reading import Heading, Kind, Part
from discover.model.signatures import Call
from discover.python import grammar
from discover.symbols import Symbol
from discover.syntax.nodes import climb, descendants, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.project import Project

NAMES = frozenset({"identifier"})
TEXTS = frozenset({"string_content", "is not", "not in"})
LOGIC = frozenset({"and", "or", "not", "if"})
DANGEROUS = re.compile(
    r"(builtins\.)?(eval|exec|compile|globals|breakpoint)$|.*__(import|builtins|globals|subclasses)__"
    r"|os\.(system|popen|exec|spawn|posix_spawn|fork|kill|startfile)|(pickle|marshal)\.load"
    r"|asyncio\.(create_subprocess|open_connection|start_server)|urllib\.request|http\.(client|server)"
    r"|(subprocess|multiprocessing|pty|ctypes|runpy|importlib|socket|ssl|requests|httpx|aiohttp|urllib3|ftplib"
    r"|smtplib|telnetlib|xmlrpc|webbrowser|paramiko)(\.|$)"
)

_STATEMENTS: dict[str, Kind] = {
    "return_statement": "return",
    "yield": "return",
    "raise_statement": "raise",
    "assert_statement": "assert",
    "break_statement": "jump",
    "continue_statement": "jump",
    "delete_statement": "assignment",
    "global_statement": "assignment",
    "nonlocal_statement": "assignment",
    "if_clause": "branch",
}
_BLOCKS: dict[str, Kind] = {
    "if_statement": "branch",
    "elif_clause": "branch",
    "match_statement": "branch",
    "case_clause": "branch",
    "while_statement": "loop",
    "for_statement": "loop",
    "for_in_clause": "loop",
    "else_clause": "block",
    "try_statement": "block",
    "except_clause": "block",
    "finally_clause": "block",
    "with_statement": "block",
}
_RUNNERS = ("run", "run_until_complete")

CARRIERS = frozenset({"parenthesized_expression", "await", "conditional_expression", "boolean_operator"})
CONTAINERS = grammar.SEQUENCES | grammar.COMPREHENSIONS | {"dictionary", "pair", "keyword_argument", "list_splat"}
ARGUMENTS = "argument_list"
SUBSCRIPT = "subscript"
SCOPES = grammar.FUNCTIONS | {"class_definition"}
EXITS = {f"{word}_statement": word for word in ("return", "raise", "break", "continue")} | {"yield": "yield"}
HANDLERS = frozenset({"except_clause"})

_CLAUSES = ("elif_clause", "else_clause", "except_clause", "finally_clause", "decorator")
# With each, the fields of the value and of what receives it.
_ASSIGNING = {
    "assignment": ("right", "left"),
    "augmented_assignment": ("right", "left"),
    "named_expression": ("value", "name"),
    "default_parameter": ("value", "name"),
    "typed_default_parameter": ("value", "name"),
    "for_statement": ("right", "left"),
    "for_in_clause": ("right", "left"),
}
_VERSION = re.compile(
    rb"""^(?:requires-python|python_requires|python)\s*=\s*["']?([<>=~^!\d][^"'\r\n]*)""", re.MULTILINE
)


def is_statement(node: Node) -> bool:
    if node.type in _CLAUSES:
        return True
    return (
        not node.is_extra
        and node.parent is not None
        and node.parent.type in ("module", "block", "decorated_definition")
    )


def name_of(scope: Node) -> Node | None:
    return field(scope, "name")


def parameters(function: Node) -> list[Node]:
    declared = (one for one in items(field(function, "parameters")) if not one.type.endswith("separator"))
    return [field(one, "name") or (items(one) or [one])[0] for one in declared]


def receiver(value: Node, parent: Node) -> Node | None:
    if parent.type == "as_pattern" and value == items(parent)[0]:
        return field(parent, "alias")
    source, target = _ASSIGNING.get(parent.type, ("", ""))
    return field(parent, target) if source and value == field(parent, source) else None


def decorated(decorator: Node) -> list[Node]:
    return items(decorator.parent)[::-1]


def package_of(project: Project, module: Symbol) -> str:
    return module.module if module.is_readable else module.module.partition(".")[0]


def declared_version(project: Project, path: str) -> str:
    paths = (str(folder / name) for folder in PurePosixPath(path).parents for name in ("pyproject.toml", "setup.cfg"))
    found = (_VERSION.search(source.text) for one in paths if project.has(one) and (source := project.source(one)))
    return next((f"Python {match[1].decode(errors='replace')}" for match in found if match), "")


def around(file: ParsedFile, node: Node) -> list[Node]:
    statements = [child for child, parent in climb(node) if parent.type in ("module", "block")]
    functions = [one for one in statements if heading(file, one)]
    in_class = [one for one in statements if one.parent and one.parent.parent and _is_class(one.parent.parent)]
    return functions or in_class[:1] or statements[-1:] or [node]


def _is_class(node: Node) -> bool:
    return node.type == "class_definition"


def heading(file: ParsedFile, statement: Node) -> Heading | None:
    function = field(statement, "definition") or statement
    name, parameters, body = (field(function, part) for part in ("name", "parameters", "body"))
    if function.type != "function_definition" or name is None or parameters is None or body is None:
        return None
    is_implicit = re.fullmatch(r"__\w+__", file.spelling(name)) or any(
        one.endswith(("property", "setter", "cache")) for one in grammar.decorators(file, function)
    )
    is_generator = any(node.type == "yield" for node in descendants(body, stop=grammar.FUNCTIONS))
    return Heading(name, parameters.end_byte, function.children[0].type == "async", is_generator, not is_implicit)


def documented_heading_end(file: ParsedFile, definition: Node) -> int:
    for first in items(field(definition, "body"))[:1]:
        is_docstring = first.type == "expression_statement" and items(first)[0].type == "string"
        return first.end_byte if is_docstring else first.start_byte
    return definition.end_byte


def part(file: ParsedFile, node: Node) -> Part | None:
    kind = node.type
    if kind == "comment" or (kind == "expression_statement" and items(node)[0].type == "string"):
        return Part("comment", (node,))
    if kind == "string_content":
        return Part("text", (node,))
    if kind == "call":
        callee = field(node, "function")
        return Part("call", (node,), file.spelling(field(callee, "attribute") or callee))
    if kind in ("assignment", "augmented_assignment"):
        return Part("assignment", (node,), file.spelling(field(field(node, "left"), "attribute")))
    if kind == "conditional_expression":
        return Part("branch", (items(node)[1],), "if")
    if kind not in _STATEMENTS and kind not in _BLOCKS:
        return None
    keyword = next(child.type for child in node.children if child.type != "async").replace("elif", "if")
    if kind in _STATEMENTS:
        return Part(_STATEMENTS[kind], tuple(items(node)), keyword)
    head = (child for child in items(node) if child.type != "block" and child.type not in _BLOCKS)
    return Part(_BLOCKS[kind], tuple(head), keyword)


def guard(child: Node, parent: Node) -> str:
    if child.type == "block" and parent.type in _BLOCKS:
        return parent.type.partition("_")[0].replace("elif", "if")
    if parent.type == "boolean_operator" and child == field(parent, "right"):
        return "if"
    return "if" if parent.type == "conditional_expression" and child == items(parent)[0] else ""


def is_noise(token: Node) -> bool:
    if token.type in ("(", ")") and token.parent is not None and token.parent.type == "parenthesized_expression":
        is_operand = token.parent.parent is not None and token.parent.parent.type.endswith(("operator", "attribute"))
        return not is_operand or items(token.parent)[0].type in ("await", "call")
    return token.type in ("await", "async", ",", ";", "string_end") or token.text in (b'"', b"'", b'"""', b"'''")


def is_waited_for(file: ParsedFile, call: Call) -> bool:
    outer = call.node.parent.parent if call.node.parent and call.node.parent.type == "argument_list" else None
    runner = file.spelling(field(outer, "function")).rpartition(".")[2]
    is_gathered = outer is not None and outer.parent is not None and outer.parent.type == "await"
    in_coroutine = any(parent.children[0].type == "async" for _, parent in climb(call.node))
    return (
        call.awaited is not None
        or (runner in _RUNNERS and not in_coroutine)
        or (runner in ("gather", "wait_for", "shield") and is_gathered)
    )


def faults(file: ParsedFile, node: Node) -> Iterator[str]:
    if node.type == "block":
        leaving = ("return_statement", "raise_statement", "break_statement", "continue_statement")
        yield from ("it has code that can never run" for one in items(node)[:-1] if one.type in leaving)
    if node.type == "function_definition" and node.children[0].type == "async" and enclosing(node, grammar.FUNCTIONS):
        yield f"it makes the inner function {file.spelling(field(node, 'name'))} async"
    owner = field(items(node)[0], "value") if node.type == "await" else None
    if owner is not None and owner.type == "call":
        yield "`await f()[key]` takes the item before it waits: write `(await f())[key]`"


def is_import(file: ParsedFile, node: Node) -> bool:
    return node.type in grammar.IMPORTS
