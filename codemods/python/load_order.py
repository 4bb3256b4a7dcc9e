"""What has run by the time that a line of a Python module runs."""

from __future__ import annotations

import re
from functools import partial

from tree_sitter import Node

from codemods.imports.cycles import CYCLE, would_cycle
from codemods.python.syntax import GRAMMAR
from discover.model.bindings import Binding, Import
from discover.python import grammar, scopes
from discover.python.embedded.doctests import has_several_groups
from discover.python.imports import packages_above
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import climb, contains, descendants, enclosing, field
from discover.syntax.parsed_file import Form, ParsedFile

_BRANCHES = ("if_statement", "elif_clause", "else_clause", "for_statement", "while_statement")


def import_problem(resolver: Resolver, file: ParsedFile, module: Symbol, like: Node | None) -> str | None:
    if file.form is Form.DOCTEST and has_several_groups(file.source):
        return "each group of test blocks needs an import of its own"
    is_late = like is not None and (enclosing(like, grammar.FUNCTIONS) or _skipped_block(file, like))
    if is_late or file.form is not Form.MODULE:
        return None
    return CYCLE if would_cycle(resolver, file.module, module, partial(_needs_it_loaded, resolver)) else None


def _needs_it_loaded(resolver: Resolver, file: ParsedFile, load: Import) -> bool:
    """A package is loading in any case when its modules are. They can import it, if only their functions read it."""
    if not load.namespace or load.names or load.module not in packages_above(file.project, file.module):
        return True
    reads = (read for read in resolver.occurrences(file, load.namespace) if read.variable and read.file is file)
    return any(not _is_in_body(read.node) or _runs_own_code(file) for read in reads)


def _is_in_body(node: Node) -> bool:
    return any(grammar.is_field(child, "function_definition", "body") for child, _ in climb(node))


def _runs_own_code(file: ParsedFile) -> bool:
    """Whether its top level calls a function or a class of its own, or hands one to a call."""
    calls = (node for node in descendants(file.root, stop=grammar.FUNCTIONS) if node.type in ("call", "decorator"))
    calls = (call for call in calls if not file.spelling(call).endswith((".setter", ".getter", ".deleter")))
    called = {file.spelling(node) for call in calls for node in descendants(call) if node.type == "identifier"}
    definitions = descendants(file.root, stop=("block",))
    return any(file.spelling(field(own, "name")) in called for own in definitions if own.type.endswith("_definition"))


def _skipped_block(file: ParsedFile, node: Node) -> Node | None:
    """The block around the node that does not run on import."""
    for child, parent in climb(node):
        is_guarded = grammar.is_field(child, "if_statement", "consequence")
        if is_guarded and re.search(r"TYPE_CHECKING|__main__", file.spelling(field(parent, "condition"))):
            return child
    return None


def is_ready(binding: Binding, node: Node) -> bool:
    file = binding.file
    skipped = _skipped_block(file, binding.declaration)
    if skipped is not None and not contains(skipped, node):
        return grammar.is_in_annotation(node)
    if binding.kind is Kind.IMPORT and _is_in_another_branch(binding, node):
        return False
    if binding.declaration.end_byte <= node.start_byte or file.path.endswith(".pyi"):
        return True
    # A function may use what is defined further down, outside of itself.
    home = scopes.scope_of(file, binding.declaration)
    return any(
        scope.type in grammar.FUNCTIONS and not contains(scope, home) for scope in scopes.scopes_around(file, node)
    )


def _is_in_another_branch(binding: Binding, node: Node) -> bool:
    block = grammar.parent_of(GRAMMAR.statement_of(binding.node))
    return block.parent is not None and block.parent.type in _BRANCHES and not contains(block, node)
