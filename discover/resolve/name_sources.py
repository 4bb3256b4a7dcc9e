"""The modules from which a file may take a name that it spells."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from discover.graphs import grouped, reachable
from discover.memo import memoized
from discover.model.bindings import Import
from discover.model.expressions import Instance
from discover.resolve import spellings
from discover.resolve.import_graph import (
    behind_stars,
    extents,
    handles,
    is_only_imported,
    loaded,
    values_of,
    words_for,
)
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import Form, ParsedFile
from discover.workspace.generated import is_built_bundle


class Sources(NamedTuple):
    """Where a file may take a name from."""

    modules: frozenset[Symbol] = frozenset()
    is_open: bool = False  # it may come from elsewhere too, and only a parse can tell
    is_loose: bool = False  # it stands in a string, or is taken from an object that no import shows


class Takers(NamedTuple):
    """The files that spell a name, by where they may take it from."""

    by_module: dict[Symbol, list[ParsedFile]]  # each is also under its own module
    open: list[ParsedFile]
    loose: list[ParsedFile]
    from_libraries: list[ParsedFile]


@memoized
def takers(resolver: Resolver, name: str) -> Takers:
    sources = {file: sources_in(resolver, file, name) for file in spelling(resolver, name)}
    return Takers(
        by_module=grouped((module, file) for file, own in sources.items() for module in (file.module, *own.modules)),
        open=[file for file, own in sources.items() if own.is_open],
        loose=[file for file, own in sources.items() if own.is_loose],
        from_libraries=[file for file, own in sources.items() if not all(one.is_editable for one in own.modules)],
    )


@memoized
def faking(resolver: Resolver, name: str, module_words: frozenset[str]) -> list[ParsedFile]:
    """What a test puts in a module's place may have the name as a key."""
    words = sorted((word.encode() for word in module_words), key=len)  # a short one is soon found
    naming = (file for file in spelling(resolver, name) if any(word in file.text for word in words))
    return list(filter(resolver.may_have_doubles, naming))


@memoized
def spelling(resolver: Resolver, name: str) -> list[ParsedFile]:
    return [file for file in resolver.files_holding([name]) if file.offsets(name)]


def sources_in(resolver: Resolver, file: ParsedFile, name: str) -> Sources:
    loads = resolver.language.imports_spelling(file, name)
    paths = spellings.receivers(file, name, extents(loads), resolver.registration.has_export_table)
    is_open = file.form is not Form.MODULE
    if not (loads or paths):
        return Sources(is_open=is_open)
    taking = [load for load in loads if load.is_star or name in load.names or _declares(load)]
    taking += (load for load in loads if paths and load.holds_module and not load.namespace)  # `require("./auth").old`
    modules = [module for load in taking for module in loaded(resolver, file, load)]
    is_open |= not all(load.module and (load.is_star or shows(resolver, load.module, name)) for load in taking)
    is_loose = False
    for path in paths:
        values = values_of(resolver, file, path) if path else []
        modules += (value for value in values if isinstance(value, Symbol) and not _is_definition(value))
        is_loose |= not (path and values and is_only_imported(resolver, file, path[0]))
        is_loose |= not all(isinstance(value, Symbol | Instance) for value in values)
    behind = frozenset(source for module in modules for source in behind_stars(resolver, module))
    is_open |= any(source.is_missing or _is_unparsed(resolver, source) for source in behind)
    return Sources(behind, is_open, is_loose)


def _is_unparsed(resolver: Resolver, module: Symbol) -> bool:
    source = resolver.snapshot.source(module.module) if module.is_editable and module.module.endswith("js") else None
    return source is not None and is_built_bundle(source)


def _declares(load: Import) -> bool:
    """`declare module "./auth"` takes nothing, and may add to what is there."""
    return not (load.names or load.holds_module)


def _is_definition(symbol: Symbol) -> bool:
    return symbol.is_editable and bool(symbol.path)


@memoized
def shows(resolver: Resolver, module: Symbol, name: str) -> bool:
    """A name that its module does not show may be put there at run time, from anywhere."""
    binding = re.compile(rb"(?m)(?:\b(?:def|class|import|as)\s+|^\s*|, *)" + re.escape(name.encode()) + rb"\b")
    files = (resolver.file(source.module) if source.is_editable else None for source in behind_stars(resolver, module))
    return resolver.registration.has_export_table or any(
        file is None or any(binding.search(file.text, max(at - 20, 0), at + len(name) + 4) for at in file.offsets(name))
        for file in files
    )


def reading(resolver: Resolver, modules: Collection[Symbol], name: str) -> list[ParsedFile]:
    """The files that may read this name from one of the modules."""
    if not modules:
        return []
    own, words = takers(resolver, name), [word.encode() for word in words_for(resolver, modules)]
    is_any_loose = resolver.registration.loads_by_any_string
    named = {file for file in (*own.open, *own.loose) if any(word in file.text for word in words)}
    loose = (file for file in named.intersection(own.loose) if is_any_loose or may_be_on(resolver, file, name, modules))
    importing = (file for module in modules for file in own.by_module.get(module, ()))
    return sorted({*importing, *named.intersection(own.open), *loose}, key=lambda file: file.path)


def may_be_on(resolver: Resolver, file: ParsedFile, name: str, modules: Collection[Symbol]) -> bool:
    """Whether a loose name may be taken from a module that the file loads itself, or names in a path."""
    own = (load for load in resolver.language.imports_of(file) if load.module in modules)
    paths = (f"{word}{joint}{name}".encode() for word in words_for(resolver, modules) for joint in ".:")
    return any(handles(resolver, file, load) for load in own) or any(path in file.text for path in paths)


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

    def behind(current: Symbol) -> list[ParsedFile]:
        files = (resolver.file(own.module) for own in behind_stars(resolver, current) if own.is_editable)
        return [file for file in files if file and file.offsets(name)]

    def earlier(file: ParsedFile) -> Iterator[ParsedFile]:
        loads = resolver.language.imports_spelling(file, name)
        return (other for load in loads if load.module and name in load.names for other in behind(load.module))

    has_patterns = resolver.registration.has_export_table
    return any(spellings.may_be_given(file, name, has_patterns) for file in reachable(behind(module), earlier))
