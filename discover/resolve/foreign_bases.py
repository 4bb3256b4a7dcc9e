"""A library's class calls the members of its subclasses by name: `do_GET`, `setUp`, `componentDidMount`."""

from __future__ import annotations

from discover.model.expressions import Super, Vague
from discover.model.findings import Finding, Target
from discover.model.occurrences import Cause, Doubt, Role
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol

# They keep no table of their subclasses, and call nothing that those define.
_PLAIN_BASES = frozenset({"ABC", "Generic", "Protocol", "NamedTuple", "TypedDict", "Enum", "IntEnum", "StrEnum"})
_MARKED = regex(rb"@(?:\w+\.)?override\s+(?:async )?def $|\boverride (?:\w+ )?$")


def foreign_base(resolver: Resolver, cls: Symbol) -> str | None:
    """A base from outside the repository, as a message calls it."""
    ancestors = resolver.ancestors(cls)
    for base in ancestors:
        if not base.is_editable and base.name not in _PLAIN_BASES and base.name not in resolver.language.BUILTINS:
            return f"the base {resolver.describe(base)}"
    is_open = any(Vague.UNKNOWN in resolver.heritage(base) for base in ancestors if base.is_editable)
    return "a base that cannot be read" if is_open else None


def with_doubts(resolver: Resolver, target: Target, findings: list[Finding]) -> list[Finding]:
    """The member's definition is unsure, if the repository shows that it is there for the base."""
    reason = _why_for_base(resolver, target, findings) if target.root.is_editable else None
    if reason is None:
        return findings
    doubt = Doubt(Cause.CONVENTION, reason)
    return [finding.doubted(doubt) if finding.binds == target.root else finding for finding in findings]


def _why_for_base(resolver: Resolver, target: Target, findings: list[Finding]) -> str | None:
    for cls in resolver.ancestors(target.root.parent):
        if not cls.is_readable and resolver.language.is_core_member(cls.child(target.name)):
            return f"it overrides a member of {cls.name}"
    base = foreign_base(resolver, target.root.parent)
    sign = _sign_of_override(resolver, target, findings) if base else None
    return sign and f"{sign}, so {base} may use it by this name"


def _sign_of_override(resolver: Resolver, target: Target, findings: list[Finding]) -> str | None:
    top = (cls for cls in reversed(resolver.ancestors(target.root.parent)) if cls.child(target.name) in target.symbols)
    first = next(top, target.root.parent)
    for occurrence in (finding.occurrence for finding in findings):
        if occurrence.base == Super(first):
            return "it calls `super` under its own name"
        before = occurrence.file.text[max(occurrence.start - 80, 0) : occurrence.start]
        if occurrence.binds == first.child(target.name) and _MARKED.search(before):
            return "it is marked as an override"
    is_used = any(finding.may_be_use and finding.role is not Role.DEFINITION for finding in findings)
    return None if is_used else "nothing in the repository uses it"
