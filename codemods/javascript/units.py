"""JavaScript and TypeScript, as the gate's `Reading` protocol wants them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath

from tree_sitter import Node

from codemods.javascript.entries import source_string
from codemods.javascript.syntax import can_await
from discover.javascript import grammar
from discover.javascript.resolution import packages
from discover.regexes import regex
from discover.symbols import Symbol
from discover.syntax.nodes import climb, field, items
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.project import Project

NAMES = frozenset(
    {"identifier", "type_identifier", "property_identifier", "private_property_identifier", "import"}
    | {"shorthand_property_identifier", "shorthand_property_identifier_pattern"}
)
TEXTS = frozenset({"string_fragment", "regex", "jsx_text"})
DANGEROUS = regex(
    r"((globalThis|window|self|global)\.)?(eval|Function|fetch|XMLHttpRequest|WebSocket|EventSource|Worker|require"
    r"|import|importScripts|Deno|Bun)$|.*\b(sendBeacon|constructor\.constructor)$|process\.(binding|dlopen|kill|mainModule)"
    r"|(node:)?(child_process|cluster|worker_threads|vm|net|tls|dgram|dns|https?|http2|axios|got|undici|node-fetch"
    r"|execa|ws)(\.|/|$)"
)

_HOLDERS = ("program", "statement_block", "class_body", "switch_case")
_ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression", "update_expression")

CARRIERS = grammar.WRAPPERS | {"await_expression", "ternary_expression"}
CONTAINERS = frozenset({"array", "object", "pair", "spread_element"})
ARGUMENTS = "arguments"
SUBSCRIPT = "subscript_expression"
SCOPES = grammar.FUNCTIONS | grammar.CLASSES
EXITS = {f"{word}_statement": word for word in ("return", "throw", "break", "continue")} | {"yield_expression": "yield"}
HANDLERS = frozenset({"catch_clause"})
CLASSES = grammar.CLASSES
LITERALS = {"string": "text", "template_string": "text", "regex": "text", "number": "number"}
LITERALS |= {"true": "flag", "false": "flag"}
HOLES = frozenset({"template_substitution"})
IMPATIENT = regex(r"\.(forEach|filter|map|flatMap|some|every|find|findIndex|sort|reduce|replace)$")

_CLAUSES = ("else_clause", "catch_clause", "finally_clause", "switch_case", "switch_default", "decorator")
# With each, the fields of the value and of what receives it.
_ASSIGNING = {
    "variable_declarator": ("value", "name"),
    "assignment_expression": ("right", "left"),
    "augmented_assignment_expression": ("right", "left"),
    "for_in_statement": ("right", "left"),
    "public_field_definition": ("value", "name"),
    "field_definition": ("value", "property"),
}
_VERSION = regex(rb'"engines"\s*:\s*{[^}]*"node"\s*:\s*"([^"]+)"')


def is_statement(node: Node) -> bool:
    parent = node.parent
    if parent is None or node.is_extra or node.type in ("statement_block", "empty_statement"):
        return False
    if node.type in _CLAUSES or parent.type == "class_body":
        return True
    is_inside = parent.type == "export_statement" or (parent.type == "for_statement" and node != field(parent, "body"))
    return node.type.endswith(("_statement", "_declaration")) and not is_inside


def is_docstring(node: Node) -> bool:
    return False


def condition(node: Node) -> Node | None:
    found = field(node, "condition")
    return None if found is None or found.type == "empty_statement" else found


def _rejection_handler(file: ParsedFile, node: Node) -> Node | None:
    """`f` in `promise.catch(f)` and in `promise.then(g, f)`."""
    method = file.spelling(field(field(node, "function"), "property")) if node.type == "call_expression" else ""
    handlers = items(field(node, "arguments"))[1 if method == "then" else 0 :]
    return handlers[0] if handlers and method in ("then", "catch", "finally") else None


def deals_with_failure(file: ParsedFile, node: Node) -> bool:
    return node.type in ("catch_clause", "finally_clause") or _rejection_handler(file, node) is not None


def is_blanket(file: ParsedFile, node: Node) -> bool:
    body = field(node if node.type == "catch_clause" else _rejection_handler(file, node), "body")
    return body is not None and body.type == "statement_block" and not items(body)


def is_waiter(file: ParsedFile, child: Node, parent: Node) -> bool:
    if parent.type == "member_expression":
        return file.spelling(field(parent, "property")) in ("then", "catch", "finally", "resolves", "rejects")
    if parent.type == "for_in_statement":
        return grammar.has_token(parent, "await")
    callee = grammar.callee(file, parent.parent) if parent.type == ARGUMENTS else ""
    is_expected = callee == "expect" and re.match(rb"\s*\.(resolves|rejects)", file.text[parent.end_byte :][:40])
    return callee.startswith(("Promise.", "assert.rejects")) or callee == "resolve" or bool(is_expected)


def can_become_async(file: ParsedFile, function: Node) -> bool:
    is_accessor = any(grammar.has_token(function, word) for word in ("get", "set"))
    return not is_accessor and file.spelling(name_of(function)) != "constructor"


def record_keys(file: ParsedFile, value: Node) -> set[str] | None:
    if value.type in ("null", "undefined"):
        return set()
    if value.type in ("arrow_function", "function_expression"):
        return {"call", "apply", "bind", "name", "length"}
    keys = [field(one, "key") or field(one, "name") or one for one in items(value)]
    if value.type != "object" or any(key.type in ("spread_element", "computed_property_name") for key in keys):
        return None
    return {file.spelling(key).strip("\"'") for key in keys} or None


def is_standard(specifier: str) -> bool:
    return specifier.startswith("node:") or specifier.partition("/")[0] in packages.BUILTINS


def newer_syntax_error(file: ParsedFile) -> str | None:
    return None


def name_of(scope: Node) -> Node | None:
    parent = scope.parent
    if parent is None or scope.type.endswith(("_declaration", "_definition")):
        return field(scope, "name")
    target = field(parent, "key") if parent.type == "pair" else receiver(scope, parent)
    if parent.type == "pair" and parent.parent and parent.parent.parent and parent.parent.parent.type == ARGUMENTS:
        return None  # a callback among options
    name = field(target, "property") or target
    return name if name is not None and name.type in NAMES else None


def parameters(function: Node) -> list[Node]:
    declared = items(field(function, "parameters")) or filter(None, [field(function, "parameter")])
    return [field(one, "pattern") or field(one, "left") or one for one in declared]


def receiver(value: Node, parent: Node) -> Node | None:
    source, target = _ASSIGNING.get(parent.type, ("", ""))
    return field(parent, target) if source and value == field(parent, source) else None


def decorated(decorator: Node) -> list[Node]:
    """A method's decorators stand before it, and those of a class or a field inside it."""
    parent = decorator.parent or decorator
    definition = decorator
    while definition.type == "decorator" and definition.next_named_sibling:
        definition = definition.next_named_sibling
    return [definition if parent.type == "class_body" else parent, decorator]


def package_of(project: Project, module: Symbol) -> str:
    if module.is_readable:
        return module.module
    parts = module.module.removeprefix("node:").split("/")
    return "/".join(parts[: 2 if parts[0].startswith("@") else 1])


def declared_version(project: Project, path: str) -> str:
    paths = (str(folder / "package.json") for folder in PurePosixPath(path).parents)
    found = (_VERSION.search(source.text) for one in paths if project.has(one) and (source := project.source(one)))
    return next((f"Node.js {match[1].decode(errors='replace')}" for match in found if match), "")


def around(file: ParsedFile, node: Node) -> list[Node]:
    functions: list[Node] = []
    statement, in_function = node, False
    for child, parent in climb(node):
        in_function = in_function or child.type in grammar.FUNCTIONS
        is_method = parent.type == "object" and (field(child, "value") or child).type in grammar.FUNCTIONS
        if parent.type in _HOLDERS or is_method:
            statement = child
            functions += [child] if in_function else []
            in_function = False
            if parent.type == "class_body":
                break
    return functions or [statement]


def documented_heading_end(file: ParsedFile, definition: Node) -> int:
    body = field(definition, "body")
    return definition.end_byte if body is None else body.start_byte


def is_noise(token: Node) -> bool:
    if token.type in ("(", ")") and token.parent is not None and token.parent.type == "parenthesized_expression":
        is_operand = token.parent.parent is not None and token.parent.parent.type.endswith("_expression")
        return not is_operand or items(token.parent)[0].type in ("await_expression", "call_expression")
    is_brace = token.parent is not None and token.parent.type == "statement_block"
    return is_brace or token.type in (",", ";", '"', "'")


def faults(file: ParsedFile, node: Node) -> Iterator[str]:
    """The grammar accepts much that an engine refuses."""
    if node.type == "await_expression" and not can_await(file, node):
        yield "it has an `await` in a function that is not async"
    owner = field(items(node)[0], "object") if node.type == "await_expression" else None
    if owner is not None and owner.type == "call_expression":
        yield "`await f().member` takes the member before it waits: write `(await f()).member`"
    if node.type == "try_statement" and not (field(node, "handler") or field(node, "finalizer")):
        yield "it has a `try` with no `catch` or `finally`"
    if node.type == "statement_block":
        leaving = ("return_statement", "throw_statement", "break_statement", "continue_statement")
        statements = [one for one in items(node) if one.type not in ("function_declaration", "empty_statement")]
        yield from ("it has code that can never run" for one in statements[:-1] if one.type in leaving)
        parameters = [file.spelling(field(one, "pattern") or one) for one in items(field(node.parent, "parameters"))]
        counts = Counter([*parameters, *(name for name, _ in _declared(file, node))])
        yield from (f"it declares `{name}` twice" for name, count in counts.items() if count > 1)
    if node.type in _ASSIGNMENTS:
        name = file.spelling(field(node, "left") or field(node, "argument"))
        keywords = (word for _, block in climb(node) for one, word in _declared(file, block) if one == name)
        if next(keywords, "") == "const":
            yield f"it assigns to the constant `{name}`"
    if node.type in grammar.FUNCTIONS and grammar.has_token(node, "async") and node.parent:
        call = node.parent.parent if node.parent.type == "arguments" else None
        method = IMPATIENT.search(file.spelling(field(call, "function")))
        gathered = call and grammar.callee(file, call.parent and call.parent.parent).startswith("Promise.")
        if method and not gathered:
            yield f"it passes an async function to `{method[1]}`, which does not wait for it"


def _declared(file: ParsedFile, block: Node) -> Iterator[tuple[str, str]]:
    for statement in items(block):
        if statement.type == "lexical_declaration":
            yield from ((file.spelling(field(one, "name")), statement.children[0].type) for one in items(statement))


def is_import(file: ParsedFile, node: Node) -> bool:
    if node.type in ("lexical_declaration", "variable_declaration"):
        return any(source_string(file, one) for one in items(node))
    return node.type == "import_statement"
