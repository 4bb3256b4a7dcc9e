"""Whether a new import would close a circle of modules that load each other."""

from __future__ import annotations

from collections.abc import Callable

from discover.values import Symbol

CYCLE = "it would make an import cycle"


def would_cycle(importer: Symbol, module: Symbol, loaded_by: Callable[[Symbol], list[Symbol]]) -> bool:
    if not module.in_repository or module in loaded_by(importer):
        return False
    seen = {module}
    queue = [module]
    for current in queue:
        fresh = set(loaded_by(current)) - seen
        seen |= fresh
        queue += fresh
    return importer in seen
