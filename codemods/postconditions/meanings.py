"""Where a name leads in the end, in a form that can be compared across an edit."""

from __future__ import annotations

from typing import NamedTuple

from discover.memo import memoized
from discover.model.bindings import Binding, is_alias
from discover.model.expressions import Expr, Instance, Super
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.workspace.source import Position


class Meaning(NamedTuple):
    definitions: frozenset[Position]
    others: frozenset[Symbol]  # modules, and what cannot be read
    missing: frozenset[Symbol]  # what can be read, and is not there

    @property
    def is_known(self) -> bool:
        return bool(self.definitions or self.others)

    @property
    def must_be_kept(self) -> bool:
        """An import that led nowhere, as after `git mv`, had no meaning to lose."""
        return bool(self.definitions) or any(not symbol.is_missing for symbol in self.others)


_NOWHERE = Meaning(frozenset(), frozenset(), frozenset())


def meaning(resolver: Resolver, expr: Expr | None) -> Meaning:
    return _ends(resolver, resolver.symbols(expr))


def type_of(resolver: Resolver, expr: Expr) -> Meaning:
    values = (value.cls if isinstance(value, Instance | Super) else value for value in resolver.values(expr))
    return _ends(resolver, [value for value in values if isinstance(value, Symbol)])


def _ends(resolver: Resolver, symbols: list[Symbol]) -> Meaning:
    ends = [end for symbol in symbols for step in resolver.chain(symbol) if (end := _end_at(resolver, step))]
    return Meaning(*(frozenset().union(*parts) for parts in zip(_NOWHERE, *ends, strict=True)))


@memoized
def _end_at(resolver: Resolver, step: Symbol) -> Meaning | None:
    """None where the name only leads on."""
    if bindings := resolver.bindings(step):
        definitions = frozenset(_position(binding) for binding in bindings if not _leads_on(resolver, step, binding))
        return _NOWHERE._replace(definitions=definitions) if definitions else None
    if resolver.aliased(step):
        return None
    if _is_missing(resolver, step):
        return _NOWHERE._replace(missing=frozenset([step]))
    return _NOWHERE._replace(others=frozenset([step]))


def _leads_on(resolver: Resolver, symbol: Symbol, binding: Binding) -> bool:
    return len(symbol.path) == 1 and is_alias(binding) and bool(resolver.symbols(binding.value))


def _is_missing(resolver: Resolver, unbound: Symbol) -> bool:
    if unbound.is_global:
        return len(unbound.path) == 1 and unbound.name not in resolver.language.BUILTINS
    return unbound.is_editable and bool(unbound.path)


def _position(binding: Binding) -> Position:
    return Position(binding.file.path, binding.file.span_of(binding.node)[0])
