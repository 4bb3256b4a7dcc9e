"""The entries of imports, exports and requires: where they lead, and how they are spelled."""

from __future__ import annotations

import posixpath

from tree_sitter import Node

from codemods.fix import Importable, ImportRequest, Piece
from codemods.javascript.syntax import GRAMMAR
from discover.javascript import grammar, modules
from discover.javascript.declarations import IMPORTS, declared_by
from discover.javascript.files import parse_file
from discover.javascript.loaders import IMPORTERS, REQUIRERS
from discover.model.bindings import Binding
from discover.model.occurrences import Occurrence
from discover.resolve.resolver import Resolver
from discover.symbols import DEFAULT, Kind, Symbol
from discover.syntax.nodes import climb, descendants, enclosing, field
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.source import Source

BLOCKS = GRAMMAR.blocks
LISTS = ("named_imports", "export_clause", "object_pattern")
DECLARATIONS = ("lexical_declaration", "variable_declaration", "import_statement", "export_statement")
_HOLDERS = ("variable_declarator", "import_statement", "export_statement", "formal_parameters")
_WHOLE_MODULE = ("namespace_import", "variable_declarator", "import_require_clause")


statement_of = GRAMMAR.statement_of


def source_string(file: ParsedFile, entry: Node) -> Node | None:
    """The specifier of the import, export or require that the entry is part of."""
    holder = entry if entry.type == "variable_declarator" else enclosing(entry, _HOLDERS)
    if holder is None or holder.type != "variable_declarator":
        return field(entry, "source") or field(holder, "source")
    call = grammar.unwrapped(field(holder, "value"))
    name, given = grammar.callee(file, call), grammar.arguments(call)
    is_loader = name in IMPORTERS or REQUIRERS.fullmatch(name)
    return given[0] if is_loader and given and grammar.literal(file, given[0]) else None


def source_module(file: ParsedFile, entry: Node) -> Symbol | None:
    specifier = grammar.literal(file, source_string(file, entry))
    return modules.resolve(file.project, specifier, file.path) if specifier else None


def import_entry(binding: Binding) -> Node | None:
    construct, node = binding.declaration, binding.node
    if construct.type in IMPORTS:
        return node if construct.type == "import_clause" else construct
    if construct.type != "variable_declarator" or source_string(binding.file, construct) is None:
        return None
    return next((child for child, parent in climb(node) if parent.type == "object_pattern"), construct)


def entry_text(occurrence: Occurrence, source: str, local: str) -> list[Piece] | None:
    file, entry = occurrence.file, occurrence.entry
    assert entry is not None
    before, after = file.text[entry.start_byte : occurrence.start], file.text[occurrence.end : entry.end_byte]
    alias = field(entry, "alias") or (
        field(field(entry, "value"), "left") or field(entry, "value") if entry.type == "pair_pattern" else None
    )
    if entry.type in ("identifier", "variable_declarator", "import_require_clause"):
        return [before, local, after] if source == DEFAULT else None
    if entry.type == "shorthand_property_identifier":
        return [source] if local == source else [f"{local}: ", source]
    if alias is None:
        link = " as " if entry.type.endswith("specifier") else ": "
        return [before, source, "" if local == source else link + local, after]
    between, tail = file.text[occurrence.end : alias.start_byte], file.text[alias.end_byte : entry.end_byte]
    was_redundant = file.bytes_of(alias) == file.text[occurrence.start : occurrence.end]
    if local == source and not was_redundant and occurrence.node.type != "string_fragment":
        return [before, source, tail]
    return [before, source, between, file.bytes_of(alias) if local == grammar.key_name(file, alias) else local, tail]


def parse_import(resolver: Resolver, statement: str, importer: str = "") -> list[ImportRequest]:
    """A relative specifier is read from the repository's root."""
    file = parse_file(
        Source(posixpath.join(posixpath.dirname(importer), "rule.ts"), statement.strip().encode()), resolver.project
    )
    requests = []
    for node in descendants(file.root) if not file.root.has_error else ():
        declared = declared_by(file, node)
        entry = import_entry(Binding(file, node, Kind.IMPORT, declared.construct)) if declared else None
        if entry is not None and (module := source_module(file, entry)):
            requests.append(ImportRequest(Importable(module, _imported_name(file, entry)), file.spelling(node)))
    return requests


def _imported_name(file: ParsedFile, entry: Node) -> str | None:
    if entry.type in _WHOLE_MODULE:
        return None
    return (
        DEFAULT if entry.type == "identifier" else file.spelling(field(entry, "name") or field(entry, "key") or entry)
    )
