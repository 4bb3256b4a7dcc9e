"""Python, as the `Editor` protocol wants it."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from codemods.edits import layout
from codemods.edits.edit import replace, splice
from codemods.fix import Edit, Importable
from codemods.python.imports import (
    dotted,
    entry_text,
    import_edits,
    import_entry,
    module_local,
    parse_import,
    remove_statements,
    unused_imports,
)
from codemods.python.load_order import for_types_only, import_problem
from codemods.python.precedence import needs_parentheses
from codemods.python.syntax import (
    GRAMMAR,
    can_await,
    fitted,
    is_conditional,
    parse_expression,
    returned_call,
)
from codemods.python.whole_module import repoint_module
from discover.languages import parsed_file
from discover.model.api_names import ApiName
from discover.model.bindings import Binding
from discover.model.occurrences import Occurrence
from discover.python import grammar, loads, modules, scopes
from discover.python.expressions import imported_module
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import climb, contains, items
from discover.syntax.parsed_file import Form, ParsedFile

__all__ = [
    "GRAMMAR",
    "alias",
    "can_await",
    "entry_text",
    "export_as",
    "fitted",
    "import_edits",
    "import_entry",
    "import_problem",
    "importable",
    "is_conditional",
    "is_ready",
    "module_local",
    "module_uses",
    "needs_parentheses",
    "parse_expression",
    "parse_import",
    "remove_definitions",
    "repoint_module",
    "respecify",
    "returned_call",
    "star_would_clash",
    "syntax_error",
    "unused_imports",
]

_BRANCHES = ("if_statement", "elif_clause", "else_clause", "for_statement", "while_statement")


def importable(resolver: Resolver, symbol: Symbol, typed: ApiName | None) -> Importable | None:
    path = symbol.path
    if not path or symbol.is_local:
        return None
    is_spelled_out = typed is not None and typed.module is not None and path[-len(typed.path) :] == typed.path
    split = (
        len(path) - len(typed.path) if typed and is_spelled_out and symbol.is_outside else modules.module_depth(symbol)
    )
    return Importable(symbol.with_path(path[:split]).as_export(), path[split], path[split + 1 :])


def respecify(resolver: Resolver, use: Occurrence, what: Importable) -> Edit | None:
    file, receiver = use.file, use.receiver
    if use.path_start is not None:
        like = file.text[use.path_start : use.end].decode()
        joint = ":" if ":" in like else "."
        module = dotted(file.project, what.module, "", like.rpartition(joint)[0])
        return splice(file, use.path_start, use.end, module + joint + ".".join([what.name or "", *what.members]))
    given = grammar.positional(receiver) if receiver is not None and receiver.type == "call" else []
    if len(given) != 1 or given[0].type != "string" or "import_module" not in file.spelling(receiver):
        return None
    return replace(file, given[0].children[1], dotted(file.project, what.module, file.path))


def module_uses(resolver: Resolver, typed: str) -> Iterator[Occurrence]:
    return loads.module_uses(resolver.snapshot, typed)


def is_ready(binding: Binding, node: Node) -> bool:
    file = binding.file
    hidden = for_types_only(file, binding.declaration)
    if hidden is not None and not contains(hidden, node):
        return any(parent.type == "type" for _, parent in climb(node))
    block = GRAMMAR.statement_of(binding.node).parent
    is_conditional = block is not None and block.parent is not None and block.parent.type in _BRANCHES
    if binding.kind is Kind.IMPORT and is_conditional and not contains(block, node):
        return False
    own_scope = next(scopes.scopes_around(file, binding.declaration))
    is_deferred = any(
        scope.type in grammar.FUNCTIONS and not contains(scope, own_scope) for scope in scopes.scopes_around(file, node)
    )
    return is_deferred or binding.declaration.end_byte <= node.start_byte or file.path.endswith(".pyi")


def star_would_clash(resolver: Resolver, symbol: Symbol, twin: Symbol) -> bool:
    file = parsed_file(resolver.snapshot, symbol.module)
    stars = {imported_module(file, star): star.start_byte for star in scopes.star_imports(file)} if file else {}

    def position(name: Symbol) -> int:
        own = [binding.node.start_byte for binding in resolver.bindings(name)]
        return max(own or [stars.get(link.parent, -1) for link in resolver.aliased(name)], default=-1)

    return position(symbol) > position(twin)  # the later binding wins


def alias(binding: Binding, alias: Symbol, name: str, deprecated: bool) -> Edit | None:
    file, statement = binding.file, GRAMMAR.statement_of(binding.node)
    # A member set on the instance is forwarded on the instance.
    owner = f"{file.spelling(binding.node.prev_named_sibling)}." if binding.kind is Kind.ATTRIBUTE else ""
    blank_lines = 0
    if statement.type.endswith("definition"):
        blank_lines = 2 if statement.parent == file.root else 1
    return layout.statement_after(file, statement, f"{owner}{alias.name} = {owner}{name}", blank_lines=blank_lines)


def export_as(bindings: Sequence[Binding], local: str, name: str) -> list[Edit]:
    return []  # a module-level name is its own export


def remove_definitions(file: ParsedFile, bindings: Sequence[Binding]) -> list[Edit]:
    statements = list(dict.fromkeys(GRAMMAR.statement_of(binding.node) for binding in bindings))
    for statement in statements:
        assignment = items(statement)[0] if statement.type == "expression_statement" else None
        if assignment is not None and (
            items(assignment)[0].type != "identifier" or items(assignment)[-1].type == "assignment"
        ):
            return []  # it defines other names too
    emptying = [
        one
        for one in statements
        if one.parent and one.parent.type == "block" and set(items(one.parent)) <= set(statements)
    ]
    spans: list[tuple[int, int]] = []
    for statement in (one for one in statements if one not in emptying):
        start = layout.with_comments_above(file, statement)
        joins_last = spans and not file.text[spans[-1][1] : start].strip()
        spans.append((spans.pop()[0] if joins_last else start, statement.end_byte))
    return [*remove_statements(file, emptying), *(layout.remove_block(file, *span) for span in spans)]


def syntax_error(file: ParsedFile) -> str | None:
    if file.form is not Form.MODULE:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(file.text.decode(errors="replace"), file.path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return getattr(error, "msg", None) or type(error).__name__
    return None
