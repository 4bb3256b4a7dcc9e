"""`logger = getLogger(__name__)`. Where importing the old module's would close a circle, the new one's serves."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from codemods.imports.cycles import loaded_by
from codemods.moving import Passage, mover_for
from codemods.refactorings.moving.passages import words_in
from codemods.refactorings.moving.uses import Ends
from discover.graphs import reachable
from discover.model.findings import Finding
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile

_USUAL_NAMES = ("logger", "log", "LOGGER", "LOG", "_logger", "_log", "_LOGGER")


class Swap(NamedTuple):
    old: Symbol
    name: str  # of the new module's own


def swaps(ends: Ends, uses: Sequence[Finding]) -> list[Swap]:
    resolver = ends.resolver
    found = [swap for passage in ends.passages for swap in _possible(resolver, passage)]
    if not found or _is_asked_for_by_name(resolver, ends.old):
        return []
    loaded = reachable([ends.old], lambda module: loaded_by(resolver, module))
    return found if any(map(ends.reads_at_home, uses)) or ends.new in loaded else []


def _possible(resolver: Resolver, passage: Passage) -> list[Swap]:
    destination = passage.destination
    olds = _loggers(resolver, passage.source, words_in(passage))
    news = _loggers(resolver, destination, [*(old.name for old in olds), *_USUAL_NAMES]) if olds else []
    return [Swap(old, new.name) for old in olds for new in news[:1]]


def _loggers(resolver: Resolver, file: ParsedFile, names: Sequence[str]) -> list[Symbol]:
    is_own_logger = mover_for(resolver).is_own_logger
    symbols = (resolver.language.lookup(file, file.root, name) for name in names)
    bound = ((symbol, resolver.bindings(symbol)) for symbol in symbols if symbol.module == file.path)
    return [symbol for symbol, bindings in bound if len(bindings) == 1 and is_own_logger(bindings[0])]


def _is_asked_for_by_name(resolver: Resolver, module: Symbol) -> bool:
    """As in `assertLogs("shop.cart")`, or in the settings of `logging`."""
    name = resolver.describe(module).rstrip(":")
    spellings = [f'"{name}"', f"'{name}'", f" {name}:", f"qualname={name}", f"qualname = {name}"]
    return any(text.encode() in source.text for source in resolver.snapshot.holding([name]) for text in spellings)
