"""Statements at the top of a module that set up what other code uses: `dayjs.extend(utc)`, `load_dotenv()`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from codemods.decorators import only_wraps
from discover.model.bindings import Binding
from discover.model.expressions import Loaded, attribute_path
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Kind
from discover.syntax.nodes import items
from discover.syntax.parsed_file import ParsedFile

_PATH = r"(?P<owner>(?:(?:os|sys|process|globalThis|global|window)\.)?[\w$]+)(?:\(\))?"
_STEPS = r"(?:\.[\w$]+|\(\)|\[[^\]\n]*\])"
_VERBS = r"(?:basicConfig|config|set|init|use|extend|locale|plugin|update)(?:[A-Z_]\w*|ure|default|locale|ialize)?"
_SETS_UP = regex(rf"(?!module\b|exports\b){_PATH}{_STEPS}*?(?:\s*(?:\?\?|\|\|)?=(?![=>])|\.{_VERBS}\()")
_ADDS_TO = regex(rf"{_PATH}{_STEPS}*?\.(?:append|add|push|register\w*|connect|on)\(")
_ROUTES = regex(r"@([\w$]+)\.")  # `@app.route(...)`
_LOADS_ENVIRONMENT = regex(r"""(?:require\(["']dotenv|dotenv\.|load_dotenv\(|os\.environ\b)""")
_READS_ENVIRONMENT = regex(r"\b(?:environ|getenv|process\.env)\b")
_REGISTERS = regex(r"@?([\w$.]+)(?:\(|\s*(?:#.*)?$)")
_FILLED = regex(r"([\w$]+)(?:\[[^\]\n]*\] *=(?!=)|\.(?:append|add|push|set|setdefault)\()")
_WORD = regex(r"[\w$]+")
_CALLS_OWN = regex(r"([\w$]+)\(\);?")
_SETS_ENVIRONMENT = regex(r"dotenv|(?:environ\[[^\]]*\]|process\.env\.\w+) *=(?!=)|environ\.(?:setdefault|update)\(")


def setups(resolver: Resolver, file: ParsedFile, code: str) -> Iterator[tuple[Node, str]]:
    """Those that matter to this code, each with what it sets up."""
    for statement in (statement for statement in items(file.root) if statement.type == "expression_statement"):
        if what := _set_up_by(resolver, file, file.spelling(statement), code):
            yield statement, what
    yield from _registrations(resolver, file, code)


def effects_on_others(resolver: Resolver, file: ParsedFile) -> Iterator[str]:
    """What loading the file changes in other modules, whoever may need that."""
    for statement in items(file.root):
        text = file.spelling(statement)
        yield from (table for _, tables in _filled_by(resolver, file, statement) for table in sorted(tables))
        change = _SETS_UP.match(text) or _ADDS_TO.match(text)
        if change and statement.type == "expression_statement" and _is_foreign(resolver, file, change["owner"]):
            yield change["owner"]
        routes = filter(
            None, (_ROUTES.match(file.spelling(node)) for node in _telling_decorators(resolver, file, statement))
        )
        yield from (route[1] for route in routes if any(map(_is_variable, _definition(resolver, file, route[1]))))


def _telling_decorators(resolver: Resolver, file: ParsedFile, statement: Node) -> list[Node]:
    decorators = (node for node in items(statement) if node.type == "decorator")
    return [node for node in decorators if not only_wraps(resolver, file, node)]


def _is_variable(binding: Binding) -> bool:
    return binding.kind is Kind.VARIABLE


def _registrations(resolver: Resolver, file: ParsedFile, code: str) -> Iterator[tuple[Node, str]]:
    """`@register` fills a table of another module, which the code reads, by itself or through a function."""
    for statement in items(file.root):
        for function, tables in _filled_by(resolver, file, statement):
            home = function.file
            read = (own for word in set(_WORD.findall(code)) for own in _definition(resolver, file, word))
            beside = (own for own in read if own.file is home and own.declaration != function.declaration)
            words = {word for own in beside for word in _WORD.findall(home.spelling(own.declaration))}
            yield from ((statement, table) for table in sorted(tables & words))


def _filled_by(resolver: Resolver, file: ParsedFile, statement: Node) -> Iterator[tuple[Binding, set[str]]]:
    """The function of another module that the statement calls, with the tables there that it fills."""
    written = (
        [statement] if statement.type == "expression_statement" else _telling_decorators(resolver, file, statement)
    )
    calls = filter(None, (_REGISTERS.match(file.spelling(node)) for node in written))
    for function in (function for call in calls for function in _definition(resolver, file, call[1])):
        home = function.file
        filled = _FILLED.findall(home.spelling(function.declaration))
        if tables := {name for name in filled if resolver.bindings(resolver.language.lookup(home, home.root, name))}:
            yield function, tables


def _definition(resolver: Resolver, file: ParsedFile, path: str) -> list[Binding]:
    """In another module of the repository."""
    head, *rest = path.split(".")
    named = resolver.symbols(attribute_path(resolver.language.lookup(file, file.root, head), rest))
    ends = (resolver.chain(symbol)[-1] for symbol in named)
    return [own for end in ends if end.is_editable and end.module != file.path for own in resolver.bindings(end)]


def _set_up_by(resolver: Resolver, file: ParsedFile, statement: str, code: str) -> str | None:
    if _READS_ENVIRONMENT.search(code) and _sets_environment(resolver, file, statement):
        return "the environment"
    setting = _SETS_UP.match(statement)
    if setting is None or not re.search(rf"(?<![\w$.]){re.escape(setting['owner'])}[.(\[)]", code):
        return None
    return setting["owner"] if _is_foreign(resolver, file, setting["owner"]) else None


def _is_foreign(resolver: Resolver, file: ParsedFile, owner: str) -> bool:
    head = resolver.language.lookup(file, file.root, owner.partition(".")[0])
    is_required = any(isinstance(binding.value, Loaded) for binding in resolver.bindings(head))
    return head.is_global or is_required or resolver.kind(head) is Kind.IMPORT


def _sets_environment(resolver: Resolver, file: ParsedFile, statement: str) -> bool:
    call = _CALLS_OWN.fullmatch(statement)
    callees = resolver.chain(resolver.language.lookup(file, file.root, call[1])) if call else []
    functions = (own for callee in callees if callee.is_editable for own in resolver.bindings(callee))
    bodies = (own.file.spelling(own.declaration) for own in functions if own.kind is Kind.FUNCTION)
    return bool(_LOADS_ENVIRONMENT.match(statement)) or any(map(_SETS_ENVIRONMENT.search, bodies))
