"""What OLD is, in one language."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from discover.errors import Refusal
from discover.graphs import unique
from discover.model.api_names import ApiName
from discover.model.bindings import Binding
from discover.model.findings import Target
from discover.model.occurrences import Role
from discover.regexes import regex
from discover.resolve import libraries
from discover.resolve.candidates import candidates, inner_callees, origins, qualified
from discover.resolve.overrides import overrides
from discover.resolve.resolver import STUBS, Resolver
from discover.symbols import ANONYMOUS, GLOBALS, Kind, Symbol

_TEST_FILE = regex(
    r"(?:^|/)(?:tests?|__tests__|__mocks__)/|(?:^|/)(?:test_[^/]*|conftest|tests)\.py$|(?:_test|\.test|\.spec)\.\w+$"
)


def is_test(path: str) -> bool:
    return _TEST_FILE.search(path) is not None


def target_of(
    resolver: Resolver, roots: tuple[Symbol, ...], known: frozenset[Symbol] = frozenset(), is_member: bool | None = None
) -> Target:
    symbols = {*roots, *known}
    if is_member is None:
        is_member = resolver.is_member(roots[0])
    for root in roots:
        if is_member:
            symbols |= overrides(resolver, root) | with_global(root)
        elif root.is_private and root in resolver.chain(root.as_export()):
            symbols.add(root.as_export())
    return Target(roots[0].name, roots, frozenset(symbols), is_member, resolver.is_default(roots[0]))


def with_barrel_stubs(resolver: Resolver, target: Target) -> Target:
    """An index.d.ts spells out what its index.js takes by a star, so it changes along with the definition."""
    roots = (root for root in target.roots if root.is_editable and not root.is_nested)
    return target._replace(symbols=target.symbols.union(*(_declared_by_stubs(resolver, root) for root in roots)))


def _declared_by_stubs(resolver: Resolver, root: Symbol) -> Iterator[Symbol]:
    stubs = (source.path for source in resolver.snapshot.holding([root.name]) if source.path.endswith(STUBS))
    for file in filter(None, map(resolver.file, stubs)):
        for declared in unique([file.module.child(root.name), resolver.language.lookup(file, file.root, root.name)]):
            bindings = resolver.bindings(declared)
            is_only_declared = all(own.file is file and own.kind is not Kind.IMPORT for own in bindings)
            if bindings and is_only_declared and root in resolver.chain(declared):
                yield declared


def or_inner_callee(resolver: Resolver, api: ApiName, targets: list[Target]) -> list[Target]:
    """An argument may also be of a function that stands inside another."""
    is_absent = all(target.root.is_editable and not resolver.exists(target.root) for target in targets)
    inner = inner_callees(resolver, api) if is_absent else []
    if len(inner) > 1:
        bindings = (binding for one in inner for binding in resolver.bindings(one))
        places = ", ".join(own.file.source.where(own.node.start_byte) for own in bindings)
        raise Refusal(f"{api} fits several inner functions, at {places}. Name its file, or give it a name of its own.")
    return [target_of(resolver, (one,), is_member=False) for one in inner] or targets


def with_global(member: Symbol) -> set[Symbol]:
    """The members of Window are the globals of a browser."""
    return {member, GLOBALS.child(member.name)} if member.path[:-1] == ("Window",) and member.is_global else {member}


def with_heir(resolver: Resolver, target: Target, new: Symbol) -> Target:
    """Once a member is renamed, only NEW shows which of its namesakes had nothing to do with it."""
    root = target.root
    is_renamed = target.is_member and root.is_editable and new.parent == root.parent and not resolver.bindings(root)
    apart = overrides(resolver, root) - overrides(resolver, root, new) if is_renamed else frozenset()
    return target._replace(heir=new, symbols=target.symbols - apart)


def other_paths(resolver: Resolver, old: Symbol, new: ApiName | None) -> frozenset[Symbol]:
    """The paths by which the repository imports the same thing from a library. A rule may be about just the path."""
    if not old.is_outside or not resolver.aliased(old) or (new is not None and new.name == old.name):
        return frozenset()
    things = candidates(resolver, old.name).things
    return frozenset(thing for thing in things if thing.is_outside and libraries.is_one_api(resolver, old, thing))


def names_member(resolver: Resolver, api: ApiName, old: Symbol) -> bool:
    """Where OLD cannot be read, the colon tells: `collections:deque.pop` is a member, and `PIL.Image:open` is none."""
    if old.is_readable or api.module is None:
        return resolver.is_member(old)
    is_on_global_object = old.is_global and old.parent.name.islower() and not resolver.is_member(old)  # `process.env`
    if len(api.path) == 1 or len(old.path) == 1 or is_on_global_object:
        return False
    # `os:path.exists` has the form of a member, but the code shows `os.path` to be used as a namespace.
    uses = (use for use in resolver.everywhere(old.name) if use.base and resolver.reaches(use.reads, {old}))
    return resolver.is_member(old) or not any(old.parent in resolver.values(use.base) for use in uses if use.base)


def old_symbols(resolver: Resolver, api: ApiName, new: ApiName | None, take_all: bool) -> list[Symbol]:
    """The different things that OLD means. Without `take_all`, more than one is refused."""
    if api.is_bare:
        meanings = _bare(resolver, api.name, new)
    else:
        named = [symbol for symbol in qualified(resolver, api) if not has_given_way(resolver, symbol, new)]
        meanings = [
            origin for symbol in named for origin in _forwarding(resolver, symbol, new) or _defining(resolver, symbol)
        ]
        # `index.d.ts` declares what `index.js` passes on. They are one export, and it has no fuller name.
        take_all = take_all or (len(named) == 1 and named[0].as_private() in meanings)
    if new and new.module == ".".join([api.module or "", *api.path]):  # it has moved into a module of its own name
        meanings = [symbol for symbol in meanings if not _is_module(resolver, symbol)]
    _refuse_module(resolver, api, meanings, new)
    _refuse_part_of_constant(resolver, api, meanings)
    distinct: list[Symbol] = []
    for symbol in meanings:
        if not any(
            symbol in target_of(resolver, (other,), other_paths(resolver, other, new)).symbols for other in distinct
        ):
            distinct.append(symbol)
    # `const old = fresh` beside `export { fresh as old }` is one alias.
    if len({symbol.as_export() for symbol in distinct}) > 1 and not (
        take_all or _are_aliases_of(resolver, distinct, new)
    ):
        raise Refusal(
            f"{api} fits {len(distinct)} different things. Name one, or pass --all to take them all:"
            + full_names(resolver, distinct)
        )
    return distinct


def _refuse_part_of_constant(resolver: Resolver, api: ApiName, meanings: list[Symbol]) -> None:
    """In `Library.DASK.value` the API ends at `DASK`, and the rest is a pattern."""
    if len(api.path) < 3 or any(not symbol.is_editable or resolver.exists(symbol) for symbol in meanings):
        return
    head = api._replace(path=api.path[:-1])
    members = (own for own in qualified(resolver, head) if own.is_editable and resolver.is_member(own))
    values = {member for member in members if resolver.kind(member) is Kind.VARIABLE}
    if values and any(resolver.reaches(read.base, values) for read in resolver.everywhere(api.name)):
        raise Refusal(f"{head} is a value, and no class. To match what is read from it, write '({head}).{api.name}'.")


def _are_aliases_of(resolver: Resolver, symbols: list[Symbol], new: ApiName | None) -> bool:
    """An earlier run may have left one in each module that offered OLD."""
    ends = {resolver.chain(symbol)[-1] for symbol in symbols}
    return new is not None and len(ends) == 1 and ends.pop().name == new.name


def _forwarding(resolver: Resolver, old: Symbol, new: ApiName | None) -> list[Symbol]:
    """OLD may be only its module's import of NEW, of the same name or as a default export. A move leaves such."""
    if new is None or new.is_bare or new.name not in (old.name, resolver.default) or not old.is_editable:
        return []
    old, news = _or_private(resolver, old), {symbol for symbol in meanings_of(resolver, new) if symbol.is_editable}
    own = [step for step in resolver.chain(old) if step.module == old.module and resolver.bindings(step)]
    is_elsewhere = all(symbol.module != old.module for symbol in news)
    ends = {resolver.chain(symbol)[-1] for symbol in news if resolver.is_default(symbol)}  # `export default Button`
    return own[-1:] if is_elsewhere and resolver.reaches(old, news | ends) else []


def is_barrel(symbol: Symbol) -> bool:
    """A package's re-export is there to stay, and its consumers go on importing from it."""
    return symbol.module.rpartition("/")[2].startswith(("__init__.", "index."))


def has_given_way(resolver: Resolver, old: Symbol, new: ApiName | None) -> bool:
    """Whether all that is left of OLD is its module's own import of a NEW of the same name."""
    if new is None or new.is_bare or new.name != old.name:
        return False
    old = _or_private(resolver, old)
    bindings = resolver.bindings(old)
    if not bindings or any(binding.kind is not Kind.IMPORT for binding in bindings):
        return False
    reads = (read for own in bindings for read in resolver.occurrences(own.file, old.name) if not read.role.passes_on)
    is_exported = old.is_private and bool(resolver.bindings(old.as_export()))
    if not is_barrel(old) and (is_exported or not any(read.variable == old for read in reads)):
        return False  # it is there for others
    news = set(meanings_of(resolver, new)) - {old}
    elsewhere = (use for use in resolver.everywhere(old.name) if use.file.module != old.whole_module)
    return bool(resolver.reaches(old, news)) and not any(resolver.reaches(use.reads, {old}) for use in elsewhere)


def _is_module(resolver: Resolver, symbol: Symbol) -> bool:
    return not resolver.bindings(symbol) and any(not source.path for source in resolver.aliased(symbol))


def _refuse_module(resolver: Resolver, api: ApiName, meanings: list[Symbol], new: ApiName | None) -> None:
    """`shop.prices` is also an attribute of `shop`, and moving just that would leave the imports behind."""
    for symbol in meanings:
        if _is_module(resolver, symbol):
            old_form, new_form = (f"{str(name).replace(':', '.')}:" if name else "" for name in (api, new))
            raise Refusal(
                f"{api} is a module. To migrate a whole module, end it in a colon: {old_form} {new_form}".rstrip()
            )


def full_names(resolver: Resolver, symbols: Iterable[Symbol]) -> str:
    return "".join(f"\n  {resolver.describe(symbol)}" for symbol in symbols)


def _bare(resolver: Resolver, name: str, new: ApiName | None) -> list[Symbol]:
    things, aliases, methods = candidates(resolver, name)
    mocks = {mock for thing in things for mock in resolver.language.manual_mocks(resolver.project, thing.whole_module)}
    things = [thing for thing in things if thing.whole_module not in mocks]
    if new is not None and new.name != name and not things and candidates(resolver, new.name).things:
        # Once a function has been renamed, a second run must not go on to a method that is spelled the same.
        return [method for method in methods if resolver.bindings(method.renamed(new.name))]
    meanings = things or aliases or [method for method in methods if method.is_editable] or methods
    meanings = meanings or _method_of_something(resolver, name)
    if new is None or new.name != name:
        return meanings
    # It goes to another module, where NEW has its name too.
    arrived = {step for symbol in meanings_of(resolver, new) for step in resolver.chain(symbol)}
    return [symbol for symbol in meanings if symbol not in arrived]


def _method_of_something(resolver: Resolver, name: str) -> list[Symbol]:
    """`expect(x).old()` calls a method of that name, though nothing tells whose."""
    calls = (use for use in resolver.everywhere(name) if use.role is Role.CALL and use.base)
    is_called = any(not resolver.symbols(call.reads) for call in calls)
    return [GLOBALS.child(ANONYMOUS, name)] if is_called else []


def meanings_of(resolver: Resolver, api: ApiName) -> list[Symbol]:
    return [_or_private(resolver, symbol) for symbol in qualified(resolver, api)]


def _or_private(resolver: Resolver, symbol: Symbol) -> Symbol:
    """`module:name` also means a name that the module defines without exporting it under that name."""
    # An `interface Client` in its declarations is not the `function Client` of the code.
    is_only_declared = all(own.file.path.endswith(STUBS) and _is_interface(own) for own in resolver.bindings(symbol))
    in_code = (own for own in resolver.bindings(symbol.as_private()) if own not in resolver.bindings(symbol))
    is_unexported = symbol.is_export and is_only_declared and any(in_code)
    return symbol.as_private() if is_unexported else symbol


def _is_interface(binding: Binding) -> bool:
    return binding.declaration.type == "interface_declaration"


def _defining(resolver: Resolver, symbol: Symbol) -> list[Symbol]:
    symbol = _or_private(resolver, symbol)
    if resolver.is_default(symbol):
        return [symbol]
    ends = origins(resolver, symbol)
    if not symbol.is_editable or any(end.is_editable for end in ends):
        return [end for end in ends if end.is_editable == symbol.is_editable] or ends
    # Naming the repository's own module means its own name for the thing, even if that comes from outside.
    inside = [step for step in resolver.chain(symbol) if step.is_editable and resolver.bindings(step)]
    return inside[-1:] or ends[:1]


def is_beside(new: Symbol, old: Symbol) -> bool:
    """Whether the two are in the same module or class, exported or not."""
    return new.parent.as_export() == old.parent.as_export()
