"""`logger = getLogger(__name__)`. Where importing the old module's would close a circle, the new module's serves."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from codemods.imports.cycles import loaded_by
from codemods.moving import Passage, mover_for
from codemods.refactorings.moving.passages import words_in
from codemods.refactorings.moving.uses import Ends
from discover.graphs import reachable
from discover.model.findings import Finding
from discover.regexes import regex
from discover.resolve import flows, import_graph
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile

_LOGS = regex(rb"\.(?:(?:debug|info|warn(?:ing)?|error|exception|critical|log|isEnabledFor)\(|name\b)")
_GETS_LOGGER = regex(rb"get_?[Ll]ogger\(__name__\)")
_USUAL_NAMES = ("logger", "log", "LOGGER", "LOG", "_logger", "_log", "_LOGGER")


class Swap(NamedTuple):
    old: Symbol
    name: str | None  # of the new module's own, or None if that is yet to be made


def swaps(ends: Ends, uses: Sequence[Finding]) -> list[Swap]:
    resolver = ends.resolver
    found = [swap for passage in ends.passages for swap in _possible(resolver, passage)]
    if not found or _is_asked_for_by_name(resolver, ends.old):
        return []
    loaded = reachable([ends.old], lambda module: loaded_by(resolver, module))
    return found if any(map(ends.reads_at_home, uses)) or ends.new in loaded else []


def _possible(resolver: Resolver, passage: Passage) -> list[Swap]:
    destination = passage.destination
    olds = [old for old in _loggers(resolver, passage.source, words_in(passage)) if _only_logs(resolver, old)]
    news = _loggers(resolver, destination, [*(old.name for old in olds), *_USUAL_NAMES]) if olds else []
    if olds and not news and _is_taken_by_a_star(resolver, destination.module):
        return []  # a new `logger` would replace the importer's own
    return [Swap(old, news[0].name if news else None) for old in olds]


def _is_taken_by_a_star(resolver: Resolver, module: Symbol) -> bool:
    loads = (load for file in import_graph.importers(resolver, [module]) for load in resolver.language.imports_of(file))
    return any(load.is_star and load.module == module for load in loads)


def _loggers(resolver: Resolver, file: ParsedFile, names: Sequence[str]) -> list[Symbol]:
    is_own_logger = mover_for(resolver).is_own_logger
    symbols = (resolver.language.lookup(file, file.root, name) for name in names)
    bound = ((symbol, resolver.bindings(symbol)) for symbol in symbols if symbol.module == file.path)
    return [symbol for symbol, bindings in bound if len(bindings) == 1 and is_own_logger(bindings[0])]


def _only_logs(resolver: Resolver, logger: Symbol) -> bool:
    """A handler or a level that is set on it would not serve another."""
    reads = (read for read in flows.reads_of(resolver, logger) if not read.role.passes_on and not read.role.is_prose)
    return all(_LOGS.match(read.file.text, read.end) for read in reads)


def _is_asked_for_by_name(resolver: Resolver, module: Symbol) -> bool:
    """As in `assertLogs("shop.cart")`, or in the settings of `logging`."""
    name, file = resolver.describe(module).rstrip(":"), resolver.file(module.module)
    by_module = f"ogger({name}.__name__", f"ogger({name.rpartition('.')[2]}.__name__", "setLoggerClass"
    if resolver.snapshot.holding(by_module) or (file and len(_GETS_LOGGER.findall(file.text)) > 1):
        return True
    spellings = [f'"{name}"', f"'{name}'", f" {name}:", f"qualname={name}", f"qualname = {name}"]
    return any(text.encode() in source.text for source in resolver.snapshot.holding([name]) for text in spellings)
