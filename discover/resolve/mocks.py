"""The function whose calls a mock records."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.graphs import unique
from discover.languages import bags_of
from discover.model.bindings import Binding
from discover.model.occurrences import Role
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.parsed_file import ParsedFile


def behind(resolver: Resolver, file: ParsedFile, mock: Node) -> list[Symbol]:
    """The symbols of that one function, nearest first. None, unless it is certain."""
    match resolver.symbols(bags_of(resolver.name).expression(file, mock)):
        case [symbol] if resolver.kind(symbol) in (Kind.IMPORT, Kind.FUNCTION) or symbol.is_outside:
            return _function(resolver, symbol)  # its module is mocked, or it is patched in place
        case [variable] if variable.is_editable:
            # `let spy;` gives it no value.
            given = [one for one in resolver.bindings(variable) if _has_value(one)]
            patched = unique(_patched(resolver, binding) for binding in given)
            return _function(resolver, patched[0]) if len(patched) == 1 and patched[0] else []
    return []


def _has_value(binding: Binding) -> bool:
    return binding.declaration.type != "variable_declarator" or b"=" in binding.file.bytes_of(binding.declaration)


def _patched(resolver: Resolver, binding: Binding) -> Symbol | None:
    string = bags_of(resolver.name).mock_made_for(binding)
    name = re.compile(rb"""([\w$]+)["']$""").search(binding.file.text, *string.byte_range) if string else None
    patch = resolver.language.occurrence(binding.file, *name.span(1)) if name else None
    symbols = resolver.symbols(patch.reads) if patch and patch.role is Role.PATCH else []
    return symbols[0] if len(symbols) == 1 else None


def _function(resolver: Resolver, symbol: Symbol) -> list[Symbol]:
    """A variable may hold a mock that was made for anything."""
    chain = resolver.chain(symbol)
    is_function = any(step.is_outside or any(resolver.shapes(step)) for step in chain)
    return chain if is_function else []
