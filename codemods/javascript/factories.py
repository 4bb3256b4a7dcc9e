"""What `where` can ask about a function that makes a module's exports, as in `jest.mock(path, factory)`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from codemods.javascript.module_traits import is_dynamic_import, loads_of, takes_default
from codemods.javascript.syntax import GRAMMAR
from discover.javascript import grammar
from discover.model.bindings import Import
from discover.model.occurrences import Occurrence, Role
from discover.resolve.resolver import Resolver
from discover.symbols import DEFAULT
from discover.syntax.nodes import descendants, field, items
from discover.syntax.parsed_file import ParsedFile

_NO_OBJECTS = (*grammar.FUNCTIONS, "class", "string", "template_string", "number", "true", "false", "null", "undefined")
# What fails anyway if the name holds `undefined`, or is not there when the program runs.
_NO_PLAIN_READ = (Role.CALL, Role.BASE, Role.DECORATOR, Role.ANNOTATION, Role.IMPORT, Role.ALIAS)
_EVERY_KEY = "*"


def results(function: Node) -> list[Node]:
    body = field(function, "body")
    if body is None or body.type != "statement_block":
        return [GRAMMAR.unwrapped(body or function)]
    returns = (node for node in descendants(body, stop=grammar.FUNCTIONS) if node.type == "return_statement")
    return [GRAMMAR.unwrapped(value) for statement in returns for value in items(statement)]


def _returned(file: ParsedFile, factory: Node) -> Iterator[Node]:
    return (_held(file, factory, value) for value in results(factory))


def _held(file: ParsedFile, factory: Node, value: Node) -> Node:
    """Through a variable of the factory's own."""
    if value.type == "identifier":
        for node in descendants(factory):
            is_named_so = node.type != "identifier" and file.spelling(field(node, "name")) == file.spelling(value)
            if is_named_so and node.type in ("variable_declarator", "function_declaration", "class_declaration"):
                return GRAMMAR.unwrapped(field(node, "value") or node)
    return value


def may_give_object(file: ParsedFile, factory: Node) -> bool:
    def is_other(value: Node) -> bool:
        return value.type in (*_NO_OBJECTS, "class_declaration") or bool(re.match(r"\w+\.fn\b", file.spelling(value)))

    return not all(map(is_other, _returned(file, factory)))


def _keys(file: ParsedFile, factory: Node, value: Node) -> Iterator[str]:
    if re.search(r"\A(?:new Proxy\(|[\w. ]*(?:require|import)(?:Actual|Original)?\b)", file.spelling(value)):
        yield _EVERY_KEY
    for entry in items(value) if value.type == "object" else ():
        if entry.type == "spread_element":
            yield from _keys(file, factory, _held(file, factory, GRAMMAR.unwrapped(items(entry)[0])))
        else:
            yield grammar.key_name(file, field(entry, "key") or field(entry, "name") or entry)


def _exports(file: ParsedFile, factory: Node) -> set[str]:
    """Those that its text shows."""
    return {key for value in _returned(file, factory) for key in _keys(file, factory, value)}


def has_default(file: ParsedFile, factory: Node) -> bool:
    """Or it says that it is an ES module, whose default export is not the whole."""
    return DEFAULT in _exports(file, factory) or "__esModule" in file.spelling(factory)


def is_incomplete(resolver: Resolver, file: ParsedFile, mock: Node) -> bool:
    """Whether the call's factory may leave out an export that is read, in a way that `undefined` would survive."""
    if len(grammar.arguments(mock)) != 2:
        return False
    path, factory = grammar.arguments(mock)
    exports = _exports(file, factory)
    is_shown = factory.type in grammar.FUNCTIONS and all(own.type == "object" for own in _returned(file, factory))
    if _EVERY_KEY in exports or not is_shown:
        return False
    return any(
        _is_plain_read(use)
        for host, load in loads_of(resolver, file, path)
        for name, local in _taken(resolver, host, load)
        if name not in exports
        for use in resolver.occurrences(host, local)
    )


def _taken(resolver: Resolver, host: ParsedFile, load: Import) -> Iterator[tuple[str, str]]:
    """Each export that the load takes, and the word by which the file reads it."""
    statement = host.text[slice(*load.extent)].decode(errors="replace")
    if is_dynamic_import(host, load) or re.match(r"port\s+type\b", statement):
        return
    aliases = dict(re.findall(r"([\w$]+)\s+as\s+([\w$]+)", statement))
    yield from ((name, aliases.get(name, name)) for name in load.names)
    if takes_default(resolver, host, load) and (local := re.match(r"port\s+([\w$]+)", statement)):
        yield DEFAULT, local[1]
    for use in resolver.occurrences(host, load.namespace) if load.namespace else ():
        if member := GRAMMAR.member_of(host, use.node):
            yield member, member


def _is_plain_read(use: Occurrence) -> bool:
    rest = use.file.text[use.node.end_byte : use.node.end_byte + 2]
    if rest == b"?." or use.role is Role.EXPORT:
        return True
    return use.reads is not None and not (use.role in _NO_PLAIN_READ or use.role.is_prose or rest[:1] in b".[(")
