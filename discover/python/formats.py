"""Strings that are filled in: `"%s.login" % name` and `"{}.login".format(name)`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import count
from string import Formatter

from discover.model.expressions import Expr, Joined, Text, Vague
from discover.regexes import regex

_PERCENT_FIELD = regex(r"(%(?:\(\w+\))?[-#+ \d.*]*[a-zA-Z%])")


def percent_formatted(template: str, values: Sequence[Expr]) -> Expr:
    pieces = _PERCENT_FIELD.split(template)
    parts: list[Expr] = [Text(piece) for piece in pieces]
    holes = pieces[1::2]
    is_plain = holes == ["%s"] * len(values)
    parts[1::2] = values if is_plain else [Vague.UNKNOWN] * len(holes)
    return Joined(tuple(parts))


def brace_formatted(template: str, values: Mapping[str, Expr]) -> Expr:
    """The values are under their keyword, or under their position as a string."""
    try:
        fields = list(Formatter().parse(template))
    except ValueError:
        return Vague.UNKNOWN
    parts: list[Expr] = []
    positions = map(str, count())
    for literal, name, specification, conversion in fields:
        parts.append(Text(literal))
        if name is not None:
            value = values.get(name or next(positions), Vague.UNKNOWN)
            parts.append(Vague.UNKNOWN if specification or conversion else value)
    return Joined(tuple(parts))
