"""Which things in the repository a name that the user typed can mean."""

from __future__ import annotations

from enum import IntEnum, auto
from functools import partial
from typing import NamedTuple

from discover.graphs import reachable, unique
from discover.memo import memoized
from discover.model.api_names import ApiName
from discover.model.bindings import Binding
from discover.model.expressions import Instance, attribute_path
from discover.model.occurrences import Occurrence, Role
from discover.resolve.libraries import has_no_members
from discover.resolve.resolver import Resolver
from discover.symbols import DEFAULT, GLOBALS, Kind, Symbol
from discover.syntax.parsed_file import Form
from discover.workspace.generated import why_generated


class Candidates(NamedTuple):
    things: list[Symbol]  # module-level definitions, imports from outside, and globals
    aliases: list[Symbol]  # names that only stand for something else, or that a tool wrote
    methods: list[Symbol]


class _Rank(IntEnum):
    """In the order of the fields of `Candidates`, which is the order of preference."""

    THING = auto()
    ALIAS = auto()
    METHOD = auto()


@memoized
def origins(resolver: Resolver, symbol: Symbol) -> list[Symbol]:
    """Where the symbol's imports and re-exports end, for as long as they keep its name."""

    steps = list(reachable([symbol], partial(_sources, resolver, symbol.name)))
    return [step for step in steps if not _sources(resolver, symbol.name, step)] or [min(steps)]  # a circle has no end


@memoized
def _sources(resolver: Resolver, name: str, step: Symbol) -> list[Symbol]:
    if step.is_outside:
        return []  # a library's name is known by the path that imports it
    return [source for source in resolver.aliased(step) if _keeps_name(resolver, source, name)]


def _keeps_name(resolver: Resolver, source: Symbol, name: str) -> bool:
    if resolver.is_default(source):
        return not source.is_readable or any(step.name == name for step in resolver.chain(source))
    return source.name == name and (len(source.path) == 1 or not source.is_readable)


@memoized
def candidates(resolver: Resolver, name: str) -> Candidates:
    ranks: dict[Symbol, _Rank] = {}
    for occurrence in resolver.everywhere(name):
        symbols = [*resolver.symbols(occurrence.reads), occurrence.binds]
        for origin in (
            end for symbol in symbols if symbol and symbol.name == name for end in origins(resolver, symbol)
        ):
            if ranks.get(origin) is not _Rank.THING and (rank := _rank(resolver, origin, occurrence)):
                ranks[origin] = min(rank, ranks.get(origin, rank))
    return Candidates(*(sorted(symbol for symbol in ranks if ranks[symbol] is rank) for rank in _Rank))


def _rank(resolver: Resolver, origin: Symbol, occurrence: Occurrence) -> _Rank | None:
    if (
        occurrence.role in (Role.STRING, Role.KEYWORD, Role.FIELD)
        or origin.is_anonymous
        or (origin.is_local and len(origin.path) == 1 and not _is_whole_export(resolver, origin))
    ):
        return None
    bindings = resolver.bindings(origin)
    if not origin.is_readable or (origin.is_library and not bindings):
        return _rank_unreadable(resolver, origin, occurrence)
    if len(origin.path) > 1:
        return _Rank.METHOD if any(_is_method(resolver, origin, binding) for binding in bindings) else None
    if not bindings:
        is_gone = not resolver.aliased(origin) and (occurrence.role.is_entry or occurrence.role is Role.CALL)
        return _Rank.THING if is_gone else None
    if all(why_generated(binding.file.source) or binding.kind is Kind.OTHER for binding in bindings):
        return _Rank.ALIAS
    if any(binding.kind is not Kind.IMPORT for binding in bindings):
        return _Rank.THING
    return _rank_import(resolver, origin, occurrence)


def _is_whole_export(resolver: Resolver, local: Symbol) -> bool:
    """The name in `module.exports = class Payload {}` is visible only inside, and is the class's name all the same."""
    return resolver.default is not None and local in resolver.chain(local.whole_module.child(resolver.default))


def _is_method(resolver: Resolver, member: Symbol, binding: Binding) -> bool:
    """`old = new` in a class is one too: an earlier run may have left it."""
    sources = resolver.symbols(binding.value) if binding.kind is Kind.VARIABLE else []
    is_alias = any(source.parent == member.parent and resolver.kind(source) is Kind.FUNCTION for source in sources)
    return is_alias or binding.kind is Kind.FUNCTION


def _rank_unreadable(resolver: Resolver, origin: Symbol, occurrence: Occurrence) -> _Rank | None:
    receivers = resolver.values(occurrence.base) if occurrence.base else []
    on_instance = any(isinstance(receiver, Instance) for receiver in receivers)
    if on_instance or resolver.is_member(origin) or (origin.is_global and len(origin.path) > 1):
        return _Rank.METHOD
    if origin.is_global and occurrence.file.form is Form.DOCTEST:
        return None  # a doctest may get its globals from anywhere
    return _Rank.ALIAS if origin.is_missing or why_generated(occurrence.file.source) else _Rank.THING


def _rank_import(resolver: Resolver, origin: Symbol, occurrence: Occurrence) -> _Rank | None:
    """An import that gives its source another name."""
    sources = resolver.aliased(origin)
    names_a_thing = any(source.path and (len(source.path) == 1 or not source.is_readable) for source in sources)
    is_piece = origin.is_private and any(source.parent.path for source in sources)
    if is_piece or not names_a_thing:
        # `const { old } = settings` is a constant of its own only if it is exported. A module's name never is.
        is_constant = origin.is_private and all(source.path for source in sources)
        return _Rank.THING if is_constant and origin in resolver.chain(origin.as_export()) else None
    renames_own = any(source.module == origin.module for source in sources)
    is_used_elsewhere = occurrence.file.path != resolver.bindings(origin)[0].file.path
    return _Rank.THING if renames_own or is_used_elsewhere else _Rank.ALIAS


def qualified(resolver: Resolver, api: ApiName) -> list[Symbol]:
    """The symbols that a name with a module, a class or both can mean, the likeliest first."""
    if api.module is not None:
        modules = resolver.language.modules_named(resolver.project, api.module)
        if modules == [GLOBALS] and api.path:
            modules = [resolver.language.global_named(api.path[0]).parent]
        is_inner = len(api.path) > 1 and not any(resolver.exists(module.child(api.path[0])) for module in modules)
        inner = _inner_classes(resolver, api.path[0]) if is_inner else []
        own = [cls for cls in inner if any(cls.module == module.module for module in modules)]
        heads = [module.child(api.path[0]).as_private() for module in modules if is_inner]
        members = _below(resolver, own, api.path[1:]) or _of_whole_export(resolver, heads, api.path[1:])
        return members or _below(resolver, modules, api.path)
    return _in_own_module(resolver, api) or _in_class_or_package(resolver, api)


def _of_whole_export(resolver: Resolver, heads: list[Symbol], rest: tuple[str, ...]) -> list[Symbol]:
    """After `module.exports = Model`, what is set on the function `Model` is a name of its module."""
    functions = (head for head in heads if head.is_editable and resolver.kind(head) is Kind.FUNCTION)
    whole = (head for head in functions if resolver.reaches(head.whole_module.child(DEFAULT), {head}))
    final = (head for head in whole if not any(read.role is Role.BASE for read in resolver.everywhere(head.name)))
    return [name for head in final if resolver.bindings(name := head.whole_module.child(*rest))]


def _in_own_module(resolver: Resolver, api: ApiName) -> list[Symbol]:
    """`app.auth.Client.login`, where the longest start that is a module of the repository wins."""
    for split in range(len(api.path) - 1, 0, -1):
        modules = resolver.language.modules_named(resolver.project, ".".join(api.path[:split]))
        symbols = _below(resolver, [module for module in modules if module.is_editable], api.path[split:])
        is_there = any(resolver.bindings(symbol) or resolver.aliased(symbol) for symbol in symbols)
        if symbols and (is_there or not candidates(resolver, api.path[0]).things):
            return symbols
    return []


def _in_class_or_package(resolver: Resolver, api: ApiName) -> list[Symbol]:
    head, rest = api.path[0], api.path[1:]
    if head in resolver.language.BUILTINS:
        outside = [resolver.language.global_named(head).child(*rest)]
    else:
        outside = _below(resolver, resolver.language.modules_named(resolver.project, head), rest)
    things = candidates(resolver, head).things or _inner_classes(resolver, head)
    # `Point = namedtuple("Point", "x y")` has members, though nothing declares them.
    own = _of_whole_export(resolver, things, rest) or _below(resolver, things, rest)
    own = own or [thing.child(*rest) for thing in things if thing.is_editable]
    options = unique([*own, *outside, *(() if any(map(resolver.exists, own)) else _behind_alias(resolver, head, rest))])
    spelled = [occurrence.reads or occurrence.binds for occurrence in resolver.everywhere(api.name)]
    used = [option for option in options if any(resolver.reaches(expr, {option}) for expr in spelled)]
    is_own_class = any(option.is_editable and option.parent.name == head for option in own)
    if not (used or is_own_class) and head in resolver.language.BUILTINS:
        return outside  # `exports.String = render` makes no class of that name
    return used or [option for option in options if option.is_editable][:1] or options[:1]


def _behind_alias(resolver: Resolver, head: str, rest: tuple[str, ...]) -> list[Symbol]:
    """`exp.parse`, where files say `from sql import expressions as exp`."""
    bound = unique(found.binds for found in resolver.everywhere(head) if found.binds and found.role is Role.ALIAS)
    modules = unique(end for alias in bound if not (end := resolver.chain(alias)[-1]).path and end.is_editable)
    return [symbol for symbol in _below(resolver, modules, rest) if resolver.exists(symbol)]


def _inner_classes(resolver: Resolver, name: str) -> list[Symbol]:
    """`module.exports = class Client {}`, and a class in a function, whose names no module has."""
    bound = unique(occurrence.binds for occurrence in resolver.everywhere(name))
    return [symbol for symbol in bound if symbol and symbol.is_nested and resolver.kind(symbol) is Kind.CLASS]


def inner_callees(resolver: Resolver, api: ApiName) -> list[Symbol]:
    """The functions and classes of that name inside other functions, whose arguments a rule may be about."""
    modules = resolver.language.modules_named(resolver.project, api.module) if api.module else None
    bound = unique(occurrence.binds for occurrence in resolver.everywhere(api.name)) if len(api.path) == 1 else []
    inner = (symbol for symbol in bound if symbol and symbol.is_local and len(symbol.path) == 1)
    own = (symbol for symbol in inner if modules is None or any(symbol.module == one.module for one in modules))
    callees = (symbol for symbol in own if resolver.kind(symbol) in (Kind.FUNCTION, Kind.CLASS))
    # In `module.exports = function chunk() {}` it is the module's.
    return [one for one in callees if not any("expression" in own.declaration.type for own in resolver.bindings(one))]


def _below(resolver: Resolver, owners: list[Symbol], path: tuple[str, ...]) -> list[Symbol]:
    symbols = []
    for owner in owners:
        named = resolver.symbols(attribute_path(owner, path))
        members = [
            member
            for member in named
            if not (owner.is_editable and not member.is_editable and has_no_members(member.parent))
        ]
        if members and not all(member.is_library and not resolver.exists(member) for member in members):
            symbols += members
            continue
        # A member that does not exist yet still has a symbol, in its class.
        holders = resolver.values(attribute_path(owner, path[:-1]))
        symbols += [holder.child(path[-1]) for holder in holders if isinstance(holder, Symbol)]
    return unique(symbols)
