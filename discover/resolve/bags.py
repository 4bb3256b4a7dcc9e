"""The ways that the bags with one key take through a program, as a graph that is explored on demand."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

from tree_sitter import Node

from discover.errors import blaming
from discover.graphs import reachable, unique
from discover.languages import bags_of
from discover.memo import memoized
from discover.model.bags import KEYWORDS, Declared, End, Fate, Filled, Given, Held, Key, Step, Wrapped, ending
from discover.model.expressions import Attr, Expr, Instance, Super, Value
from discover.model.findings import Match
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.regexes import regex
from discover.resolve import builds, flows, mocks
from discover.resolve.callees import CONSTRUCTORS, Callee, constructors, may_be_field
from discover.resolve.namesakes import is_one_word
from discover.resolve.overrides import declaring, overridden, overrides, overriding
from discover.resolve.points import MOST_NESTING, Holder, Member, Point, Slot, Within, Written
from discover.resolve.resolver import Resolver
from discover.resolve.targets import is_test
from discover.symbols import Kind, Symbol
from discover.syntax.parsed_file import ParsedFile

_ASSERTS_CALL = regex(r"assert_\w*(?:call|await)\w*|call|\w*CalledWith\w*|calledWith\w*")
_OWN_CLASS = regex(r"^type\([\w.]+\)$|\b(?:cls|this|__class__)$")
_UNKNOWN_CALLEE = Doubt(Cause.RECEIVER, "it is not known what gets it, and the function is passed around")


class Ways:
    def __init__(self, resolver: Resolver, callee: Callee, name: str, is_outer: bool = False) -> None:
        """`is_outer`: the name is the key under which a bag lies, and so its values matter."""
        self.resolver, self.callee, self.name, self._is_outer = resolver, callee, name, is_outer
        self.language = bags_of(resolver.name)
        self.memo: dict[Hashable, Any] = {}
        self.guesses: dict[Point, tuple[Occurrence, Doubt]] = {}  # the calls whose callee is not certain
        self._edges: dict[Point, list[Point]] = {}

    def is_entrance(self, point: Point) -> bool:
        """Whether the callee takes its named arguments here."""
        is_ours = isinstance(point, Slot) and point.function in self.callee.functions
        return isinstance(point, Slot) and is_ours and (point.place == KEYWORDS or not self.language.HAS_KEYWORDS)

    def start_at(self, key: Occurrence) -> list[Point]:
        """Where the bag that has this key is."""
        bag = self.language.bag_of(key)
        if bag is None:
            return []
        if bag.is_literal:
            self._edges[Key(key.file, key.start)] = [Written(key.file, bag.node)]
            return [Key(key.file, key.start)]
        holders = self.resolver.symbols(self.language.expression(key.file, bag.node))
        return [Holder(holder) for holder in holders if holder.is_editable and holder.path]

    def next(self, point: Point) -> list[Point]:
        if point not in self._edges:
            self._edges[point] = unique(self._following(point))
        return self._edges[point]

    def _following(self, point: Point) -> Iterable[Point]:
        match point:
            case Written(file, node):
                with blaming(file.path):
                    return self._points(self.language.onward(file, node, self.name), file, node)
            case Holder(symbol, is_result):
                own = (after for read, steps in self.steps_of(point) for after in self._points(steps, *read))
                # The code of a base gets what a subclass has in the member.
                return [*own, *(Holder(member, is_result) for member in overridden(self.resolver, symbol))]
            case Given(file):
                with blaming(file.path):
                    return list(self._called(point))
            case Slot():
                return self._received(point)
            case Within(outer, keys):
                ways = self.around(keys)
                after = ways.next(outer)
                guess = ways.guesses.get(outer)
                return [End(Fate.LOST, guess[0].where)] if guess else self._in(after, keys)
        return []

    # A bag inside another

    def around(self, keys: tuple[str, ...]) -> Ways:
        """Those of the object that has the bag under these keys."""
        return self._outer(keys[0]) if keys else self

    @memoized
    def _outer(self, key: str) -> Ways:
        return Ways(self.resolver, self.callee, key, is_outer=True)

    def _in(self, points: Iterable[Point], keys: tuple[str, ...]) -> Iterator[Point]:
        """The points of the bag that lies under these keys, from those of the object around it."""
        for point in points:
            match point:
                case _ if not keys:
                    yield point
                case Key() | Member():
                    yield from self._in(self.around(keys[1:])._value_at(point), keys[1:])
                case End(_, where):
                    yield End(Fate.LOST, where)
                case Within(Written(file, node), outer_keys) if len(outer_keys + keys) > MOST_NESTING:
                    yield _end(Fate.LOST, file, node)
                case Within(outer, outer_keys):
                    yield Within(outer, outer_keys + keys)
                case _:
                    yield Within(point, keys)

    def _value_at(self, point: Key | Member) -> list[Point]:
        if isinstance(point, Member):
            return self._members(point.symbol)
        with blaming(point.file.path):
            steps = self.language.taken(point, self.name)
        return self._points(steps, point.file, point.file.at(point.start, point.start + 1))

    def _points(self, steps: Iterable[Step], file: ParsedFile, node: Node) -> list[Point]:
        points: list[Point] = []
        for step in steps:
            match step:
                case Held(holder, is_result):
                    held = [symbol for symbol in self.resolver.symbols(holder) if self._can_be_followed(symbol)]
                    points += [Holder(symbol, is_result) for symbol in held] or [_end(Fate.LOST, file, node)]
                case Declared(declared):
                    points += self._members(declared)
                case Wrapped(outer_file, outer, key):
                    points.append(Within(Written(outer_file, outer), (key,)))
                case End(Fate.SPILLED) if not self._is_outer:
                    pass
                case Key() | Given() | End():
                    points.append(step)
        return points

    def _members(self, declared: Expr) -> list[Point]:
        members = self.resolver.symbols(Attr(declared, self.name))
        return [Member(member) for member in members if self.is_of_type(member)]

    def _can_be_followed(self, holder: Symbol) -> bool:
        return holder.is_editable and bool(self.resolver.bindings(holder)) and not self.resolver.is_default(holder)

    def is_of_type(self, member: Symbol) -> bool:
        is_declared = member.is_editable and bool(self.resolver.bindings(member))
        return is_declared and self.resolver.kind(member.parent) is Kind.CLASS

    # Variables

    @memoized
    def steps_of(self, holder: Holder) -> list[tuple[tuple[ParsedFile, Node], list[Step]]]:
        """What each read of it does."""
        found, taken = [], None
        for read in flows.reads_of(self.resolver, holder.symbol):
            if taken and taken[0] is read.file and taken[1] < read.start:
                continue
            steps = self._at_read(read, holder.is_result)
            found.append(((read.file, read.node), steps))
            if holder.symbol.is_local and any(isinstance(step, Key) for step in steps) and _takes_out(read):
                taken = read.file, read.start
        if len(holder.symbol.path) > 1 and not holder.is_result:
            found += self._unresolved_reads(holder.symbol.name)
        return found

    def _at_read(self, read: Occurrence, is_result: bool) -> list[Step]:
        if read.role in (Role.LISTING, Role.ASSIGNMENT, Role.KEYWORD) or read.role.is_prose:
            return []
        if read.assigned_to is not None:
            return [Held(read.assigned_to, is_result)]
        call = self.resolver.call_of(read) if is_result else None
        node = call and call.node if is_result else read.whole
        return self.language.onward(read.file, node, self.name) if node else ending(Fate.LOST, read.file, read.node)

    def _unresolved_reads(self, field: str) -> Iterator[tuple[tuple[ParsedFile, Node], list[Step]]]:
        """`other.options.ttl` may look into this field."""
        for read in self.resolver.everywhere(field):
            if read.base and read.whole and not self.resolver.symbols(read.reads):
                steps = self.language.onward(read.file, read.whole, self.name)
                if any(isinstance(step, Key | Held | Given | Wrapped) for step in steps):
                    yield (read.file, read.node), ending(Fate.LOST, read.file, read.node)

    def fillings(self, holder: Holder) -> list[Filled]:
        return [step for _, steps in self.steps_of(holder) for step in steps if isinstance(step, Filled)]

    # Calls

    def _called(self, call: Given) -> Iterator[Point]:
        resolver, file, target = self.resolver, call.file, self.callee.target
        if expected := self._expected_of_mock(call):
            yield from expected
            return
        expr = call.component or self.language.expression(file, call.callee)
        name = resolver.occurrence_at(file, (call.callee.named_children or [call.callee])[-1])
        finding = self.callee.finding_at(name)
        ours = [Slot(function, call.place) for function in self.callee.entrances]
        if finding is not None and finding.doubt and finding.match is Match.UNSURE:
            checked = self.callee.findings.get(name.position, finding)
            if not checked.is_by_checker and checked.may_be_use:
                is_remote = finding.doubt.is_remote and not self.callee.alone_takes(self.name)
                is_remote = is_remote or self.callee.refuses(name, self.name)
                self.guesses[call] = name, finding.doubt._replace(is_remote=is_remote)
            yield from ours if checked.may_be_use else [_end(Fate.FOREIGN, file, call.callee)]
            return
        if isinstance(expr, Symbol) and expr.is_global and call.component and expr.name == target.name:
            self.guesses[call] = name, Doubt(Cause.CONVENTION, "the component may be registered under this name")
            yield from ours
        steps = [step for symbol in resolver.symbols(expr) for step in resolver.chain(symbol)]
        told = [step for step in steps if step in self.callee.functions or self._tells(Slot(step, call.place))]
        values: list[Value] = [*told] or resolver.values(expr)
        if isinstance(expr, Attr) and expr.name in CONSTRUCTORS and (not told or _is_above_mixin(resolver, expr.base)):
            values = resolver.values(expr.base)  # it is inherited from a library, where it may serve many classes
        is_own_class = _OWN_CLASS.search(file.spelling(call.callee)) is not None
        if is_own_class:  # the resolver lets an instance stand for its class
            values = [value.cls if isinstance(value, Instance) else value for value in values]
        if call.or_into is not None and not told:
            yield from self._points([Held(call.or_into)], file, call.callee)
            return
        # `self.form_class(...)` is whatever a subclass puts there.
        swapped = (other for member in resolver.symbols(expr) if not told for other in overriding(resolver, member))
        for value in unique([*values, *(value for other in swapped for value in resolver.values(other))]):
            functions = self.callee.functions_run_by(value, self.name, is_any_subclass=is_own_class)
            yield from (Slot(function, call.place) for function in functions)
            if not functions and not (isinstance(value, Symbol) and not value.path):
                yield _end(Fate.LOST if self.callee.may_be_held_as(value) else Fate.FOREIGN, file, call.callee)
        is_held = name.word in self.callee.holders and self.callee.functions.isdisjoint((*steps, *values))
        may_be_ours = is_held or any(map(self.callee.may_be_held_as, values))
        if finding is None and (may_be_ours or _ASSERTS_CALL.fullmatch(name.word)):
            yield from self._guessed(call, name, ours)

    def _expected_of_mock(self, call: Given) -> list[Point]:
        """`mock.assert_called_with(ttl=1)` spells out a call of the function that the mock stands for."""
        expectation = self.language.expectation(call.file, call.callee)
        functions = mocks.behind(self.resolver, call.file, expectation.mock) if expectation else []
        if expectation is None or not functions:
            return []
        place = call.place - expectation.skipped if isinstance(call.place, int) else call.place
        own = [function for function in functions if function in self.callee.functions]
        return [Slot(function, place) for function in own or functions[:1]]

    def _guessed(self, call: Given, name: Occurrence, ours: list[Slot]) -> Iterator[Slot]:
        is_method = isinstance(name.reads, Attr) and not self.resolver.symbols(name.reads)
        if _ASSERTS_CALL.fullmatch(name.word):
            if self.callee.may_be_asserted_on(call.file, call.callee.parent or call.callee):
                self.guesses[call] = name, Doubt(Cause.CONVENTION, "it may be what a mock of the function expects")
                # In `sinon.assert.calledWith(stub, options)` the stub comes before its arguments.
                has_subject = isinstance(call.place, int) and call.file.spelling(name.receiver).endswith("assert")
                expectation = self.language.expectation(call.file, call.callee)
                is_later = has_subject or (expectation and expectation.skipped)
                yield from (Slot(slot.function, int(call.place) - 1) for slot in ours) if is_later else ours
        elif is_method:
            # It may be a method that hands its arguments on.
            methods = [owner.child(name.word) for owner in sorted(declaring(self.resolver, name.word))]
            hands_on = any(isinstance(after, Holder) for own in methods for after in self.next(Slot(own, call.place)))
            is_remote = not hands_on and name.word not in (*self.callee.holders, self.callee.target.name)
            self.guesses[call] = name, Doubt(Cause.RECEIVER, "its receiver's type is not known", is_remote=is_remote)
            yield from (Slot(method, call.place) for method in methods)
            yield from ours if self.callee.escapes and may_be_field(self.resolver, name.word) else ()
        elif (self.callee.escapes or name.word in self.callee.holders) and not self.callee.is_out_of_reach(call.file):
            is_named = any(use.occurrence.file is call.file for use in self.callee.uses)
            is_named = is_named or name.word == builds.own_name(self.callee.target)
            is_remote = (is_test(call.file.path) and not is_named) or self.callee.is_apart_from(name)
            is_open = not (is_remote or is_named or name.word in self.callee.holders) and is_one_word(self.name)
            doubt = _UNKNOWN_CALLEE._replace(is_remote=is_remote, is_shared=is_open)
            self.guesses[call] = name._replace(receiver=call.callee), doubt
            yield from ours

    @memoized
    def _steps_in(self, slot: Slot) -> list[list[Point]]:
        """For each binding of the function that tells what it does with the argument."""
        bindings = self.resolver.bindings(slot.function) if slot.function.is_editable else []
        told = ((binding, self.language.receiving(binding, slot.place, self.name)) for binding in bindings)
        return [self._points(steps, binding.file, binding.node) for binding, steps in told if steps is not None]

    def _tells(self, slot: Slot) -> bool:
        return bool(self._steps_in(slot))

    def _received(self, slot: Slot) -> list[Point]:
        resolver, function = self.resolver, slot.function
        points = [point for points in self._steps_in(slot) for point in points]
        if self._tells(slot):
            hands_on = any(isinstance(point, Holder) for point in points) and self.language.HAS_KEYWORDS
            is_method = len(function.path) > 1 and not function.name.startswith("__")
            others = sorted(overrides(resolver, function) - {function}) if hands_on and is_method else []
            others = others or overriding(resolver, function)
            return [*points, *(Slot(other, slot.place) for other in others)]
        if resolver.kind(function) is Kind.CLASS and function.is_editable:
            if written := constructors(resolver, function):
                return [Slot(constructor, slot.place) for constructor in written]
            if fields := [field for field in resolver.symbols(Attr(function, self.name)) if self.is_of_type(field)]:
                return [Member(field) for field in fields]
            if slot.place != KEYWORDS and any(shape.makes_constructor for shape in resolver.shapes(function)):
                return [End(Fate.LOST, resolver.describe(function))]  # it is the value of a field
            bases = resolver.bases(function)
            unknown = (
                [End(Fate.LOST, resolver.describe(function))] if len(resolver.heritage(function)) > len(bases) else []
            )
            return [*(Slot(base, slot.place) for base in bases), *unknown]
        held = resolver.values(function)
        others = [value for value in held if isinstance(value, Symbol) and value != function]  # `run = Base.run`
        if behind := resolver.aliased(function) or (others if others == held else []):
            # A required module stands beside its whole export, which is what gets called.
            called = [source for source in behind if source.path] or behind
            return [Slot(source, slot.place) for source in called]
        return [End(Fate.LOST if function.is_editable else Fate.FOREIGN, resolver.describe(function))]

    # Whole ways

    def ahead(self, starts: Iterable[Point]) -> list[Point]:
        """As far as the callee's door."""
        return list(reachable(starts, lambda point: [] if self.is_entrance(point) else self.next(point)))

    @memoized
    def calls_with(self, key: Occurrence) -> list[Given]:
        """Those that the bag with this key is given to."""
        return [point for point in self.ahead(self.start_at(key)) if isinstance(point, Given)]

    def inside(self, entrances: Iterable[Point], is_closed: Callable[[Point], bool] = lambda _: False) -> list[Point]:
        """What the callee's argument is certain to reach."""

        def following(point: Point) -> list[Point]:
            after = [] if is_closed(point) else self.next(point)
            return [end for end in after if isinstance(end, End)] if point in self.guesses else after

        return list(reachable(entrances, following))


def _is_above_mixin(resolver: Resolver, receiver: Expr) -> bool:
    return any(isinstance(value, Super) and not resolver.bases(value.cls) for value in resolver.values(receiver))


def _end(fate: Fate, file: ParsedFile, node: Node) -> End:
    return End(fate, file.source.where(file.span_of(node)[0]))


def _takes_out(read: Occurrence) -> bool:
    """After `kwargs.pop("name")` in a function's own block, the key goes no further."""
    statement = read.node
    while statement.parent is not None and statement.parent.type != "block":
        statement = statement.parent
    function = statement.parent and statement.parent.parent
    is_certain = statement.type == "expression_statement" and b" if " not in read.file.bytes_of(statement)
    is_on_top = function is not None and function.type == "function_definition"
    return is_certain and is_on_top and read.file.text.startswith(b".pop(", read.end)
