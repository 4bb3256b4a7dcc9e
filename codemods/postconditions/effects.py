"""A module that was imported for one name may also have been needed for what it does as it loads."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

from codemods.imports.cycles import loaded_by, loads_any
from codemods.moving import mover_for
from codemods.postconditions.claims import Claim, Violation
from codemods.postconditions.comparison import Comparison
from codemods.setups import effects_on_others
from discover.graphs import reachable
from discover.model.bindings import Import
from discover.resolve import import_graph
from discover.resolve.resolver import Resolver
from discover.resolve.targets import is_test
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile


def effects_still_run(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    """After `from old import run` has gone, nothing may load the `HANDLERS.append(...)` in old.py any more."""
    if not any(claim.is_switch or claim.relocates for claim in claims):
        return
    for old, new in ((old, new) for old, new in code.edited if old):
        before, after = code.imports(old, new)
        dropped = _loaded(code.before, old, before, (True, None)) - _loaded(code.after, new, after, (True,))
        for module in sorted(dropped):
            for effect in islice(_lost_effects(code.after, module, new), 1):
                reason = f"nothing would load {module.module} any more, which sets up {effect}; import it for that"
                yield Violation(reason, old.path)


def _loaded(
    resolver: Resolver, file: ParsedFile, loads: Iterable[Import], answers: Collection[bool | None]
) -> set[Symbol]:
    running = (load for load in loads if mover_for(resolver).runs(resolver, file, load) in answers)
    return {load.module for load in running if load.module and load.module.is_editable}


def _lost_effects(resolver: Resolver, module: Symbol, user: ParsedFile) -> Iterator[str]:
    """Its own, and those of the modules that it imports without taking a name from them."""
    chain = list(reachable([module], lambda current: loaded_by(resolver, current, _is_for_effect)))
    for file in filter(None, (resolver.file(loaded.module) for loaded in chain)):
        for effect in islice(effects_on_others(resolver, file), 1):
            if not any(_is_loaded(resolver, own, user, chain) for own in {module, file.module}):
                yield effect


def _is_for_effect(file: ParsedFile, load: Import) -> bool:
    is_read = any(len(file.offsets(name)) > 1 for name in (*load.names, load.namespace) if name)
    return not (is_read or load.is_star or load.is_passed_on or load.exported_as or _is_package(file))


def _is_package(file: ParsedFile) -> bool:
    return file.path.endswith("__init__.py")


def _is_loaded(resolver: Resolver, module: Symbol, user: ParsedFile, gone: Collection[Symbol]) -> bool:
    """A script or a test loads it only for itself."""

    def runs_with_user(file: ParsedFile) -> bool:
        if is_test(file.path) and not is_test(user.path):
            return False
        is_imported = _is_package(file) or bool(import_graph.importers(resolver, [file.module]))
        return is_imported or loads_any(resolver, file.module, {user.module})

    importers = (file for file in import_graph.importers(resolver, [module]) if file.module not in gone)
    loads = ((file, resolver.language.imports_of(file)) for file in importers)
    loading = (file for file, own in loads if module in _loaded(resolver, file, own, (True,)))
    return any(map(runs_with_user, loading))
