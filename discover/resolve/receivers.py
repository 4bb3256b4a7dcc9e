"""How sure it is that `receiver.name` is the old API. It is unrelated only if it was resolved to something else."""

from __future__ import annotations

from itertools import takewhile

from discover.graphs import reachable
from discover.model.bindings import is_alias
from discover.model.expressions import Attr, Either, Expr, Instance, Joined, KeyOf, Super, Text, Vague, Value
from discover.model.findings import Target
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.regexes import regex
from discover.resolve import enums, flows, namesakes, rival_stars, stand_ins
from discover.resolve.libraries import has_no_members
from discover.resolve.overrides import is_literal, is_structural, subclasses
from discover.resolve.registration import registering_decorator
from discover.resolve.resolver import Resolver
from discover.symbols import GLOBALS, Kind, Symbol

_UNKNOWN = "its receiver's type is not known"
_OF_EVERY_OBJECT = ("hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable")
# Classes whose instances have whatever members they are given.
_CHAMELEONS = regex(r"\w*Mock|SimpleNamespace|Proxy|Object")


def doubt_about(resolver: Resolver, target: Target, occurrence: Occurrence, reads: Symbol | None) -> Doubt | None:
    """`reads` is set if one of the things that the receiver may be does have OLD."""
    if occurrence.reads == Attr(Vague.MODULE, target.name) and occurrence.role is Role.STRING and occurrence.doubt:
        return occurrence.doubt if target.root.is_editable and not target.is_member else None
    if occurrence.role.is_prose or (occurrence.role is Role.STRING and occurrence.doubt):
        return None  # a string beside an object of unknown type is two guesses too many
    if target.is_member and occurrence.role is Role.IMPORT and not resolver.registration.has_export_table:
        return None  # only in JS may what is imported from be an instance
    if target.is_member and (doubt := _about_owner(resolver, target, occurrence)):
        return doubt
    if not target.is_member and (doubt := rival_stars.doubt_about(resolver, target, occurrence)):
        return doubt
    if not isinstance(occurrence.reads, Attr):
        return _about_source(resolver, target, reads) if reads and not target.is_member else None
    others = _other_receivers(resolver, target, occurrence.reads)
    span = occurrence.file.span_of(occurrence.receiver) if occurrence.receiver else None
    receivers = resolver.values(occurrence.reads.base)
    if base := next(filter(None, (_unreadable_first(resolver, target, receiver) for receiver in receivers)), None):
        return Doubt(Cause.CONVENTION, f"the base {base.name} comes first, and cannot be read", span)
    if not others:
        return None
    if not target.is_member:
        cause, reason = (
            Cause.MODULE,
            _about_module(others, reads) or _about_global(resolver, target, occurrence, others),
        )
    elif reads is not None:
        cause, reason = Cause.RECEIVER, _about_mixed(resolver, target, others)
    elif enums.cannot_be_receiver(resolver, target, occurrence):
        return None
    else:
        cause, reason = Cause.RECEIVER, _about_unproved(resolver, target, occurrence, others)

    if reason and _is_own_key(resolver, target, occurrence):
        cause, reason = Cause.SPELLING, "it is taken for a key of an object whose type is not known"
    if reason is None:
        return None
    if reason == _UNKNOWN and reads is None:
        is_remote = namesakes.suggest_another(resolver, target, occurrence)
        return Doubt(cause, reason, span, bool(is_remote), is_shared=is_remote is None)
    return Doubt(
        cause, reason, span, is_remote=reads is None and all(_is_no_kin(resolver, target, own) for own in others)
    )


def _is_no_kin(resolver: Resolver, target: Target, receiver: Value) -> bool:
    """Its class is declared as one that neither OLD's class nor an heir of both can be."""
    if not (isinstance(receiver, Instance) and receiver.cls.is_editable and target.is_member):
        return False
    if is_structural(resolver, receiver.cls) or stand_ins.may_inherit(resolver, target, receiver):
        return False
    owners = {symbol.parent for symbol in target.symbols}
    family = reachable([receiver.cls], lambda cls: subclasses(resolver, [cls]))
    is_nominal = not any(is_structural(resolver, owner) for owner in owners)
    return is_nominal and all(owners.isdisjoint(resolver.ancestors(cls)) for cls in family)


def _other_receivers(resolver: Resolver, target: Target, read: Attr) -> list[Value]:
    receivers = resolver.values(read.base)
    return [receiver for receiver in receivers if not resolver.reaches(Attr(receiver, read.name), target.symbols)]


def _about_source(resolver: Resolver, target: Target, variable: Symbol) -> Doubt | None:
    """After `const { old } = isFast ? require("./a") : require("./b")`, a read of `old` is no surer than that."""
    for binding in filter(is_alias, resolver.bindings(variable)):
        if isinstance(binding.value, Attr) and (source := resolver.reaches(binding.value, target.symbols)):
            reason = _about_module(_other_receivers(resolver, target, binding.value), source)
            if reason:
                return Doubt(Cause.MODULE, reason)
    return None


def _unreadable_first(resolver: Resolver, target: Target, receiver: Value) -> Symbol | None:
    """In `class Audit(Panel, Journal)`, a Panel that is not installed may hide Journal's member, or inherit OLD."""
    declared = _declared(resolver, target, receiver) if target.root.is_library else None
    if declared is None or not isinstance(receiver, Instance | Super):
        return None
    earlier = takewhile(lambda cls: cls != declared.parent, resolver.lineage(receiver))
    return next((cls for cls in earlier if not cls.is_readable and not has_no_members(cls)), None)


def _is_own_key(resolver: Resolver, target: Target, string: Occurrence) -> bool:
    """`Object.keys(item).includes("old")` would not find a field's alias."""
    is_field = any(binding.value is not None for binding in resolver.bindings(target.root))
    return target.is_member and is_field and string.is_quoted and bool(_key_owners(resolver, string))


def _about_owner(resolver: Resolver, target: Target, occurrence: Occurrence) -> Doubt | None:
    doubts = stand_ins.doubts(resolver, target)
    members = [occurrence.binds, *resolver.symbols(occurrence.reads)]
    return next((doubts[member] for member in members if member in doubts), None)


def _about_module(others: list[Value], reads: Symbol | None) -> str | None:
    if Vague.MODULE in others:
        return "its module is chosen at run time"
    modules = [other for other in others if isinstance(other, Symbol) and not (other.path and other.is_readable)]
    if reads is not None and not all(_is_one_library(module, reads) for module in modules):
        return "its object is the old module in some runs and another in others"
    return None


def _about_global(resolver: Resolver, target: Target, write: Occurrence, others: list[Value]) -> str | None:
    """Nothing defines the global, unless `root.old = ...` does."""
    root = target.root
    is_unexplained = (
        root.parent == GLOBALS and not resolver.bindings(root) and root.name not in resolver.language.BUILTINS
    )
    may_define = is_unexplained and write.role is Role.ASSIGNMENT and Vague.UNKNOWN in others
    return "its object may be the global one" if may_define else None


def _is_one_library(first: Symbol, second: Symbol) -> bool:
    """`require("kit/lib/tokens") as typeof Kit` is one object, with two paths to its API."""
    shorter, longer = sorted((first.module, second.module), key=len)
    return shorter == longer or (first.is_outside and second.is_outside and longer.startswith(f"{shorter}/"))


def _about_mixed(resolver: Resolver, target: Target, others: list[Value]) -> str | None:
    if all(_lacks_it(resolver, target, other) for other in others):
        return None
    return "its receiver may also be of another type"


def _lacks_it(resolver: Resolver, target: Target, receiver: Value) -> bool:
    """The other half of `Draft & Saved`, or of `draft ?? {}`."""
    if isinstance(receiver, Symbol):
        if not receiver.path:
            return True  # `require` gives the module beside its whole export
        receiver = Instance(receiver)
    if not isinstance(receiver, Instance) or stand_ins.may_inherit(resolver, target, receiver):
        return False
    is_closed = is_literal(resolver, receiver.cls) or is_structural(resolver, receiver.cls)
    return is_closed and not resolver.symbols(Attr(receiver, target.name))


def _about_unproved(resolver: Resolver, target: Target, occurrence: Occurrence, others: list[Value]) -> str | None:
    if target.root.is_global and target.name in _OF_EVERY_OBJECT:
        own = (member for member in resolver.symbols(occurrence.reads) if member.is_editable)
        return None if any(map(resolver.bindings, own)) else _UNKNOWN
    # Where one half of `Props & Extra` declares it, the other half does not matter.
    is_declared = any(_is_declared(resolver, target, member) for member in resolver.symbols(occurrence.reads))
    # `import xml.dom.minidom` shows that path to be a module. In JS, what is imported may be an instance.
    may_be_path = not resolver.registration.has_export_table and any(isinstance(other, Symbol) for other in others)
    loads = resolver.language.imports_of(occurrence.file.outermost) if may_be_path else []
    objects = (other for other in others if not any(load.holds_module and load.module == other for load in loads))
    open_ones = (other for other in objects if not (is_declared and _lacks_it(resolver, target, other)))
    return next(filter(None, (_about_receiver(resolver, target, other) for other in open_ones)), None)


def _about_receiver(resolver: Resolver, target: Target, receiver: Value) -> str | None:
    if isinstance(receiver, Instance | Super):
        return _about_instance(resolver, target, receiver)
    if isinstance(receiver, Symbol):
        return _about_symbol(resolver, target, receiver)
    is_builtin = receiver is Vague.OPAQUE or not isinstance(receiver, Vague)
    if isinstance(receiver, Joined) and not resolver.registration.has_export_table:  # `a + b` may call an `__add__`
        has_text = any(isinstance(part, Text) for string in resolver.strings(receiver) for part in string.parts)
        is_builtin = has_text and (hasattr(str, target.name) or hasattr(bytes, target.name))
    return None if is_builtin and not target.root.is_global else _UNKNOWN


def _about_symbol(resolver: Resolver, target: Target, receiver: Symbol) -> str | None:
    """A module, a class itself, an object literal, or something that cannot be read."""
    if not receiver.path or _declared(resolver, target, receiver):
        return None
    if not receiver.is_readable:
        is_builtin_class = resolver.kind(receiver) is Kind.CLASS and receiver.name in resolver.language.BUILTINS
        may_be_instance = len(receiver.path) > 1 or stand_ins.may_inherit(resolver, target, Instance(receiver))
        return _UNKNOWN if may_be_instance and not is_builtin_class else None
    if resolver.kind(receiver) is Kind.FUNCTION and (decorator := registering_decorator(resolver, receiver)):
        return f"its receiver is whatever @{decorator} returns"  # `@cli.command()`, after `@click.group() def cli()`
    if target.root.parent in resolver.ancestors(receiver) and not is_literal(resolver, receiver):
        return f"{receiver.name} does not declare it, and may get it from anywhere"
    if is_literal(resolver, receiver):
        return "its object does not start with such a member, and may get it from anywhere"
    if stand_ins.may_inherit(resolver, target, Instance(receiver)):
        return f"its receiver is the class {receiver.name}, whose bases cannot be read"
    return None


def _declared(resolver: Resolver, target: Target, receiver: Value) -> Symbol | None:
    members = resolver.symbols(Attr(receiver, target.name))
    return next((member for member in members if _is_declared(resolver, target, member)), None)


def _is_declared(resolver: Resolver, target: Target, member: Symbol) -> bool:
    """A library's member may be the very one that an OLD which cannot be read stands for."""
    return member.is_editable or (member.is_library and not target.root.is_outside and bool(resolver.bindings(member)))


def _about_instance(resolver: Resolver, target: Target, receiver: Instance | Super) -> str | None:
    cls = receiver.cls
    if declared := _declared(resolver, target, receiver):
        is_fit_for_any = resolver.kind(declared) is Kind.FUNCTION and is_structural(resolver, declared.parent)
        # Between two mere types it is as with data: they are tied where one resembles the other.
        owners = (symbol.parent for symbol in target.symbols)
        is_of_class = not all(is_structural(resolver, owner) or is_literal(resolver, owner) for owner in owners)
        if is_fit_for_any and is_of_class and declared.is_editable and not declared.is_anonymous:
            return f"its receiver is a {declared.parent.name}, which the class can be without saying so"
        return None
    if stand_ins.may_inherit(resolver, target, receiver if isinstance(receiver, Instance) else Instance(cls)):
        return f"its receiver is a {cls.name}, whose bases cannot be read"
    is_base = cls.is_readable and any(cls in resolver.ancestors(symbol.parent) for symbol in target.symbols)
    if not cls.is_editable and not is_base:
        is_proxy = any(resolver.bindings(base.child("__getattr__")) for base in resolver.ancestors(cls))
        return _UNKNOWN if is_proxy or _CHAMELEONS.fullmatch(cls.name) else None
    has_unreadable_base = any(_is_foreign(resolver, ancestor) for ancestor in resolver.lineage(receiver))
    if is_base or not has_unreadable_base:
        return f"{cls.name} does not define it, so the receiver must be of a subclass"
    return None


def _is_foreign(resolver: Resolver, cls: Symbol) -> bool:
    return not cls.is_editable and cls.name not in resolver.language.BUILTINS


def about_keyword(resolver: Resolver, target: Target, keyword: Occurrence) -> Doubt | None:
    """`Mock(save=f)` makes a member of its keyword, and so may OLD's own class where that cannot be read."""
    callees = (callee for callee in resolver.values(keyword.base or Vague.UNKNOWN) if isinstance(callee, Symbol))
    if any(not callee.is_editable and _CHAMELEONS.fullmatch(callee.name) for callee in callees):
        return Doubt(Cause.OWNER, "it gives a member to an object that may stand in for the old class")
    if not target.root.is_readable and resolver.reaches(keyword.reads, target.symbols):
        return Doubt(Cause.CONVENTION, "the class may take its fields as keywords")
    return None


def as_key(resolver: Resolver, string: Occurrence) -> Occurrence:
    """A string names a member where a `keyof Form` is expected."""
    if string.role not in (Role.TEXT, Role.STRING) or not string.is_quoted:
        return string
    owners = _key_owners(resolver, string)
    key = string._replace(role=Role.LOOKUP, reads=Attr(Either(owners), string.word), receiver=None, doubt=None)
    return key if owners else string


def _key_owners(resolver: Resolver, string: Occurrence) -> tuple[Expr, ...]:
    steps = resolver.language.destinations(string.file, string.node.parent or string.node)
    expected = [value for step in steps for value in resolver.values(flows.expected_at(step))]
    owners = tuple(value.owner for value in expected if isinstance(value, KeyOf))
    return (*owners, Vague.UNKNOWN) if owners and Vague.UNKNOWN in expected else owners
