"""The files that have a module as a value, and so can use a name in it without spelling that."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from discover.memo import memoized
from discover.model.bindings import Import
from discover.model.expressions import Manner
from discover.regexes import regex
from discover.resolve import spellings
from discover.resolve.import_graph import (
    behind_stars,
    extents,
    handles,
    is_read_whole,
    values_of,
    words_for,
)
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile

Holders: TypeAlias = dict[ParsedFile, set[str]]  # each with its names for the module; "" where an import has none

_REST_OF_SPECIFIER = regex(rb"""(?:\.[cm]?[jt]sx?|/index[.\w]*)?["'`]""")


def holding(resolver: Resolver, modules: Iterable[Symbol], has_name: Callable[[Symbol], bool]) -> Holders:
    """The files that may use a name in one of the modules without spelling it.

    A module with `export * from "./auth"` is as good as `auth` itself, if it `has_name`. After
    `export * as auth from "./auth"`, or any `import auth` in Python, whoever takes the name `auth` may have it too.
    """
    held = set(modules)
    names: set[str] = set()
    passing: set[Symbol] = set()  # the modules that have one of them under one of the names
    holders: Holders = {}
    is_attribute = not resolver.registration.has_export_table  # of its package, and of whoever imports it
    size = 0
    while size < len(held) + len(names):
        size = len(held) + len(names)
        words = words_for(resolver, held)
        if is_attribute:
            names |= words
            passing.update(package for module in held for package in _packages_of(resolver, module))
        resolver.snapshot.repository.holding(words | names, resolver.registration.suffixes)  # one search for them all
        for file, load in (pair for word in sorted(words | names) for pair in _loads(resolver, word)):
            if load.module is None and _ends_string(file, words):  # `import_module(f"{package}.auth")`
                holders.setdefault(file, set())
            if load.module not in held:
                continue
            if load.exported_as:
                names.add(load.exported_as)
            if load.exported_as or is_attribute:
                passing.add(file.module)
            if load.is_star and has_name(file.module):
                held.add(file.module)
            if handles(resolver, file, load):
                holders.setdefault(file, set()).add(load.namespace)
    for name in sorted(names):
        for file, owners in _whole_reads(resolver, name).items():
            if not owners.isdisjoint(passing):
                holders.setdefault(file, set()).add(name)
    return holders


def _ends_string(file: ParsedFile, words: Iterable[str]) -> bool:
    ends = (at + len(word.encode()) for word in words for at in file.offsets(word))
    return any(_REST_OF_SPECIFIER.match(file.text, end) for end in ends)


def _packages_of(resolver: Resolver, module: Symbol) -> list[Symbol]:
    if not module.is_readable:
        return [module.parent]
    loads = (resolver.language.load(resolver.snapshot, dots, module.module, Manner.STATEMENT) for dots in (".", ".."))
    return [package for load in loads for package in resolver.symbols(load)]


@memoized
def _loads(resolver: Resolver, word: str) -> list[tuple[ParsedFile, Import]]:
    files = resolver.files_holding([word], code_only=True)
    # Most Python files that spell `helpers` only say `from app.helpers import x`, or have it in their prose.
    files = files if resolver.registration.has_export_table else [file for file in files if _stands_alone(file, word)]
    return [(file, load) for file in files for load in resolver.language.imports_spelling(file, word)]


@memoized
def _stands_alone(file: ParsedFile, word: str) -> bool:
    return any(True for _ in spellings.whole_values(file, word))


@memoized
def _whole_reads(resolver: Resolver, name: str) -> dict[ParsedFile, set[Symbol]]:
    """The modules from which each file takes the name as a value: `from app.views import auth`, or `app.auth`."""
    files = (file for file in resolver.files_holding([name], code_only=True) if _stands_alone(file, name))
    return {
        file: {source for owner in _owners(resolver, file, name) for source in behind_stars(resolver, owner)}
        for file in files
    }


def _owners(resolver: Resolver, file: ParsedFile, name: str) -> Iterator[Symbol]:
    loads = resolver.language.imports_spelling(file, name)
    # `from app import auth as a` loads the module itself, which is told without this.
    submodules = {load.extent for load in loads if load.namespace and file.text[slice(*load.span)] == name.encode()}
    taking = [load for load in loads if load.is_star or (name in load.names and load.extent not in submodules)]
    if taking and is_read_whole(resolver, file, name):
        yield from (load.module for load in taking if load.module)
    for path in spellings.paths_before(file, spellings.whole_values(file, name, extents(loads))):
        yield from (value for value in values_of(resolver, file, path) if isinstance(value, Symbol))
