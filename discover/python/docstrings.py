"""A docstring's entry for a parameter, in the styles of Sphinx, Epydoc, Google and NumPy."""

from __future__ import annotations

import re
from collections.abc import Iterator

from discover.model.bags import Place
from discover.model.bindings import Binding
from discover.model.expressions import Expr
from discover.python import grammar
from discover.regexes import regex
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile

_FIELD = rb"[:@](?:param|parameter|arg|argument|key|keyword|kwarg|type)\b[^:\n]*?\s(%s)\s*:"
_SECTION = regex(
    rb"(?m)^[ \t]*(?:(?P<ours>(?:(?:Keyword|Other) )?(?:Args|Arguments|Parameters|Params)|Kwargs)|[A-Z][a-z]+)"
    rb"(?::[ \t]*|[ \t]*\r?\n[ \t]*-{3,})\r?$"
)
_IN_SECTION = rb"(?m)^[ \t]*(?:[-*] )?(?:\w+, )*`?(%s)`?(?:, \w+)*[ \t]*(?:\([^\n]*\))?[ \t]*(?::|--|\r?$)"


def documented(binding: Binding, place: Place, name: str) -> Iterator[int]:
    statement = next(iter(items(field(binding.declaration, "body"))), None)
    docstring = next(iter(items(statement)), None)
    if docstring is None or docstring.type != "string":
        return
    text, word = binding.file.text, re.escape(name.encode())
    start, end = grammar.inside_quotes(docstring)
    yield from (entry.start(1) for entry in re.compile(_FIELD % word).finditer(text, start, end))
    sections = list(_SECTION.finditer(text, start, end))
    for section, stop in zip(sections, [*(later.start() for later in sections[1:]), end], strict=False):
        entries = re.compile(_IN_SECTION % word).finditer(text, section.end(), stop) if section["ours"] else ()
        yield from (entry.start(1) for entry in entries)


def documented_types(binding: Binding, place: Place) -> list[Expr]:
    return []  # no checker reads the types in a docstring


def documented_in_type(file: ParsedFile, type_name: str, name: str) -> Iterator[int]:
    return iter(())
