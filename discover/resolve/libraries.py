"""What an installed library says about a name that the repository imports from it."""

from __future__ import annotations

import re

from discover.model.bindings import Binding
from discover.model.expressions import Instance, is_telling, may_spell
from discover.model.occurrences import Occurrence
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import contains

_WORD = regex(rb"[A-Za-z_$][\w$]*")
_AS_NEAR_AS_A_SLIP = 0.8  # one letter in five


def is_read(resolver: Resolver, symbol: Symbol) -> bool:
    """Whether its definition can be read, be it in the repository or in a library."""
    return any(resolver.bindings(step) for step in resolver.chain(symbol))


def is_absent(resolver: Resolver, outside: Symbol) -> bool:
    """Whether its module can be read, and does not show it."""
    return resolver.installed(outside) is not None and not resolver.aliased(outside)


def surely_lacks(resolver: Resolver, symbol: Symbol) -> bool:
    """Whether the installed version cannot have this name in its module, or this member in its class."""
    if symbol.is_outside:
        installed = resolver.installed(symbol)
        return installed is not None and installed.is_closed and is_absent(resolver, symbol)
    if not symbol.is_library or len(symbol.path) < 2 or resolver.exists(symbol):
        return False
    classes = resolver.ancestors(symbol.parent)
    return all(_is_closed(resolver, cls, symbol.name) for cls in classes)


def _is_closed(resolver: Resolver, cls: Symbol, name: str) -> bool:
    """Code with no declared types may give an instance members from anywhere, so it must not even spell the name."""
    if not cls.is_readable:
        return has_no_members(cls)
    bindings = resolver.bindings(cls)
    has_unknown_base = len(resolver.heritage(cls)) > len(resolver.bases(cls))
    is_open = has_unknown_base or any(map(_makes_members, bindings))
    return bool(bindings) and not (is_open or _is_spelled(resolver, cls, name))


def _makes_members(cls: Binding) -> bool:
    """By itself, or as in `setattr(Client, verb, send)`. Another class's `__getattr__` says nothing about it."""
    body = cls.file.bytes_of(cls.declaration)
    is_given_some = re.search(rb"setattr\(\s*(?:cls|%b)\b" % re.escape(cls.file.bytes_of(cls.node)), cls.file.text)
    return b"__getattr" in body or b"setattr(" in body or is_given_some is not None


def _is_spelled(resolver: Resolver, cls: Symbol, name: str) -> bool:
    return any(binding.file.offsets(name) for binding in resolver.bindings(cls))


def is_unseen_member(resolver: Resolver, symbol: Symbol) -> bool:
    """Whether its class is installed, and neither that nor a base has its name anywhere in their files."""
    if not symbol.is_library or len(symbol.path) < 2 or resolver.exists(symbol):
        return False
    return not any(_is_spelled(resolver, cls, symbol.name) for cls in resolver.ancestors(symbol.parent))


def is_misspelled(resolver: Resolver, symbol: Symbol) -> bool:
    """pydantic's BaseModel has a `__getattr__`, and yet `model_dumb` is only a slip for `model_dump`."""
    return is_unseen_member(resolver, symbol) and bool(near_names(resolver, symbol, _AS_NEAR_AS_A_SLIP))


def has_no_members(unreadable: Symbol) -> bool:
    return unreadable.name in ("object", "Generic", "Protocol", "ABC")


def calls_by_name(resolver: Resolver, cls: Symbol, name: str) -> bool:
    """Whether an installed class has a member of this name, or looks for one as `getattr(self, "do_" + verb)` does."""
    if resolver.bindings(cls.child(name)):
        return True
    module = resolver.language.implementation(resolver.project, cls.whole_module)
    for binding in resolver.bindings(module.child(*cls.path)) if module else ():
        file = binding.file
        inside = [
            use
            for use in (*resolver.occurrences(file, name), *resolver.unnamed(file))
            if contains(binding.declaration, use.node)
        ]
        if any(_looks_up(resolver, use, binding, name) for use in inside):
            return True
    return False


def _looks_up(resolver: Resolver, use: Occurrence, cls: Binding, name: str) -> bool:
    receiver = use.reads if use.key else use.base
    classes = [value.cls for value in resolver.values(receiver) if isinstance(value, Instance)] if receiver else []
    if not any(cls in resolver.bindings(own) for own in classes):
        return False
    return use.key is None or any(is_telling(key) and may_spell(key, name) for key in resolver.strings(use.key))


def near_names(resolver: Resolver, lacking: Symbol, likeness: float = 0.6) -> list[str]:
    """The names beside it that the user may have meant, the nearest first."""
    from difflib import get_close_matches

    installed = resolver.installed(lacking)
    owners = [installed.symbol.parent] if installed else resolver.ancestors(lacking.parent)
    sources = filter(None, (resolver.snapshot.source(owner.module) for owner in owners if owner.is_readable))
    words = {word.decode() for source in sources for word in _WORD.findall(source.text)}
    near = get_close_matches(lacking.name, sorted(words), n=10, cutoff=likeness)
    return [name for name in near if any(resolver.exists(owner.child(name)) for owner in owners if owner.is_readable)]


def is_one_api(resolver: Resolver, first: Symbol, second: Symbol) -> bool:
    """Two import paths of one definition. A re-export keeps the API, and `warn = warning` makes another."""
    ends = [resolver.chain(symbol)[-1] for symbol in (first, second)]
    return first.name == second.name and ends[0] == ends[1]
