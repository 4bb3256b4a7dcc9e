"""How far the search for an API has to go: the files that may get at it, by what is known so far."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from itertools import accumulate

from discover.model.findings import Finding, Target
from discover.model.occurrences import Occurrence
from discover.regexes import regex
from discover.resolve import import_graph, name_sources
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.parsed_file import ParsedFile

# Telling a mention from a look-alike takes a parse. For this much text that costs less than starting up.
WORTH_READING = 64_000
_EXPORTS = regex(rb"(?m)^(?:export |(?:module\.)?exports\b)")
_MAKES_GLOBALS = regex(rb"\b(?:window|global|globalThis|builtins)\s*[.\[,]")


def is_worth_reading(texts: Iterable[bytes]) -> bool:
    return all(total <= WORTH_READING for total in accumulate(map(len, texts)))


class Frontier:
    def __init__(self, resolver: Resolver, target: Target) -> None:
        self._resolver = resolver
        self._target = target
        self._having = {symbol.whole_module for symbol in target.symbols}  # the modules that may have OLD
        self.loose: set[ParsedFile] = set()  # they take the name from objects, which may yet turn out to be modules
        # Python has too many ways from a string to a module to rule them out.
        self.takes_loose = not resolver.registration.loaders
        self.is_global = any(root.is_global or _is_in_script(resolver, root) for root in target.roots)
        self._is_class = any(resolver.kind(root) is Kind.CLASS for root in target.roots)

    @property
    def is_boundless(self) -> bool:
        """A member may be of any object, and a class is also known by the name that it prints."""
        return self.is_global or self._target.is_member or self._is_class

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
        takers = name_sources.takers(resolver, name)
        self.loose.update(takers.loose)
        importing = (file for module in self._having for file in takers.by_module.get(module, ()))
        may_be_on = partial(name_sources.may_be_on, resolver, name=name, modules=self._having)
        loose = takers.loose if self.takes_loose else filter(may_be_on, takers.loose)
        # A library may have it under several paths.
        from_libraries = () if self._target.root.is_editable else takers.from_libraries
        words = import_graph.words_for(resolver, self._having)
        faking = (file for word in words for file in name_sources.faking(resolver, name, word))
        return sorted({*takers.open, *importing, *loose, *from_libraries, *faking}, key=lambda file: file.path)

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
    return resolver.registration.has_export_table and any(map(_has_globals, files))


def _has_globals(file: ParsedFile) -> bool:
    """What a script defines is a global, and only a file that exports nothing can be one."""
    return not _EXPORTS.search(file.text) or b"export as namespace" in file.text or b"declare global" in file.text


def _may_make_global(use: Finding) -> bool:
    """`window.old = old`"""
    occurrence = use.occurrence
    if any(symbol and symbol.is_global for symbol in (use.binds, use.assigned_to)):
        return True
    text = occurrence.file.text
    return _MAKES_GLOBALS.search(text, text.rfind(b"\n", 0, occurrence.start) + 1, occurrence.start) is not None
