"""A walk through a namespace counts as a lookup by a computed key."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from discover.model.expressions import Either, Joined, Text, Vague
from discover.model.occurrences import Cause, Doubt, Occurrence

_PICKS = Doubt(Cause.KEY, "it goes through all the names, and picks some by how they are spelled")
_FILES = Doubt(Cause.KEY, "it takes all the names with their values, so other code may look one up")


def walk(here: Occurrence, selections: Sequence[tuple[str, str]], is_table: bool) -> Iterator[Occurrence]:
    """`selections` are its tests of a name, each with the end that it looks at: ("", "cmd_") or ("ends", "_job").

    One that only lists the names, or only uses the values, is as right after a rename as before.
    """
    affixes = [(end, Text(text)) for end, text in selections if text.strip("_")]
    keys = [Joined((Vague.UNKNOWN, text) if end else (text, Vague.UNKNOWN)) for end, text in affixes]
    if keys:
        yield here._replace(key=Either(tuple(keys)), doubt=_PICKS)
    elif is_table:
        yield here._replace(key=Vague.UNKNOWN, doubt=_FILES)
