"""Who can get at a module or at a name in it, told from the imports and before any parse.

All of it only narrows down the files that the resolver is asked about. A test compares it with asking about all.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from discover.graphs import reachable
from discover.memo import memoized
from discover.model.bindings import Import
from discover.model.expressions import Attr, Expr, Instance, Manner, Value, attribute_path
from discover.resolve import spellings
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import Form, ParsedFile

Holders: TypeAlias = dict[ParsedFile, set[str]]  # each with its names for the module; "" where an import has none

_REST_OF_SPECIFIER = re.compile(rb"""(?:\.[cm]?[jt]sx?|/index[.\w]*)?["'`]""")


def importers(resolver: Resolver, modules: Collection[Symbol]) -> list[ParsedFile]:
    """The files that load one of the modules themselves."""
    files = resolver.files_holding(words_for(resolver, modules), code_only=True)
    return [file for file in files if any(load.module in modules for load in resolver.language.imports_of(file))]


def words_for(resolver: Resolver, modules: Iterable[Symbol]) -> set[str]:
    return {word for module in modules for word in resolver.language.module_words(resolver.project, module)}


# A name in a module


class Sources(NamedTuple):
    """Where a file may take a name from."""

    modules: frozenset[Symbol] = frozenset()
    is_open: bool = False  # it may come from elsewhere too, and only a parse can tell
    is_loose: bool = False  # it stands in a string, or is taken from an object that no import shows


@memoized
def sources(resolver: Resolver, name: str) -> dict[ParsedFile, Sources]:
    """For each file that spells the name."""
    return {file: sources_in(resolver, file, name) for file in resolver.files_holding([name]) if file.offsets(name)}


def sources_in(resolver: Resolver, file: ParsedFile, name: str) -> Sources:
    loads = resolver.language.imports_spelling(file, name)
    paths = spellings.receivers(file, name, _extents(loads), resolver.registration.has_export_table)
    is_open = file.form is not Form.MODULE
    if not (loads or paths):
        return Sources(is_open=is_open)
    taking = [load for load in loads if load.is_star or name in load.names or _declares(load)]
    taking += (load for load in loads if paths and load.holds_module and not load.namespace)  # `require("./auth").old`
    modules = [module for load in taking for module in _loaded(resolver, file, load)]
    is_open |= not all(load.module and (load.is_star or shows(resolver, load.module, name)) for load in taking)
    is_loose = False
    for path in paths:
        values = _values_of(resolver, file, path) if path else []
        modules += (value for value in values if isinstance(value, Symbol) and not _is_definition(value))
        is_loose |= not (path and values and _is_only_imported(resolver, file, path[0]))
        is_loose |= not all(isinstance(value, Symbol | Instance) for value in values)
    behind = frozenset(source for module in modules for source in _behind_stars(resolver, module))
    return Sources(behind, is_open or any(source.is_missing for source in behind), is_loose)


def _loaded(resolver: Resolver, file: ParsedFile, load: Import) -> list[Symbol]:
    """A checked-in build also stands for its source."""
    if load.module is None or not resolver.registration.has_export_table:
        return [load.module] if load.module else []
    loaded = resolver.language.load(resolver.snapshot, load.specifier, file.path, Manner.STATEMENT)
    return [load.module, *resolver.symbols(loaded)]


def _declares(load: Import) -> bool:
    """`declare module "./auth"` takes nothing, and may add to what is there."""
    return not (load.names or load.holds_module)


def _is_definition(symbol: Symbol) -> bool:
    return symbol.is_editable and bool(symbol.path)


def _values_of(resolver: Resolver, file: ParsedFile, path: tuple[str, ...]) -> list[Value]:
    """What the file's imports make of `app.auth`."""
    head, *rest = path
    loads = resolver.language.imports_spelling(file, head)
    # `from app import auth` is listed twice: as a name that it takes, and as the module that this is.
    whole = {load.extent: load for load in loads if load.namespace == head}
    heads: list[Expr] = []
    for load in whole.values():
        heads += [load.namespace_value] if load.namespace_value else _loaded(resolver, file, load)
    named = (load for load in loads if head in load.names and load.extent not in whole)
    heads += (Attr(load.module, head) for load in named if load.module)
    return [value for expr in heads for value in resolver.values(attribute_path(expr, rest))]


def _is_only_imported(resolver: Resolver, file: ParsedFile, word: str) -> bool:
    """A variable or a parameter of that name would stand by itself where it is bound."""
    return not any(True for _ in _by_itself(resolver, file, word))


def _is_read_whole(resolver: Resolver, file: ParsedFile, word: str) -> bool:
    return any(spellings.is_read(file, at, word) for at in _by_itself(resolver, file, word))


def _by_itself(resolver: Resolver, file: ParsedFile, word: str) -> Iterator[int]:
    offsets = spellings.whole_values(file, word, _extents(resolver.language.imports_spelling(file, word)))
    return (at for at in offsets if file.text[at - 1 : at] != b"." or file.text[at - 3 : at] == b"...")


@memoized
def shows(resolver: Resolver, module: Symbol, name: str) -> bool:
    """A name that its module does not show may be put there at run time, from anywhere."""
    binding = re.compile(rb"(?m)(?:\b(?:def|class|import|as)\s+|^\s*|, *)" + re.escape(name.encode()) + rb"\b")
    files = (resolver.file(source.module) if source.is_editable else None for source in _behind_stars(resolver, module))
    return resolver.registration.has_export_table or any(
        file is None or any(binding.search(file.text, max(at - 20, 0), at + len(name) + 4) for at in file.offsets(name))
        for file in files
    )


@memoized
def _behind_stars(resolver: Resolver, module: Symbol) -> list[Symbol]:
    """The module, and those whose names it has by a star."""

    def starred(current: Symbol) -> list[Symbol]:
        file = resolver.file(current.module) if current.is_readable else None
        imports = resolver.language.imports_spelling(file, "*") if file else []
        return [load.module for load in imports if load.is_star and load.module]

    return list(reachable([module], starred))


def defines_function(resolver: Resolver, module: Symbol, name: str) -> bool:
    """Whether the module plainly defines a function of this name, and shares it only through imports."""
    file = resolver.file(module.module) if module.is_editable else None
    head = rb"(?m)^(?:(?:async )?def|export (?:async )?function) " + re.escape(name.encode()) + rb"\b"
    return (
        file is not None
        and re.search(head, file.text) is not None
        and sources_in(resolver, file, name).modules == frozenset()
    )


def may_be_alias(resolver: Resolver, module: Symbol, name: str) -> bool:
    """Whether the module's name may stand for something that is called otherwise."""

    def spelling(current: Symbol) -> list[ParsedFile]:
        files = (resolver.file(own.module) for own in _behind_stars(resolver, current) if own.is_editable)
        return [file for file in files if file and file.offsets(name)]

    def earlier(file: ParsedFile) -> Iterator[ParsedFile]:
        loads = resolver.language.imports_spelling(file, name)
        return (other for load in loads if load.module and name in load.names for other in spelling(load.module))

    return any(spellings.may_be_given(file, name) for file in reachable(spelling(module), earlier))


def reading(resolver: Resolver, modules: Collection[Symbol], name: str) -> list[ParsedFile]:
    """The files that may read this name from one of the modules."""
    words = [word.encode() for word in words_for(resolver, modules)]

    def may_read(file: ParsedFile, own: Sources) -> bool:
        if file.module in modules or not own.modules.isdisjoint(modules):
            return True
        if not (own.is_open or own.is_loose) or not any(word in file.text for word in words):
            return False
        return own.is_open or not resolver.registration.loaders or may_be_on(resolver, file, name, modules)

    return [file for file, own in sources(resolver, name).items() if may_read(file, own)] if modules else []


# A module as a value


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
            if load.module in held:
                passing.update([file.module] if load.exported_as or is_attribute else [])
                names.update(filter(None, [load.exported_as]))
                held.update([file.module] if load.is_star and has_name(file.module) else [])
            if load.module in held and _handles(resolver, file, load):
                holders.setdefault(file, set()).add(load.namespace)
            if load.module is None and _ends_string(file, words):  # `import_module(f"{package}.auth")`
                holders.setdefault(file, set())
    for name in sorted(names):
        for file, owners in _whole_reads(resolver, name).items():
            if not owners.isdisjoint(passing):
                holders.setdefault(file, set()).add(name)
    return holders


def may_be_on(resolver: Resolver, file: ParsedFile, name: str, modules: Collection[Symbol]) -> bool:
    """Whether a loose name may be taken from a module that the file loads itself, or names in a path."""
    own = (load for load in resolver.language.imports_of(file) if load.module in modules)
    paths = (f"{word}{joint}{name}".encode() for word in words_for(resolver, modules) for joint in ".:")
    return any(_handles(resolver, file, load) for load in own) or any(path in file.text for path in paths)


@memoized
def loads_by_computed_name(resolver: Resolver) -> bool:
    """Then a function anywhere may return any module."""
    files = resolver.files_holding(resolver.registration.loaders, code_only=True)
    return any(load.module is None for file in files for load in resolver.language.imports_spelling(file, "*"))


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


def _handles(resolver: Resolver, file: ParsedFile, load: Import) -> bool:
    """After `import * as auth`, a file that only ever says `auth.name` is found by a search for the name."""
    if load.is_star and not load.holds_module:
        return not resolver.registration.has_export_table and resolver.looks_up_own_names(file)
    if not load.holds_module or load.is_passed_on:
        return False
    if load.namespace_value or not load.namespace:  # `import app.auth` is about a path, and `require` has no name
        return not load.namespace
    return _is_read_whole(resolver, file, load.namespace)


@memoized
def _whole_reads(resolver: Resolver, name: str) -> dict[ParsedFile, set[Symbol]]:
    """The modules from which each file takes the name as a value: `from app.views import auth`, or `app.auth`."""
    files = (file for file in resolver.files_holding([name], code_only=True) if _stands_alone(file, name))
    return {
        file: {source for owner in _owners(resolver, file, name) for source in _behind_stars(resolver, owner)}
        for file in files
    }


def _owners(resolver: Resolver, file: ParsedFile, name: str) -> Iterator[Symbol]:
    loads = resolver.language.imports_spelling(file, name)
    # `from app import auth as a` loads the module itself, which is told without this.
    submodules = {load.extent for load in loads if load.namespace and file.text[slice(*load.span)] == name.encode()}
    if _is_read_whole(resolver, file, name):
        taking = (load for load in loads if load.is_star or (name in load.names and load.extent not in submodules))
        yield from (load.module for load in taking if load.module)
    for path in spellings.paths_before(file, spellings.whole_values(file, name, _extents(loads))):
        yield from (value for value in _values_of(resolver, file, path) if isinstance(value, Symbol))


def _extents(loads: Iterable[Import]) -> spellings.Spans:
    return tuple(load.extent for load in loads)
