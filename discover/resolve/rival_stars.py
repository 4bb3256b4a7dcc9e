"""A star or a spread writes over what came before it. Once one of the two is renamed, the other wins."""

from __future__ import annotations

from discover.memo import memoized
from discover.model.findings import Target
from discover.model.occurrences import Cause, Doubt, Occurrence
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol


def doubt_about(resolver: Resolver, target: Target, read: Occurrence) -> Doubt | None:
    """`LIMIT = 9` and then `from local import *`, or `module.exports = { ...defaults, ...overrides }`."""
    for step in (step for symbol in resolver.symbols(read.reads) for step in resolver.chain(symbol)):
        if len({bool(resolver.reaches(source, target.symbols)) for source in _sources(resolver, step)}) > 1:
            reason = f"{step.module} gets the name in several ways, and only one is the old API"
            return Doubt(Cause.CONVENTION, reason, is_shared=True)
    return None


@memoized
def _sources(resolver: Resolver, symbol: Symbol) -> list[Symbol]:
    """The module's own binding, and what the stars after it bring."""
    file = resolver.file(symbol.module) if symbol.is_editable and symbol.is_export and len(symbol.path) == 1 else None
    if file is None:
        return []
    own = resolver.bindings(symbol)
    last = max((binding.node.start_byte for binding in own), default=0)
    stars = (load for load in resolver.language.imports_spelling(file, "*") if load.is_star and load.is_eager)
    later = (load.module.child(symbol.name) for load in stars if load.module and load.span[0] > last)
    there = [source for source in later if source.is_editable and any(map(resolver.bindings, resolver.chain(source)))]
    if there and not resolver.registration.has_export_table:  # an `__all__` may hold the name back
        there = [source for source in resolver.language.inherited(resolver.snapshot, symbol) if source in there]
    return [symbol, *there] if own else there
