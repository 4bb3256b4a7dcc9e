"""Removing a definition."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from codemods.edits import layout
from codemods.fix import Edit
from codemods.python.entries import entries_of, import_entry
from codemods.python.removals import empties_block, remove_statements
from codemods.python.syntax import GRAMMAR
from discover.graphs import unique
from discover.model.bindings import Binding
from discover.syntax.nodes import items
from discover.syntax.parsed_file import ParsedFile


def export_as(bindings: Sequence[Binding], local: str, name: str) -> list[Edit]:
    return []  # a module-level name is its own export


def remove_definitions(file: ParsedFile, bindings: Sequence[Binding]) -> list[Edit]:
    entries = [entry for entry in map(import_entry, bindings) if entry]
    if len(entries) == len(bindings) == 1 and len(listed := entries_of(bindings[0].declaration)) > 1:
        return layout.remove_items(file, listed, entries)  # what a move has left, beside other imports
    statements = unique(GRAMMAR.statement_of(binding.node) for binding in bindings)
    if not all(map(defines_nothing_else, statements)):
        return []
    emptying = [statement for statement in statements if empties_block(statement, statements)]
    spans = _joined(file, [statement for statement in statements if statement not in emptying])
    return [*remove_statements(file, emptying), *(layout.remove_block(file, *span) for span in spans)]


def defines_nothing_else(statement: Node) -> bool:
    """Not so `old, other = pair`, `old = other = 1` or `for old in things: ...`."""
    if statement.type != "expression_statement":
        return statement.type not in ("for_statement", "with_statement", "try_statement", "if_statement")
    parts = items(items(statement)[0])
    return parts[0].type == "identifier" and parts[-1].type != "assignment"


def _joined(file: ParsedFile, statements: list[Node]) -> list[tuple[int, int]]:
    """Neighbours, such as overloads, go as one stretch, so that the gap around them is judged once."""
    spans: list[tuple[int, int]] = []
    for statement in statements:
        start = layout.own_start(file, statement)
        if spans and not file.text[spans[-1][1] : start].strip():
            start = spans.pop()[0]
        spans.append((start, statement.end_byte))
    return spans
