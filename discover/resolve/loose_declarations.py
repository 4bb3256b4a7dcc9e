"""A hand-written `.d.ts` that is neither beside its code nor tied to it by package.json may still describe OLD."""

from __future__ import annotations

from discover.model.findings import Target
from discover.model.occurrences import Cause, Doubt, Occurrence
from discover.resolve.resolver import STUBS, Resolver

_UNTYPED = (".js", ".jsx", ".mjs", ".cjs")


def may_describe(resolver: Resolver, target: Target, module: str) -> bool:
    """A declaration file that has an implementation goes by that one's path."""
    if not module.endswith(STUBS) or not (target.root.is_editable and target.root.module.endswith(_UNTYPED)):
        return False
    paths = (binding.file.path for symbol in target.symbols for binding in resolver.bindings(symbol))
    return not any(path.endswith(STUBS) for path in paths)


def doubt_about(resolver: Resolver, target: Target, occurrence: Occurrence) -> Doubt | None:
    declared = occurrence.binds
    if declared is None or not declared.is_editable or declared.is_local or declared.path != target.root.path:
        return None
    if not may_describe(resolver, target, declared.module):
        return None
    return Doubt(Cause.MODULE, f"it has no code of its own, and may be the declaration for {target.root.module}")
