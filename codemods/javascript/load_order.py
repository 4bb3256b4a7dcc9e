"""When a new import would change what a JavaScript file loads, or cannot be written at all."""

from __future__ import annotations

from tree_sitter import Node

from codemods.imports.cycles import CYCLE, loaded_by, would_cycle
from codemods.javascript.entries import DECLARATIONS, source_module, statement_of
from codemods.javascript.imports import uses_es_modules
from discover.javascript import grammar
from discover.javascript.module_systems import has_module_syntax, is_script
from discover.languages import parsed_file
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import enclosing, items
from discover.syntax.parsed_file import ParsedFile


def import_problem(resolver: Resolver, file: ParsedFile, module: Symbol, like: Node | None) -> str | None:
    if like is None and is_script(file) and not uses_es_modules(file) and module.is_readable:
        return "the file is a classic script, which has no imports"
    if like is not None and statement_of(like).type not in DECLARATIONS and source_module(file, like):
        return "the old import is not a statement of its own"
    if like is not None and like.parent and any(entry.type == "rest_pattern" for entry in items(like.parent)):
        return "the rest element beside the old import would gain the old name"
    if like is not None and enclosing(like, grammar.FUNCTIONS):
        return None
    # ES modules bind late, and long circles of them are common and harmless. A direct one may be met half-built.
    other = parsed_file(resolver.snapshot, module.module) if module.is_readable else None
    is_mutual = other is not None and has_module_syntax(other) and file.module in loaded_by(resolver, module)
    is_cycle = would_cycle(resolver, file.module, module, lambda load: load.is_eager)
    return CYCLE if is_cycle or (is_mutual and module not in loaded_by(resolver, file.module)) else None
