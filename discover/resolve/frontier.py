"""How far the search for an API has to go: the files that may get at it, by what is known so far."""

from __future__ import annotations

from collections.abc import Iterable

from discover.model.findings import Finding, Target
from discover.model.occurrences import Occurrence
from discover.regexes import regex
from discover.resolve import import_graph, loose_declarations, name_sources
from discover.resolve.name_sources import Sources
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.parsed_file import ParsedFile

# Telling a mention from a look-alike takes a parse. For this much text that costs less than starting up.
WORTH_READING = 64_000
_EXPORTS = regex(rb"(?m)^(?:export |(?:module\.)?exports\b)")
_MAKES_GLOBALS = regex(rb"\b(?:window|global|globalThis|builtins)\s*[.\[,]")


def is_worth_reading(texts: Iterable[bytes]) -> bool:
    return sum(map(len, texts)) <= WORTH_READING


class Frontier:
    def __init__(self, resolver: Resolver, target: Target) -> None:
        self._resolver = resolver
        self._target = target
        self._having = {symbol.whole_module for symbol in target.symbols}  # the modules that may have OLD
        self._words = {word.encode() for word in import_graph.words_for(resolver, self._having)}
        self._beyond: dict[str, dict[ParsedFile, Sources]] = {}  # for each name, the files not reached so far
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
        module = finding.occurrence.file.module
        if finding.may_be_use and module not in self._having:
            self._having.add(module)
            self._words.update(word.encode() for word in import_graph.words_for(self._resolver, [module]))
        if finding.symbol and _may_make_global(finding):
            self.is_global = True

    def files(self, name: str) -> list[ParsedFile]:
        """Those that may have OLD under this name. One that was given before need not come again."""
        resolver = self._resolver
        files = resolver.files_holding([name])
        is_small = name not in self._beyond and is_worth_reading(file.text for file in files)
        if is_small or (self.is_boundless and name == self._target.name):
            return files
        if name not in self._beyond:
            self._beyond[name] = dict(name_sources.sources(resolver, name))
            self.loose.update(file for file, sources in self._beyond[name].items() if sources.is_loose)
        beyond = self._beyond[name]
        reached = [file for file, sources in beyond.items() if self._imports(file, name, sources) or self._fakes(file)]
        for file in reached:
            del beyond[file]
        return reached

    def _imports(self, file: ParsedFile, name: str, sources: Sources) -> bool:
        if sources.is_open or file.module in self._having or not sources.modules.isdisjoint(self._having):
            return True
        if sources.is_loose and (self.takes_loose or name_sources.may_be_on(self._resolver, file, name, self._having)):
            return True
        if loose_declarations.may_describe(self._resolver, self._target, file.path):
            return True
        # A library may have it under several paths.
        return not self._target.root.is_editable and not all(source.is_editable for source in sources.modules)

    def _fakes(self, file: ParsedFile) -> bool:
        """What a test puts in a module's place may have the name as a key."""
        return any(word in file.text for word in self._words) and self._resolver.may_have_doubles(file)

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
