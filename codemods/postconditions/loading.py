"""Loading the modules on paper, to find a name that is read before its module has got to it.

A circle of imports is no fault by itself. It fails where one module takes a value from another that is still loading,
and that depends on which of them is asked for first. So each is tried as the first.
"""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator
from typing import NamedTuple

from tree_sitter import Node

from codemods.language import editor_for
from codemods.moving import mover_for
from codemods.postconditions.claims import Claim
from discover.graphs import grouped, reachable
from discover.memo import memoized
from discover.model.bindings import Binding, Import
from discover.model.expressions import Attr
from discover.model.occurrences import Occurrence, Role
from discover.resolve import import_graph
from discover.resolve.resolver import Resolver, Resolvers
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import climb, field, items
from discover.syntax.parsed_file import ParsedFile

_RUNNING = (Role.CALL, Role.DECORATOR)
_STARTS_WORK = ("call", "call_expression", "await_expression")


class Failure(NamedTuple):
    read: Occurrence
    circle: tuple[Symbol, ...]  # from the module that lacks the name so far, to the one that needs it; or empty


def new_failures(
    before: Resolver, after: Resolver, edited: Collection[Symbol], olds: Collection[Symbol], news: Collection[Symbol]
) -> Iterator[Failure]:
    """After code has moved from the old modules to the new ones. What failed before is loaded in another order."""
    watched, were_watched = (_in_circles_with(resolver, edited) for resolver in (after, before))
    # A barrel that its own modules import from sets the order, and most of them could never be loaded first.
    had_circle = any(len(_in_circles_with(before, [old])) > 1 for old in olds)
    inner = [module for module in (*olds, *news) if had_circle and _is_never_first(after, module)]
    now, earlier = frozenset(watched), frozenset(were_watched)
    for first in (module for module in watched if module not in inner):
        if failures := _failures(after, first, now):
            starts = [first, *olds] if first in news else [first]
            known = {old.read.word for start in starts for old in _failures(before, start, earlier)}
            yield from (new for new in failures if new.read.word not in known)
    known = {read.word for module in (*olds, *news) for read in _early_reads(before, module)}
    early = (read for module in sorted(news) for read in _early_reads(after, module))
    yield from (Failure(read, ()) for read in early if read.word not in known)


def fails_anew(before: Resolvers, after: Resolvers, move: Claim) -> bool:
    """After several passes, of which one made this move."""
    olds, news = ({symbol.whole_module for symbol in symbols} for symbols in (move.old, move.named))
    return any(new_failures(before[move.language], after[move.language], olds | news, olds, news))


def _is_never_first(resolver: Resolver, module: Symbol) -> bool:
    """It is no entry or script, and only its own circle imports it."""
    file = resolver.file(module.module)
    if file is None or mover_for(resolver).may_be_entry(file):
        return False
    run = (items(statement)[0] for statement in items(file.root) if statement.type == "expression_statement")
    if any(expression.type in _STARTS_WORK for expression in run):
        return False
    importers = {importer.module for importer in import_graph.importers(resolver, [module])}
    return bool(importers) and importers <= set(_in_circles_with(resolver, [module]))


def is_deferred(resolver: Resolver, node: Node) -> bool:
    return any(_waits(resolver, parent, child) for child, parent in climb(node))


def _waits(resolver: Resolver, parent: Node, child: Node) -> bool:
    """Whether the child is evaluated only on a call, or when an instance is made."""
    if parent.type.endswith("field_definition"):
        return not any(token.type == "static" for token in parent.children)
    if parent.type not in editor_for(resolver).GRAMMAR.functions:
        return False
    # JavaScript evaluates a default at each call, and Python once.
    return child == field(parent, "body") or (resolver.registration.has_export_table and "parameters" in child.type)


@memoized
def _reads_in(resolver: Resolver, file: ParsedFile, top: Node) -> list[Occurrence]:
    reads: list[Occurrence] = []
    pending = [top]
    while pending:
        node = pending.pop()
        if node.type != "nested_type_identifier":
            pending += (child for child in reversed(node.named_children) if not _waits(resolver, node, child))
        if "identifier" in node.type and not node.child_count and node.type != "type_identifier":
            reads += (part for part in resolver.occurrence_at(file, node).parts if part.reads)
    is_erased = resolver.registration.has_export_table or b"import annotations" in file.text
    return [read for read in reads if not (is_erased and read.role is Role.ANNOTATION)]


def reads_at_load(resolver: Resolver, file: ParsedFile, statement: Node) -> list[Occurrence]:
    """What a statement of the top level reads as it runs, and what the functions read that it calls."""

    def called(code: tuple[ParsedFile, Node]) -> Iterator[tuple[ParsedFile, Node]]:
        return (
            body for read in _reads_in(resolver, *code) if read.role in _RUNNING for body in _bodies(resolver, read)
        )

    return [read for code in reachable([(file, statement)], called) for read in _reads_in(resolver, *code)]


def _bodies(resolver: Resolver, call: Occurrence) -> Iterator[tuple[ParsedFile, Node]]:
    callees = [value for value in resolver.values(call.reads) if isinstance(value, Symbol)] if call.reads else []
    made = (Attr(cls, shape.constructor) for cls in callees for shape in resolver.shapes(cls) if shape.constructor)
    for callee in (*callees, *(function for constructor in made for function in resolver.symbols(constructor))):
        functions = (own for own in resolver.bindings(callee) if callee.is_editable and own.kind is Kind.FUNCTION)
        yield from ((own.file, body) for own in functions if (body := field(own.declaration, "body")))


@memoized
def _imports(resolver: Resolver, module: Symbol) -> list[Import]:
    """In the order in which they run. ES imports come before all else."""
    file = resolver.file(module.module)
    if file is None:
        return []
    own = (load for load in resolver.language.imports_of(file) if load.module and load.module.is_editable)
    running = (load for load in own if mover_for(resolver).runs(resolver, file, load) is not False)
    return sorted(running, key=lambda load: (load.is_eager, load.span))


def _loaded_by(resolver: Resolver, module: Symbol) -> list[Symbol]:
    named = [load.module for load in _imports(resolver, module) if load.module]
    return [*named, *(package for other in (module, *named) for package in _with_packages(resolver, other)[-2::-1])]


def _in_circles_with(resolver: Resolver, modules: Collection[Symbol]) -> list[Symbol]:
    """The modules, and those that they load and are loaded by."""
    loaded = list(reachable(modules, lambda module: _loaded_by(resolver, module)))
    importers = grouped((other, module) for module in loaded for other in _loaded_by(resolver, module))
    return list(reachable(modules, lambda module: importers.get(module, ())))


@memoized
def _taken(resolver: Resolver, module: Symbol) -> dict[Symbol, list[tuple[int, Occurrence, Symbol]]]:
    """By module, the names that this one needs to load: where its statement starts, the read, and the name."""
    file = resolver.file(module.module)
    if file is None:
        return {}
    late = [load.span[0] for load in resolver.language.imports_of(file) if not load.is_eager]
    statements = (node for node in items(file.root) if not any(node.start_byte <= at < node.end_byte for at in late))
    reads = ((node, read) for node in statements for read in reads_at_load(resolver, file, node))
    return grouped(
        (step.whole_module, (statement.start_byte, read, step))
        for statement, read in reads
        if _runs(resolver, statement, read)
        for symbol in resolver.symbols(read.reads)
        for step in resolver.chain(symbol)
        if step.is_editable and len(step.path) == 1 and not step.is_local
    )


def _runs(resolver: Resolver, statement: Node, read: Occurrence) -> bool:
    """Not so under `if TYPE_CHECKING:` or `if __name__ == "__main__":`, nor in a list of ES exports."""
    condition = field(statement, "condition")
    is_skipped = condition is not None and any(
        word in (condition.text or b"") for word in (b"TYPE_CHECKING", b"__main__")
    )
    return not is_skipped and not (read.entry is not None and read.entry.type == "export_specifier")


@memoized
def _with_packages(resolver: Resolver, module: Symbol) -> list[Symbol]:
    """In the order in which an import of the module runs them."""
    return [*reversed(mover_for(resolver).packages_above(resolver.project, module)), module]


def _failures(resolver: Resolver, first: Symbol, watched: frozenset[Symbol]) -> list[Failure]:
    """When this module is the first to be loaded. Only the reads of the watched modules are looked at."""
    *packages, _ = _with_packages(resolver, first)
    # Most modules of a big circle are loaded by their package, which is then all that they have to try.
    starts = (start for start in packages if first in _loaded_from(resolver, start, watched).begun)
    return _loaded_from(resolver, next(starts, first), watched).failures


@memoized
def _loaded_from(resolver: Resolver, first: Symbol, watched: frozenset[Symbol]) -> _Loader:
    loader = _Loader(resolver, watched)
    loader.load(first)
    return loader


class _Loader:
    def __init__(self, resolver: Resolver, watched: Collection[Symbol]) -> None:
        self.resolver, self.watched = resolver, watched
        self.failures: list[Failure] = []
        self.begun: set[Symbol] = set()
        self._waiting: dict[Symbol, Import] = {}  # the modules that are loading, and the import that each has got to
        self._early: set[Symbol] = set()  # those that import one of them, even if by way of others

    def load(self, module: Symbol) -> None:
        for step in _with_packages(self.resolver, module):
            self._run(step)

    def _run(self, module: Symbol) -> None:
        if module in self.begun or module not in self.watched:
            return
        self.begun.add(module)
        for load in _imports(self.resolver, module):
            assert load.module is not None
            self._waiting[module] = load
            self.load(load.module)
            if load.module in self._waiting or load.module in self._early:
                self._early.add(module)
        self._waiting.pop(module, None)
        if module in self._early:
            self.failures += self._too_early(module)

    def _too_early(self, module: Symbol) -> Iterator[Failure]:
        editor, order = editor_for(self.resolver), list(self._waiting)
        for other, load in self._waiting.items():
            circle = (*order[order.index(other) :], module)
            for _, read, name in _taken(self.resolver, module).get(other, ()):
                bindings = [binding for binding in self.resolver.bindings(name) if binding.file.path == other.module]
                is_late = bindings and not any(editor.is_ready(own, _reached(own.file, load)) for own in bindings)
                if is_late and not _is_found_as_submodule(self.resolver, read, name):
                    yield Failure(read, circle)
            yield from (Failure(read, circle) for read in self._starred(module, other))

    def _starred(self, module: Symbol, other: Symbol) -> list[Occurrence]:
        """`from other import *` takes only the names that are there so far."""
        file = self.resolver.file(module.module)
        stars = (load for load in _imports(self.resolver, module) if load.module == other and load.is_star)
        return [self.resolver.language.occurrence(file, *star.span) for star in stars if file and star.is_eager]


def _is_found_as_submodule(resolver: Resolver, read: Occurrence, name: Symbol) -> bool:
    """`from package import auth` loads auth.py itself, if the package has not got to that yet."""
    module = resolver.chain(name)[-1]
    is_own = not module.path and name.whole_module in mover_for(resolver).packages_above(resolver.project, module)[:1]
    is_so_named = posixpath.basename(module.module.removesuffix(".py").removesuffix("/__init__")) == name.name
    return is_own and is_so_named and read.receiver is None


def _reached(file: ParsedFile, load: Import) -> Node:
    """Where the file has got to."""
    return file.at(*load.span) if load.is_eager else file.root


def _early_reads(resolver: Resolver, module: Symbol) -> Iterator[Occurrence]:
    """What the module reads of its own, as it loads, before it has got to the definition."""
    for start, read, name in _taken(resolver, module).get(module, ()):
        bindings = [binding for binding in resolver.bindings(name) if binding.file.path == module.module]
        statement = next(node for node in items(bindings[0].file.root) if node.end_byte > start) if bindings else None
        if statement and all(_is_ahead(resolver, own, statement) for own in bindings):
            yield read


def _is_ahead(resolver: Resolver, binding: Binding, statement: Node) -> bool:
    return binding.node.start_byte >= statement.end_byte and not editor_for(resolver).is_ready(binding, statement)
