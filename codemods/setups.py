"""Statements at the top of a module that set up what other code uses: `dayjs.extend(utc)`, `load_dotenv()`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from discover.model.bindings import Binding
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Kind
from discover.syntax.nodes import items
from discover.syntax.parsed_file import ParsedFile

_PATH = r"(?P<owner>(?:(?:os|sys|process|globalThis|global|window)\.)?[\w$]+)(?:\(\))?"
_STEPS = r"(?:\.[\w$]+|\(\)|\[[^\]\n]*\])"
_VERBS = r"(?:basicConfig|config|set|init|use|extend|locale|plugin|update)(?:[A-Z_]\w*|ure|default|locale|ialize)?"
_SETS_UP = regex(rf"(?!module\b|exports\b){_PATH}{_STEPS}*?(?:\s*(?:\?\?|\|\|)?=(?![=>])|\.{_VERBS}\()")
_LOADS_ENVIRONMENT = regex(r"""(?:require\(["']dotenv|dotenv\.|load_dotenv\(|os\.environ\b)""")
_READS_ENVIRONMENT = regex(r"\b(?:environ|getenv|process\.env)\b")
_REGISTERS = regex(r"@?([\w$]+)[(\r\n]")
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


def _registrations(resolver: Resolver, file: ParsedFile, code: str) -> Iterator[tuple[Node, str]]:
    """`@register` fills a table of another module, which the code reads, by itself or through a function."""

    def definition(name: str) -> list[Binding]:
        end = resolver.chain(resolver.language.lookup(file, file.root, name))[-1]
        return resolver.bindings(end) if end.is_editable and end.module != file.path else []

    for statement in items(file.root):
        call = _REGISTERS.match(file.spelling(statement))
        for function in definition(call[1]) if call else ():
            home = function.file
            filled = _FILLED.findall(home.spelling(function.declaration))
            tables = {name for name in filled if resolver.bindings(resolver.language.lookup(home, home.root, name))}
            read = (own for word in set(_WORD.findall(code) if tables else ()) for own in definition(word))
            beside = (own for own in read if own.file is home and own.declaration != function.declaration)
            words = {word for own in beside for word in _WORD.findall(home.spelling(own.declaration))}
            yield from ((statement, table) for table in sorted(tables & words))


def _set_up_by(resolver: Resolver, file: ParsedFile, statement: str, code: str) -> str | None:
    if _READS_ENVIRONMENT.search(code) and _sets_environment(resolver, file, statement):
        return "the environment"
    setting = _SETS_UP.match(statement)
    if setting is None or not re.search(rf"(?<![\w$.]){re.escape(setting['owner'])}[.(\[)]", code):
        return None
    head = resolver.language.lookup(file, file.root, setting["owner"].partition(".")[0])
    return setting["owner"] if head.is_global or resolver.kind(head) is Kind.IMPORT else None


def _sets_environment(resolver: Resolver, file: ParsedFile, statement: str) -> bool:
    call = _CALLS_OWN.fullmatch(statement)
    callees = resolver.chain(resolver.language.lookup(file, file.root, call[1])) if call else []
    functions = (own for callee in callees if callee.is_editable for own in resolver.bindings(callee))
    bodies = (own.file.spelling(own.declaration) for own in functions if own.kind is Kind.FUNCTION)
    return bool(_LOADS_ENVIRONMENT.match(statement)) or any(map(_SETS_ENVIRONMENT.search, bodies))
