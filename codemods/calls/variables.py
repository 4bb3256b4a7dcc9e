"""What an expression names, and whether a variable keeps the value that it was given."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from codemods.language import editor_for
from discover.languages import bags_of
from discover.model.bags import Held
from discover.model.bindings import Binding
from discover.model.expressions import Expr
from discover.model.occurrences import Occurrence, Role
from discover.model.signatures import Call
from discover.resolve import flows
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile


def read_by(resolver: Resolver, file: ParsedFile, node: Node) -> Expr | None:
    """None unless the node is a variable or an attribute."""
    grammar = editor_for(resolver).GRAMMAR
    if node.type == grammar.attribute:
        return resolver.occurrence_at(file, items(node)[-1]).reads
    return resolver.occurrence_at(file, node).reads if node.type in grammar.variables else None


def declared(resolver: Resolver, symbol: Symbol) -> Symbol:
    """The first symbol behind this one that is more than an import."""
    for step in resolver.chain(symbol):
        if any(binding.kind is not Kind.IMPORT for binding in resolver.bindings(step)):
            return step
    return resolver.chain(symbol)[-1]


def is_reassigned(resolver: Resolver, symbol: Symbol) -> bool:
    """In its own file, or from another: `settings.COMBINE = max`."""
    bindings = resolver.bindings(symbol)
    if len(bindings) != 1:
        return len(bindings) > 1
    binding = bindings[0]
    others = (name for name in resolver.occurrences(binding.file, symbol.name) if name.node != binding.node)
    if any(name.binds == symbol for name in others):
        return True
    if symbol.is_local or symbol.is_private:
        return False
    assignments = (name for name in resolver.everywhere(symbol.name) if name.role is Role.ASSIGNMENT)
    return any(symbol in resolver.symbols(assignment.reads) for assignment in assignments)


def initial_value(binding: Binding) -> Node | None:
    """The right side of `name = value`."""
    declaration = binding.declaration
    if binding.kind not in (Kind.VARIABLE, Kind.OBJECT):
        return None
    if field(declaration, "value") or field(declaration, "right"):
        is_whole = binding.node.parent == declaration  # and not one name of `a, b = pair`
        return (field(declaration, "value") or field(declaration, "right")) if is_whole else None
    return declaration if binding.kind is Kind.OBJECT else None


def assigned_value(resolver: Resolver, file: ParsedFile, node: Node) -> tuple[ParsedFile, Node] | None:
    """What the variable at the node was set to, if it is set only once."""
    symbols = resolver.symbols(read_by(resolver, file, node))
    variable = declared(resolver, symbols[0]) if len(symbols) == 1 else None
    if variable is None or len(variable.path) != 1 or not resolver.bindings(variable):
        return None
    binding = resolver.bindings(variable)[0]
    value = initial_value(binding)
    return None if value is None or is_reassigned(resolver, variable) else (binding.file, value)


def holding(resolver: Resolver, file: ParsedFile, call: Call) -> Iterator[tuple[Occurrence, Node]]:
    """The reads of the variable that takes the call's result, or the calls of the function that returns it."""
    steps = (step for step in bags_of(resolver.name).onward(file, call.node, "") if isinstance(step, Held))
    for step in steps:
        for read in (read for holder in resolver.symbols(step.holder) for read in flows.reads_of(resolver, holder)):
            called = resolver.call_of(read) if step.is_result else None
            if value := called and called.node if step.is_result else read.whole:
                yield read, value
