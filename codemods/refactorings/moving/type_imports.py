"""An import that only annotations need, and that would close a cycle, is left to the type checkers."""

from __future__ import annotations

from collections.abc import Sequence

from codemods.language import editor_for
from codemods.moving import mover_for
from discover.languages import bags_of
from discover.model.occurrences import Occurrence, Role
from discover.resolve import flows
from discover.resolve.callees import is_handed_on
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import enclosing, field, items


def need_no_value(resolver: Resolver, readers: Sequence[Occurrence]) -> bool:
    is_unevaluated = mover_for(resolver).is_unevaluated
    return bool(readers) and all(is_unevaluated(read) and not _may_be_inspected(resolver, read) for read in readers)


def _may_be_inspected(resolver: Resolver, reader: Occurrence) -> bool:
    """A framework that is given a function or a class, as in `Depends(load_user)`, reads the signature."""
    file = reader.file.outermost
    name = field(enclosing(file.at(*reader.span), editor_for(resolver).GRAMMAR.functions), "name")
    function = resolver.occurrence_at(file, name).binds if name else None
    if function is None or function.name == "__call__":
        return name is not None
    holders = [function, function.parent] if len(function.path) > 1 else [function]
    return any(_is_given_away(resolver, read) for holder in holders for read in flows.reads_of(resolver, holder))


def _is_given_away(resolver: Resolver, read: Occurrence) -> bool:
    """A builtin such as `map` only calls it, and so does `partial`."""
    if not is_handed_on(resolver, read) or bags_of(resolver.name).given(read.file, read.whole or read.node) is not None:
        return False
    call = enclosing(read.node, ("call",)) if read.role is Role.ARGUMENT else None
    return read.file.spelling(field(call, "function")) not in resolver.language.BUILTINS


def does_nothing_at_load(resolver: Resolver, module: Symbol) -> bool:
    """Otherwise the program may need it loaded, and nothing else may see to that."""
    file = resolver.file(module.module) if module.is_editable else None
    statements = (items(node)[0] for node in items(file.root) if node.type == "expression_statement") if file else ()
    return not any(node.type == "call" for node in statements)
