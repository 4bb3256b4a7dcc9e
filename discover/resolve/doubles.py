"""Test doubles, and the uses that each of them catches.

`patch("views.send")` replaces one symbol while a test runs. It catches whatever reads that symbol at that time: a call
of `send` in views.py, but not one in jobs.py, which took its own reference when it was loaded. `jest.mock("./mail")`
and `patch("views.mail")` stand in for a whole module, and catch all that goes through it.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence

from discover.graphs import reachable
from discover.memo import memoized
from discover.model.bindings import Binding
from discover.model.expressions import Attr, Expr
from discover.model.occurrences import Occurrence, Role
from discover.regexes import regex
from discover.resolve import import_graph
from discover.resolve.overrides import overrides
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import contains
from discover.syntax.parsed_file import ParsedFile

_DOUBLING_MODULE = regex(rb"\.(?:mock|doMock|setMock|\w*[mM]odule)\(|sys\.modules|proxyquire")
_ASSIGNED = regex(rb"\.([\w$]+)\s*=(?![=>])")
_QUOTED = regex(rb"""([\w$]+)["'`]""")
_ORIGINAL = r"(?:jest\.requireActual|vi\.importActual|importOriginal|importActual)"
_HOLDS_ORIGINAL = regex(rf"const ([\w$]+)(?::[^=]*)? =\s*\(?(?:await )?{_ORIGINAL}\b")
_SPREAD = regex(r"\.\.\.\(*(?:await )?([\w$.]+)")
_RELOADS = regex(rb"\b(?:reload|resetModules|isolateModules|run_module|run_path)\(")


def replaces(occurrence: Occurrence) -> bool:
    """Whether it puts something else in a symbol's place: a patch, a spy, or `auth.old = fake`."""
    return occurrence.role in (Role.PATCH, Role.ASSIGNMENT)


def doubles_on_the_way(resolver: Resolver, uses: Sequence[Occurrence], modules: Collection[Symbol]) -> list[Occurrence]:
    """What replaces a symbol that one of the uses goes through, or one of these modules as a whole."""
    symbols = {symbol for use in uses for symbol in _whole_way(resolver, use.reads)}
    return [*_named_doubles(resolver, symbols), *module_doubles(resolver, modules, [])]


def module_doubles(resolver: Resolver, modules: Collection[Symbol], uses: Iterable[Occurrence]) -> list[Occurrence]:
    """What stands in for one of the modules, or for the name by which one of the uses gets at its module."""
    files = (
        file
        for file in resolver.files_holding(import_graph.words_for(resolver, modules), code_only=True)
        if resolver.may_have_doubles(file) and _may_double_module(file)
    )
    unnamed = (occurrence for file in files for occurrence in resolver.unnamed(file))
    doubles = [double for double in unnamed if _stands_for(resolver, double, modules)]
    return doubles + _named_doubles(resolver, {symbol for use in uses for symbol in _receivers(resolver, use.reads)})


@memoized
def _may_double_module(file: ParsedFile) -> bool:
    return _DOUBLING_MODULE.search(file.text) is not None


def doubles_in(resolver: Resolver, file: ParsedFile, modules: Collection[Symbol]) -> list[Occurrence]:
    """What one file puts in the place of one of the modules, or of any name in them."""
    names = set(_ASSIGNED.findall(file.text))
    if resolver.may_have_doubles(file):
        names.update(_QUOTED.findall(file.text))
    occurrences = (occurrence for name in sorted(names) for occurrence in resolver.occurrences(file, name.decode()))
    doubles = (part for found in (*occurrences, *resolver.unnamed(file)) for part in found.parts if replaces(part))
    replaced = ((double, symbol) for double in doubles for symbol in resolver.symbols(double.reads))
    return [double for double, symbol in replaced if any(map(symbol.is_within, modules))]


def _named_doubles(resolver: Resolver, symbols: set[Symbol]) -> list[Occurrence]:
    names = sorted({symbol.name for symbol in symbols if symbol.path and not (symbol.is_local or symbol.is_private)})
    resolver.files_holding(names, code_only=True)  # one search for them all
    doubles = (double for name in names for double in _replacing(resolver, name))
    return [double for double in doubles if not symbols.isdisjoint(resolver.symbols(double.reads))]


@memoized
def _replacing(resolver: Resolver, name: str) -> list[Occurrence]:
    word = re.escape(name.encode())
    assigned = re.compile(rb"\." + word + rb"\s*=(?![=>])")
    key_ends = rb"[=:(,}]" if resolver.registration.has_export_table else rb"="
    named = re.compile(word + rb"""(?:["'`]|\s*""" + key_ends + rb")")  # the end of a string, a keyword or a key
    files = resolver.files_holding([name], code_only=True)
    likely = (
        file
        for file in files
        if assigned.search(file.text) or (resolver.may_have_doubles(file) and named.search(file.text))
    )
    occurrences = (occurrence for file in likely for occurrence in resolver.occurrences(file, name))
    return [part for occurrence in occurrences for part in occurrence.parts if replaces(part)]


def modules_on_the_way(resolver: Resolver, uses: Iterable[Occurrence]) -> set[Symbol]:
    steps = ((step, use) for use in uses for step in _whole_way(resolver, use.reads))
    return {step.whole_module for step, use in steps if step.module != use.file.path and not step.is_global}


def _stands_for(resolver: Resolver, double: Occurrence, modules: Collection[Symbol]) -> bool:
    is_whole = double.role is Role.PATCH and double.key is None
    return is_whole and any(symbol in modules for symbol in resolver.symbols(double.reads))


def _receivers(resolver: Resolver, expr: Expr | None) -> list[Symbol]:
    """The names of modules and classes on the way to a member: `views:auth` in `auth.old`."""
    receivers: list[Symbol] = []
    while isinstance(expr, Attr):
        expr = expr.base
        receivers += (symbol for symbol in resolver.symbols(expr) if len(symbol.path) == 1 and symbol.is_export)
    return receivers


def catches(resolver: Resolver, double: Occurrence, use: Occurrence, surely: bool = False) -> bool:
    """A module that is loaded late may have been loaded by an earlier test, so `surely` leaves those out."""
    # An instance may be of any class that has the member.
    named = resolver.symbols(double.reads)
    replaced = [
        *named,
        *(other for symbol in named if resolver.is_member(symbol) for other in overrides(resolver, symbol)),
    ]
    if any(not symbol.path for symbol in replaced):
        if _hands_on_original(resolver, double, use):
            return False
        return not modules_on_the_way(resolver, [use]).isdisjoint(replaced) and loads(resolver, double.file, use.file)
    if _whole_way(resolver, use.reads).isdisjoint(replaced):
        return False
    if _precedes_loading(resolver, double):
        return True
    return not _looked_up(resolver, use.reads, None if surely else double.file.outermost).isdisjoint(replaced)


def _hands_on_original(resolver: Resolver, double: Occurrence, use: Occurrence) -> bool:
    """`jest.mock("./mail", () => ({ ...jest.requireActual("./mail"), send }))` leaves the other names as they are."""
    factory = double.file.spelling(double.whole)
    originals = _HOLDS_ORIGINAL.findall(factory)
    spreads = _SPREAD.findall(factory)
    if not spreads or not all(
        spread.partition(".")[0] in originals or re.fullmatch(_ORIGINAL, spread) for spread in spreads
    ):
        return False
    return not any(double.file.offsets(symbol.name) for symbol in _whole_way(resolver, use.reads) if symbol.path)


@memoized
def _whole_way(resolver: Resolver, reads: Expr | None) -> set[Symbol]:
    starts = [*resolver.symbols(reads), *_receivers(resolver, reads)]
    return {step for symbol in starts for step in resolver.chain(symbol)}


@memoized
def _looked_up(resolver: Resolver, reads: Expr | None, test: ParsedFile | None) -> set[Symbol]:
    """The symbols that are read while the test runs, and not when it is loaded."""

    def sources(symbol: Symbol) -> list[Symbol]:
        bindings = resolver.bindings(symbol)
        is_live = symbol.is_local or any(_binds_late(resolver, binding) for binding in bindings)
        by_star = not bindings and resolver.registration.has_export_table and not _is_copied(resolver, symbol)
        is_late = test is not None and _is_loaded_late(resolver, test, symbol)
        return resolver.aliased(symbol) if is_live or by_star or is_late else []

    return set(reachable([*resolver.symbols(reads), *_receivers(resolver, reads)], sources))


def _is_copied(resolver: Resolver, starred: Symbol) -> bool:
    """`export *` passes a view on, and `{ ...require("./mail") }` a copy."""
    file = resolver.file(starred.module) if starred.is_editable else None
    return file is not None and all(load.is_eager for load in resolver.language.imports_of(file))


def _is_loaded_late(resolver: Resolver, test: ParsedFile, symbol: Symbol) -> bool:
    """A module that is imported only inside a function takes its references when that function runs."""
    module = symbol.whole_module
    return module not in _loaded_by(resolver, test, True) and module in _loaded_by(resolver, test, False)


def _binds_late(resolver: Resolver, binding: Binding) -> bool:
    """An ES import is a view of the export, so it sees a spy that is put there afterwards."""
    statement = binding.declaration
    while statement.parent is not None and statement.parent != binding.file.root:
        statement = statement.parent
    imports = resolver.language.imports_of(binding.file)
    return any(not load.is_eager and statement.start_byte <= load.span[0] < statement.end_byte for load in imports)


def _precedes_loading(resolver: Resolver, double: Occurrence) -> bool:
    """Whether code is loaded while the double is in place, and so takes its references from the double."""
    file, at = double.file.outermost, double.span[0]
    factories = (mock.whole for mock in resolver.unnamed(file) if mock.role is Role.PATCH and mock.key is None)
    if _RELOADS.search(file.text) or any(contains(factory, double.node) for factory in factories):
        return True
    later = (load for load in resolver.language.imports_of(file) if load.span[0] > at and load.is_eager)
    replaced = {symbol.whole_module for symbol in resolver.symbols(double.reads)}
    return any(load.module and load.module.is_editable and load.module not in replaced for load in later)


def loads(resolver: Resolver, test: ParsedFile, file: ParsedFile) -> bool:
    """Whether the test may run code of the file. One that imports nothing sets the stage for other tests."""
    loaded = _loaded_by(resolver, test.outermost, False)
    return file.module in loaded or len(loaded) == 1


@memoized
def _loaded_by(resolver: Resolver, test: ParsedFile, at_once: bool) -> set[Symbol]:
    mocked = {double.start for double in resolver.unnamed(test) if double.role is Role.PATCH}

    def imported(module: Symbol) -> list[Symbol]:
        file = test if module == test.module else resolver.file(module.module)
        imports = resolver.language.imports_of(file) if file else []
        real = (load for load in imports if file is not test or load.span[0] not in mocked)
        timely = (load for load in real if load.at_load or not at_once)
        return [load.module for load in timely if load.module and load.module.is_editable]

    return set(reachable([test.module], imported))
