"""The languages in which a rule is at work."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from codemods.rules import Rule
from discover.graphs import grouped
from discover.languages import CODE_SUFFIXES, LANGUAGES, language_named, language_of
from discover.memo import memoized
from discover.model.api_names import ApiName
from discover.resolve import import_graph
from discover.resolve.plain_text import Hit
from discover.resolve.resolver import Resolver, Resolvers
from discover.symbols import DEFAULT
from discover.workspace.snapshot import Snapshot

_DOCS = (".md", ".rst", ".txt")  # which may hold doctests, and are prose about any language


def by_api(rules: Sequence[Rule]) -> Iterator[list[tuple[int, Rule]]]:
    """The rules that share an API and a language, each with its index. One with no language serves in each."""
    for group in grouped((rule.old, (number, rule)) for number, rule in enumerate(rules) if not rule.text).values():
        for language in LANGUAGES if any(rule.language for _, rule in group) else [""]:
            own = [(number, rule) for number, rule in group if rule.language in ("", language)]
            if own:
                yield [(number, rule._replace(language=language)) for number, rule in own]


def languages_of(snapshot: Snapshot, rule: Rule) -> list[str]:
    return [language for language in _spelling(snapshot, rule.old) if rule.language in ("", language)]


def _spelling(snapshot: Snapshot, old: ApiName) -> list[str]:
    """The languages in which the name stands; or else its module's name, since a key may be folded."""
    words = [old.module_word] if old.path == (DEFAULT,) and old.module else [old.name, old.module_word]
    for word in filter(None, words):
        if languages := _languages_with(snapshot, word, () if word == old.word else CODE_SUFFIXES):
            return languages
    is_absent = old.is_bare or (old.module_word and old.name != DEFAULT)
    return [] if is_absent else list(LANGUAGES)


@memoized
def _languages_with(snapshot: Snapshot, word: str, suffixes: tuple[str, ...]) -> list[str]:
    present = set(map(language_of, snapshot.holding([word], suffixes)))
    return [name for name in LANGUAGES if name in present]


def within(rule: Rule, hit: Hit) -> Hit:
    """A hit in the code of a language that the rule leaves out is none of its business."""
    path = hit.source.path.lower()
    dialect = next((name for name, language in LANGUAGES.items() if path.endswith(language.dialects)), None)
    language = hit.language or dialect or language_of(hit.source)
    if rule.language in ("", language) or language is None or path.endswith(_DOCS):
        return hit
    reason = f"it is not in {LANGUAGES[rule.language].title}"
    return Hit(hit.source, hit.start, reason, may_be_use=False, editable=False, is_unrelated=True)


def _module_of(api: ApiName) -> str | None:
    """`Client.save` does not say that it has one."""
    return api.module or (".".join(api.path[:-1]) if len(api.path) > 2 else None)


def is_foreign(resolver: Resolver, api: ApiName) -> bool:
    """Whether the name's module is one of the repository's, but in another language."""
    typed = _module_of(api)
    source = resolver.project.source(typed) if typed and typed in resolver.project.files else None
    if source and (language := language_of(source)):
        return language != resolver.name

    def is_own(language: str) -> bool:
        modules = language_named(language).modules_named(resolver.project, typed) if typed else []
        return any(module.is_editable for module in modules)

    return typed is not None and not is_own(resolver.name) and any(map(is_own, LANGUAGES))


def is_out_of_reach(resolvers: Resolvers, language: str, api: ApiName) -> bool:
    """Whether only another language can import the name's module: `logging:Logger.warn` is no `console.warn`."""
    if is_foreign(resolvers[language], api):
        return True
    typed = api.module or (api.path[0] if _module_of(api) else None)
    if typed is None or _can_import(resolvers[language], typed):
        return False
    return any(_can_import(resolvers[other], typed) for other in LANGUAGES if other != language)


def _can_import(resolver: Resolver, typed: str) -> bool:
    """It is there to be read, or some file imports its package."""
    modules = resolver.language.modules_named(resolver.project, typed)
    if not modules or any(not module.is_outside for module in modules):
        return any(not module.is_missing for module in modules)
    package = _package_of(typed)
    words = import_graph.words_for(resolver, [*modules, *resolver.language.modules_named(resolver.project, package)])
    files = resolver.files_holding(words, code_only=True)
    loads = (load for file in files for load in resolver.language.imports_of(file))
    return any(load.module in modules or _package_of(load.specifier) == package for load in loads)


def _package_of(specifier: str) -> str:
    return specifier.partition("/")[0].partition(".")[0]
