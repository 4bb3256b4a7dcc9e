"""Whether a few files can use an API at all, told without searching the repository.

A hook checks ten files of thousands, and they are nearly always clean. So where the search works back from the API to
its uses, this works forward from the files: it asks the same resolver where their imports and computed keys lead.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

from discover.errors import BeyondLimit
from discover.languages import language_of
from discover.model.api_names import ApiName
from discover.model.bindings import Import
from discover.model.expressions import Attr, Expr, may_spell
from discover.model.occurrences import Occurrence
from discover.regexes import regex
from discover.resolve import name_sources
from discover.resolve.resolver import STUBS, Resolver, Resolvers
from discover.symbols import DEFAULT
from discover.syntax.parsed_file import Form, ParsedFile
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import Source, word_offsets

_WORD = regex(rb"[\w$\x80-\xff]+")
_MEMBER = regex(rb"""[.{,"']\s*([\w$\x80-\xff]+)""")


def may_use(snapshot: Snapshot, paths: Iterable[str], apis: Sequence[ApiName]) -> list[ApiName]:
    """The APIs that the files may use. One too many only costs time."""
    words = {api.word for api in apis}
    sources = [source for path in sorted(paths) if (source := snapshot.source(path))]
    if words & {"", DEFAULT} or any(source.problem for source in sources):
        return list(apis)
    resolvers = Resolvers(snapshot)
    spelled = ((source, word) for source in sources for word in words if word_offsets(source.text, word.encode()))
    code = ((resolvers[language], source.path) for source in sources if (language := language_of(source)))
    try:
        suspects = {word for source, word in spelled if not _is_namesake(resolvers, source, word, apis)}
        unspelled = [api for api in apis if api.word not in suspects and not api.argument]
        files = ((resolver, file) for resolver, path in code if (file := resolver.file(path)))
        if unspelled and any(_reaches(resolver, file, unspelled) for resolver, file in files):
            return list(apis)
    except (BeyondLimit, RecursionError):
        return list(apis)
    return [api for api in apis if api.word in suspects]


def _is_namesake(resolvers: Resolvers, source: Source, word: str, apis: Sequence[ApiName]) -> bool:
    """Whether the file only spells a name of its own, where the banned ones are functions that other files define."""
    resolver = resolvers[language] if (language := language_of(source)) else None
    file = resolver.file(source.path) if resolver else None
    if resolver is None or file is None or name_sources.sources_in(resolver, file, word) != name_sources.Sources():
        return False
    banned = [api for api in apis if api.word == word]
    if not all(api.module and len(api.path) == 1 and not api.argument for api in banned):
        return False
    homes = [resolver.language.modules_named(resolver.project, api.module or "") for api in banned]
    is_elsewhere = all(home and file.module not in home for home in homes) and not file.path.endswith(STUBS)
    return (
        is_elsewhere
        and not resolver.may_have_doubles(file)
        and all(name_sources.defines_function(resolver, module, word) for home in homes for module in home)
    )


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
    is_open = file.form is not Form.MODULE or (not imports and resolver.registration.has_export_table)
    words, members = (
        {word.decode(errors="replace") for word in pattern.findall(file.text)} for pattern in (_WORD, _MEMBER)
    )
    suspects = set(words) if is_open else set()
    for load in imports:
        taken = {*load.names, *(words if load.is_star else ()), *(members if load.holds_module else ())}
        suspects.update(word for word in taken if _may_be_alias(resolver, load, word))
    return (occurrence for word in sorted(suspects) for occurrence in resolver.occurrences(file, word))


def _may_be_alias(resolver: Resolver, load: Import, word: str) -> bool:
    return load.module is not None and name_sources.may_be_alias(resolver, load.module, word)


def _is_named(resolver: Resolver, expr: Expr | None, names: Collection[str]) -> bool:
    return any(step.name in names for symbol in resolver.symbols(expr) for step in resolver.chain(symbol))


def _may_look_up(resolver: Resolver, occurrence: Occurrence, names: Collection[str]) -> bool:
    if occurrence.key is None or occurrence.reads is None:
        return _is_named(resolver, occurrence.reads, names)
    keys = resolver.strings(occurrence.key)
    members = (Attr(occurrence.reads, name) for name in names if any(may_spell(key, name) for key in keys))
    return any(resolver.exists(symbol) for member in members for symbol in resolver.symbols(member))
