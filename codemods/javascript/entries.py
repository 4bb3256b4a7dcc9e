"""The entries of imports, exports and requires: where they lead, and how they are spelled."""

from __future__ import annotations

from tree_sitter import Node

from codemods.editor import Importable, Want
from codemods.edits import Piece
from discover.code import Code, climb, descendants, enclosing, field
from discover.javascript import grammar, modules, scopes
from discover.javascript.expressions import IMPORTERS, REQUIRERS
from discover.language import Binding, Occurrence
from discover.resolver import Resolver
from discover.source import Source
from discover.values import DEFAULT, Symbol

BLOCKS = ("program", "statement_block", "class_body", "interface_body", "object_type", "object", "switch_case")
LISTS = ("named_imports", "export_clause", "object_pattern")
DECLARATIONS = ("lexical_declaration", "variable_declaration", "import_statement", "export_statement")
_HOLDERS = ("variable_declarator", "import_statement", "export_statement", "formal_parameters")
_WHOLE_MODULE = ("namespace_import", "variable_declarator", "import_require_clause")


def statement_of(node: Node) -> Node:
    return next((child for child, parent in climb(node) if parent.type in BLOCKS), node)


def source_string(code: Code, entry: Node) -> Node | None:
    """The specifier of the import, export or require that the entry is part of."""
    holder = entry if entry.type == "variable_declarator" else enclosing(entry, _HOLDERS)
    if holder is None or holder.type != "variable_declarator":
        return field(entry, "source") or field(holder, "source")
    call = grammar.unwrapped(field(holder, "value"))
    name, given = grammar.callee(code, call), grammar.arguments(call)
    is_loader = name in IMPORTERS or REQUIRERS.fullmatch(name)
    return given[0] if is_loader and given and grammar.literal(code, given[0]) else None


def source_module(code: Code, entry: Node) -> Symbol | None:
    specifier = grammar.literal(code, source_string(code, entry))
    return modules.resolve(code.repository, specifier, code.path) if specifier else None


def import_entry(binding: Binding) -> Node | None:
    construct, node = binding.declaration, binding.node
    if construct.type in scopes.IMPORTS:
        return node if construct.type == "import_clause" else construct
    if construct.type != "variable_declarator" or source_string(binding.code, construct) is None:
        return None
    return next((child for child, parent in climb(node) if parent.type == "object_pattern"), construct)


def entry_text(found: Occurrence, source: Piece, source_name: str, local: str) -> list[Piece | str] | None:
    code, entry = found.code, found.entry
    assert entry is not None
    before, after = code.text[entry.start_byte : found.start], code.text[found.end : entry.end_byte]
    alias = field(entry, "alias") or (
        field(field(entry, "value"), "left") or field(entry, "value") if entry.type == "pair_pattern" else None
    )
    if entry.type in ("identifier", "variable_declarator", "import_require_clause"):
        return [before, local, after] if source_name == DEFAULT else None
    if entry.type == "shorthand_property_identifier":
        return [source] if local == source_name else [f"{local}: ", source]
    if alias is None:
        link = " as " if entry.type.endswith("specifier") else ": "
        return [before, source, "" if local == source_name else link + local, after]
    between, tail = code.text[found.end : alias.start_byte], code.text[alias.end_byte : entry.end_byte]
    was_redundant = code.bytes_of(alias) == code.text[found.start : found.end]
    if local == source_name and not was_redundant and found.node.type != "string_fragment":
        return [before, source, tail]
    return [before, source, between, code.bytes_of(alias) if local == grammar.key_name(code, alias) else local, tail]


def parse_import(resolver: Resolver, statement: str) -> list[Want]:
    """A relative specifier is read from the repository's root."""
    code = Code(Source("rule.ts", statement.strip().encode()), resolver.snapshot.repository, grammar.parse)
    wants = []
    for node in descendants(code.root) if not code.root.has_error else ():
        declared = scopes.declared_by(code, node)
        entry = import_entry(Binding(code, node, "import", declared.construct)) if declared else None
        if entry is not None and (module := source_module(code, entry)):
            wants.append(Want(Importable(module, _imported_name(code, entry)), code.spelling(node)))
    return wants


def _imported_name(code: Code, entry: Node) -> str | None:
    if entry.type in _WHOLE_MODULE:
        return None
    return (
        DEFAULT if entry.type == "identifier" else code.spelling(field(entry, "name") or field(entry, "key") or entry)
    )
