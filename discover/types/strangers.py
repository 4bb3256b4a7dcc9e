"""Whether a member that a checker names has nothing to do with OLD. Being another declaration is not enough."""

from __future__ import annotations

import posixpath
from collections.abc import Collection

from discover.graphs import reachable
from discover.memo import memoized
from discover.model.expressions import Instance
from discover.model.findings import Target
from discover.resolve import stand_ins
from discover.resolve.overrides import declaring, is_literal, is_structural, subclasses
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.types.checkers import checker_for


def is_stranger(resolver: Resolver, target: Target, twins: Collection[Symbol], member: Symbol) -> bool:
    """`twins` are the symbols by which the checker knows OLD."""
    olds = frozenset({*target.symbols, *twins})
    if member in olds or member in stand_ins.doubts(resolver, target) or is_literal(resolver, member.parent):
        return False
    if member.is_global and target.root.is_global:
        return True  # `list.count` is not `str.count`
    if not (member.is_editable or target.root.is_readable or twins):
        return False  # it may be OLD's very declaration
    if not twins and stand_ins.may_inherit(resolver, target, Instance(member.parent)):
        return False
    if any(_is_kin(resolver, member, old) or _may_be_copy(member, old) for old in olds):
        return False
    return not _may_hold_old(resolver, frozenset(old for old in olds if old.is_readable or not twins), member)


def has_namesake(resolver: Resolver, target: Target, member: Symbol) -> bool:
    """Of two projects' `app/models.py` the checker knows one, and may have taken an import for the wrong one."""
    if not checker_for(resolver.name).FINDS_MODULES_BY_NAME:
        return False
    others = (owner.child(member.name) for owner in declaring(resolver, member.name))
    return any(other not in target.symbols and _may_be_copy(member, other) for other in others)


def _is_kin(resolver: Resolver, member: Symbol, old: Symbol) -> bool:
    """A library's base class, or a library's override."""
    return member.parent in resolver.ancestors(old.parent) or old.parent in resolver.ancestors(member.parent)


def _may_be_copy(member: Symbol, old: Symbol) -> bool:
    """A package may be installed twice, or beside its own source."""
    return member.path == old.path and not member.is_anonymous and _home(member) == _home(old)


def _home(symbol: Symbol) -> str:
    """Its package in node_modules, or else its file's name."""
    _, is_installed, below = symbol.module.rpartition("/node_modules/")
    if is_installed:
        return "/".join(below.split("/")[: 2 if below.startswith("@") else 1])
    folder, name = posixpath.split(symbol.module)
    stem = name.partition(".")[0]
    return posixpath.basename(folder) if stem in ("__init__", "index") else stem


def _may_hold_old(resolver: Resolver, olds: frozenset[Symbol], member: Symbol) -> bool:
    """Anything passes for an interface or a protocol if it has the members."""
    if not is_structural(resolver, member.parent):
        return False
    if any(binding.file.text.startswith(b"?", binding.node.end_byte) for binding in resolver.bindings(member)):
        return any(shape.signature for shape in resolver.shapes(member))  # `close?(): void` asks for nothing
    required = stand_ins.member_names(resolver, member) - {member.name}
    return any(all(_may_have(resolver, cls, name) for name in required) for cls in _holders(resolver, olds))


@memoized
def _holders(resolver: Resolver, olds: frozenset[Symbol]) -> list[Symbol]:
    """The classes that have OLD, be it by inheritance."""
    return list(reachable(sorted(old.parent for old in olds), lambda cls: subclasses(resolver, [cls])))


def _may_have(resolver: Resolver, cls: Symbol, name: str) -> bool:
    return any(not base.is_readable or resolver.bindings(base.child(name)) for base in resolver.ancestors(cls))
