"""The entries of imports, exports and requires: where they lead, and how they are spelled."""

from __future__ import annotations

import posixpath

from tree_sitter import Node

from codemods.fix import Importable, ImportRequest, Piece
from codemods.javascript.syntax import GRAMMAR
from discover.javascript import grammar, loaders, modules
from discover.javascript.declarations import IMPORTS, declared_by
from discover.javascript.files import parse_file
from discover.javascript.imports import manner_at
from discover.model.bindings import Binding
from discover.model.occurrences import Occurrence
from discover.resolve.resolver import Resolver
from discover.symbols import DEFAULT, Kind, Symbol
from discover.syntax.nodes import climb, descendants, enclosing, field
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.source import Source

LISTS = ("named_imports", "export_clause", "object_pattern")
VARIABLES = ("lexical_declaration", "variable_declaration")
STATEMENTS = ("import_statement", "export_statement")
DECLARATIONS = (*VARIABLES, *STATEMENTS)
_HOLDERS = ("variable_declarator", *STATEMENTS, "formal_parameters")
_WHOLE_MODULE = ("namespace_import", "variable_declarator", "import_require_clause")

statement_of = GRAMMAR.statement_of


def declarator_of(entry: Node) -> Node | None:
    """The `x = require("./auth")` that the entry is, or whose pattern holds it."""
    holder = entry if entry.type == "variable_declarator" else enclosing(entry, _HOLDERS)
    return holder if holder is not None and holder.type == "variable_declarator" else None


def source_string(file: ParsedFile, entry: Node) -> Node | None:
    """The specifier of the import, export or require that the entry is part of."""
    declarator = declarator_of(entry)
    if declarator is None:
        return field(entry, "source") or field(enclosing(entry, _HOLDERS), "source")
    string = loaders.specifier_in(file, grammar.unwrapped(field(declarator, "value")))
    return string if grammar.literal(file, string) else None


def source_module(file: ParsedFile, entry: Node) -> Symbol | None:
    string = source_string(file, entry)
    specifier = grammar.literal(file, string)
    if string is None or not specifier:
        return None
    return modules.resolve(file.project, specifier, file.path, manner_at(file, string.start_byte + 1))


def import_entry(binding: Binding) -> Node | None:
    construct, name = binding.declaration, binding.node
    if construct.type in IMPORTS:
        return name if construct.type == "import_clause" else construct
    if construct.type != "variable_declarator" or source_string(binding.file, construct) is None:
        return None
    return next((child for child, parent in climb(name) if parent.type == "object_pattern"), construct)


def imported_name(file: ParsedFile, entry: Node) -> str | None:
    """None where the entry takes the whole module."""
    if entry.type in _WHOLE_MODULE:
        return None
    if entry.type == "identifier":
        return DEFAULT
    return grammar.key_name(file, field(entry, "name") or field(entry, "key") or field(entry, "left") or entry)


def entry_text(occurrence: Occurrence, source: str, local: str) -> list[Piece] | None:
    file, entry = occurrence.file, occurrence.entry
    assert entry is not None
    before, after = file.text[entry.start_byte : occurrence.start], file.text[occurrence.end : entry.end_byte]
    if entry.type in ("identifier", "variable_declarator", "import_require_clause"):
        return [before, local, after] if source == DEFAULT else None
    if entry.type == "shorthand_property_identifier":  # module.exports = { old }
        return [source] if local == source else [f"{local}: ", source]
    alias = _alias_in(entry)
    if alias is None:
        link = " as " if entry.type.endswith("specifier") else ": "
        return [before, source, after] if local == source else [before, source, link + local, after]
    between, tail = file.text[occurrence.end : alias.start_byte], file.text[alias.end_byte : entry.end_byte]
    was_redundant = file.bytes_of(alias) == file.text[occurrence.start : occurrence.end]
    if local == source and not was_redundant and occurrence.node.type != "string_fragment":
        return [before, source, tail]
    is_same_alias = local == grammar.key_name(file, alias)  # it may be in quotes, which stay
    return [before, source, between, file.bytes_of(alias) if is_same_alias else local, tail]


def _alias_in(entry: Node) -> Node | None:
    """`login`, in `old as login`, `old: login` and `old: login = fallback`."""
    if entry.type != "pair_pattern":
        return field(entry, "alias")
    value = field(entry, "value")
    return field(value, "left") or value


def parse_import(resolver: Resolver, statement: str, importer: str = "") -> list[ImportRequest]:
    """With no importer, a relative specifier is read from the repository's root."""
    path = posixpath.join(posixpath.dirname(importer), "rule.ts")
    file = parse_file(Source(path, statement.strip().encode()), resolver.project)
    if file.root.has_error:
        return []
    requests = []
    for name in descendants(file.root):
        declaration = declared_by(file, name)
        entry = import_entry(Binding(file, name, Kind.IMPORT, declaration.construct)) if declaration else None
        if entry is not None and (module := source_module(file, entry)):
            spelled = grammar.literal(file, source_string(file, entry)) or ""
            what = Importable(module, imported_name(file, entry), spelled=spelled)
            requests.append(ImportRequest(what, file.spelling(name)))
    return requests
