"""How sure it is that `receiver.name` is the old API."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from discover.code import Code
from discover.language import Occurrence
from discover.resolver import Resolver
from discover.target import Target
from discover.values import Attr, Expr, Instance, Passed, Super, Symbol, Vague, Value

if TYPE_CHECKING:
    from discover.search import Finding

_LONE_NAME = re.compile(rb"(?<![\w$])([A-Za-z_$][\w$]*)(?=[ \t]*[,)\]};\r\n])")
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
    if reads is not None and found.kind in ("key", "definition") and set(others) == {Vague.UNKNOWN}:
        return ""  # whatever else the literal is, it implements the member
    if reads is not None:
        is_module = all(isinstance(one, Symbol) and not one.path for one in others)  # beside its whole export
        return "" if is_module else "its receiver may also be of another type"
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
    """Where one of the modules is stored, returned or passed on, so that it may turn up as any object."""
    verdicts: dict[Expr, bool] = {}
    for word in _LONE_NAME.finditer(code.text):
        found = resolver.language.occurrence(code, *word.span(1))
        if found.kind not in ("reference", "argument") or found.reads is None or found.feeds:
            continue
        if found.reads not in verdicts:
            verdicts[found.reads] = not modules.isdisjoint(resolver.values(found.reads))
        if verdicts[found.reads] and not (found.kind == "argument" and _is_only_inspected(resolver, found)):
            yield found


def _is_only_inspected(resolver: Resolver, argument: Occurrence) -> bool:
    """Whether the call takes a member's name next, or belongs to a library, as `dir` and `Object.keys` do."""
    text = argument.code.text
    callee = re.search(rb"([\w$]+)\([^()]*$", text[max(argument.start - 200, 0) : argument.start])
    if re.match(rb"""\s*,\s*["']""", text[argument.end : argument.end + 80]) or callee is None:
        return callee is not None
    offset = max(argument.start - 200, 0)
    reads = resolver.language.occurrence(argument.code, callee.start(1) + offset, callee.end(1) + offset).reads
    return reads is not None and all(
        isinstance(one, Symbol) and not one.in_repository for one in resolver.values(reads)
    )
