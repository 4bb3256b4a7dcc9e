"""What whoever rewrites a unit needs to know of the code around it, and no more."""

from __future__ import annotations

import textwrap

from codemods.calls.compatibility import definitions
from codemods.gate.reading import reading_for
from codemods.gate.units import with_plain_line_ends
from codemods.language import editor_for
from discover.model.bindings import Binding
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import items
from discover.syntax.parsed_file import ParsedFile

MAX_LENGTH = 2000
MAX_OVERLOADS = 4


def definition_of(resolver: Resolver, symbol: Symbol) -> list[str]:
    """The signature and the documentation of each overload, without the body."""
    texts = (_signature(resolver, binding) for binding in definitions(resolver, symbol)[:MAX_OVERLOADS])
    return [textwrap.dedent(with_plain_line_ends(text))[:MAX_LENGTH] for text in texts]


def _signature(resolver: Resolver, binding: Binding) -> str:
    file, reading = binding.file, reading_for(resolver.name)
    statement = editor_for(resolver.name).GRAMMAR.statement_of(binding.node)
    first, end = statement, reading.documented_heading_end(file, binding.declaration)
    while (above := first.prev_named_sibling) and above.is_extra and above.end_point.row >= first.start_point.row - 1:
        first = above
    return " " * first.start_point.column + file.text[first.start_byte : end].decode(errors="replace").rstrip()


def imports_of(resolver: Resolver, file: ParsedFile) -> str:
    reading = reading_for(resolver.name)
    statements = (file.spelling(node) for node in items(file.root) if reading.is_import(file, node))
    return with_plain_line_ends("\n".join(statements))[:MAX_LENGTH]
