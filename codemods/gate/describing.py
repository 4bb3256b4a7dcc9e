"""What whoever rewrites a unit needs to know of the code around it, and no more."""

from __future__ import annotations

import textwrap

from codemods.calls import definitions
from codemods.editor import editor_for
from codemods.gate.reading import reading_for
from codemods.gate.units import with_plain_line_ends
from discover.code import Code, items
from discover.language import Binding
from discover.resolver import Resolver
from discover.values import Symbol

MAX_LENGTH = 2000
MAX_OVERLOADS = 4


def definition_of(resolver: Resolver, symbol: Symbol) -> list[str]:
    """The signature and the documentation of each overload, without the body."""
    texts = (_signature(resolver, binding) for binding in definitions(resolver, symbol)[:MAX_OVERLOADS])
    return [textwrap.dedent(with_plain_line_ends(text))[:MAX_LENGTH] for text in texts]


def _signature(resolver: Resolver, binding: Binding) -> str:
    code, reading = binding.code, reading_for(resolver.name)
    statement = editor_for(resolver.name).statement_of(binding.node)
    first, end = statement, reading.documented_heading_end(code, binding.declaration)
    while (above := first.prev_named_sibling) and above.is_extra and above.end_point.row >= first.start_point.row - 1:
        first = above
    return " " * first.start_point.column + code.text[first.start_byte : end].decode(errors="replace").rstrip()


def imports_of(resolver: Resolver, code: Code) -> str:
    reading = reading_for(resolver.name)
    statements = (code.spelling(node) for node in items(code.root) if reading.is_import(code, node))
    return with_plain_line_ends("\n".join(statements))[:MAX_LENGTH]
