"""How sure it is that `receiver.name` is the old API."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from discover.code import Code
from discover.language import Occurrence
from discover.resolver import Resolver
from discover.target import Target
from discover.values import Attr, Instance, Passed, Super, Symbol, Vague, Value

if TYPE_CHECKING:
    from discover.search import Finding

_UNKNOWN = "its receiver's type is not known"


def doubt(resolver: Resolver, target: Target, found: Occurrence, reads: Symbol | None) -> str:
    """Why the member access can be neither rewritten nor ruled out; empty if it can."""
    assert isinstance(found.reads, Attr)
    receivers = resolver.values(found.reads.base)
    others = [one for one in receivers if not resolver.reaches(Attr(one, found.reads.name), target.symbols)]
    if not others:
        return ""
    if not target.is_member:
        if Vague.MODULE in others:
            return "its module is chosen at run time"
        modules = [one for one in others if isinstance(one, Symbol) and not (one.path and one.in_repository)]
        is_mixed = reads is not None and any(one.module != reads.module for one in modules)
        return "its object is the old module in some runs and another in others" if is_mixed else ""
    if reads is not None:
        return "its receiver may also be of another type"
    if found.kind in ("key", "definition"):
        has_interface = any(shape.implicit for symbol in target.symbols for shape in resolver.shapes(symbol.parent))
        is_passed = isinstance(found.reads.base, Passed) and Vague.UNKNOWN in others
        return "the object is passed where the interface may be expected" if has_interface and is_passed else ""
    return next(filter(None, (_doubt_about(resolver, target, one) for one in others)), "") if not found.doubt else ""


def _doubt_about(resolver: Resolver, target: Target, receiver: Value) -> str:
    if isinstance(receiver, Vague):
        return "" if receiver is Vague.OPAQUE else _UNKNOWN
    if not isinstance(receiver, Instance | Super):
        is_outside_value = isinstance(receiver, Symbol) and not receiver.in_repository and len(receiver.path) > 1
        return _UNKNOWN if is_outside_value else ""
    lineage = resolver.ancestors(receiver.cls)[isinstance(receiver, Super) :]
    declaring = next((cls for cls in lineage if resolver.bindings(cls.child(target.name))), None)
    if declaring is not None:
        is_method = any(binding.kind == "function" for binding in resolver.bindings(declaring.child(target.name)))
        loose = is_method and any(shape.implicit for shape in resolver.shapes(declaring))
        return f"its receiver is a {declaring.name}, which the class can be without saying so" if loose else ""
    outside = [cls for cls in lineage if not cls.in_repository and cls.name not in resolver.language.BUILTINS]
    if outside and not target.roots[0].in_repository:
        return f"its receiver is a {outside[0].name}, whose bases cannot be read"
    is_base = any(receiver.cls in resolver.ancestors(symbol.parent) for symbol in target.symbols)
    if receiver.cls.in_repository and (is_base or not outside):
        return f"{receiver.cls.name} does not define it, so the receiver must be of a subclass"
    return ""


def names_field(resolver: Resolver, keyword: Occurrence) -> bool:
    places = resolver.symbols(keyword.reads)
    is_field = any(binding.kind == "variable" for place in places for binding in resolver.bindings(place))
    return is_field and all(shape.takes_fields for place in places for shape in resolver.shapes(place.parent))


def is_on_unknown(resolver: Resolver, finding: Finding) -> bool:
    found = finding.occurrence
    if finding.reads or finding.binds or found.receiver is None or not isinstance(found.reads, Attr):
        return False
    return found.kind == "call" and resolver.values(found.reads.base) == [Vague.UNKNOWN]


def passing_modules(resolver: Resolver, code: Code, modules: set[Symbol]) -> Iterator[Occurrence]:
    """Where one of the modules is an argument of one of the repository's own functions."""
    for match in re.finditer(rb"([A-Za-z_$][\w$]*)\(((?:[^()]|\([^()]*\))*)\)", code.text):
        for word in re.finditer(rb"[A-Za-z_$][\w$]*(?=\s*(?:,|$))", match[2]):
            start = match.start(2) + word.start()
            found = resolver.language.occurrence(code, start, start + len(word[0]))
            if found.kind == "argument" and found.reads and modules.intersection(resolver.values(found.reads)):
                callee = resolver.language.occurrence(code, *match.span(1)).reads
                if callee and any(isinstance(one, Symbol) and one.in_repository for one in resolver.values(callee)):
                    yield found
