"""The deprecated APIs that some files may use. Which sites use them is then the question of any other rule.

Resolving every name would take minutes. So a search of the libraries' text gives the names that may be marked, and only
their occurrences are resolved.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from tree_sitter import Node

from discover import progress
from discover.deprecations.marks import Mark, mark_of, marking_of
from discover.deprecations.receivers import is_suspect, points_to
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
from discover.syntax.threads import parsing_ahead
from discover.types import members

_WORD = re.compile(rb"[A-Za-z_$][\w$]*")
_ONLY_WORDS = bytes(byte if re.match(rb"[\w$]", bytes([byte])) else ord(" ") for byte in range(256))
_MEMBER = re.compile(rb"(?:\.[a-z_]+(?=\.[A-Z]))*\.([\w$]+)")
_DEFINED = re.compile(rb"(?m)^(?:[a-z]+ )*(?:def|class|function|interface) (\w+)")
_MOST_TURNS = 3
_MOST_QUESTIONS = 40  # for each name. One certain answer is enough to make its rule


def deprecations_in(resolver: Resolver, files: Sequence[ParsedFile]) -> list[Deprecation]:
    marking = marking_of(resolver)
    words = {file: set(file.text.translate(_ONLY_WORDS).split()) for file in files}
    spelled = set[bytes]().union(*words.values())
    marked = grouped((symbol.name, symbol) for symbol in _marked(resolver, marking.index(resolver, files, spelled)))
    names = {name.encode(): name for name in marked}
    spans = {
        file: [span for word in sorted(own & names.keys()) for span in _spans(resolver, file, marked[names[word]])]
        for file, own in words.items()
    }
    symbols: dict[Symbol, None] = {}
    unknown: list[Occurrence] = []
    with parsing_ahead(file for file in files if spans[file]):
        for file in progress.counted("Reading", files):
            with suppress(BeyondLimit):  # the rules list such a file as unsure
                parts = (part for span in spans[file] for part in resolver.language.occurrence(file, *span).parts)
                for use in (part for part in parts if not part.role.is_prose):
                    meant = _meant(resolver, use)
                    symbols.update(dict.fromkeys(meant))
                    unknown += [use] if _is_open(resolver, use, meant) else []
    # git searches for them while the checker is asked.
    resolver.snapshot.repository.expect({use.word for use in unknown}, resolver.registration.suffixes)
    symbols.update(dict.fromkeys(_by_checker(resolver, unknown)))
    symbols.update(dict.fromkeys(_suspected(resolver, unknown, marked, _named_in(resolver, files))))
    found = unique(filter(None, (deprecation_of(resolver, symbol) for symbol in symbols)))
    for module, message in marking.marked_modules(resolver, files):
        name = resolver.describe(module).replace(":", ".").rstrip(".")
        found.append(Deprecation(resolver.name, _package(resolver, module), f"{name}:", message, module))
    return sorted(found)


def _marked(resolver: Resolver, candidates: Iterable[Symbol]) -> Iterator[Symbol]:
    for symbol in filter(_is_api, unique(candidates)):
        with suppress(BeyondLimit):
            yield from [symbol] if mark_of(resolver, symbol) else []


def _is_api(symbol: Symbol) -> bool:
    return not symbol.is_local or len(symbol.path) > 1


def _spans(resolver: Resolver, file: ParsedFile, marked: Sequence[Symbol]) -> Iterator[tuple[int, int]]:
    """Most occurrences of a word such as `page` are no member, and the text before them shows that.

    A library's function is a member of its module, in a file that does not import it by name.
    """
    text, name = file.text, marked[0].name
    is_imported = any(load.is_star or name in load.names for load in resolver.language.imports_of(file))
    is_member = all(len(symbol.path) > 1 or (symbol.is_library and not is_imported) for symbol in marked)
    before_member = marking_of(resolver).BEFORE_MEMBER
    for at in file.offsets(name):
        if not is_member or before_member.search(text[max(text.rfind(b"\n", 0, at) + 1, at - 200) : at]):
            yield at, at + len(name.encode())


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
    alike = grouped((use.file.spelling(use.receiver or _taker(use.node)), use) for use in uses).values()
    return [own[turn] for turn in range(_MOST_TURNS) for own in alike if turn < len(own)][:_MOST_QUESTIONS]


def _taker(key: Node) -> Node | None:
    """The tag or the callee that a key is given to."""
    holders = (parent for _, parent in climb(key) if parent.type.startswith("jsx_") or "call" in parent.type)
    return next(filter(None, (field(holder, "name") or field(holder, "function") for holder in holders)), None)


def _named_in(resolver: Resolver, files: Sequence[ParsedFile]) -> set[str]:
    """What they take from other modules: by name, or as in `kit.Client`."""
    names: set[str] = set()
    for file in files:
        loads = resolver.language.imports_of(file)
        holders = {load.namespace or load.exported_as or load.specifier for load in loads if load.holds_module}
        names.update(name for load in loads for name in load.names)
        ends = (at + len(holder.encode()) for holder in filter(None, holders) for at in file.offsets(holder))
        names.update(member[1].decode() for end in ends if (member := _MEMBER.match(file.text, end)))
    return names


def _suspected(
    resolver: Resolver, unknown: Sequence[Occurrence], marked: Mapping[str, list[Symbol]], named: Collection[str]
) -> Iterator[Symbol]:
    """The marked members that an unknown receiver may have. A library has many classes that its users never meet."""
    for name, uses in grouped((use.word, use) for use in unknown if use.base is not None).items():
        for member in (symbol for symbol in marked[name] if len(symbol.path) > 1 and not symbol.is_anonymous):
            is_met = member.is_editable or _is_unmistakable(name) or _is_near(resolver, member, named)
            if any((is_suspect if is_met else points_to)(resolver, member, use) for use in uses):
                yield member


def _is_near(resolver: Resolver, member: Symbol, named: Collection[str]) -> bool:
    """Whether the repository takes its class, or something else that its module defines, such as a factory."""
    file = resolver.bindings(member)[0].file if resolver.bindings(member) else None
    return file is not None and any(name.decode() in named for name in _DEFINED.findall(file.text))


def _is_unmistakable(name: str) -> bool:
    """`get_bind_key` is hardly another library's too, where `render` may be anyone's."""
    return len(re.findall(r"[a-z][_A-Z]", name)) > 1


def deprecation_of(resolver: Resolver, symbol: Symbol) -> Deprecation | None:
    try:
        mark = mark_of(resolver, symbol)
    except BeyondLimit:
        return None
    if mark is None or not _is_api(mark.symbol):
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
