"""What `where` can ask about the text around a match: that of its file, and of what the file loads."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from codemods.templates import FILE, LOADED, Condition
from discover.graphs import reachable
from discover.languages import language_of
from discover.memo import memoized
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.source import Source


def unmet(
    resolver_for: Callable[[str], Resolver], source: Source, conditions: Sequence[Condition], texts: Mapping[str, str]
) -> Condition | None:
    """`texts` is what `$NAME` stands for in a test. A named group of one test adds to that for the next."""
    known = dict(texts)
    for condition in conditions:
        if condition.name not in (FILE, LOADED) or not isinstance(condition.test, re.Pattern):
            continue
        test = _filled(condition.test.pattern, known)
        sources = [source] if condition.name == FILE else _loaded(resolver_for, source)
        match = next(filter(None, (_search(own, test) for own in sources)), None)
        if (match is None) is not condition.is_negated:
            return condition
        known |= match.groupdict("") if match else {}
    return None


def _filled(test: str, texts: Mapping[str, str]) -> str:
    return re.sub(r"(?<!\\)\$([A-Z]\w*)", lambda name: re.escape(texts.get(name[1], name[0])), test)


def _search(source: Source, test: str) -> re.Match[str] | None:
    return re.search(test, source.text.decode(errors="replace"))


def _loaded(resolver_for: Callable[[str], Resolver], source: Source) -> list[Source]:
    language = language_of(source)
    resolver = resolver_for(language) if language else None
    file = resolver.file(source.path) if resolver else None
    return [own.source for own in files_loaded(resolver, file, None)] if resolver and file else [source]


@memoized
def files_loaded(resolver: Resolver, file: ParsedFile, but: Symbol | None) -> list[ParsedFile]:
    """The file, and those of the repository that it loads in any number of steps, with their manual mocks."""
    language, project = resolver.language, resolver.project

    def loaded_by(host: ParsedFile) -> Iterator[ParsedFile]:
        modules = [load.module for load in language.imports_of(host) if load.module and load.module != but]
        modules += [mock for module in modules for mock in language.manual_mocks(project, module)]
        return filter(None, (resolver.file(module.module) for module in modules if module.is_editable))

    return list(reachable([file], loaded_by))
