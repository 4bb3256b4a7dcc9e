"""What is loaded when: whether a name is ready for a use, and whether a new import would break the loading."""

from __future__ import annotations

from tree_sitter import Node

from codemods.imports.cycles import CYCLE, loaded_by, would_cycle
from codemods.javascript.builds import why_out_of_build
from codemods.javascript.entries import DECLARATIONS, STATEMENTS, source_module, statement_of
from codemods.javascript.forms import NEVER_REQUIRED, placement_for, uses_es_modules
from codemods.javascript.linking import format_problem, keeps_imports, says_type
from codemods.javascript.module_traits import is_require
from discover.javascript import grammar
from discover.javascript.imports import imports_of
from discover.javascript.module_systems import has_module_syntax, is_script
from discover.javascript.resolution.paths import TYPED
from discover.javascript.resolution.tsconfig import config_of
from discover.model.bindings import Binding, Import
from discover.model.occurrences import Occurrence, Role
from discover.regexes import regex
from discover.resolve import import_graph
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import climb, contains, descendants, enclosing, items
from discover.syntax.parsed_file import ParsedFile

_WITH_STUBS = regex(rb"""["'](?:proxyquire|rewire)["']|\b(?:proxyquire|rewire)[.(]""")
_IN_TYPES = ("type_identifier", "type_query", "nested_type_identifier", "comment")


def import_problem(resolver: Resolver, file: ParsedFile, module: Symbol, like: Node | None) -> str | None:
    if module.module in NEVER_REQUIRED:
        return "`require` loads this file, and it cannot be required" if _is_required(resolver, file) else None
    if like is None and is_script(file) and not uses_es_modules(file) and module.is_readable:
        return "the file is a classic script, which has no imports"
    if like is not None and statement_of(like).type not in DECLARATIONS and source_module(file, like):
        return "the old import is not a statement of its own"
    if like is not None and like.parent and any(entry.type == "rest_pattern" for entry in items(like.parent)):
        return "the rest element beside the old import would gain the old name"
    if module.is_editable and _WITH_STUBS.search(file.bytes_of(statement_of(like) if like else file.root)):
        return "the old module is loaded with stubs, which a plain import would lack"
    if module.is_editable and (problem := why_out_of_build(file, module.module)):
        return problem
    form = placement_for(file, like).form
    if not form.is_for_types and (problem := format_problem(resolver, file, module, form.manner)):
        return problem
    is_lazy = like is not None and enclosing(like, grammar.FUNCTIONS) is not None
    if is_lazy or form.is_for_types or not _would_cycle(resolver, file, module):
        return None
    loads = [load for load in imports_of(file) if like and load.span[0] in range(*statement_of(like).byte_range)]
    return None if loads and runs(resolver, file, loads[0]) is False else CYCLE


def runs(resolver: Resolver, file: ParsedFile, load: Import) -> bool | None:
    """TypeScript drops an import that only types need. None where its settings may keep it all the same."""
    statement = statement_of(file.at(*load.span))
    clause = next((part for part in items(statement) if part.type == "import_clause"), None)
    if not load.at_load or clause is None or not file.path.endswith(TYPED) or keeps_imports(file):
        return load.at_load
    names = {file.spelling(node) for node in descendants(clause) if node.type == "identifier"}
    found = (read for name in names for read in resolver.occurrences(file, name) if read.variable)
    reads = (read for read in found if not contains(clause, read.node))
    if not all(map(_is_for_types, reads)):
        return True
    config = config_of(file.project, file.path)
    return None if config and config.value("emitDecoratorMetadata") else False


def _is_for_types(read: Occurrence) -> bool:
    is_exported_so = read.file.spelling(
        enclosing(read.node, ("export_clause",)) and statement_of(read.node)
    ).startswith("export type")
    is_in_type = read.role is Role.ANNOTATION or enclosing(read.node, ("nested_type_identifier", "implements_clause"))
    return bool(is_in_type) or is_exported_so or read.role.is_prose


def _is_required(resolver: Resolver, file: ParsedFile) -> bool:
    if uses_es_modules(file):
        return False
    hosts = import_graph.importers(resolver, [file.module])
    return any(load.module == file.module and is_require(host, load) for host in hosts for load in imports_of(host))


def _would_cycle(resolver: Resolver, file: ParsedFile, module: Symbol) -> bool:
    if would_cycle(resolver, file.module, module, lambda _, load: load.is_eager):
        return True
    # ES modules bind late, and long circles of them are common and harmless. A direct one may be met half-built.
    other = resolver.file(module.module) if module.is_readable else None
    is_mutual = other is not None and has_module_syntax(other) and file.module in loaded_by(resolver, module)
    return is_mutual and module not in loaded_by(resolver, file.module)


def is_ready(binding: Binding, node: Node) -> bool:
    declaration, statement = binding.declaration, statement_of(binding.node)
    if any(part is not None and part.type in _IN_TYPES for part in (node, node.parent)):
        return True
    if statement.type in STATEMENTS and declaration.type.endswith(("specifier", "clause", "import")):
        return not says_type(declaration)  # imports are hoisted
    is_hoisted = declaration.type.endswith(("function_declaration", "function_signature"))
    is_exported = node.parent is not None and node.parent.type == "export_specifier"
    return is_hoisted or is_exported or declaration.end_byte <= node.start_byte or _runs_later(node, statement)


def _runs_later(node: Node, statement: Node) -> bool:
    """Whether the node is in a function or a class of its own, and not in the one that holds the statement."""
    holders = (parent for _, parent in climb(node) if parent.type in grammar.FUNCTIONS or parent.type == "class_body")
    return any(not contains(holder, statement.parent or statement) for holder in holders)
