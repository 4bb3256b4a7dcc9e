"""An import that only annotations need, and that would close a cycle, is left to the type checkers."""

from __future__ import annotations

from collections.abc import Sequence

from codemods.language import editor_for
from codemods.moving import mover_for
from discover.languages import bags_of
from discover.model.occurrences import Occurrence, Role
from discover.resolve import flows
from discover.resolve.callees import CONSTRUCTORS
from discover.resolve.resolver import Resolver
from discover.syntax.nodes import enclosing, field


def need_no_value(resolver: Resolver, readers: Sequence[Occurrence]) -> bool:
    is_unevaluated = mover_for(resolver).is_unevaluated
    return bool(readers) and all(is_unevaluated(read) and not _may_be_inspected(resolver, read) for read in readers)


def _may_be_inspected(resolver: Resolver, reader: Occurrence) -> bool:
    """A framework that is given a function or a class, as in `Depends(load_user)`, reads the signature."""
    file = reader.file.outermost
    name = field(enclosing(file.at(*reader.span), editor_for(resolver).GRAMMAR.functions), "name")
    function = resolver.occurrence_at(file, name).binds if name else None
    if function is None:
        return True
    called = function.parent if function.name in CONSTRUCTORS else function
    return any(_is_given_away(resolver, read) for read in flows.reads_of(resolver, called))


def _is_given_away(resolver: Resolver, read: Occurrence) -> bool:
    """A builtin such as `map` only calls it, and so does `partial`."""
    call = enclosing(read.node, ("call",)) if read.role is Role.ARGUMENT else None
    if call is None or bags_of(resolver.name).given(read.file, read.whole or read.node) is not None:
        return False
    return read.file.spelling(field(call, "function")) not in resolver.language.BUILTINS
