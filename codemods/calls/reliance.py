"""What other code asks of OLD's instances, and of OLD itself once it has been handed on."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import takewhile

from codemods.calls import natures
from codemods.calls.compatibility import definitions, signatures
from codemods.calls.variables import read_by
from discover.model.expressions import Attr, Instance, Super, Typed
from discover.model.occurrences import Occurrence, Role
from discover.regexes import regex
from discover.resolve import flows
from discover.resolve.callees import subclasses
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import contains, field

_ABOVE_ALL = ("object", "BaseException", "Exception", "Object", "Error")
_ENFORCES = regex(r"abstract class|class [^:]*\b(?:ABC|metaclass|Protocol)\b")


def on_lost_member(resolver: Resolver, old: Symbol, new: Symbol) -> str | None:
    """After `client = Old()`, `client.close()` needs New to have `close`, wherever it stands."""
    lost = [member for member in _members(resolver, old) if _lacks(resolver, new, member.name)]
    resolver.files_holding([member.name for member in lost])  # one search for them all
    for member in lost:
        for read in resolver.everywhere(member.name):
            if read.base and member in resolver.symbols(read.reads) and _is_on_instance(resolver, old, read):
                return f"{new.name} has no `{member.name}`, which {read.where} reads"
    return None


def on_lost_base(resolver: Resolver, old: Symbol, new: Symbol) -> str | None:
    """`except ValueError` catches what is raised as OLD only while that is a ValueError."""
    kept = resolver.ancestors(new)
    lost = [base for base in resolver.ancestors(old)[1:] if base not in kept and base.name not in _ABOVE_ALL]
    for base in lost if old.is_editable and new.is_editable else ():
        for test in resolver.everywhere(base.name):
            if test.role is Role.CLASS_TEST and resolver.reaches(test.reads, resolver.chain(base)):
                return f"{new.name} is no {base.name}, which {test.where} tests for"
    return None


def on_lost_hook(resolver: Resolver, old: Symbol, new: Symbol, subclass: Symbol) -> str | None:
    """An override that OLD's code calls would go unused under a NEW that lacks the method."""
    for member in _members(resolver, old) if old.is_editable else ():
        if not resolver.bindings(subclass.child(member.name)) or not _lacks(resolver, new, member.name):
            continue
        bodies = (own for cls in resolver.ancestors(old) for own in resolver.bindings(cls))
        call = re.compile(rf"\b(?:self|cls|this)\.{re.escape(member.name)}\(")
        if any(call.search(own.file.spelling(own.declaration)) for own in bodies):
            return f"{subclass.name} overrides `{member.name}`, which {new.name} lacks and would not call"
    return None


def on_new_duty(resolver: Resolver, old: Symbol, new: Symbol, subclass: Symbol) -> str | None:
    """A class that lacks one of NEW's abstract members can have no instances. `subclass` is OLD itself in a call."""
    names = dict.fromkeys(member.name for member in _members(resolver, new))
    duties = [name for name in names if _is_abstract(resolver, new, name) and not _is_abstract(resolver, old, name)]
    if not duties or not _enforces_duties(resolver, new):
        return None
    for cls in [old] if subclass == old else (subclass, *subclasses(resolver, subclass)):
        is_made = not subclasses(resolver, cls) or any(map(resolver.call_of, flows.reads_of(resolver, cls)))
        ahead = list(takewhile(lambda own: own != old, resolver.ancestors(cls)))
        lacking = (name for name in duties if not any(resolver.bindings(own.child(name)) for own in ahead))
        if is_made and (name := next(lacking, None)):
            return f"{cls.name} lacks `{name}`, which is abstract in {new.name}"
    return None


def _enforces_duties(resolver: Resolver, cls: Symbol) -> bool:
    """A library's base may bring the metaclass that does it."""
    ancestors = resolver.ancestors(cls)
    if any(not (own.is_editable or own.name in _ABOVE_ALL) for own in ancestors):
        return True
    bindings = (binding for own in ancestors for binding in resolver.bindings(own))
    return any(_ENFORCES.match(binding.file.spelling(binding.declaration)) for binding in bindings)


def _is_abstract(resolver: Resolver, cls: Symbol, name: str) -> bool:
    members = resolver.symbols(Attr(Typed(cls), name))
    return any(natures.is_abstract(binding) for member in members for binding in resolver.bindings(member))


def _members(resolver: Resolver, cls: Symbol) -> list[Symbol]:
    members: list[Symbol] = []
    for owner in (owner for owner in resolver.ancestors(cls) if resolver.kind(owner) is Kind.CLASS):
        texts = (binding.file.spelling(binding.declaration) for binding in resolver.bindings(owner))
        words = {word for text in texts for word in re.findall(r"[A-Za-z_$][\w$]*", text)}
        members += filter(resolver.bindings, map(owner.child, sorted(words - {"constructor"})))
    return members


def _lacks(resolver: Resolver, cls: Symbol, name: str) -> bool:
    return natures.has_member(resolver, Typed(cls), name) is False


def _is_on_instance(resolver: Resolver, old: Symbol, read: Occurrence) -> bool:
    """And outside OLD and its bases, which stay as they are."""
    bodies = (binding for cls in resolver.ancestors(old) for binding in resolver.bindings(cls))
    if read.role is Role.ASSIGNMENT or any(
        own.file is read.file and contains(own.declaration, read.node) for own in bodies
    ):
        return False
    receivers = resolver.values(read.base) if read.base else []
    classes = (value.cls if isinstance(value, Instance | Super) else value for value in receivers if value != old)
    return any(isinstance(cls, Symbol) and old in resolver.ancestors(cls) for cls in classes)


def on_lost_keyword(resolver: Resolver, old: Symbol, name: str, keywords: Iterable[str], is_base: bool) -> str | None:
    """`callback(retries=2)` may be a call of OLD. So is `super().__init__(retries=2)`, in a subclass."""
    for keyword in keywords:
        for passed in (passed for passed in resolver.everywhere(keyword) if passed.role is Role.KEYWORD):
            argument = passed.node.parent
            callee = field(argument.parent.parent, "function") if argument and argument.parent else None
            targets = resolver.symbols(read_by(resolver, passed.file, callee)) if callee else []
            if _inherit(resolver, old, targets) if is_base else not any(_is_known(resolver, to) for to in targets):
                return f"{name} has no keyword `{keyword}`, which {passed.where} may pass to it"
    return None


def _inherit(resolver: Resolver, old: Symbol, callees: list[Symbol]) -> bool:
    """Whether one of them is OLD's constructor, under another name than OLD's."""
    own = [signature.parameters for signature in signatures(resolver, old)]
    others = (callee for callee in callees if old not in resolver.chain(callee))
    return any([signature.parameters for signature in signatures(resolver, callee)] == own for callee in others)


def _is_known(resolver: Resolver, callee: Symbol) -> bool:
    return not resolver.chain(callee)[-1].is_readable or bool(definitions(resolver, callee))
