"""Python, as the `Editor` protocol wants it."""

from codemods.python.aliases import alias
from codemods.python.compiler import link_error, syntax_error
from codemods.python.constructors import made_constructor
from codemods.python.definitions import export_as, remove_definitions
from codemods.python.deprecation import mark_deprecated
from codemods.python.entries import entry_text, import_entry, parse_import, star_would_clash
from codemods.python.guards import left_empty
from codemods.python.imports import import_edits
from codemods.python.load_order import import_problem, is_ready
from codemods.python.private_names import spelled
from codemods.python.removals import unused_imports
from codemods.python.specifiers import importable, module_local, respecify
from codemods.python.statements import statement_edits
from codemods.python.syntax import (
    GRAMMAR,
    can_await,
    fitted,
    is_conditional,
    needs_parentheses,
    parse_expression,
    returned_call,
)
from codemods.python.traits import has_trait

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
