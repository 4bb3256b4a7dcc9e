"""What the uses ask of an alias, besides that it has the value."""

from __future__ import annotations

from codemods.fix import Demands
from codemods.refactorings.planning import Use, Uses
from codemods.sites import OUT_OF_SCOPE
from discover.model.expressions import NOTHING, Instance, Super
from discover.model.occurrences import Role
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol

_OWN_TABLE = regex(rb"vars\(|(?:[\w.]*\.)?__dict__\b")


def demands_of(resolver: Resolver, uses: Uses) -> Demands:
    staying = [use for use in uses if use.skip and not _is_dismissed(use)]
    writes = [use for use in uses if use.finding.role in (Role.ASSIGNMENT, Role.PATCH)]
    return Demands(
        is_written=bool(writes),
        is_rebound=any(use.skip is None for use in writes),
        is_replaced=any(use.skip for use in writes),
        is_patched=any(use.finding.role is Role.PATCH for use in writes),
        through_class=any(_is_through_class(resolver, use) for use in (*staying, *writes)),
        by_spelling=any(_looks_nothing_up(resolver, use) for use in staying),
        through_super=any(_is_through_super(resolver, use) for use in staying),
    )


def _is_dismissed(use: Use) -> bool:
    """Whether it was unsure, and the user has said that it is no use."""
    return bool(use.finding.doubt and use.skip and use.skip.status == "kept" and use.skip is not OUT_OF_SCOPE)


def _looks_nothing_up(resolver: Resolver, use: Use) -> bool:
    """`vars(user)` has an instance's fields, and no property."""
    found = use.finding.occurrence
    is_table = found.key is not None and _OWN_TABLE.match(found.file.text, found.start) is not None
    is_of_instance = is_table and any(isinstance(one, Instance) for one in resolver.values(found.base or NOTHING))
    return is_of_instance or use.finding.with_key is not None or found.role in (Role.KEYWORD, Role.FIELD, Role.DERIVED)


def _is_through_super(resolver: Resolver, use: Use) -> bool:
    base = use.finding.occurrence.base
    return base is not None and any(isinstance(receiver, Super) for receiver in resolver.values(base))


def _is_through_class(resolver: Resolver, use: Use) -> bool:
    occurrence = use.finding.occurrence
    if occurrence.role in (Role.KEYWORD, Role.FIELD) or occurrence.base is None:
        return False
    receivers = resolver.values(occurrence.base)
    return any(isinstance(receiver, Symbol) and resolver.kind(receiver) is Kind.CLASS for receiver in receivers)
