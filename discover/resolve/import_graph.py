"""Where a file's imports lead, told from a scan of its text and before any parse.

This, `name_sources` and `holders` only narrow down the files that the resolver is asked about. A test compares the
result with that of asking about all.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from discover.graphs import reachable
from discover.memo import memoized
from discover.model.bindings import Import
from discover.model.expressions import Attr, Expr, Manner, Value, attribute_path
from discover.resolve import spellings
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile


def importers(resolver: Resolver, modules: Collection[Symbol]) -> list[ParsedFile]:
    """The files that load one of the modules themselves."""
    files = resolver.files_holding(words_for(resolver, modules), code_only=True)
    return [file for file in files if any(load.module in modules for load in resolver.language.imports_of(file))]


def words_for(resolver: Resolver, modules: Iterable[Symbol]) -> set[str]:
    return {word for module in modules for word in resolver.language.module_words(resolver.project, module)}


def loaded(resolver: Resolver, file: ParsedFile, load: Import) -> list[Symbol]:
    """A checked-in build also stands for its source."""
    if load.module is None or not resolver.registration.has_export_table:
        return [load.module] if load.module else []
    value = resolver.language.load(resolver.snapshot, load.specifier, file.path, Manner.STATEMENT)
    return [load.module, *resolver.symbols(value)]


@memoized
def behind_stars(resolver: Resolver, module: Symbol) -> list[Symbol]:
    """The module, and those whose names it has by a star."""

    def starred(current: Symbol) -> list[Symbol]:
        file = resolver.file(current.module) if current.is_readable else None
        imports = resolver.language.imports_spelling(file, "*") if file else []
        return [load.module for load in imports if load.is_star and load.module]

    return list(reachable([module], starred))


def values_of(resolver: Resolver, file: ParsedFile, path: tuple[str, ...]) -> list[Value]:
    """What the file's imports make of `app.auth`."""
    head, *rest = path
    loads = resolver.language.imports_spelling(file, head)
    # `from app import auth` is listed twice: as a name that it takes, and as the module that this is.
    whole = {load.extent: load for load in loads if load.namespace == head}
    heads: list[Expr] = []
    for load in whole.values():
        heads += [load.namespace_value] if load.namespace_value else loaded(resolver, file, load)
    named = (load for load in loads if head in load.names and load.extent not in whole)
    heads += (Attr(load.module, head) for load in named if load.module)
    return [value for expr in heads for value in resolver.values(attribute_path(expr, rest))]


def is_only_imported(resolver: Resolver, file: ParsedFile, word: str) -> bool:
    """A variable or a parameter of that name would stand by itself where it is bound."""
    return not any(True for _ in _by_itself(resolver, file, word))


def is_read_whole(resolver: Resolver, file: ParsedFile, word: str) -> bool:
    return any(spellings.is_read(file, at, word) for at in _by_itself(resolver, file, word))


def as_value(resolver: Resolver, file: ParsedFile, word: str) -> Iterator[int]:
    """Where the word may be a module that an import has brought: not in `this.auth`, or `options.auth`."""
    yield from (at for at in _by_itself(resolver, file, word) if spellings.is_read(file, at, word))
    for at in spellings.whole_values(file, word):
        if any(values_of(resolver, file, path) for path in spellings.paths_before(file, [at])):
            yield at


def _by_itself(resolver: Resolver, file: ParsedFile, word: str) -> Iterator[int]:
    offsets = spellings.whole_values(file, word, extents(resolver.language.imports_spelling(file, word)))
    return (at for at in offsets if file.text[at - 1 : at] != b"." or file.text[at - 3 : at] == b"...")


def handles(resolver: Resolver, file: ParsedFile, load: Import) -> bool:
    """After `import * as auth`, a file that only ever says `auth.name` is found by a search for the name."""
    if load.is_star and not load.holds_module:
        return not resolver.registration.has_export_table and resolver.looks_up_own_names(file)
    if not load.holds_module or load.is_passed_on:
        return False
    if load.namespace_value or not load.namespace:  # `import app.auth` is about a path, and `require` has no name
        return not load.namespace
    return is_read_whole(resolver, file, load.namespace)


def extents(loads: Iterable[Import]) -> spellings.Spans:
    return tuple(sorted({load.extent for load in loads if load.extent[0] < load.extent[1]}))
