"""The types that the moved code's JSDoc names, and that only comments of the old module define or import."""

from __future__ import annotations

import re
from collections.abc import Iterator

from codemods.javascript.moving.lifting import respelled
from codemods.javascript.specifiers import specifier_of_file
from discover.graphs import unique
from discover.javascript import grammar
from discover.model.expressions import Manner
from discover.regexes import regex
from discover.syntax.parsed_file import ParsedFile

_TYPES = regex(rb"@\w+\s*\{([^\n]*)\}")
_NAME = regex(rb"(?<![\w$.'\"/])[A-Z][\w$]*")
_IMPORTED = rb"""@typedef\s*\{import\((["'])([^"']+)\1\)([\w$.]*)\}\s*%b(?![\w$])"""
_DECLARED = rb"@(?:typedef\s*(?:\{[^@]*?\}\s*)?|callback\s+|import\s*\{[^}]*\b)%b(?![\w$])"
_BY_TAG = rb"""@import\s*\{[^}]*\b%b\b[^}]*\}[\s*]*from\s*(["'])([^"']+)"""


def lacking(file: ParsedFile, source: ParsedFile, quote: str) -> Iterator[str]:
    """A comment for each."""
    if file.path == source.path or grammar.is_typed(file):
        return
    for name in unique(name for types in _TYPES.findall(file.text) for name in _NAME.findall(types)):
        word = re.escape(name)
        if re.search(_DECLARED % word, file.text) or not re.search(_DECLARED % word, source.text):
            continue
        imported = re.search(_IMPORTED % word, source.text)
        member = imported[3].decode() if imported else f".{name.decode()}"
        if origin := imported or re.search(_BY_TAG % word, source.text):
            specifier: str | None = respelled(source, file, origin[2].decode(), Manner.STATEMENT)
        else:
            specifier = specifier_of_file(file, source.path, Manner.STATEMENT, "./a.js")
        yield f"/** @typedef {{import({quote}{specifier}{quote}){member}}} {name.decode()} */"
