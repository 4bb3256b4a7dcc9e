"""A private helper is exported when it moves ahead of its readers. Once they have all followed, it is private again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from codemods.fix import Fix, combined
from codemods.moving import mover_for
from codemods.postconditions.claims import Claim
from discover.resolve import import_graph
from discover.resolve.resolver import Resolver, Resolvers
from discover.symbols import Symbol


def without_needless_exports(start: Resolvers, end: Resolvers, moves: Sequence[Claim]) -> Fix:
    return combined(
        [Fix(), *(fix for move in moves for fix in _unexported(start[move.language], end[move.language], move))]
    )


def _unexported(start: Resolver, end: Resolver, move: Claim) -> Iterator[Fix]:
    was_private = any(map(start.bindings, move.old)) and not any(start.exists(old.as_export()) for old in move.old)
    for new in move.named if was_private else ():
        # A file that nobody imports would be left with no export, and so be no module.
        if _is_only_read_at_home(end, new) and import_graph.importers(end, [new.whole_module]):
            yield from (mover_for(end).unexported(binding) for binding in end.bindings(new.as_export()))


def _is_only_read_at_home(resolver: Resolver, symbol: Symbol) -> bool:
    spelled = [found for found in resolver.everywhere(symbol.name) if not found.role.is_prose]
    reads = (found for found in spelled if not found.role.passes_on and found.variable == symbol.as_private())
    others = (found for found in spelled if found.file.path != symbol.module)
    is_shared = any(resolver.reaches(found.reads, {symbol.as_export()}) for found in others)
    return not is_shared and any(not found.assigned_to for found in reads)
