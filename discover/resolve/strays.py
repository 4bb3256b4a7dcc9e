"""Keys that no way ties to the callee, and that nothing else explains.

If only one API in the repository has a name such as `rowsCount`, a key of that name that goes out of sight is meant
for it, by whatever means it gets there. The same holds within a test of that API.
A plain word such as `size` may well be for a library.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator

from discover.model.bags import End, Fate, Given
from discover.model.expressions import Attr, Instance
from discover.model.findings import Finding, Match
from discover.model.occurrences import Cause, Doubt, Occurrence
from discover.regexes import regex
from discover.resolve.arguments import Search
from discover.resolve.callees import may_be_field
from discover.resolve.suspects import key_part, takes_by_name
from discover.resolve.targets import is_test
from discover.syntax.nodes import climb, field
from discover.workspace.source import Position

_COMPOUND = regex(r"[a-z][A-Z]|[a-z]_[a-z]")
_OPTIONS = regex(r"(?i)(?:props|options|opts?|config|settings|args)\W*$")
_CALLS_ITS_OWNER = ("call", "apply", "create", "build", "delay")


def strays(search: Search, found: Collection[Position]) -> Iterator[Finding]:
    """`found`: the sites that are accounted for already."""
    if not _COMPOUND.search(search.name):
        return
    keys = (key_part(search, key) for key in search.occurrences if key.position not in found)
    others = [key for key in keys if search.ways.language.bag_of(key) or takes_by_name(search, key) or _is_member(key)]
    explained = {key.file for key in others if not _is_loose(search, key)}
    testing = {use.occurrence.file for use in search.ways.callee.uses if is_test(use.occurrence.file.path)}
    place = "test" if explained else "repository"
    for key in (key for key in others if not explained or key.file in testing - explained):
        if not _gives_value(search, key, found):
            reason = f"nothing else in the {place} has a key of that name, and its object cannot be followed"
            doubt = Doubt(Cause.STRING, reason, is_remote=_is_from_other_data(search, key))
            yield Finding(key, Match.USE, "").doubted(doubt)


def _gives_value(search: Search, read: Occurrence, found: Collection[Position]) -> bool:
    """`load({ userId: request.params.userId })` takes it from other data."""
    entry = read.whole and read.whole.parent
    keys = (key for key in search.occurrences if key.file is read.file and key.position in found)
    return any(key.node.parent == entry for key in keys)


def _is_from_other_data(search: Search, key: Occurrence) -> bool:
    bag = search.ways.language.bag_of(key)
    return bag is not None and not bag.is_literal and not _OPTIONS.search(key.file.spelling(bag.node))


def _is_of_a_library(search: Search, call: Given) -> bool:
    """`folder.mkdir(exist_ok=True)`: nothing in the repository gives a member that name."""
    callee, resolver = search.ways.language.expression(call.file, call.callee), search.resolver
    if not isinstance(callee, Attr) or callee.name in _CALLS_ITS_OWNER:
        return False
    return not any(name.binds for name in resolver.everywhere(callee.name)) and not may_be_field(resolver, callee.name)


def _may_reach(search: Search, call: Given, end: End) -> bool:
    """Also code from elsewhere: a harness in `new Testbed(<Tag />).render(...)`, a global in `$.i18n.init(...)`."""
    callee = search.ways.language.expression(call.file, call.callee)
    owners = search.resolver.values(callee.base) if isinstance(callee, Attr) and is_test(call.file.path) else []
    around = (field(node, "function") for _, node in climb(call.callee) if "call" in node.type)
    is_for_namesake = any(call.file.spelling(head).endswith(f".{search.ways.callee.target.name}") for head in around)
    return end.fate is Fate.LOST or is_for_namesake or any(isinstance(owner, Instance) for owner in owners)


def _is_member(key: Occurrence) -> bool:
    return key.binds is not None and len(key.binds.path) > 1


def _is_loose(search: Search, key: Occurrence) -> bool:
    """It is given to what is not known, or in JS read from what is not."""
    ways, bag = search.ways, search.ways.language.bag_of(key)
    if bag and bag.is_literal:
        calls = ways.calls_with(key)
        unknown = (call for call in calls if not _is_of_a_library(search, call))
        return any(
            isinstance(end, End) and _may_reach(search, call, end) for call in unknown for end in ways.next(call)
        )
    is_own_prop = bag is not None and key.file.spelling(bag.node) == "this.props"
    is_read = takes_by_name(search, key) and not search.resolver.symbols(key.reads)
    return is_read and not (ways.language.HAS_KEYWORDS or is_own_prop)
