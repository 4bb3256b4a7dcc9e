"""A test runner may give every doctest a name, as pandas gives its own `pd`. No import shows what that is."""

from __future__ import annotations

from discover.model.occurrences import Cause, Doubt, Occurrence
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import Form

_SCRIPT = "doctest_global_setup"
_TABLES = ("doctest_namespace", "globs")  # their keys are data, and stay


def doubt_about(resolver: Resolver, occurrence: Occurrence, read: Symbol) -> Doubt | None:
    head = read.path[0]
    if occurrence.file.form is not Form.DOCTEST or head in resolver.language.BUILTINS:
        return None
    signs = (_SCRIPT, *_TABLES) if len(read.path) > 1 else (_SCRIPT,)
    setups = (file for file in resolver.files_holding(signs, code_only=True) if any(map(file.offsets, signs)))
    setup = next((file for file in setups if file.offsets(head)), None)
    return Doubt(Cause.MODULE, f"{setup.path} may give every doctest the name {head}") if setup else None
