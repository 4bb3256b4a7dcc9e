"""Whether a name is free in a file, and one that is."""

from __future__ import annotations

import re
from itertools import count

from discover.graphs import unique
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile


def names_another(resolver: Resolver, file: ParsedFile, name: str, beside: Symbol | None = None) -> bool:
    """Whether binding the name at the top of the file, or next to a symbol, would collide with something."""
    occurrences = (found for host in unique([file, file.outermost]) for found in resolver.occurrences(host, name))
    symbols = (occurrence.binds or occurrence.variable for occurrence in occurrences)
    return any(_collides(resolver, symbol, beside) for symbol in symbols if symbol and len(symbol.path) == 1)


def _collides(resolver: Resolver, symbol: Symbol, beside: Symbol | None) -> bool:
    if symbol.is_local:
        return beside is not None and beside.is_local and symbol.region == beside.region
    if beside is None or beside.is_local or not resolver.registration.has_export_table:
        return True
    return symbol.is_export == beside.is_export  # exports and variables are two namespaces


def fresh_name(file: ParsedFile, name: str) -> str:
    """`name_`, or `name_2` and so on."""
    candidates = (f"{name}_{number}" if number > 1 else f"{name}_" for number in count(1))
    return next(candidate for candidate in candidates if not file.outermost.offsets(candidate))


def is_made_up(name: str) -> bool:
    return re.search(r"[^_]_\d*$", name) is not None


def unused_name(resolver: Resolver, file: ParsedFile, name: str) -> str:
    is_used = any(occurrence.binds or occurrence.variable for occurrence in resolver.occurrences(file, name))
    return fresh_name(file, name) if is_used else name
