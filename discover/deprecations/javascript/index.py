"""The names that may be marked, from the text of the repository and of the packages that it imports."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress

from discover.deprecations.texts import files_below, texts_of
from discover.errors import BeyondLimit
from discover.graphs import unique
from discover.javascript.resolution import installed
from discover.javascript.resolution.packages import BUILTINS
from discover.javascript.resolution.paths import TYPINGS, split_package
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol, library_module
from discover.syntax.parsed_file import ParsedFile

_CODE = (".js", ".mjs", ".cjs", ".ts", ".tsx")
_MARKED = re.compile(rb"@deprecated\b(?s:.*?)\*/(?:\s|//.*|/\*(?s:.*?)\*/|@[\w.]+(?:\(.*\))?)*+(?=([^\n(<=:;]{0,200}))")
_WORD = re.compile(rb"[A-Za-z_$][\w$]*")
_FROM_PACKAGE = re.compile(rb"""\bfrom\s*["']([@\w][^"'\n]*)["']""")
_KEYWORDS = frozenset(
    b"export declare default const let var function class interface enum namespace abstract async static readonly"
    b" public protected private as from extends implements exports module prototype this".split()
)


def index(resolver: Resolver, files: Sequence[ParsedFile], spelled: Collection[bytes]) -> Iterator[Symbol]:
    texts = {file.path: file.text for file in resolver.files_holding(["@deprecated"], code_only=True)}
    entries = [
        module.module
        for name in specifiers(resolver, files)
        if (module := installed.module_named(resolver.project, name))
    ]
    packages = unique(map(_folder_of, entries))
    for folder in packages:
        texts |= _package(folder)
    # A package hands out what it takes from others.
    taken = {(name, _folder_of(path)): path for path in texts if os.path.isabs(path) for name in _taken(texts[path])}
    behind = (installed.locate(resolver.project, name, path) for (name, _), path in taken.items())
    for folder in unique(_folder_of(module.module) for module in behind if module.is_library):
        texts |= {} if folder in packages else _package(folder)
    code = (installed.entry_code(resolver.project, name) for name in specifiers(resolver, files))
    node = (of_node(resolver, name) for name in specifiers(resolver, files))
    texts |= texts_of(module.module for module in (*code, *node) if module)
    holding = (path for path, text in texts.items() if any(word[0] in spelled for word in _marked_words(text)))
    marked = [own for file in map(resolver.file, holding) if file for own in _declared(resolver, file, spelled)]
    # The code repeats the marks of its declarations, and they are one API.
    declared = {(_folder_of(own.module), own.path) for own in marked if own.module.endswith(TYPINGS)}
    for symbol in marked:
        is_code = symbol.is_library and not symbol.module.endswith(TYPINGS)
        yield from [] if is_code and (_folder_of(symbol.module), symbol.path) in declared else [symbol]


def _declared(resolver: Resolver, file: ParsedFile, spelled: Collection[bytes]) -> Iterator[Symbol]:
    with suppress(BeyondLimit):
        for word in (word for word in _marked_words(file.text) if word[0] in spelled):
            parts = resolver.language.occurrence(file, *word.span()).parts
            yield from (symbol for part in parts for symbol in (part.binds, part.assigned_to) if symbol)


def specifiers(resolver: Resolver, files: Iterable[ParsedFile]) -> list[str]:
    loads = (load for file in files for load in resolver.language.imports_of(file))
    return sorted({load.module.module for load in loads if load.module and load.module.is_outside})


def of_node(resolver: Resolver, specifier: str) -> Symbol | None:
    """The declarations of one of Node's own modules, which the resolver does not read."""
    name = specifier.removeprefix("node:")
    typings = installed.module_named(resolver.project, "node") if split_package(name)[0] in BUILTINS else None
    path = f"{os.path.dirname(typings.module)}/{name}.d.ts" if typings else ""
    return library_module(path) if os.path.isfile(path) else None


def _folder_of(path: str) -> str:
    """A linked package is outside node_modules."""
    above, inside, rest = path.rpartition("/node_modules/")
    return f"{above}{inside}{split_package(rest)[0]}" if inside else os.path.dirname(path)


def _package(folder: str) -> dict[str, bytes]:
    paths = list(files_below(folder, _CODE + TYPINGS))
    return texts_of([path for path in paths if path.endswith(TYPINGS)] or paths)


def library_files(resolver: Resolver, symbol: Symbol) -> dict[str, bytes]:
    return _package(_folder_of(symbol.module))


def _taken(text: bytes) -> set[str]:
    return {name.decode(errors="replace") for name in _FROM_PACKAGE.findall(text)}


def _marked_words(text: bytes) -> Iterator[re.Match[bytes]]:
    """Those of the line after each marked comment, as far as they can be the name that it declares."""
    for line in _MARKED.finditer(text) if b"@deprecated" in text else ():
        yield from (word for word in _WORD.finditer(text, *line.span(1)) if word[0] not in _KEYWORDS)
