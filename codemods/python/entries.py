"""One entry of an import statement: `old`, or `old as login`."""

from __future__ import annotations

from tree_sitter import Node

from codemods.fix import Importable, ImportRequest, Piece
from discover.model.bindings import Binding
from discover.model.occurrences import Occurrence
from discover.python import grammar, modules, scopes
from discover.python.imports import imported_module
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import field
from discover.syntax.parsed_file import ParsedFile


def entries_of(statement: Node) -> list[Node]:
    return statement.children_by_field_name("name")


def import_entry(binding: Binding) -> Node | None:
    if binding.declaration.type not in grammar.IMPORTS:
        return None
    return grammar.child_holding(binding.declaration, binding.node)


def is_re_export(file: ParsedFile, entry: Node | None) -> bool:
    """`from auth import login as login` tells type checkers that the name is for other modules."""
    alias = field(entry, "alias")
    return alias is not None and file.spelling(alias) == file.spelling(field(entry, "name"))


def entry_text(occurrence: Occurrence, source: str, local: str) -> list[Piece] | None:
    file, entry = occurrence.file, occurrence.entry
    if local == source and not is_re_export(file, entry):
        return [source]
    alias = field(entry, "alias")
    return [source, file.text[occurrence.end : alias.start_byte] if alias else " as ", local]


def star_would_clash(resolver: Resolver, symbol: Symbol, twin: Symbol) -> bool:
    file = resolver.file(symbol.module)
    stars = {imported_module(file, star): star.start_byte for star in scopes.star_imports(file)} if file else {}

    def bound_at(name: Symbol) -> int:
        own = [binding.node.start_byte for binding in resolver.bindings(name)]
        return max(own or [stars.get(source.parent, -1) for source in resolver.aliased(name)], default=-1)

    return bound_at(symbol) > bound_at(twin)  # the later binding wins


def parse_import(resolver: Resolver, statement: str, importer: str = "") -> list[ImportRequest]:
    import ast

    try:
        body = ast.parse(statement.strip()).body
    except (SyntaxError, ValueError):
        return []
    match body:
        case [ast.Import(names)]:
            wanted = [Importable(_module(resolver, entry.name, importer), None) for entry in names]
        case [ast.ImportFrom(module, names, level)] if (importer or not level) and names[0].name != "*":
            source = _module(resolver, "." * level + (module or ""), importer)
            wanted = [Importable(source, entry.name) for entry in names]
        case _:
            return []
    return [ImportRequest(what, entry.asname or entry.name) for what, entry in zip(wanted, names, strict=True)]


def _module(resolver: Resolver, name: str, importer: str) -> Symbol:
    if name.startswith("."):
        return modules.resolve(resolver.project, name, importer)
    return next(iter(modules.modules_named(resolver.project, name)), modules.outside(name))
