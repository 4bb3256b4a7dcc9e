"""Removing entries, and with the last of them their statement."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from tree_sitter import Node

from codemods.edits import layout
from codemods.fix import Edit
from codemods.javascript.entries import DECLARATIONS, LISTS, STATEMENTS, import_entry, statement_of
from codemods.javascript.syntax import GRAMMAR
from discover.graphs import unique
from discover.javascript.module_systems import is_script
from discover.model.bindings import Binding
from discover.resolve.resolver import Resolver
from discover.syntax.nodes import climb, field, items
from discover.syntax.parsed_file import ParsedFile


def with_emptied(drops: Collection[Node]) -> set[Node]:
    """The dropped nodes, with each list and statement that has nothing left."""
    gone = set(drops)
    for node in drops:
        for child, parent in climb(node):
            if not _is_emptied(parent, child, gone):
                break
            gone.add(parent)
    return gone


def _is_emptied(parent: Node, child: Node, gone: set[Node]) -> bool:
    if parent.type in ("variable_declarator", "expression_statement", *STATEMENTS):
        return child in (items(parent)[0], field(parent, "declaration"))
    if parent.type == "object_pattern" and parent.parent and parent.parent.type != "variable_declarator":
        return False  # in `({ old }, next) => ...`, the parameter keeps its position
    return parent.type in (*LISTS, "import_clause", *DECLARATIONS) and gone.issuperset(items(parent))


def removals(file: ParsedFile, drops: Collection[Node]) -> list[Edit]:
    gone = with_emptied(drops)
    outermost = [node for node in gone if not any(parent in gone for _, parent in climb(node))]
    edits = []
    for parent in unique(node.parent for node in sorted(outermost, key=lambda node: node.start_byte)):
        if parent is not None and parent.type in GRAMMAR.blocks and parent.type != "object":
            edits += [layout.remove_statement(file, statement) for statement in items(parent) if statement in gone]
        else:
            edits += layout.remove_items(file, items(parent), gone)
    return edits


def unused_imports(resolver: Resolver, file: ParsedFile, paths: Collection[str]) -> list[tuple[ParsedFile, Node]]:
    heads = {re.split(r"[^\w$]", path)[0] for path in paths} - {"", "React"}  # JSX reads `React` without naming it
    return [(file, entry) for head in sorted(heads) for entry in _unread_entries(resolver, file, head)]


def _of_global(resolver: Resolver, binding: Binding) -> Node | None:
    """`const assign = Object.assign` is as good as an import."""
    declarator, value = binding.declaration, field(binding.declaration, "value")
    is_member = value is not None and value.type == "member_expression" and binding.node.parent == declarator
    owner = binding.file.spelling(field(value, "object"))
    is_builtin = (
        owner in resolver.language.BUILTINS and resolver.language.lookup(binding.file, declarator, owner).is_global
    )
    is_private = statement_of(declarator).parent == binding.file.root and not is_script(binding.file)
    return declarator if is_member and is_builtin and is_private else None


def _unread_entries(resolver: Resolver, file: ParsedFile, name: str) -> Iterator[Node]:
    occurrences = resolver.occurrences(file, name)
    read = {symbol for occurrence in occurrences for symbol in resolver.symbols(occurrence.reads)}
    for variable in unique(occurrence.binds for occurrence in occurrences):
        if variable is None or variable.is_export or variable in read:
            continue
        bindings = [binding for binding in resolver.bindings(variable) if binding.file is file]
        entry = (import_entry(bindings[0]) or _of_global(resolver, bindings[0])) if len(bindings) == 1 else None
        if entry is not None and statement_of(entry).type != "export_statement":
            yield entry
