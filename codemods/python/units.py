"""Python, as the gate's `Reading` protocol wants it."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import PurePosixPath

from tree_sitter import Node

from discover.python import grammar
from discover.regexes import regex
from discover.symbols import Symbol
from discover.syntax.nodes import climb, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.project import Project

NAMES = frozenset({"identifier"})
TEXTS = frozenset({"string_content", "is not", "not in"})
DANGEROUS = regex(
    r"(builtins\.)?(eval|exec|compile|globals|breakpoint)$|.*__(import|builtins|globals|subclasses)__"
    r"|os\.(system|popen|exec|spawn|posix_spawn|fork|kill|startfile)|(pickle|marshal)\.load"
    r"|asyncio\.(create_subprocess|open_connection|start_server)|urllib\.request|http\.(client|server)"
    r"|(subprocess|multiprocessing|pty|ctypes|runpy|importlib|socket|ssl|requests|httpx|aiohttp|urllib3|ftplib"
    r"|smtplib|telnetlib|xmlrpc|webbrowser|paramiko)(\.|$)"
)

_RUNNERS = ("run", "run_until_complete")

CARRIERS = frozenset({"parenthesized_expression", "await", "conditional_expression", "boolean_operator"})
CONTAINERS = grammar.SEQUENCES | grammar.COMPREHENSIONS | {"dictionary", "pair", "keyword_argument", "list_splat"}
ARGUMENTS = "argument_list"
SUBSCRIPT = "subscript"
SCOPES = grammar.FUNCTIONS | {"class_definition"}
EXITS = {f"{word}_statement": word for word in ("return", "raise", "break", "continue")} | {"yield": "yield"}
HANDLERS = frozenset({"except_clause"})
CLASSES = frozenset({"class_definition"})
LITERALS = {"string": "text", "integer": "number", "float": "number", "true": "flag", "false": "flag"}
HOLES = frozenset({"interpolation"})
IMPATIENT = regex(r"\b(map|filter|sorted|sort|min|max|reduce)$")

_WAITERS = regex(r"\b(gather|wait|wait_for|shield|as_completed|create_task|ensure_future|run_coroutine_threadsafe)$")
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
_VERSION = regex(rb"""^(?:requires-python|python_requires|python)\s*=\s*["']?([<>=~^!\d][^"'\r\n]*)""", re.MULTILINE)


def is_statement(node: Node) -> bool:
    if node.type in _CLAUSES:
        return True
    return (
        not node.is_extra
        and node.parent is not None
        and node.parent.type in ("module", "block", "decorated_definition")
    )


def is_docstring(node: Node) -> bool:
    return node.type == "expression_statement" and [child.type for child in items(node)] == ["string"]


def condition(node: Node) -> Node | None:
    if node.type in ("assert_statement", "if_clause", "conditional_expression"):
        return items(node)[1 if node.type == "conditional_expression" else 0]
    return field(node, "condition")


def deals_with_failure(file: ParsedFile, node: Node) -> bool:
    return node.type in ("except_clause", "finally_clause", "with_statement")


def is_blanket(file: ParsedFile, node: Node) -> bool:
    if node.type == "call" and file.spelling(field(node, "function")).endswith("suppress"):
        return re.search(r"\b(Base)?Exception\b", file.spelling(node)) is not None
    if node.type != "except_clause":
        return False
    *classes, body = items(node)
    is_raised_again = any(file.spelling(statement) == "raise" for statement in items(body))
    catches_all = not classes or re.search(r"(?<![\w.])(Base)?Exception\b", file.spelling(classes[0]))
    return bool(catches_all) and not is_raised_again


def is_waiter(file: ParsedFile, child: Node, parent: Node) -> bool:
    if parent.type in ("with_item", "as_pattern", "for_statement", "for_in_clause"):
        holder = parent if parent.type.startswith("for_") else enclosing(child, ("with_statement",))
        return holder is not None and holder.children[0].type == "async"
    callee = file.spelling(field(parent.parent if parent.type == ARGUMENTS else parent, "function"))
    if child == field(parent, "function"):
        return False
    function = enclosing(child, grammar.FUNCTIONS)
    in_coroutine = function is not None and function.children[0].type == "async"
    return bool(_WAITERS.search(callee)) or (callee.rpartition(".")[2] in _RUNNERS and not in_coroutine)


def can_become_async(file: ParsedFile, function: Node) -> bool:
    name = file.spelling(name_of(function))
    is_special = re.fullmatch(r"__(?!call|aenter|aexit|anext)\w+__", name) is not None
    return not is_special and not any(
        one.endswith(("property", "setter", "cache")) for one in grammar.decorators(file, function)
    )


def record_keys(file: ParsedFile, value: Node) -> set[str] | None:
    if value.type == "none":
        return set()
    if value.type == "dictionary":
        return set(dir(dict))
    if value.type in ("string", "tuple", "expression_list"):
        return set(dir(str if value.type == "string" else tuple))
    arguments = items(field(value, "arguments"))
    is_record = file.spelling(field(value, "function")).endswith("SimpleNamespace")
    if is_record and arguments and all(one.type == "keyword_argument" for one in arguments):
        return {file.spelling(field(one, "name")) for one in arguments}
    return None


def is_standard(specifier: str) -> bool:
    return specifier.partition(".")[0] in sys.stdlib_module_names


def newer_syntax_error(file: ParsedFile) -> str | None:
    import libcst

    try:
        libcst.parse_module(file.text.decode(errors="replace"))
    except libcst.ParserSyntaxError as error:
        return f"line {error.raw_line} is not valid Python"
    except libcst.CSTValidationError as error:
        return str(error)
    return None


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
    functions = [one for one in statements if (field(one, "definition") or one).type == "function_definition"]
    in_class = [one for one in statements if one.parent and one.parent.parent and _is_class(one.parent.parent)]
    return functions or in_class[:1] or statements[-1:] or [node]


def _is_class(node: Node) -> bool:
    return node.type == "class_definition"


def documented_heading_end(file: ParsedFile, definition: Node) -> int:
    for first in items(field(definition, "body"))[:1]:
        is_docstring = first.type == "expression_statement" and items(first)[0].type == "string"
        return first.end_byte if is_docstring else first.start_byte
    return definition.end_byte


def is_noise(token: Node) -> bool:
    if token.type in ("(", ")") and token.parent is not None and token.parent.type == "parenthesized_expression":
        is_operand = token.parent.parent is not None and token.parent.parent.type.endswith(("operator", "attribute"))
        return not is_operand or items(token.parent)[0].type in ("await", "call")
    return token.type in (",", ";", "string_end") or token.text in (b'"', b"'", b'"""', b"'''")


def faults(file: ParsedFile, node: Node) -> Iterator[str]:
    if node.type == "block":
        leaving = ("return_statement", "raise_statement", "break_statement", "continue_statement")
        yield from ("it has code that can never run" for one in items(node)[:-1] if one.type in leaving)
    function = enclosing(node, grammar.FUNCTIONS) if node.type == "await" else None
    if function is not None and function.children[0].type != "async":
        yield "it has an `await` in a function that is not async"
    owner = field(items(node)[0], "value") if node.type == "await" else None
    if owner is not None and owner.type == "call":
        yield "`await f()[key]` takes the item before it waits: write `(await f())[key]`"


def is_import(file: ParsedFile, node: Node) -> bool:
    return node.type in grammar.IMPORTS
