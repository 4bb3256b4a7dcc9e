"""Exports that are passed on without being spelled: `export *`, and what CommonJS has in its place."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from discover.javascript import grammar, loaders, modules, scopes
from discover.javascript.owners import owner_of
from discover.javascript.paths import is_exports
from discover.memo import memoized
from discover.regexes import regex
from discover.symbols import Symbol
from discover.syntax.nodes import enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_SPREADS = rb"\bmodule\.exports\s*=\s*|\.\.\.|assign\([\w.]*exports,\s*"
_SPECIFIER = rb"""["']([^"']+)["'](?!\s*\)\s*[.(])"""
_EXPORTED = regex(rb"export(?<!\wexport)\s*(?:type\s*)?\*\s*from\s*" + _SPECIFIER)
_REQUIRED = regex(rb"(?:" + _SPREADS + rb"|__exportStar\()require\(\s*" + _SPECIFIER)
_WITH_VARIABLE = regex(rb"(?:" + _SPREADS + rb")([\w$]+)\s*[,});\r\n]")


@memoized
def star_exports(file: ParsedFile) -> list[Symbol]:
    specifiers = [*_written_in_place(file), *_required_earlier(file)]
    return [modules.resolve(file.project, specifier, file.path) for specifier in specifiers]


def _written_in_place(file: ParsedFile) -> Iterator[str]:
    """`export * from "./auth"`, or `module.exports = { ...require("./auth") }`"""
    required = _REQUIRED.finditer(file.text) if b"require(" in file.text else ()
    for match in (*_EXPORTED.finditer(file.text), *required):
        token = file.at(match.start(), match.start() + 3)
        literal = enclosing(token, ("object",)) if match[0].startswith(b"...") else None
        if token.type != "comment" and (literal is None or owner_of(file, literal) == file.module):
            yield match[1].decode(errors="replace")


def _required_earlier(file: ParsedFile) -> Iterator[str]:
    """`const auth = require("./auth")`, and then `module.exports = { ...auth }`"""
    for match in _WITH_VARIABLE.finditer(file.text) if b"exports" in file.text else ():
        name = file.at(*match.span(1))
        for declaration in scopes.top_level(file, file.spelling(name)) if _joins_exports(file, name) else ():
            call = field(declaration.construct, "value")
            if specifier := grammar.literal(file, loaders.specifier_in(file, call)):
                yield specifier


def _joins_exports(file: ParsedFile, value: Node) -> bool:
    outer = value.parent
    if outer is None or outer.parent is None:
        return False
    if outer.type == "spread_element":
        return owner_of(file, outer.parent) == file.module
    return is_exports(file, items(outer)[0] if outer.type == "arguments" else field(outer, "left"))
