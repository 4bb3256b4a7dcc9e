"""The type of an expression, in a checker's words."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from discover.resolve.resolver import Resolver
from discover.syntax.parsed_file import ParsedFile
from discover.types.session import session_of

Expression: TypeAlias = tuple[ParsedFile, tuple[int, int]]


def types_of(resolver: Resolver, expressions: Sequence[Expression]) -> dict[Expression, str]:
    """Each has an entry, which is empty if the checker cannot tell."""
    types = dict.fromkeys(expressions, "")
    if session := session_of(resolver):
        probes = {(file, span): session.checker.about_value(file, *span) for file, span in types if session.reads(file)}
        asked = {expression: probe for expression, probe in probes.items() if probe}
        results = session.answers(resolver.snapshot, [(file, probe) for (file, _), probe in asked.items()])
        types.update(zip(asked, map(session.checker.type_named, results), strict=True))
    return types
