"""Where the bags come from that the callee is given. Keys are followed forward; this tells whether that finds all."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from discover.graphs import reachable
from discover.model.bags import KEYWORDS, Key, Place
from discover.model.bindings import Binding
from discover.model.expressions import Attr, Called, Expr, attribute_path
from discover.model.occurrences import Occurrence
from discover.resolve import flows
from discover.resolve.bags import Ways
from discover.resolve.callees import CONSTRUCTORS, is_handed_on, subclasses
from discover.resolve.overrides import is_literal, is_structural, overrides, overriding
from discover.resolve.points import MOST_NESTING, Holder, Point, Slot, Within, Written
from discover.resolve.targets import is_test
from discover.symbols import Kind, Symbol


class Inlets(NamedTuple):
    holders: list[Point]  # the variables on the way
    expressions: set[Written]
    members: list[Symbol]  # the fields of that name, in the classes and types of what is passed
    unknown: list[str]  # the places where a bag comes from nowhere that can be seen
    untraced: list[Written]  # the expressions there
    functions: list[Symbol]  # whose argument it is, on the way
    escapes: list[Occurrence]  # where one of those is handed to code that may call it under any name


Source: TypeAlias = Written | Holder | Slot
_Keys: TypeAlias = tuple[str, ...]  # under which the bag lies in a source, outermost first
_Step: TypeAlias = tuple[Source, _Keys]


def inlets(ways: Ways, places: Collection[Place]) -> Inlets:
    """`places`: where the callee takes the key. With none known, its last argument."""
    resolver = ways.resolver
    wanted = [KEYWORDS] if ways.language.HAS_KEYWORDS else places
    starts: list[Source] = [bag for use in ways.callee.uses for bag in _given(ways, use.occurrence, wanted)]
    classes = [cls for cls in ways.callee.entrances if cls.is_editable and resolver.kind(cls) is Kind.CLASS]
    return inlets_of(ways, [*starts, *(Slot(cls, place) for cls in classes for place in wanted)])


def inlets_of(ways: Ways, starts: Iterable[Source]) -> Inlets:
    tracing = _Tracing(ways)
    steps: list[_Step] = [(start, ()) for start in starts]
    list(reachable(steps, tracing.behind))
    return tracing.found


def _given(ways: Ways, call: Occurrence, wanted: Collection[Place]) -> Iterator[Written]:
    bags = (ways.language.given(call.file, call.whole) if call.whole else None) or []
    own = [bag for place, bag in bags if place in wanted] if wanted else [bag for _, bag in bags[-1:]]
    return (Written(call.file, bag) for bag in own)


class _Tracing:
    def __init__(self, ways: Ways) -> None:
        self.ways, self.resolver, self.language = ways, ways.resolver, ways.language
        self.found = Inlets([], set(), [], [], [], [], [])

    def behind(self, step: _Step) -> Iterator[_Step]:
        source, keys = step
        match source:
            case Written():
                return self._expression(source, keys)
            case Holder(function, is_result=True):
                return self._results(function, keys)
            case Holder():
                return self._variable(source, keys)
        return self._parameter(source, keys)

    def _lose(self, source: Written) -> None:
        self.found.untraced.append(source)
        self.found.unknown.append(source.file.source.where(source.file.span_of(source.node)[0]))

    def _expression(self, source: Written, keys: _Keys) -> Iterator[_Step]:
        resolver, language, file, node = self.resolver, self.language, source.file, source.node
        if not keys:
            self.found.expressions.add(source)
        if len(keys) > MOST_NESTING:
            self._lose(source)
        elif (parts := language.made_of(file, node)) is not None:
            yield from ((Written(file, part), keys) for part in parts)
            values = language.values_in(file, node, keys[0]) if keys else []
            yield from ((Written(file, value), keys[1:]) for value in values)
        elif component := resolver.symbols(language.props_owner(file, node)):
            yield from ((Slot(cls, 0), keys) for cls in component)
        else:
            yield from self._named(source, language.expression(file, node), keys)

    def _named(self, source: Written, expr: Expr, keys: _Keys) -> Iterator[_Step]:
        members = self.resolver.symbols(Attr(attribute_path(expr, keys), self.ways.name))
        exports = (member for member in members if len(member.path) == 1 and self._is_variable(member))
        self.found.members.extend((*filter(self.ways.is_of_type, members), *exports))
        holders = self.resolver.symbols(expr)
        if holders and all(map(self._is_variable, holders)):
            yield from ((Holder(holder), keys) for holder in holders)
        elif isinstance(expr, Called) and (functions := self._functions(expr.callee)):
            yield from ((Holder(function, is_result=True), keys) for function in functions)
        elif taken := self.language.taken_from(source.file, source.node):
            yield Written(source.file, taken[0]), (taken[1], *keys)
        else:
            self._lose(source)

    def _is_variable(self, symbol: Symbol) -> bool:
        """A class's field is one too. A key of a literal or a type has whatever its object was given."""
        resolver, owner = self.resolver, symbol.parent
        is_key = len(symbol.path) > 1 and (is_literal(resolver, owner) or is_structural(resolver, owner))
        return symbol.is_editable and bool(symbol.path) and resolver.exists(symbol) and not is_key

    def _functions(self, callee: Expr) -> list[Symbol]:
        """All that a call may run, if each shows what it returns."""
        resolver = self.resolver
        named = resolver.symbols(callee)
        ends = [resolver.chain(symbol)[-1] for symbol in named]
        functions = [own for end in ends for own in (sorted(overrides(resolver, end)) if len(end.path) > 1 else [end])]
        is_known = len(named) == len(resolver.evaluate(callee)) and all(map(self._shows_results, functions))
        return functions if is_known else []

    def _shows_results(self, function: Symbol) -> bool:
        results = list(map(self.language.results, self.resolver.bindings(function) if function.is_editable else []))
        return any(results) and None not in results

    def _results(self, function: Symbol, keys: _Keys) -> Iterator[_Step]:
        for binding in self.resolver.bindings(function):
            yield from ((Written(binding.file, value), keys) for value in self.language.results(binding) or ())

    def _variable(self, holder: Holder, keys: _Keys) -> Iterator[_Step]:
        resolver, ways = self.resolver, self.ways.around(keys)
        self.found.holders.append(Within(holder, keys) if keys else holder)
        bindings, sources = resolver.bindings(holder.symbol), resolver.aliased(holder.symbol)
        is_alias = bool(sources) and all(map(self._is_variable, sources))
        yield from ((Holder(source), keys) for source in sources if is_alias)
        yield from ((Holder(member), keys) for member in overriding(resolver, holder.symbol))
        for binding in (binding for binding in bindings if not (binding.kind is Kind.IMPORT and is_alias)):
            yield from self._binding(binding, keys)
        owners = resolver.shapes(holder.symbol.parent) if len(holder.symbol.path) > 1 else []
        is_given = any(owner.makes_constructor for owner in owners)  # as a dataclass's field is
        if is_given or (not bindings and not is_alias):
            self.found.unknown.append(resolver.describe(holder.symbol))
        for filling in ways.fillings(holder):
            if filling.source is None:
                self._lose(Written(filling.file, bindings[0].node if bindings else filling.file.root))
            else:
                yield Written(filling.file, filling.source), keys
        for key in (point for point in (ways.inside([holder]) if keys else ()) if isinstance(point, Key)):
            if value := self.language.assigned(key):
                yield Written(key.file, value), keys[1:]

    def _binding(self, binding: Binding, keys: _Keys) -> Iterator[_Step]:
        here = Written(binding.file, binding.declaration)
        outer, taken = self.language.keys_to(binding), self.language.parameter(binding)
        functions = self.resolver.symbols(taken[0]) if taken else []
        yield from ((Written(binding.file, value), own + keys) for value, own in self.language.defaults(binding))
        if outer is None or (taken and not functions):
            self._lose(here)
        elif taken:
            yield from ((Slot(function, taken[1]), outer + keys) for function in functions)
        else:
            yield here, outer + keys

    def _parameter(self, slot: Slot, keys: _Keys) -> Iterator[_Step]:
        resolver = self.resolver
        function = slot.function.parent if slot.function.name in CONSTRUCTORS else slot.function
        # A parameter that is known by its position may be given by its name.
        names = [point.symbol.name for point in self.ways.next(slot) if isinstance(point, Holder)]
        wanted = [slot.place, *(names if isinstance(slot.place, int) else ())]
        heirs = subclasses(resolver, function) if resolver.kind(function) is Kind.CLASS else []
        self.found.functions.append(function)
        if is_test(function.module) and not flows.reads_of(resolver, function):  # the runner gives it its arguments
            for binding in resolver.bindings(function):
                self._lose(Written(binding.file, binding.node))
        for read in (read for called in (function, *heirs) for read in flows.reads_by_any_name(resolver, called)):
            yield from ((bag, keys) for bag in _given(self.ways, read, wanted))
            if is_handed_on(resolver, read) and self.language.given(read.file, read.whole or read.node) is None:
                self.found.escapes.append(read)
