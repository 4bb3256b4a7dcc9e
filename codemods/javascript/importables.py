"""What to import to get at a symbol, and under which name."""

from __future__ import annotations

import posixpath
import re

from tree_sitter import Node

from codemods.edits.edit import splice
from codemods.fix import Edit, Importable
from codemods.javascript.linking import format_problem, is_hidden_here
from codemods.javascript.specifiers import specifier_for
from discover.javascript import grammar, loaders
from discover.javascript.imports import manner_at
from discover.javascript.names import is_name
from discover.javascript.resolution.paths import without_ending
from discover.model.api_names import ApiName
from discover.model.occurrences import Occurrence
from discover.resolve.resolver import Resolver
from discover.symbols import DEFAULT, GLOBALS, Symbol
from discover.syntax.parsed_file import ParsedFile


def importable(resolver: Resolver, symbol: Symbol, typed: ApiName | None) -> Importable | None:
    if not symbol.path or symbol.is_local:
        return None
    module, name, members = symbol.whole_module, symbol.path[0], symbol.path[1:]
    spelled = (typed.module if typed else None) or ""
    if not symbol.is_private:
        return Importable(module, name, members, spelled)
    head = symbol.with_path((name,))
    for holder, exported in ((module, name), (module, DEFAULT), (GLOBALS, name)):
        if head in resolver.chain(holder.child(exported)):
            return Importable(holder, exported, members, spelled)
    return None if resolver.bindings(head) else Importable(module, name, members, spelled)


def module_local(file: ParsedFile, module: Symbol, like: Node | None) -> str:
    """`httpClient` for src/http-client/index.ts."""
    stem = without_ending(module.module).removeprefix("node:").removesuffix("/index")
    first, *rest = re.findall(r"[A-Za-z][A-Za-z0-9]*", posixpath.basename(stem)) or ["imported"]
    name = first + "".join(word.capitalize() for word in rest)
    return name if is_name(name, as_member=False) else f"{name}Module"


def respecify(resolver: Resolver, use: Occurrence, what: Importable) -> Edit | None:
    file = use.file
    if use.path_start is not None:
        path = ".".join([what.name or "", *what.members])
        return splice(file, use.path_start, use.end, f"{what.module.module}:{path}")
    receiver = grammar.unwrapped(use.receiver)
    string = loaders.specifier_in(file, receiver) or receiver  # a mock's receiver is the string itself
    like = grammar.literal(file, string)
    if string is None or like is None:
        return None
    manner = manner_at(file, string.start_byte + 1)
    if format_problem(resolver, file, what.module, manner) or is_hidden_here(resolver, file, what, manner):
        return None
    specifier = specifier_for(resolver, file, what, manner, like)
    return None if specifier is None else splice(file, string.start_byte + 1, string.end_byte - 1, specifier)


def star_would_clash(resolver: Resolver, symbol: Symbol, twin: Symbol) -> bool:
    """Two stars that bring one name cancel each other out. A name of the module's own wins over both."""
    return not resolver.bindings(symbol) and not resolver.bindings(twin)
