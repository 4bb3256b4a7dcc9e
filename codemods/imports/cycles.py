"""Whether a new import would close a circle of modules that load each other."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import TypeAlias

from discover.graphs import reachable
from discover.model.bindings import Import
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile

CYCLE = "it would make an import cycle"
Counts: TypeAlias = Callable[[ParsedFile, Import], bool]


def loaded_by(resolver: Resolver, module: Symbol, counts: Counts = lambda file, load: True) -> list[Symbol]:
    """The repository's modules that run when this one is loaded."""
    file = resolver.file(module.module) if module.is_editable else None
    imports = (
        [load for load in resolver.language.imports_of(file) if load.at_load and counts(file, load)] if file else []
    )
    return [load.module for load in imports if load.module and load.module.is_editable]


def loads_any(resolver: Resolver, module: Symbol, others: Collection[Symbol]) -> bool:
    return any(loaded in others for loaded in reachable([module], lambda current: loaded_by(resolver, current)))


def would_cycle(resolver: Resolver, importer: Symbol, module: Symbol, counts: Counts = lambda file, load: True) -> bool:
    """`counts` picks the imports that need the other module to have finished loading."""
    if not module.is_editable or module in loaded_by(resolver, importer):
        return False
    return importer in reachable([module], lambda current: loaded_by(resolver, current, counts))
