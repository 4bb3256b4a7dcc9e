"""A module that was imported for one name may also have been needed for what it does as it loads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from codemods.postconditions.claims import Claim, Violation
from codemods.postconditions.comparison import Comparison
from codemods.setups import effects_on_others
from discover.resolve import import_graph
from discover.resolve.resolver import Resolver
from discover.resolve.targets import is_test
from discover.symbols import Symbol


def effects_still_run(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    """After `from old import run` has gone, nothing may load the `HANDLERS.append(...)` in old.py any more."""
    if not any(claim.is_switch or claim.relocates for claim in claims):
        return
    for old, new in code.edited:
        before, after = code.imports(old, new)
        dropped = {load.module for load in before if load.at_load} - {load.module for load in after}
        for module in sorted(module for module in dropped if module and module.is_editable):
            file = code.after.file(module.module)
            effect = next(effects_on_others(code.after, file), None) if file else None
            if old and effect and not _is_loaded(code.after, module, by_program=not is_test(new.path)):
                yield Violation(
                    f"nothing would load {module.module} any more, which sets up {effect}; import it for that", old.path
                )


def _is_loaded(resolver: Resolver, module: Symbol, by_program: bool) -> bool:
    return any(not (by_program and is_test(file.path)) for file in import_graph.importers(resolver, [module]))
