"""Members that have OLD's name, and of which it cannot be told whether they stand in for it."""

from __future__ import annotations

import re

from discover.languages import bags_of
from discover.memo import memoized
from discover.model.bags import Given
from discover.model.expressions import Attr, Called, Expr, Instance, Many, Passed, Text, Vague, Value
from discover.model.findings import Target
from discover.model.occurrences import Cause, Doubt
from discover.resolve import escapes, flows, name_sources
from discover.resolve.overrides import (
    declaring,
    holds_instance,
    is_hidden,
    is_literal,
    is_structural,
    overrides,
    supplied,
)
from discover.resolve.resolver import Resolver
from discover.resolve.targets import is_test
from discover.symbols import Symbol
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile


@memoized
def doubts(resolver: Resolver, target: Target) -> dict[Symbol, Doubt]:
    """By member. Whatever declares or reads one of these is unsure."""
    doubted: dict[Symbol, Doubt] = {}
    for owner in sorted(declaring(resolver, target.name)):
        member = owner.child(target.name)
        if member in target.symbols:
            if reason := _why_torn(resolver, target, member):
                doubted[member] = Doubt(Cause.OWNER, reason, is_remote=_is_unlike(resolver, target, member))
        elif member not in doubted and (reason := _why_unproved(resolver, target, member)):
            is_remote = is_structural(resolver, owner) or _is_unlike(resolver, target, member)
            doubt = Doubt(Cause.OWNER, reason, is_remote=is_remote)
            doubted |= dict.fromkeys(overrides(resolver, member) - target.symbols, doubt)
    doubted |= _of_modules(resolver, target)
    return {member: doubt for member, doubt in doubted.items() if member not in target.ruled_out}


def _is_unlike(resolver: Resolver, target: Target, member: Symbol) -> bool:
    """Only a guess hangs on this."""
    has_other_value = is_data(resolver, member) and holds_instance(resolver, target.root)
    callees = (
        (call.file, bags_of(resolver.name).expression(call.file, call.callee)) for call in _calls(resolver, member)
    )
    is_for_package = any(is_a_packages_own(resolver, target, *callee) for callee in callees)
    return has_other_value or is_for_package or _has_foreign_keys(resolver, target, member)


def is_a_packages_own(resolver: Resolver, target: Target, file: ParsedFile, callee: Expr) -> bool:
    """Whether what it takes and gives is likely to be of a package's types, since no import here leads to OLD's."""
    functions, owner = [resolver.chain(own)[-1] for own in resolver.symbols(callee)], target.root.parent
    is_hook = any(re.match(r"use[A-Z]", own.name) for own in functions)  # it gives back what the program has put in
    if is_hook or not (functions and all(own.is_outside for own in functions) and is_structural(resolver, owner)):
        return False
    loaded = (load.module for load in resolver.language.imports_of(file) if load.module and load.module.is_editable)
    near = filter(None, (file, *(resolver.file(module.module) for module in loaded)))
    return owner.is_editable and not any(own.offsets(owner.name) or own.module == owner.whole_module for own in near)


def _calls(resolver: Resolver, key: Symbol) -> list[Given]:
    """Those that its literal is written in."""
    tables = resolver.bindings(key.parent) if is_literal(resolver, key.parent) else []
    steps = (step for own in tables for step in bags_of(resolver.name).onward(own.file, own.declaration, key.name))
    return [step for step in steps if isinstance(step, Given)]


def _has_foreign_keys(resolver: Resolver, target: Target, key: Symbol) -> bool:
    """Whether it stands in a literal with other keys, none of which OLD's type has."""
    tables = resolver.bindings(key.parent) if is_literal(resolver, key.parent) else []
    entries = ((table.file, entry) for table in tables for entry in items(table.declaration) if entry.type != "comment")
    names = {file.spelling(field(entry, "key") or field(entry, "name") or entry) for file, entry in entries}
    others = [name for name in names - {key.name} if name.isidentifier()]
    owner = Instance(target.root.parent)
    members = (member for name in others for member in resolver.symbols(Attr(owner, name)))
    return len(others) > 1 and target.root.is_readable and not any(map(resolver.bindings, members))


def _of_modules(resolver: Resolver, target: Target) -> dict[Symbol, Doubt]:
    """A module that is handed on passes for a protocol or an interface, and its function for the member."""
    types = [old.parent for old in sorted(target.symbols) if old.is_editable and is_structural(resolver, old.parent)]
    spelling = name_sources.spelling(resolver, target.name) if types else []
    modules = {file.module for file in spelling if name_sources.defines_function(resolver, file.module, target.name)}
    doubted: dict[Symbol, Doubt] = {}
    for escape in escapes.towards(resolver, modules, {cls.name for cls in types}) if modules else ():
        doubt = Doubt(
            Cause.OWNER, f"its module may stand in for {_title(types[0])}, and is passed on at {escape.where}"
        )
        for module in modules.intersection(resolver.values(escape.reads or Vague.MODULE)) or modules:
            function = module.child(target.name)
            doubted = dict.fromkeys((function, function.as_private()), doubt) | doubted
    return doubted


def _why_torn(resolver: Resolver, target: Target, key: Symbol) -> str | None:
    """A literal that serves two types cannot follow only one of them."""
    if not is_literal(resolver, key.parent):
        return None
    others = (owner for owner in supplied(resolver, key) if owner.child(key.name) not in target.symbols)
    other = next((owner for owner in others if _has_member(resolver, owner, key.name)), None)
    return other and f"its object is also used as {_title(other)}, which has a member of that name"


def _has_member(resolver: Resolver, owner: Symbol, name: str) -> bool:
    """A library's type is asked for any name, whether or not it declares it."""
    return owner.is_editable or (owner.is_readable and bool(resolver.bindings(owner.child(name))))


def _title(owner: Symbol) -> str:
    return "another type" if owner.is_anonymous else f"{'an' if owner.name[0] in 'AEIO' else 'a'} {owner.name}"


def _why_unproved(resolver: Resolver, target: Target, member: Symbol) -> str | None:
    owner = member.parent
    if _is_method(resolver, target) and (is_data(resolver, member) or _is_prop(resolver, target, member)):
        return None
    if is_literal(resolver, owner):
        return _about_key(resolver, target, member)
    if flows.is_static(resolver, member) != flows.is_static(resolver, target.root):
        return None
    if may_inherit(resolver, target, Instance(owner)):
        return "it may override the old member, since a base of its class cannot be read"
    return None if is_hidden(resolver, member) else _about_look_alike(resolver, target, member)


def _is_method(resolver: Resolver, target: Target) -> bool:
    """Once it has been renamed, NEW tells."""
    defined = target.root if resolver.bindings(target.root) else target.heir or target.root
    return any(shape.signature for shape in resolver.shapes(defined))


def is_data(resolver: Resolver, member: Symbol) -> bool:
    """`{ save: true }` is no method."""
    return all(value is Vague.OPAQUE or isinstance(value, Text) for value in resolver.values(member))


def _is_prop(resolver: Resolver, target: Target, member: Symbol) -> bool:
    """A tag's attribute, or a key of `propTypes`, stands for no method of a class."""
    if not is_literal(resolver, member.parent) or any(is_structural(resolver, old.parent) for old in target.symbols):
        return False
    is_tag = any(table.declaration.type.startswith("jsx") for table in resolver.bindings(member.parent))
    return is_tag or any(call.is_own for call in _calls(resolver, member))


def _about_key(resolver: Resolver, target: Target, key: Symbol) -> str | None:
    if any(_has_member(resolver, owner, key.name) for owner in supplied(resolver, key)):
        return None  # it is that owner's member
    if any(_may_be_old(resolver, target, expected) for expected in flows.expected_types(resolver, key)):
        return "its object goes where the type that is expected cannot be told"
    if may_inherit(resolver, target, Instance(key.parent)):
        return "its object is a copy of one whose type cannot be told"
    return None


def _may_be_old(resolver: Resolver, target: Target, expected: Value) -> bool:
    return may_inherit(resolver, target, expected) if isinstance(expected, Instance) else expected is Vague.UNKNOWN


def may_inherit(resolver: Resolver, target: Target, instance: Instance) -> bool:
    """Whether it may have OLD from a class or a type that cannot be read."""
    bases = [base for cls in resolver.ancestors(instance.cls) for base in resolver.heritage(cls)]
    return any(_may_have_old(resolver, target, base) for base in [instance, *bases])


def _may_have_old(resolver: Resolver, target: Target, base: Value) -> bool:
    if isinstance(base, Symbol):
        base = Instance(base)
    if not isinstance(base, Instance):
        return base is Vague.UNKNOWN or isinstance(base, Many)  # class Sub(BASES[0])
    cls = base.cls
    if cls.is_editable or (cls.is_library and target.root.is_library):
        return False
    is_react = cls.is_global and cls.path[0] == "React" and len(cls.path) > 1  # its types need no import
    if cls.is_missing or (cls.is_global and not is_react and cls.path[0] not in resolver.language.BUILTINS):
        return True
    if not target.root.is_editable:
        return target.root.is_global or not cls.is_global
    # A library knows the repository's types only as arguments, as in `DeepPartial<Draft>`.
    arguments = (value for argument in base.arguments for value in resolver.values(argument))
    return (is_react or not cls.is_global) and any(_has_old(resolver, target, argument) for argument in arguments)


def _has_old(resolver: Resolver, target: Target, value: Value) -> bool:
    """A library's type may be made of what a function takes or returns, as `ComponentProps<typeof Kit.Dialog>` is."""
    is_function = isinstance(value, Symbol) and any(shape.signature for shape in resolver.shapes(value))
    holders = (value, Passed(value, 0), Called(value)) if is_function else (value,)
    return any(resolver.reaches(Attr(holder, target.name), target.symbols) for holder in holders)


def _about_look_alike(resolver: Resolver, target: Target, member: Symbol) -> str | None:
    """One class may pass for another only if it resembles it, and its instances are lost from sight."""
    owner, names = member.parent, member_names(resolver, member)
    for old in sorted(target.symbols):
        # Outside the tests, a class with a library's method is seldom meant to pass for the library's.
        may_be_faked = old.is_editable or (old.is_library and is_test(member.module))
        if is_literal(resolver, old.parent) or not may_be_faked:
            continue
        old_names = member_names(resolver, old)
        fits_old = old_names <= names and is_structural(resolver, old.parent)
        is_fake = names <= old_names and not is_structural(resolver, owner)
        if (fits_old or is_fake) and flows.is_lost(resolver, member):
            return f"its owner may stand in for {_title(old.parent)}, which it resembles"
        if names <= old_names and is_structural(resolver, owner) and flows.is_lost(resolver, old):
            return f"{_title(old.parent)} may be given for its owner, which it fits"
    return None


def member_names(resolver: Resolver, member: Symbol) -> set[str]:
    shapes = (shape for cls in resolver.ancestors(member.parent) for shape in resolver.shapes(cls))
    return {member.name, *(name for shape in shapes for name in shape.names if not name.startswith(("_", "#")))}
