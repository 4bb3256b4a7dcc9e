"""The calls that load one of some modules, or may: `require("./auth")`, `import_module(f"plugins.{name}")`."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator

from discover.memo import memoized
from discover.model.destinations import USED_UP
from discover.model.expressions import Expr, Loaded, Text, Vague, constant
from discover.model.occurrences import Occurrence
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile

# Aliases, the folders of a build and endings say nothing about the path of the source.
_WORD = regex(r"(?<![\w@~#$])(?!(?:src|dist|build|lib|out|index|[cm]?[jt]sx?)\b)\w+")


@memoized
def with_computed_names(resolver: Resolver) -> list[ParsedFile]:
    """The files that load a module whose name is not written out."""
    files = resolver.files_holding(resolver.registration.loaders, code_only=True)
    return [file for file in files if any(not load.module for load in resolver.language.imports_spelling(file, "*"))]


def of_these(resolver: Resolver, file: ParsedFile, modules: Collection[Symbol]) -> list[Occurrence]:
    """The calls that name one of the modules, in whole or in part."""

    def may_give(call: Occurrence) -> bool:
        is_named = any(value in modules for value in resolver.values(call.reads or Vague.UNKNOWN))
        return is_named or hints_at(resolver, call.reads, modules)

    return list(filter(may_give, _kept(resolver, file)))


def of_any(resolver: Resolver, file: ParsedFile) -> list[Occurrence]:
    """The calls that may give any module at all."""
    return [call for call in _kept(resolver, file) if not all(_hints(resolver, call.reads))]


def hints_at(resolver: Resolver, load: Expr | None, modules: Collection[Symbol]) -> bool:
    """Whether the module's name is known in part, and those parts fit one of the modules."""
    hints = filter(None, _hints(resolver, load))
    return any(all(word in module.module for word in words) for words in hints for module in modules)


@memoized
def _kept(resolver: Resolver, file: ParsedFile) -> list[Occurrence]:
    """Not those whose result is used up on the spot, as in `require("./auth").old`."""
    loads = (load for load in resolver.language.imports_of(file) if load.holds_module)
    calls = filter(None, (resolver.language.load_call(file, load) for load in loads))
    return [call for call in calls if resolver.language.destinations(file, call.node) != [USED_UP]]


def _hints(resolver: Resolver, load: Expr | None) -> Iterator[list[str]]:
    """For each computed name, words of the module's path: `plugins` and `views` for `f"app.plugins.{name}.views"`."""
    names = resolver.strings(load.specifier if isinstance(load, Loaded) else Vague.UNKNOWN)
    for name in (name for name in names if constant(name) is None):
        pieces = "".join(part.text if isinstance(part, Text) else "\n" for part in name.parts).split("\n")
        if pieces[0] == "./" and isinstance(load, Loaded):
            pieces[0] = posixpath.dirname(load.importer)
        yield [*_WORD.findall(pieces[0])[-1:], *_WORD.findall(pieces[-1])[:1]]
