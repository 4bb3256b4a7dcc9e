"""Whether a few files can use an API at all, told without searching the repository.

A hook checks ten files of thousands, and they are nearly always clean. So where the search works back from the API to
its uses, this works forward from the files: it asks the same resolver where their imports and computed keys lead.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from discover.errors import BeyondLimit
from discover.languages import language_of
from discover.model.api_names import ApiName
from discover.model.expressions import Attr, Expr, may_spell
from discover.model.occurrences import Occurrence
from discover.resolve.resolver import Resolver, Resolvers
from discover.symbols import DEFAULT
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import word_offsets

_PATH = re.compile(rb"(?:[\w$\x80-\xff]+\.)*([\w$\x80-\xff]+)")


def may_use(snapshot: Snapshot, paths: Iterable[str], apis: Sequence[ApiName]) -> bool:
    """A wrong "yes" only costs time."""
    words = {api.word for api in apis}
    sources = [source for path in sorted(paths) if (source := snapshot.source(path))]
    if words & {"", DEFAULT} or any(source.problem for source in sources):
        return True
    if any(word_offsets(source.text, word.encode()) for source in sources for word in words):
        return True
    if all(api.argument for api in apis):
        return False
    resolvers = Resolvers(snapshot)
    code = ((resolvers[language], source.path) for source in sources if (language := language_of(source)))
    try:
        return any(_reaches(resolver, file, apis) for resolver, path in code if (file := resolver.file(path)))
    except (BeyondLimit, RecursionError):
        return True


def _reaches(resolver: Resolver, file: ParsedFile, apis: Sequence[ApiName]) -> bool:
    names = {api.name for api in apis if api.path}
    if file.injection and any(map(file.offsets, names)):  # markup may spell `isOpen` as `is-open`
        return True
    modules = {api.module_word for api in apis if not api.path}
    # `from . import x` loads a module without spelling its name.
    loaded = [load.module.module for load in resolver.language.imports_of(file) if load.module]
    if any(word in path for word in modules for path in loaded):
        return True
    reads = (part.reads for occurrence in _distinct_names(resolver, file) for part in occurrence.parts)
    if any(_is_named(resolver, expr, names) for expr in reads):
        return True
    return any(_may_look_up(resolver, occurrence, names) for occurrence in resolver.unnamed(file))


def _distinct_names(resolver: Resolver, file: ParsedFile) -> Iterator[Occurrence]:
    """The names that another module may have given to the API."""
    imports = resolver.language.imports_of(file)
    imported = {name.encode() for load in imports for name in load.names}
    is_open = not imports or any(load.is_star or load.holds_module for load in imports)
    for path in _PATH.finditer(file.text):
        at = path.start()
        for word in path[0].split(b"."):
            if is_open or word in imported or at > path.start():
                yield resolver.language.occurrence(file, at, at + len(word))
            at += len(word) + 1


def _is_named(resolver: Resolver, expr: Expr | None, names: Collection[str]) -> bool:
    return any(step.name in names for symbol in resolver.symbols(expr) for step in resolver.chain(symbol))


def _may_look_up(resolver: Resolver, occurrence: Occurrence, names: Collection[str]) -> bool:
    if occurrence.key is None or occurrence.reads is None:
        return _is_named(resolver, occurrence.reads, names)
    keys = resolver.strings(occurrence.key)
    members = (Attr(occurrence.reads, name) for name in names if any(may_spell(key, name) for key in keys))
    return any(resolver.exists(symbol) for member in members for symbol in resolver.symbols(member))
