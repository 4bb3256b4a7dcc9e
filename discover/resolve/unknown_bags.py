"""The keys and strings that may get into a bag of unknown origin, which the callee is given."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from discover.model.bags import End, Fate, Given
from discover.model.findings import Finding, Match
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.regexes import regex
from discover.resolve.arguments import Search
from discover.resolve.loose_keys import callee_of
from discover.resolve.suspects import fates_of, is_in_short_string, is_written, key_part
from discover.syntax.nodes import contains, enclosing, field

_FLAGS = regex(rb"(?:-\w,? )?\S*(?: [<[].*[]>])?")  # `-i, --include <regex>`
_LISTS_FIELDS = regex(rb"""namedtuple\(\s*["']\w+["'],\s*["'][\w\s,]*\Z""")
_SPLITS = regex(rb"""["'`]+\)?\.split(?:lines)?\(""")


def for_unknown_bag(search: Search) -> Iterator[Finding]:
    """The callee gets a bag that comes from nowhere, so it may be any that was lost from sight."""
    passing = {where.rpartition(":")[0] for where in search.inlets.unknown}
    # A wrapper is often named as its file is.
    names = {search.ways.callee.target.root.path[0], *(PurePosixPath(path).stem for path in passing)} - {"index"}
    for where in search.inlets.unknown[:1]:
        for occurrence in filter(lambda occurrence: _may_fill_any_bag(search, occurrence), search.occurrences):
            is_near = occurrence.file.path in passing or any(map(occurrence.file.offsets, names))
            is_key = search.ways.language.bag_of(occurrence) is not None or _is_group(occurrence)
            is_key = is_key or _is_split_off(occurrence)
            is_likely = (is_key and is_near) or _is_asked_of_callee(search, occurrence)
            is_remote = not is_likely or _is_keyword_for_unknown(search, occurrence)
            doubt = Doubt(Cause.STRING, f"it may get into what is passed at {where}", is_remote=is_remote)
            yield Finding(key_part(search, occurrence), Match.USE, "").doubted(doubt)


def feeding(search: Search, suspects: Sequence[Finding]) -> Iterator[Finding]:
    """In `{ ttl: source.ttl }` that object may be one of the suspects, and has to be read by their name."""
    bag_of = search.ways.language.bag_of
    written = [own.doubt for own in suspects if own.doubt and (bag := bag_of(own.occurrence)) and bag.is_literal]
    entries = {(key.file, key.node.parent) for key in search.occurrences if written and key.role is Role.KEY}
    is_remote = all(doubt.is_remote for doubt in written)
    doubt = Doubt(Cause.STRING, "its object may be one whose key is in doubt", is_remote=is_remote)
    for read in (read for read in search.occurrences if read.receiver and read.whole):
        if read.whole and (read.file, read.whole.parent) in entries and not search.resolver.symbols(read.reads):
            yield Finding(read, Match.USE, "").doubted(doubt)


def _is_asked_of_callee(search: Search, string: Occurrence) -> bool:
    """`config.get("ttl")`, where the callee is the class Config, which has a `get`."""
    cls, method = search.ways.callee.target.root, callee_of(string)
    receiver = f"{cls.name}.{method}(".lower().encode()
    is_named_so = string.file.text[string.start - 1 - len(receiver) : string.start - 1].lower() == receiver
    return is_named_so and bool(search.resolver.bindings(cls.child(method)))


def _is_keyword_for_unknown(search: Search, key: Occurrence) -> bool:
    """A function that cannot be told is far more likely to take a keyword than to keep it for later."""
    ways = search.ways
    points = ways.ahead(ways.start_at(key)) if key.role is Role.KEYWORD else []
    ending = [point for point in points if any(isinstance(after, End) for after in ways.next(point))]
    return bool(ending) and all(isinstance(point, Given) for point in ending)


def _may_fill_any_bag(search: Search, occurrence: Occurrence) -> bool:
    bag = search.ways.language.bag_of(occurrence)
    if bag is None:
        is_flag = occurrence.file.text[occurrence.start - 2 : occurrence.start] == b"--"  # for `**vars(options)`
        is_field = _LISTS_FIELDS.search(occurrence.file.text, max(occurrence.start - 200, 0), occurrence.start)
        is_word = occurrence.is_quoted and is_in_short_string(occurrence) and not _is_own_value(occurrence)
        is_flag = is_flag and _FLAGS.fullmatch(occurrence.file.bytes_of(occurrence.node)) is not None
        is_name = is_word or is_flag or is_field or _is_group(occurrence) or _is_split_off(occurrence)
        return occurrence.role in (Role.TEXT, Role.STRING) and bool(is_name) and not _names_parameter(occurrence)
    if not bag.is_literal:
        fates = fates_of(search, occurrence) if search.ways.start_at(occurrence) else {Fate.LOST}
        return is_written(occurrence) and not fates <= {Fate.SHOWN}
    return not fates_of(search, occurrence).isdisjoint({Fate.LOST} if bag.is_inline else {Fate.LOST, Fate.FOREIGN})


def _names_parameter(string: Occurrence) -> bool:
    """In `@positional("mask")` it stands for a parameter of the function below."""
    decorator = enclosing(string.node, ("decorator",))
    if "parametrize" in string.file.spelling(decorator):
        return False  # the test can get at these as data
    parameters = field(field(decorator and decorator.parent, "definition"), "parameters")
    return parameters is not None and any(
        contains(parameters, string.file.at(at, at + 1)) for at in string.file.offsets(string.word)
    )


def _is_group(name: Occurrence) -> bool:
    """Of a regular expression, for `**match.groupdict()`."""
    return name.file.text.endswith(b"(?P<", 0, name.start)


def _is_split_off(word: Occurrence) -> bool:
    """`"host port".split()`"""
    return _SPLITS.match(word.file.text, word.node.end_byte) is not None


def _is_own_value(string: Occurrence) -> bool:
    """`{ include: "include" }`"""
    key = re.escape(string.word.encode()) + rb"""["']?\s*[:=]\s*["']\Z"""
    return re.search(key, string.file.text[max(string.start - 80, 0) : string.start]) is not None
