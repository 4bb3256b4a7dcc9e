"""JavaScript and TypeScript, as the `Editor` protocol wants them."""

from __future__ import annotations

from tree_sitter import Node

from codemods.fix import Demands, Edit, Fix, Piece
from codemods.javascript.definitions import export_as, forward, remove_definitions, second_name
from codemods.javascript.deprecation import mark_deprecated
from codemods.javascript.entries import entry_text, import_entry, parse_import
from codemods.javascript.importables import importable, module_local, respecify, star_would_clash
from codemods.javascript.imports import import_edits
from codemods.javascript.linking import link_error
from codemods.javascript.load_order import import_problem, is_ready
from codemods.javascript.precedence import needs_parentheses
from codemods.javascript.removals import unused_imports
from codemods.javascript.syntax import (
    GRAMMAR,
    can_await,
    fitted,
    is_conditional,
    made_constructor,
    parse_expression,
    returned_call,
)
from codemods.javascript.traits import has_trait
from discover.model.bindings import Binding
from discover.model.occurrences import Occurrence
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile

__all__ = [
    "GRAMMAR",
    "alias",
    "can_await",
    "entry_text",
    "export_as",
    "fitted",
    "has_trait",
    "import_edits",
    "import_entry",
    "import_problem",
    "importable",
    "is_conditional",
    "is_ready",
    "left_empty",
    "link_error",
    "made_constructor",
    "mark_deprecated",
    "module_local",
    "needs_parentheses",
    "parse_expression",
    "parse_import",
    "remove_definitions",
    "respecify",
    "returned_call",
    "spelled",
    "star_would_clash",
    "statement_edits",
    "syntax_error",
    "unused_imports",
]


def alias(binding: Binding, alias: Symbol, name: str, deprecated: bool, demands: Demands) -> Edit | None:
    return forward(binding, alias, name, demands) if deprecated else second_name(binding, name, alias.name)


def syntax_error(file: ParsedFile) -> str | None:
    return None


def statement_edits(file: ParsedFile, place: Node, top: Node, pieces: list[Piece]) -> list[Edit]:
    return []  # every template is an expression


def spelled(occurrence: Occurrence, new: Symbol) -> str:
    return occurrence.spell.format(new.name)


def left_empty(file: ParsedFile, earlier: ParsedFile) -> Fix:
    return Fix()  # imports stand in no block of their own
