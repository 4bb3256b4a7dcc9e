"""The names that may be marked, from the text of the repository and of the packages that it imports."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import TypeAlias

from discover.deprecations.texts import files_below, texts_of
from discover.memo import memoized
from discover.python import installed, modules
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile

Names: TypeAlias = tuple[bytes, ...]  # a name, behind those of the classes around it

# The language calls these itself, and they are spelled in every other class. `__fields__` is an attribute like any.
_PROTOCOLS = {name.encode() for name in (*dir(list), "__getattr__", "__call__", "__enter__") if name.startswith("__")}
_SUFFIXES = (".py", ".pyi")
_IMPORTED = re.compile(rb"\n(?:from|import) (\w+)")
_TOP_LEVEL = re.compile(rb"\n(?:def|class) (\w+)")
_RENAMED = re.compile(rb"deprecated as (\w+)")
_LINE = re.compile(
    rb"\n(?P<indent>[ \t]*+)(?:(?P<block>if sys\.|(?<=\n)(?:if|try|with)\b)"
    rb"|(?:async def|def|class) (?P<defined>\w+)|@(?P<decorator>[\w.]+)"
    rb"|(?P<targets>(?:\w+(?:: [^=\n]+)? = )+)?(?:property\((?=\w+[,)]))?"
    rb"(?P<value>[\w.]++)(?P<call>\(|[,)]|[ \t]*(?=[\r\n#])))"
)
_DECORATOR = re.compile(rb"@(\w+)")
_FIRST_INDENT = re.compile(rb":\r?\n([ \t]+)\S")
_TARGET = re.compile(rb"(\w+)(?:: [^=]+)? = ")
_MEMBER = re.compile(rb"\.(\w+)")
_DEFINED = re.compile(rb"""(?:def |attr\([^"'\n]*["'])(\w+)""")
_HOOK = re.compile(rb"def __getattr__\((?!self|cls)")
_QUOTED = re.compile(rb"""["'](\w+)["']""")
_TELLING = re.compile(rb"(?i)warn|deprecat")


def index(resolver: Resolver, files: Sequence[ParsedFile], spelled: Collection[bytes]) -> Iterator[Symbol]:
    own = resolver.files_holding(["warn", "eprecat"], code_only=True)
    packages = {top: _package(resolver, top) for top in imported_packages(resolver, files)}
    for top in sorted(_behind(packages) - packages.keys()):
        packages[top] = _package(resolver, top)
    groups = [{file.path: file.text for file in (*files, *own)}, *packages.values()]
    helpers = [set(_helpers(texts)) for texts in groups]
    helpers[0].update(*helpers)  # the repository may use any package's
    members = {name for file in files for name in (*_MEMBER.findall(file.text), *_DEFINED.findall(file.text))}
    loads = [load for file in files for load in resolver.language.imports_of(file)]
    imported = {name.encode() for load in loads for name in load.names}
    starred = (packages.get(load.module.module) for load in loads if load.is_star and load.module)
    needing_no_import = {id(texts) for texts in (groups[0], *starred)}
    for texts, own_helpers in zip(groups, helpers, strict=True):
        for path, names in _marked(texts, own_helpers):
            is_within_reach = len(names) == 1 and (names[0] in imported or id(texts) in needing_no_import)
            if names[-1] in spelled and (names[-1] in members or is_within_reach):
                yield modules.module_of(resolver.project, path).child(*map(bytes.decode, names))
    yield from _served(resolver, files)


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


def library_files(resolver: Resolver, symbol: Symbol) -> dict[str, bytes]:
    return _package(resolver, modules.name_of(resolver.project, symbol).partition(".")[0])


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


def _marked(texts: Mapping[str, bytes], helpers: set[bytes]) -> Iterator[tuple[str, Names]]:
    private = [helper for helper in helpers if helper.startswith(b"_")]
    for path, text in texts.items():
        is_decorated = not helpers.isdisjoint(_DECORATOR.findall(text))
        if is_decorated or any(sign in text for sign in (b"warn", b"eprecat", *private)):
            found = _names_in(b"\n" + text, helpers)
            if _HOOK.search(text) and _TELLING.search(text):
                found.update((name,) for name in _QUOTED.findall(text))
            yield from ((path, names) for names in sorted(found) if names and names[-1] not in _PROTOCOLS)


def _names_in(text: bytes, helpers: set[bytes]) -> set[Names]:
    """Each function or class that has such a decorator, or such a call near the top of its body; and their aliases."""
    first = _FIRST_INDENT.search(text)
    step = max(len(first[1]) if first else 0, 4)
    definitions: list[tuple[int, bytes]] = []
    found: set[Names] = set()
    is_decorated = False
    for line in _LINE.finditer(text):
        indent, word = len(line["indent"]), line["decorator"] or line["value"] or b""
        if line["block"]:  # what it holds is no part of the class above it
            definitions = [outer for outer in definitions if outer[0] < indent]
        is_telling = _is_telling(word) or word.rpartition(b".")[2] in helpers
        if not (is_telling or line["defined"] or (line["targets"] and line["call"] != b"(")):
            continue
        around = [outer for outer in definitions if outer[0] < indent]
        path = tuple(name for _, name in around)
        if line["defined"]:
            definitions = [*around, (indent, line["defined"])]
            found.update([_called_as((*path, line["defined"]))] if is_decorated else [])
            is_decorated = False
        elif line["decorator"]:
            is_decorated = True
        elif line["targets"] and (line["call"] == b"(" or (*path, word) in found):
            found.update((*path, name) for name in _TARGET.findall(line["targets"]))
        elif not line["targets"] and line["call"] == b"(" and around and _may_always_run(line, around[-1][0] + step):
            found.add(_called_as(path))
    return found


def _may_always_run(line: re.Match[bytes], top: int) -> bool:
    """Whether it is directly in a body that is indented by `top`, or in a `with`, a `try` or an `else` there."""
    if len(line["indent"]) <= top:
        return True
    above = reversed(line.string[max(line.start() - 2000, 0) : line.start()].splitlines())
    header = next((own for own in above if own.strip() and not own.startswith(line["indent"])), b"")
    return header[top:].startswith((b"with ", b"try:", b"else:"))


@cache
def _is_telling(word: bytes) -> bool:
    word = word.lower()
    return (b"warn" in word.rpartition(b".")[2] or b"deprecat" in word) and not word.endswith(
        (b"params", b".warning", b"warnings")
    )


def _called_as(path: Names) -> Names:
    """A class is called by way of its constructor."""
    return path[:-1] if path[-1] in (b"__init__", b"__new__") else path


def _served(resolver: Resolver, files: Sequence[ParsedFile]) -> Iterator[Symbol]:
    """A module's `__getattr__` may warn of names that it never spells, so those are taken from who imports it."""
    for file in files:
        for load in resolver.language.imports_of(file):
            module = load.module and readable(resolver, load.module)
            if module and _has_warning_hook(resolver, module):
                local = re.escape((load.exported_as or load.specifier).rpartition(".")[2]).encode()
                members = re.findall(rb"\b%b\.(\w+)" % local, file.text) if load.holds_module else []
                yield from map(module.child, (*load.names, *map(bytes.decode, members)))


@memoized
def _has_warning_hook(resolver: Resolver, module: Symbol) -> bool:
    source = resolver.snapshot.source(module.module)
    return source is not None and bool(_HOOK.search(source.text) and _TELLING.search(source.text))


@memoized
def readable(resolver: Resolver, module: Symbol) -> Symbol | None:
    """The code of a module that the repository imports."""
    if not module.is_outside:
        return module if module.is_readable else None
    found = installed.module_named(resolver.project, modules.name_of(resolver.project, module))
    return found and installed.implementation(resolver.project, found)
