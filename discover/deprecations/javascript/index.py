"""The names that may be marked, from the text of the repository and of the packages that it imports."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from discover.deprecations.texts import files_below, texts_of
from discover.graphs import grouped, unique
from discover.javascript.resolution import installed
from discover.javascript.resolution.paths import split_package
from discover.resolve.resolver import Resolver
from discover.syntax.parsed_file import ParsedFile

_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")
_CODE = (".js", ".mjs", ".cjs", ".ts", ".tsx")
_MARKED = re.compile(rb"@deprecated\b(?s:.*?)\*/(?:\s|//.*|/\*(?s:.*?)\*/|@[\w.]+(?:\(.*\))?)*+(?=([^\n]{0,200}))")
_HEAD = re.compile(rb"[^(<=:;]*")
_WORD = re.compile(rb"[A-Za-z_$][\w$]*")
_FROM_PACKAGE = re.compile(rb"""\bfrom\s*["']([@\w][^"'\n]*)["']""")
_KEYWORDS = frozenset(
    b"export declare default const let var function class interface enum namespace abstract async static readonly"
    b" public protected private as from extends implements exports module prototype this".split()
)


def index(resolver: Resolver, files: Sequence[ParsedFile]) -> dict[str, list[str]]:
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
    texts |= texts_of(module.module for module in code if module)
    return grouped(unique((name, path) for path, text in texts.items() for name in _names_in(text)))


def specifiers(resolver: Resolver, files: Iterable[ParsedFile]) -> list[str]:
    loads = (load for file in files for load in resolver.language.imports_of(file))
    return sorted({load.module.module for load in loads if load.module and load.module.is_outside})


def _folder_of(path: str) -> str:
    """A linked package is outside node_modules."""
    above, inside, rest = path.rpartition("/node_modules/")
    return f"{above}{inside}{split_package(rest)[0]}" if inside else os.path.dirname(path)


def _package(folder: str) -> dict[str, bytes]:
    paths = list(files_below(folder, _CODE + _DECLARATIONS))
    return texts_of([path for path in paths if path.endswith(_DECLARATIONS)] or paths)


def _taken(text: bytes) -> set[str]:
    return {name.decode(errors="replace") for name in _FROM_PACKAGE.findall(text)}


def _names_in(text: bytes) -> Iterator[str]:
    for line in _MARKED.findall(text) if b"@deprecated" in text else ():
        head = _HEAD.match(line)
        words = [word for word in _WORD.findall(head[0] if head else b"") if word not in _KEYWORDS]
        # `type` and `get` begin a declaration, and are a member's name where they stand alone.
        named = words[1:] if len(words) > 1 and words[0] in (b"type", b"get", b"set") else words
        yield from (word.decode() for word in named[:3])
