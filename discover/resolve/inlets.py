"""Where the bags come from that the callee is given. Keys are followed forward; this tells whether that finds all."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple, TypeAlias

from discover.graphs import reachable
from discover.model.bags import KEYWORDS, Place
from discover.model.expressions import Attr
from discover.model.occurrences import Occurrence
from discover.resolve import flows
from discover.resolve.bags import Holder, Slot, Ways, Written
from discover.resolve.callees import CONSTRUCTORS, subclasses
from discover.symbols import Kind, Symbol


class Inlets(NamedTuple):
    holders: list[Holder]  # the variables on the way
    expressions: set[Written]
    members: list[Symbol]  # the fields of that name, in the classes and types of what is passed
    unknown: list[str]  # the places where a bag comes from nowhere that can be seen


_Source: TypeAlias = Written | Holder | Slot


def inlets(ways: Ways, places: Collection[Place]) -> Inlets:
    """`places`: where the callee takes the key. With none known, its last argument."""
    resolver, language = ways.resolver, ways.language
    found = Inlets([], set(), [], [])

    def lose(source: Written) -> None:
        found.unknown.append(source.file.source.where(source.file.span_of(source.node)[0]))

    def given(call: Occurrence, wanted: Collection[Place]) -> Iterator[Written]:
        bags = (language.given(call.file, call.whole) if call.whole else None) or []
        own = [bag for place, bag in bags if place in wanted] if wanted else [bag for _, bag in bags[-1:]]
        return (Written(call.file, bag) for bag in own)

    def behind_expression(source: Written) -> Iterator[_Source]:
        found.expressions.add(source)
        if (parts := language.made_of(source.file, source.node)) is not None:
            yield from (Written(source.file, part) for part in parts)
            return
        if component := resolver.symbols(language.props_owner(source.file, source.node)):
            yield from (Slot(cls, 0) for cls in component)
            return
        expr = language.expression(source.file, source.node)
        found.members.extend(filter(ways.is_of_type, resolver.symbols(Attr(expr, ways.name))))
        steps = [step for symbol in resolver.symbols(expr) for step in resolver.chain(symbol)]
        if len(steps) > 1 and steps[0].is_local and steps[-1].name == "props":
            steps.pop()  # the variable's declaration tells whose props they are
        if not steps or not all(step.is_editable and resolver.exists(step) for step in steps):
            lose(source)
        yield from (Holder(step) for step in steps if step.is_editable and step.path)

    def behind_variable(holder: Holder) -> Iterator[_Source]:
        found.holders.append(holder)
        for binding in resolver.bindings(holder.symbol):
            here = Written(binding.file, binding.declaration)
            if taken := language.parameter(binding):
                functions = resolver.symbols(taken[0])
                yield from (Slot(function, taken[1]) for function in functions)
                if not functions:
                    lose(here)
            elif not (binding.kind is Kind.IMPORT and resolver.aliased(holder.symbol)):
                yield here
        for filling in ways.fillings(holder):
            if filling.source is None:
                lose(Written(filling.file, resolver.bindings(holder.symbol)[0].node))
            else:
                yield Written(filling.file, filling.source)

    def behind_parameter(slot: Slot) -> Iterator[_Source]:
        function = slot.function.parent if slot.function.name in CONSTRUCTORS else slot.function
        names = [binding.name for binding in _parameters(ways, slot)]
        heirs = subclasses(resolver, function) if resolver.kind(function) is Kind.CLASS else []
        for read in (read for called in (function, *heirs) for read in flows.reads_of(resolver, called)):
            yield from given(read, [slot.place, *names])

    def behind(source: _Source) -> Iterator[_Source]:
        if isinstance(source, Written):
            return behind_expression(source)
        return behind_variable(source) if isinstance(source, Holder) else behind_parameter(source)

    wanted = [KEYWORDS] if language.HAS_KEYWORDS else places
    starts: list[_Source] = [bag for use in ways.callee.uses for bag in given(use.occurrence, wanted)]
    classes = [cls for cls in ways.callee.entrances if cls.is_editable and resolver.kind(cls) is Kind.CLASS]
    starts += (Slot(cls, place) for cls in classes for place in wanted)
    list(reachable(starts, behind))
    return found


def _parameters(ways: Ways, slot: Slot) -> list[Symbol]:
    """A parameter that is known by its position may be given by its name."""
    holders = [point.symbol for point in ways.next(slot) if isinstance(point, Holder)]
    return holders if isinstance(slot.place, int) else []
