"""Python, as the `Editor` protocol wants it."""

from __future__ import annotations

import warnings
from collections.abc import Sequence

from tree_sitter import Node

from codemods import layout
from codemods.editor import Importable
from codemods.edits import Edit, replace, span_of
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
from codemods.python.whole_module import move_module
from discover.code import Code, climb, holds, items
from discover.language import Binding, Occurrence
from discover.names import ApiName
from discover.python import grammar, modules, scopes
from discover.python.expressions import imported_module
from discover.resolver import Resolver
from discover.values import OUTSIDE, Symbol

__all__ = [
    "entry_text",
    "import_edits",
    "import_entry",
    "import_problem",
    "module_local",
    "move_module",
    "parse_import",
    "unused_imports",
]

KEEPS_QUALIFIED = True
_BRANCHES = ("if_statement", "elif_clause", "else_clause", "for_statement", "while_statement")


def importable(resolver: Resolver, symbol: Symbol, typed: ApiName | None) -> Importable | None:
    path = symbol.path
    if not path or symbol.is_local:
        return None
    is_spelled_out = typed is not None and typed.module is not None and path[-len(typed.path) :] == typed.path
    split = (
        len(path) - len(typed.path)
        if typed and is_spelled_out and symbol.scope == OUTSIDE
        else modules.module_depth(symbol)
    )
    return Importable(Symbol(symbol.module, path[:split], symbol.scope), path[split], path[split + 1 :])


def full_path(resolver: Resolver, what: Importable, like: str) -> str:
    repository = resolver.snapshot.repository
    old_module = like.partition(":")[0] if ":" in like else like.rpartition(".")[0]
    module = dotted(repository, what.module, "", old_module)
    return module + (":" if ":" in like else ".") + ".".join([what.name or "", *what.members])


def respecify(resolver: Resolver, found: Occurrence, module: Symbol) -> Edit | None:
    receiver = found.receiver
    given = grammar.positional(receiver) if receiver is not None and receiver.type == "call" else []
    if len(given) != 1 or given[0].type != "string" or "import_module" not in found.code.spelling(receiver):
        return None
    return replace(found.code, given[0].children[1], dotted(found.code.repository, module, found.code.path))


def statement_of(node: Node) -> Node:
    return next((child for child, parent in climb(node) if parent.type in ("module", "block")), node)


def repeat(code: Code, entry: Node) -> Edit:
    add = layout.statement_after if entry == statement_of(entry) else layout.item_after
    return add(code, entry, span_of(code, entry, verbatim=True))


def serves(binding: Binding, node: Node) -> bool:
    code = binding.code
    hidden = for_types_only(code, binding.declaration)
    if hidden is not None and not holds(hidden, node):
        return any(parent.type == "type" for _, parent in climb(node))
    block = statement_of(binding.node).parent
    is_conditional = block is not None and block.parent is not None and block.parent.type in _BRANCHES
    if binding.kind == "import" and is_conditional and not holds(block, node):
        return False
    own_scope = next(scopes.scopes_around(code, binding.declaration))
    is_deferred = any(
        scope.type in grammar.FUNCTIONS and not holds(scope, own_scope) for scope in scopes.scopes_around(code, node)
    )
    return is_deferred or binding.declaration.end_byte <= node.start_byte or code.path.endswith(".pyi")


def star_would_clash(resolver: Resolver, place: Symbol, twin: Symbol) -> bool:
    code = resolver.snapshot.code(place.module)
    stars = {imported_module(code, star): star.start_byte for star in scopes.star_imports(code)} if code else {}

    def position(symbol: Symbol) -> int:
        own = [binding.node.start_byte for binding in resolver.bindings(symbol)]
        return max(own or [stars.get(link.parent, -1) for link in resolver.links(symbol)], default=-1)

    return position(place) > position(twin)  # the later binding wins


def _assignment_after(binding: Binding, left: str, right: str) -> Edit:
    statement = statement_of(binding.node)
    is_top = statement.parent is not None and statement.parent.type == "module"
    is_block = statement.type.endswith("definition")
    return layout.statement_after(binding.code, statement, f"{left} = {right}", blank_lines=(1 + is_top) * is_block)


def forward(binding: Binding, place: Symbol, new: str) -> Edit | None:
    # A member set on the instance is forwarded on the instance.
    owner = f"{binding.code.spelling(binding.node.prev_named_sibling)}." if binding.kind == "attribute" else ""
    return _assignment_after(binding, owner + place.name, owner + new)


def export_as(bindings: Sequence[Binding], local: str, name: str) -> list[Edit]:
    return []  # a module-level name is its own export


def second_name(binding: Binding, name: str, alias: str) -> Edit:
    return _assignment_after(binding, alias, name)


def remove_definitions(code: Code, bindings: Sequence[Binding]) -> list[Edit]:
    statements = list(dict.fromkeys(statement_of(binding.node) for binding in bindings))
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
        start = layout.with_comments_above(code, statement)
        joins_last = spans and not code.text[spans[-1][1] : start].strip()
        spans.append((spans.pop()[0] if joins_last else start, statement.end_byte))
    return [*remove_statements(code, emptying), *(layout.remove_block(code, *span) for span in spans)]


def syntax_error(code: Code) -> str:
    if code.role != "module":
        return ""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(code.text.decode(errors="replace"), code.path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return getattr(error, "msg", None) or type(error).__name__
    return ""
