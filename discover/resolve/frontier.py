"""How far the search for an API has to go: the files that may get at it, by what is known so far."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import accumulate

from discover.model.findings import Finding, Target
from discover.model.occurrences import Occurrence
from discover.regexes import regex
from discover.resolve import bundle_globals, import_graph, loose_declarations, name_sources, settings_modules
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.parsed_file import ParsedFile

# Telling a mention from a look-alike takes a parse. For this much text that costs less than starting up.
WORTH_READING = 64_000
_MAKES_GLOBALS = regex(rb"\b(?:window|global|globalThis|builtins)\s*[.\[,]")


def is_worth_reading(texts: Iterable[bytes]) -> bool:
    return all(total <= WORTH_READING for total in accumulate(map(len, texts)))


class Frontier:
    def __init__(self, resolver: Resolver, target: Target) -> None:
        self._resolver = resolver
        self._target = target
        self._having = {symbol.whole_module for symbol in target.symbols}  # the modules that may have OLD
        self.loose: set[ParsedFile] = set()  # they take the name from objects, which may yet turn out to be modules
        self.takes_loose = resolver.registration.loads_by_any_string
        self.is_global = any(root.is_global or _is_in_script(resolver, root) for root in target.roots)
        self._is_class = any(resolver.kind(root) is Kind.CLASS for root in target.roots)
        self._is_setting = settings_modules.loaded_at(resolver, target) is not None

    @property
    def is_boundless(self) -> bool:
        """A member or a setting may be of any object, and a class is also known by the name that it prints."""
        return self.is_global or self._target.is_member or self._is_class or self._is_setting

    def add(self, finding: Finding) -> None:
        if finding.may_be_use:
            self._having.add(finding.occurrence.file.module)
        if finding.symbol and _may_make_global(finding):
            self.is_global = True

    def files(self, name: str) -> list[ParsedFile]:
        """Those that may have OLD under this name."""
        resolver = self._resolver
        files = resolver.files_holding([name])
        if is_worth_reading(file.text for file in files) or (self.is_boundless and name == self._target.name):
            return files
        return sorted(set(self._reached(name)), key=lambda file: file.path)

    def _reached(self, name: str) -> Iterator[ParsedFile]:
        resolver, takers = self._resolver, name_sources.takers(self._resolver, name)
        self.loose.update(takers.loose)
        yield from takers.open
        for module in self._having:
            yield from takers.by_module.get(module, ())
        for file in takers.loose:
            is_open = self.takes_loose or name_sources.may_be_on(resolver, file, name, self._having)
            if is_open or any(map(file.offsets, bundle_globals.names(resolver, self._target))):
                yield file
        yield from name_sources.faking(resolver, name, frozenset(import_graph.words_for(resolver, self._having)))
        if not self._target.root.is_editable:
            yield from takers.from_libraries  # a library may have it under several paths
        spelling = name_sources.spelling(resolver, name) if resolver.registration.has_export_table else []
        yield from (file for file in spelling if loose_declarations.may_describe(resolver, self._target, file.path))

    def namesake(self, occurrence: Occurrence) -> Symbol | None:
        """What `other.old` reads, if that module shows such a name. It is OLD only if the search gets there."""
        if self.is_boundless or occurrence.receiver is None or len(occurrence.parts) > 1 or occurrence.doubt:
            return None
        match self._resolver.symbols(occurrence.reads):
            case [symbol] if symbol.is_editable and symbol.path == (self._target.name,):
                file = self._resolver.file(symbol.module)
                is_spelled = file is not None and bool(file.offsets(symbol.name))
                return symbol if is_spelled and name_sources.shows(self._resolver, symbol.parent, symbol.name) else None
        return None


def _is_in_script(resolver: Resolver, root: Symbol) -> bool:
    files = (binding.file for symbol in (root, root.as_export()) for binding in resolver.bindings(symbol))
    return any(map(resolver.language.defines_globals, files))


def _may_make_global(use: Finding) -> bool:
    """`window.old = old`"""
    occurrence = use.occurrence
    if any(symbol and symbol.is_global for symbol in (use.binds, use.assigned_to)):
        return True
    text = occurrence.file.text
    return _MAKES_GLOBALS.search(text, text.rfind(b"\n", 0, occurrence.start) + 1, occurrence.start) is not None
