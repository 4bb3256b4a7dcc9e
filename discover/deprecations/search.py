"""The deprecated APIs that some files may use. Which sites use them is then the question of any other rule.

Resolving every name would take minutes. So a search of the libraries' text gives the names that may be marked, and only
their occurrences are resolved.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from discover import progress
from discover.deprecations.marks import Mark, mark_of, marking_of
from discover.errors import BeyondLimit
from discover.graphs import grouped, unique
from discover.model.deprecations import Deprecation
from discover.model.occurrences import Occurrence
from discover.resolve import flows
from discover.resolve.libraries import is_read
from discover.resolve.overrides import is_literal, supplied
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import climb, field
from discover.syntax.parsed_file import ParsedFile
from discover.types import members

_WORD = re.compile(rb"[A-Za-z_$][\w$]*")
_MOST_QUESTIONS = 40  # for each name. One certain answer is enough to make its rule


def deprecations_in(resolver: Resolver, files: Sequence[ParsedFile]) -> list[Deprecation]:
    marking = marking_of(resolver)
    index = marking.index(resolver, files)
    wanted = {name.encode() for name in index}
    words = {file: set(_WORD.findall(file.text)) for file in files}
    resolver.snapshot.holding(name.decode() for name in wanted.intersection(set().union(*words.values())))
    symbols: dict[Symbol, None] = {}
    unknown: list[Occurrence] = []
    for file in progress.counted("Reading", files):
        with suppress(BeyondLimit):  # the rules list such a file as unsure
            for use in _occurrences(resolver, file, wanted & words[file]):
                meant = _meant(resolver, use)
                symbols.update(dict.fromkeys(meant))
                if _is_open(resolver, use, meant):
                    unknown.append(use)
    symbols.update(dict.fromkeys(_by_checker(resolver, unknown)))
    symbols.update(dict.fromkeys(_plausible(resolver, unknown, index, set().union(*words.values()))))
    found = unique(filter(None, (deprecation_of(resolver, symbol) for symbol in symbols)))
    for module, message in marking.marked_modules(resolver, files):
        name = resolver.describe(module).replace(":", ".").rstrip(".")
        found.append(Deprecation(resolver.name, _package(resolver, module), f"{name}:", message, module))
    return sorted(found)


def _occurrences(resolver: Resolver, file: ParsedFile, names: Iterable[bytes]) -> Iterator[Occurrence]:
    for name in sorted(names):
        parts = (part for occurrence in resolver.occurrences(file, name.decode()) for part in occurrence.parts)
        yield from (part for part in parts if not part.role.is_prose)


def _meant(resolver: Resolver, use: Occurrence) -> list[Symbol]:
    """What it reads, and the members that it supplies as a key or overrides."""
    meant = resolver.symbols(use.reads)
    member = use.binds
    if member is None or len(member.path) < 2:
        return meant
    owners = (
        supplied(resolver, member) if is_literal(resolver, member.parent) else resolver.ancestors(member.parent)[1:]
    )
    return [*meant, *(owner.child(member.name) for owner in owners)]


def _is_open(resolver: Resolver, use: Occurrence, meant: Sequence[Symbol]) -> bool:
    """Whether it is a member or a key of something that the resolver cannot tell."""
    if any(is_read(resolver, symbol) for symbol in meant):
        return False
    if use.binds and len(use.binds.path) > 1 and is_literal(resolver, use.binds.parent):
        return bool(flows.expected_types(resolver, use.binds))
    return use.base is not None and use.receiver is not None


def _by_checker(resolver: Resolver, unknown: Sequence[Occurrence]) -> Iterator[Symbol]:
    samples = [use for own in grouped((use.word, use) for use in unknown).values() for use in _sample(own)]
    reads = [use for use in samples if use.base is not None]
    keys = {use.binds: own[0] for use in samples if use.binds and (own := resolver.bindings(use.binds))}
    answers = [answer for _, answer in members.of_uses(resolver, reads)]
    answers += members.of_declarations(resolver, keys).values()
    return (member for answer in answers for member in answer.members)


def _sample(uses: Sequence[Occurrence]) -> list[Occurrence]:
    """Receivers that are spelled alike mostly have one type, so each spelling gets a turn before any gets a second."""
    alike = grouped((use.file.spelling(use.receiver), use) for use in uses).values()
    in_turns = sorted(((turn, use) for own in alike for turn, use in enumerate(own)), key=lambda pair: pair[0])
    return [use for _, use in in_turns[:_MOST_QUESTIONS]]


def _plausible(
    resolver: Resolver, unknown: Sequence[Occurrence], index: Mapping[str, list[str]], words: Collection[bytes]
) -> Iterator[Symbol]:
    """The marked members that an unknown receiver may have. Every `.get` cannot be taken for one library's."""
    for name, uses in grouped((use.word, use) for use in unknown if use.base is not None).items():
        receivers = {_last_word(use.file.spelling(use.receiver)) for use in uses}
        for member in _declared(resolver, name, index[name]):
            owner = member.parent.name
            if member.is_editable or owner.encode() in words or owner.lower() in receivers:
                yield member


def _last_word(receiver: str) -> str:
    """`query` in `session.query(User)` and in `self._query`."""
    return re.sub(r"\(.*\)$", "", receiver, flags=re.S).rpartition(".")[2].replace("_", "").lower()


def _declared(resolver: Resolver, name: str, paths: Iterable[str]) -> Iterator[Symbol]:
    for file in filter(None, map(resolver.file, paths)):
        with suppress(BeyondLimit):
            bound = unique(use.binds for use in resolver.occurrences(file, name))
            yield from (member for member in bound if member and len(member.path) > 1 and not member.is_local)


def deprecation_of(resolver: Resolver, symbol: Symbol) -> Deprecation | None:
    try:
        mark = mark_of(resolver, symbol)
    except BeyondLimit:
        return None
    if mark is None:
        return None
    is_member = len(mark.symbol.path) > 1
    steps = resolver.chain(symbol)
    imported = next((step for step in steps if step.is_outside and mark.symbol.is_library), None)
    reached = imported or mark.symbol
    package, name = _package(resolver, mark.symbol), _name(resolver, mark, reached)
    return Deprecation(resolver.name, package, name, mark.message, reached, is_member, mark.is_partial)


def _package(resolver: Resolver, symbol: Symbol) -> str:
    return "" if symbol.is_editable else marking_of(resolver).package_of(resolver, symbol)


def _name(resolver: Resolver, mark: Mark, reached: Symbol) -> str:
    symbol = mark.symbol
    if symbol.is_anonymous:
        symbol = symbol.with_path((_holder(resolver, symbol), *symbol.path[1:]))
    top = symbol.with_path(symbol.path[:1])
    public = marking_of(resolver).public_path(resolver, top, None) if symbol.is_library else None
    if public is None:
        return resolver.describe(reached if reached.is_outside else symbol)
    return ".".join([resolver.describe(public), *symbol.path[1:]])


def _holder(resolver: Resolver, member: Symbol) -> str:
    """`toast` in `function toast(options: { timeout?: number })`, where the type has no name."""
    binding = resolver.bindings(member)[0]
    names = [name for _, parent in climb(binding.declaration) if (name := field(parent, "name"))]
    spelled = (binding.file.spelling(name) for name in names if name != binding.node)
    return next((name for name in spelled if _WORD.fullmatch(name.encode())), "Options")
