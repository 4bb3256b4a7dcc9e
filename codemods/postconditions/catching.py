"""Whether each test double catches the same uses after a fix as before it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from codemods.postconditions.comparison import Comparison
from discover.graphs import unique
from discover.model.occurrences import Occurrence, Role
from discover.resolve.doubles import catches, doubles_on_the_way, loads, modules_on_the_way, replaces
from discover.resolve.references import find
from discover.resolve.resolver import Resolver
from discover.resolve.targets import target_of
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import contains
from discover.workspace.source import Position


class Slip(NamedTuple):
    """Both as they were before the fix."""

    double: Occurrence
    use: Occurrence
    is_lost: bool  # or else the double catches a use that it did not


def slips(code: Comparison, pairs: Sequence[tuple[Occurrence, Occurrence]], api: frozenset[Symbol]) -> Iterator[Slip]:
    """`pairs` has the uses of the API, each before and after. `api` is OLD and NEW."""
    if _has_forwarding_property(code.before, api) or _has_forwarding_property(code.after, api):
        return
    uses = [(old, new) for old, new in pairs if not replaces(old)]
    olds, news = [old for old, _ in uses], [new for _, new in uses]
    # A double of a whole module matters only if a use leaves that module, or enters it.
    changes = (modules_on_the_way(code.before, [old]) ^ modules_on_the_way(code.after, [new]) for old, new in uses)
    modules = {module for changed in changes for module in changed}
    own = [(old, new) for old, new in pairs if replaces(old)]  # these may catch none of the uses
    earlier = [*doubles_on_the_way(code.before, olds, modules), *(old for old, _ in own)]
    before = {double.position: double for double in earlier}
    after = [*doubles_on_the_way(code.after, news, modules), *(new for _, new in own)]
    if not before and not after:
        return
    later = {double.position: _earlier(code, double) for double in after}
    moved = [double for double in after if not code.history.trace(double.position).is_copy]
    moved += (new for old, new in own if code.before.symbols(old.reads) != code.after.symbols(new.reads))
    bodies = [binding for symbol in api for binding in code.before.bindings(symbol) if binding.value is None]

    def is_in_body(use: Occurrence) -> bool:
        return any(body.file is use.file and contains(body.declaration, use.node) for body in bodies)

    # A double takes the place of all that code, unless a use that stays still gets there.
    runs_old = any(code.history.trace(new.position).is_copy and not is_in_body(old) for old, new in uses)
    for (old, new), surely in product([*uses, *_bystanders(code, moved if before else [])], (False, True)):
        if is_in_body(old) and not runs_old:
            continue
        was = {position for position, double in before.items() if catches(code.before, double, old, surely)}
        now = {later[double.position] for double in after if catches(code.after, double, new, surely)}
        lost = set() if is_in_body(old) else was - {double.position for double in now if double}
        for position in sorted(lost):
            yield Slip(before[position], old, is_lost=True)
        for double in (double for double in now if double and double.position not in was):
            if loads(code.before, double.file, old.file):
                yield Slip(double, old, is_lost=False)


def _has_forwarding_property(resolver: Resolver, api: frozenset[Symbol]) -> bool:
    """Whether one name of a field is a property that returns the other, so that reads and writes meet under both."""
    members = [symbol for symbol in api if len(symbol.path) > 1]
    for member in members:
        getters = [binding for binding in resolver.bindings(member) if binding.kind is Kind.FUNCTION and binding.value]
        returned = tuple(f".{other.name}" for other in members if other.name != member.name)
        if any(getter.file.spelling(getter.declaration).endswith(returned) for getter in getters):
            return True
    return False


def _earlier(code: Comparison, double: Occurrence) -> Occurrence | None:
    """The double as it was. An edit of its path begins before its name."""
    traced = code.history.trace(double.position)
    file = code.before.file(traced.path)
    if file is None:
        return None
    words = [*reversed(code.words_before(file, traced.start, traced.end)), *code.before.unnamed(file)]
    parts = (part for word in words for part in word.parts)
    return next((part for part in parts if replaces(part) and traced.covers(Position(*part.position))), None)


def _bystanders(code: Comparison, doubles: Sequence[Occurrence]) -> Iterator[tuple[Occurrence, Occurrence]]:
    """The uses that NEW had all along, which a double that has moved to it may now catch."""
    for symbol in unique(symbol for double in doubles for symbol in code.after.symbols(double.reads) if symbol.path):
        readers = (use.occurrence for use in find(code.after, target_of(code.after, (symbol,))) if use.reads)
        for file, name in unique((reader.file.outermost, reader.word) for reader in readers):
            for old, new in code.untouched(file, name):
                # `Limits(new=1)` names a parameter, which `self.new = ...` does not catch.
                if old and old.reads and not (old.role.passes_on or old.role is Role.KEYWORD or replaces(old)):
                    yield old, new
