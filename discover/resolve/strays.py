"""Keys that no way ties to the callee, and that nothing else explains.

If only one API in the repository has a name such as `rowsCount`, a key of that name that goes out of sight is meant
for it, by whatever means it gets there. A plain word such as `size` may well be for a library.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator

from discover.model.bags import End, Fate, Given
from discover.model.findings import Finding
from discover.model.occurrences import Cause, Occurrence
from discover.regexes import regex
from discover.resolve.arguments import Search
from discover.resolve.suspects import key_part, takes_by_name, unsure
from discover.workspace.source import Position

_COMPOUND = regex(r"[a-z][A-Z]|[a-z]_[a-z]")


def strays(search: Search, found: Collection[Position]) -> Iterator[Finding]:
    """`found`: the sites that are accounted for already."""
    if not _COMPOUND.search(search.name):
        return
    keys = (key_part(search, key) for key in search.occurrences if key.position not in found)
    others = [key for key in keys if search.ways.language.bag_of(key) or takes_by_name(search, key) or _is_member(key)]
    if all(_is_loose(search, key) for key in others):
        reason = "nothing else in the repository has a key of that name, and its object cannot be followed"
        yield from (unsure(key, Cause.STRING, reason) for key in others)


def _is_member(key: Occurrence) -> bool:
    return key.binds is not None and len(key.binds.path) > 1


def _is_loose(search: Search, key: Occurrence) -> bool:
    """It is given to what is not known, or in JS read from what is not."""
    ways, bag = search.ways, search.ways.language.bag_of(key)
    if bag and bag.is_literal:
        calls = (point for point in ways.ahead(ways.start_at(key)) if isinstance(point, Given))
        return any(isinstance(end, End) and end.fate is Fate.LOST for call in calls for end in ways.next(call))
    is_own_prop = bag is not None and key.file.spelling(bag.node) == "this.props"
    is_read = takes_by_name(search, key) and not search.resolver.symbols(key.reads)
    return is_read and not (ways.language.HAS_KEYWORDS or is_own_prop)
