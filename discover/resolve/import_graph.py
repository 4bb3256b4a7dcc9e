"""Who can get at a module, told from the imports alone and before any parse."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from discover.graphs import reachable
from discover.memo import memoized
from discover.model.bindings import Import
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile


def importers(resolver: Resolver, modules: Collection[Symbol]) -> list[ParsedFile]:
    """The files that load one of the modules themselves."""
    files = resolver.files_holding(words_for(resolver, modules), code_only=True)
    return [file for file in files if any(load.module in modules for load in resolver.language.imports_of(file))]


def holding(resolver: Resolver, modules: Iterable[Symbol]) -> list[ParsedFile]:
    """The files that may have one of the modules as a value, and so can use a name in it without spelling it.

    A module with `export * from "./auth"` is as good as `auth` itself. After `export * as auth from "./auth"`, or any
    `import auth` in Python, whoever takes the name `auth` may have it too.
    """
    held = set(modules)
    names = {name for module in held for name in _attribute_names(resolver, module)}
    holders: dict[ParsedFile, None] = {}
    searched: set[str] = set()
    size = 0
    while size < len(held) + len(names):
        size = len(held) + len(names)
        searched |= words_for(resolver, held) | names
        for file in resolver.files_holding(searched, code_only=True):
            for load in resolver.language.imports_of(file):
                if not _gives_hold(file, load, held, names):
                    continue
                holders[file] = None
                if load.is_star and load.module in held:
                    held.add(file.module)
                if load.exported_as and load.module in held:
                    names.add(load.exported_as)
    return list(holders)


def _gives_hold(file: ParsedFile, load: Import, modules: set[Symbol], names: set[str]) -> bool:
    if load.module is None or not names.isdisjoint(load.names):
        return True
    if load.module in modules:
        return load.is_star or (load.holds_module and not _only_spells_members(file, load.namespace))
    # `import app`, and then `app.auth` by itself.
    return load.holds_module and any(_ends_a_path(file, name) for name in names)


def _only_spells_members(file: ParsedFile, namespace: str) -> bool:
    """After `import * as auth`, a file that only ever says `auth.name` is found by a search for the name."""
    text, width = file.text, len(namespace.encode())
    alone = (at for at in file.offsets(namespace) if not _SPELLED_MEMBER.match(text, at + width))
    lines = (text[text.rfind(b"\n", 0, at) + 1 : at] for at in alone)
    return bool(namespace) and all(map(_NO_CODE.fullmatch, lines))


@memoized
def _ends_a_path(file: ParsedFile, name: str) -> bool:
    text = file.text
    return any(text[at - 1 : at] == b"." and not _MEMBER.match(text, at + len(name)) for at in file.offsets(name))


_SPELLED_MEMBER = re.compile(rb"\s*\.(?!default\b)[\w$]")
# What stands before it on the line: its import, a comment, or the `auth.` of `auth.auth`.
_NO_CODE = re.compile(rb"import [^;]*|\s*(?://|/?\*+ )(?!.*\*/).*|.*[\w$]\.")
_MEMBER = re.compile(
    rb"\.(?!__dict__|__getattr|default\b)|[(<]|\s+import\b"
)  # or it is the source of `from a.b import c`


def _attribute_names(resolver: Resolver, module: Symbol) -> set[str]:
    """Without an export table, a module is an attribute of its package."""
    return set() if resolver.registration.has_export_table else words_for(resolver, [module])


def words_for(resolver: Resolver, modules: Iterable[Symbol]) -> set[str]:
    return {word for module in modules for word in resolver.language.module_words(resolver.project, module)}


def reading(resolver: Resolver, modules: Collection[Symbol], name: str) -> list[ParsedFile]:
    """The files that may read this name from one of the modules."""
    files = resolver.files_holding([name]) if modules else []
    words = words_for(resolver, modules)
    return [file for file in files if _may_read(resolver, file, modules, words, name)]


def _may_read(resolver: Resolver, file: ParsedFile, modules: Collection[Symbol], words: set[str], name: str) -> bool:
    imports = resolver.language.imports_of(file)
    if file.module in modules or not imports:
        return True
    for load in imports:
        takes_it = load.is_star or load.holds_module or name in load.names
        if load.module and takes_it and any(source in modules for source in _behind_stars(resolver, load.module)):
            return True
    # `patch("app.views.login")` imports nothing.
    paths = re.findall(rb"([\w-]+)[.:]" + re.escape(name.encode()), file.text)
    return any(word.decode() in words for word in paths)


@memoized
def _behind_stars(resolver: Resolver, module: Symbol) -> list[Symbol]:
    """The module, and those whose names it has by a star."""

    def starred(current: Symbol) -> list[Symbol]:
        file = resolver.file(current.module) if current.is_readable else None
        imports = resolver.language.imports_of(file) if file else []
        return [load.module for load in imports if load.is_star and load.module]

    return list(reachable([module], starred))


def taking(resolver: Resolver, name: str) -> list[ParsedFile]:
    """The files that may take this name from another module. Most that spell a common word only have a local."""
    return [file for file in resolver.files_holding([name], code_only=True) if _may_take(resolver, file, name)]


def _may_take(resolver: Resolver, file: ParsedFile, name: str) -> bool:
    imports = resolver.language.imports_of(file)
    if not imports or any(load.is_star or name in load.names for load in imports):
        return True  # a file with no imports may be a script, which shares the globals
    # As an attribute, a key, the end of a path, or an entry of a destructuring pattern.
    lead = rb"""[.:"'`{,]\s*""" if resolver.registration.has_export_table else rb"""[.:"']"""
    return re.search(lead + re.escape(name.encode()) + rb"(?![\w$])", file.text) is not None
