"""`postconditions` and `types`: what the tool's own edits have to meet too."""

from __future__ import annotations

from collections.abc import Iterator

from codemods.gate.change import Change
from codemods.gate.reasons import Reason
from codemods.postconditions import checks as postconditions
from codemods.postconditions import linking
from codemods.postconditions.claims import Claim
from discover.graphs import unique
from discover.model.findings import Finding, Match
from discover.syntax.nodes import contains

# The others hold a planner to one name in the place of another, which a rewrite need not be.
_SHARED = (
    postconditions.new_exists,
    linking.imports_resolve,
    linking.imports_link,
    linking.names_are_defined,
    postconditions.doubles_catch_the_same_uses,
)


def postconditions_hold(change: Change) -> Iterator[Reason]:
    claims = list(_claims(change))
    for check in _SHARED:
        for violation in check(change.code, claims):
            source = change.code.before.snapshot.source(violation.path)
            line = source.position(violation.offset)[0] if source and violation.offset is not None else 0
            yield Reason("postconditions", violation.reason, violation.path, line)


def _claims(change: Change) -> Iterator[Claim]:
    resolver = change.code.before
    for move in change.moves:
        findings = {
            use.site.position: Finding(use.found, Match.USE, "", resolver.reaches(use.found.reads, move.target.symbols))
            for use in change.uses
            if use.move is move
        }
        moved = [findings.pop(use.site.position) for use in change.moved if use.move is move]
        named = frozenset(variant.new for variant in move.variants if variant.new)
        yield Claim(resolver.name, moved, list(findings.values()), move.target.symbols, move.arrivals, named)


def names_keep_their_meaning(change: Change) -> Iterator[Reason]:
    """A new variable or import must not hide what the rest of the file reads."""
    code = change.code
    moved = {use.found.position for use in change.moved}
    changed = [(sides.old.file, node) for sides in change.sides for one in sides.gone for node in one.nodes]
    for pair in code.reads:
        old = pair.old
        if old is None or old.variable is None or old.position in moved or (old.file, old.node) in changed:
            continue
        bindings = code.before.bindings(old.variable)
        is_rebuilt = any((one.file, one.node) in changed for one in bindings)
        is_result = any(file is old.file and contains(node, old.node) for file, node in change.before.results)
        stays_local = old.variable.is_local and pair.new.variable is not None and pair.new.variable.is_local
        is_api = change.comes_from(code.before, old, change.old_packages) and change.names(old.word)
        if not (is_rebuilt or is_result or stays_local or is_api or code.keeps_meaning(pair)):
            yield change.reason(
                "names", f"`{old.word}` at {change.code.where(pair.new)} would change its meaning", pair.new
            )


def types_still_fit(change: Change) -> Iterator[Reason]:
    """In every file that the slice reaches or that calls an edited function, changed or not."""
    code = change.code
    if code.after.snapshot.repository.environment is None:
        return
    from codemods.postconditions import type_errors

    edited = ((sides.new, one.scope) for sides in change.sides for one in sides.came)
    functions = unique((side.file, side.functions[scope]) for side, scope in edited if scope in side.functions)
    callers = (caller.file.path for function in functions for caller in change.after.callers(*function))
    paths = [*(old.path for old, _ in change.files), *(file.path for file, _ in change.after.marks), *callers]
    for failure in type_errors.new_failures_in(code, unique(paths)):
        place = change.after.with_receiver(failure.file.at(failure.start, failure.end))
        if change.after.grammar.is_loose and change.after.grammar.is_target(place):
            continue  # JavaScript adds the property
        path, start, _ = type_errors.origin(code, failure)
        source = code.before.snapshot.source(path)
        line = source.position(min(start, len(source.text)))[0] if source else 0
        yield Reason("types", f"{path}:{line} would fail, says {failure.checker}: {failure.message}", path, line)
