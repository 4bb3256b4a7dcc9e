"""Where a library's name is in its code, and by which path others are meant to import it."""

from __future__ import annotations

import re

from discover.model.bindings import Binding
from discover.model.expressions import Expr, attribute_path
from discover.python import installed, lazy, modules, stars
from discover.python.folders import is_package
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol

# `os.path` leads to one of the first two, which are for one platform each.
_PRIVATE = re.compile(r"^(?:posixpath|ntpath|genericpath|posix|nt)$|(?:^|\.)(?:_|internals?\b)")


def code_of(resolver: Resolver, symbol: Symbol) -> Symbol | None:
    if not symbol.is_library or not symbol.module.endswith(".pyi"):
        return symbol
    module = installed.implementation(resolver.project, symbol.whole_module)
    if module is None or len(symbol.path) == 1:
        return module and module.child(symbol.name)
    return next(iter(resolver.symbols(attribute_path(module, symbol.path))), None)


def definitions(resolver: Resolver, expr: Expr) -> list[Binding]:
    """The functions and classes that the expression names, in the code that runs."""
    ends = (resolver.chain(symbol)[-1] for symbol in resolver.symbols(expr))
    codes = filter(None, (code_of(resolver, end) for end in ends))
    bindings = (binding for code in codes for step in resolver.chain(code) for binding in resolver.bindings(step))
    return [binding for binding in bindings if binding.kind in (Kind.FUNCTION, Kind.CLASS)]


def package_of(resolver: Resolver, symbol: Symbol) -> str:
    top = modules.name_of(resolver.project, symbol).partition(".")[0]
    return "the standard library" if installed.is_standard(top) else top


def is_public_member(resolver: Resolver, member: Symbol) -> bool:
    return not member.name.startswith("_")


def public_path(resolver: Resolver, symbol: Symbol, near: Symbol | None) -> Symbol | None:
    if symbol.name.startswith("_") or symbol.is_local:
        return None
    if symbol.is_editable:  # among private modules one name is as good as another
        return None if _is_hidden(resolver, symbol) and not (near and _is_hidden(resolver, near)) else symbol
    if not symbol.is_library:
        return None if symbol.is_outside and _PRIVATE.search(modules.name_of(resolver.project, symbol)) else symbol
    parts = modules.name_of(resolver.project, symbol).split(".")
    above = [".".join(parts[:length]) for length in range(1, len(parts) + 1)]
    beside = [modules.name_of(resolver.project, near.parent)] if near and near.is_outside else []
    for dotted in (*beside, *above, parts[0].lstrip("_")):
        if not _PRIVATE.search(dotted) and _offers(resolver, dotted, symbol):
            return modules.outside(f"{dotted}.{symbol.name}")
    return None


def _is_hidden(resolver: Resolver, own: Symbol) -> bool:
    """Whether it is in a private module, and no package above that passes it on."""
    top = own.with_path(own.path[:1])
    parts = modules.name_of(resolver.project, top.whole_module).split(".")
    above = (".".join(parts[:length]) for length in range(1, len(parts)))
    packages = (modules.resolve(resolver.project, name, own.module) for name in above if not _PRIVATE.search(name))
    is_private = any(re.match(r"_[^_]", part) for part in parts)
    return is_private and not any(top in resolver.chain(package.child(top.name)) for package in packages)


def _offers(resolver: Resolver, dotted: str, symbol: Symbol) -> bool:
    """A plain module that imports the name for its own use does not offer it."""
    module = installed.module_named(resolver.project, dotted)
    if module is None:
        return False
    declared = module.child(symbol.name)
    own = code_of(resolver, declared) or declared
    if {symbol, code_of(resolver, symbol)}.isdisjoint([*resolver.chain(own), *resolver.chain(declared)]):
        return False
    file, is_listed = resolver.file(own.module), stars.lists(resolver.snapshot, module, symbol.name)
    is_starred = bool(stars.bringing(resolver.snapshot, own.module, own.name))
    if file and not own.module.endswith(".pyi") and lazy.is_unbound(file, own.name) and not is_starred:
        return bool(is_listed) and lazy.is_lazy(file)
    if is_listed is not None:
        return is_listed
    return is_starred or is_package(module.module) or dotted == modules.name_of(resolver.project, symbol)
