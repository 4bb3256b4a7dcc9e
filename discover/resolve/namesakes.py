"""What an unknown receiver probably is. This decides no site: it is the guess in the command that a run suggests."""

from __future__ import annotations

import re

from discover.graphs import grouped
from discover.memo import memoized
from discover.model.findings import Target
from discover.model.occurrences import Occurrence
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol


def suggest_another(resolver: Resolver, target: Target, read: Occurrence) -> bool:
    """Where the type of a `message` is known, it is never OLD's. Or else it is named after another class."""
    word = _last_word(read)
    if not word or word in ("self", "this", "cls"):
        return False
    known = _known(resolver, target.name)
    members = known.get(word) or _of_classes_named(known, target, word)
    return bool(members) and target.symbols.isdisjoint(members)


@memoized
def _known(resolver: Resolver, name: str) -> dict[str, list[Symbol]]:
    """By their receiver's last word, the members that the resolved occurrences of the name are."""
    parts = ((found, resolver.symbols(found.binds or found.reads)) for found in resolver.everywhere(name))
    members = ((found, member) for found, symbols in parts for member in symbols if len(member.path) > 1)
    return grouped((_last_word(found), member) for found, member in members if resolver.bindings(member))


def _of_classes_named(known: dict[str, list[Symbol]], target: Target, word: str) -> set[Symbol]:
    members = target.symbols.union(*known.values())
    return {member for member in members if member.parent.name.lower().endswith(word)}


def _last_word(read: Occurrence) -> str:
    last = re.search(r"[\w$]+\Z", read.file.spelling(read.receiver))
    return last[0].replace("_", "").lower() if last else ""
