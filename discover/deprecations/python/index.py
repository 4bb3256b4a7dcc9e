"""The names that may be marked, from the text of the repository and of the packages that it imports."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from discover.deprecations.texts import files_below, texts_of
from discover.graphs import grouped
from discover.python import installed, modules
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile

_SUFFIXES = (".py", ".pyi")
_IMPORTED = re.compile(rb"\n(?:from|import) (\w+)")
_TOP_LEVEL = re.compile(rb"\n(?:def|class) (\w+)")
_RENAMED = re.compile(rb"deprecated as (\w+)")
_LINE = re.compile(
    rb"\n(?P<indent>[ \t]*+)(?:(?:async def|def|class) (?P<defined>\w+)|@(?P<decorator>[\w.]+)"
    rb"|(?P<targets>(?:\w+(?:: [^=\n]+)? = )+)?(?P<value>[\w.]++)(?P<call>\(|[ \t]*(?=[\r\n#])))"
)
_FIRST_INDENT = re.compile(rb":\r?\n([ \t]+)\S")
_QUOTED = re.compile(rb"""["'](\w+)["']""")
_TELLING = re.compile(rb"(?i)warn|deprecat")


def index(resolver: Resolver, files: Sequence[ParsedFile]) -> dict[str, list[str]]:
    own = resolver.files_holding(["warn", "eprecat"], code_only=True)
    packages = {top: _package(resolver, top) for top in imported_packages(resolver, files)}
    for top in sorted(_behind(packages) - packages.keys()):
        packages[top] = _package(resolver, top)
    groups = [{file.path: file.text for file in (*files, *own)}, *packages.values()]
    shared = {helper for texts in groups for helper in _helpers(texts)}
    named = [
        pair for texts in groups for pair in _marked(texts, shared if texts is groups[0] else set(_helpers(texts)))
    ]
    return grouped(dict.fromkeys([*named, *_served(resolver, files)]))


def imported_packages(resolver: Resolver, files: Iterable[ParsedFile]) -> list[str]:
    loads = (load for file in files for load in resolver.language.imports_of(file))
    return sorted({load.module.module for load in loads if load.module and load.module.is_outside})


def _package(resolver: Resolver, top: str) -> dict[str, bytes]:
    """Its stubs and its code."""
    module = installed.module_named(resolver.project, top)
    code = module and installed.implementation(resolver.project, module)
    paths = {own.module for own in (module, code) if own}
    folders = {os.path.dirname(path) for path in paths if path.endswith(("/", "/__init__.py", "/__init__.pyi"))}
    return texts_of(sorted(paths.union(*(files_below(folder, _SUFFIXES) for folder in folders))))


def _behind(packages: Mapping[str, Mapping[str, bytes]]) -> set[str]:
    """What the packages' topmost modules import: FastAPI hands out Starlette's classes."""
    fronts = (
        text
        for top, texts in packages.items()
        for path, text in texts.items()
        if os.path.basename(os.path.dirname(path)) == top and not installed.is_standard(top)
    )
    imported = {name.decode() for text in fronts for name in _IMPORTED.findall(text)}
    return {top for top in imported if not installed.is_standard(top)}


def _helpers(texts: Mapping[str, bytes]) -> Iterator[bytes]:
    """The decorators and functions that may warn on another's behalf, whatever they are called."""
    for path, text in texts.items():
        yield from _RENAMED.findall(text)
        is_about_it = "deprecat" in os.path.basename(path)
        parts = _TOP_LEVEL.split(b"\n" + text) if is_about_it or b"warn(" in text else []
        for name, body in zip(parts[1::2], parts[2::2], strict=True):
            is_for_others = b"stacklevel=3" in body or (b"*args" in body and b"  def " in body)
            if is_about_it or (b"warn(" in body and is_for_others):
                yield name


def _marked(texts: Mapping[str, bytes], helpers: set[bytes]) -> Iterator[tuple[str, str]]:
    signs = (b"warn", b"eprecat", *(b"@" + helper for helper in helpers), *(own for own in helpers if own[:1] == b"_"))
    for path, text in texts.items():
        if any(sign in text for sign in signs):
            names = set(_names_in(b"\n" + text, helpers))
            if b"def __getattr__(name" in text or b"\ndef __getattr__" in text:
                names.update(_QUOTED.findall(text))
            yield from ((name.decode(), path) for name in sorted(names) if not name.startswith(b"__"))


def _names_in(text: bytes, helpers: set[bytes]) -> Iterator[bytes]:
    """Each function or class that has such a decorator, or such a call at the top of its body; and their aliases."""
    first = _FIRST_INDENT.search(text)
    step = max(len(first[1]) if first else 0, 4)
    around: list[tuple[int, bytes]] = []
    names: set[bytes] = set()
    is_decorated = False
    for line in _LINE.finditer(text):
        indent = len(line["indent"])
        if line["defined"]:
            around = [*(outer for outer in around if outer[0] < indent), (indent, line["defined"])]
            names.update([line["defined"]] if is_decorated else [])
            names.update([_owner(around)] if is_decorated else [])
            is_decorated = False
            continue
        word = line["decorator"] or line["value"]
        last = word.rpartition(b".")[2]
        is_telling = last in helpers or _TELLING.search(word) is not None
        if line["decorator"]:
            is_decorated |= is_telling
        elif line["targets"]:
            if is_telling if line["call"] == b"(" else last in names:
                names.update(re.findall(rb"(\w+)(?:: [^=]+)? = ", line["targets"]))
        elif is_telling and line["call"] == b"(":
            outer = [outer for outer in around if outer[0] < indent]
            names.update([_owner(outer)] if outer and indent - outer[-1][0] <= step else [])
    return iter(names)


def _owner(around: Sequence[tuple[int, bytes]]) -> bytes:
    """A class is called by way of its constructor."""
    is_constructor = around[-1][1] in (b"__init__", b"__new__") and len(around) > 1
    return around[-2 if is_constructor else -1][1]


def _served(resolver: Resolver, files: Sequence[ParsedFile]) -> Iterator[tuple[str, str]]:
    """A module's `__getattr__` may warn of names that it never spells, so those are taken from who imports it."""
    for file in files:
        for load in resolver.language.imports_of(file):
            module = load.module and readable(resolver, load.module)
            source = resolver.snapshot.source(module.module) if module else None
            if source and b"def __getattr__" in source.text and _TELLING.search(source.text):
                local = re.escape((load.exported_as or load.specifier).rpartition(".")[2]).encode()
                members = re.findall(rb"\b%b\.(\w+)" % local, file.text) if load.holds_module else []
                yield from ((name, source.path) for name in (*load.names, *map(bytes.decode, members)))


def readable(resolver: Resolver, module: Symbol) -> Symbol | None:
    """The code of a module that the repository imports."""
    if not module.is_outside:
        return module if module.is_readable else None
    found = installed.module_named(resolver.project, modules.name_of(resolver.project, module))
    return found and installed.implementation(resolver.project, found)
