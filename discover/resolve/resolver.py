"""What an expression stands for, worked out on demand. Every answer is a function of the snapshot alone."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from itertools import islice, product

from discover.graphs import grouped, reachable, unique
from discover.memo import memoized
from discover.model.bindings import is_alias
from discover.model.expressions import (
    Attr,
    Called,
    Either,
    Expr,
    Instance,
    Item,
    Joined,
    KeyOf,
    Loaded,
    Manner,
    Many,
    Passed,
    Super,
    Text,
    Typed,
    Vague,
    Value,
    constant,
)
from discover.model.signatures import Parameter, Signature
from discover.resolve.queries import Queries
from discover.resolve.reader import Reader
from discover.symbols import Kind, Symbol, is_class_by_convention
from discover.workspace.snapshot import Snapshot

STUBS = (".pyi", ".d.ts", ".d.mts", ".d.cts")
# Past this, `node = node.next` on something that cannot be read is going round in circles.
_LONGEST_PATH = 12
_MOST_STRINGS = 200


class Resolver(Reader):
    def __init__(self, snapshot: Snapshot, language: str) -> None:
        super().__init__(snapshot, language)
        self._queries = Queries()

    # Symbols

    @memoized
    def aliased(self, symbol: Symbol) -> list[Symbol]:
        """The symbols that this one is another name for. A member is data, and never an alias."""
        if installed := self.installed(symbol):
            return [installed.symbol] if any(map(self.bindings, self.chain(installed.symbol))) else []
        if len(symbol.path) != 1:
            return []
        bindings = self.bindings(symbol)
        sources = [source for binding in filter(is_alias, bindings) for source in self.symbols(binding.value)]
        # A stub may declare what its module takes by a star.
        has_code = symbol.is_editable and not symbol.is_local and not symbol.module.endswith(STUBS)
        if not bindings or (has_code and all(own.file.path.endswith(STUBS) for own in bindings)):
            sources += self.language.inherited(self.snapshot, symbol.as_export() if bindings else symbol)
        return [source for source in unique(sources) if source != symbol]

    def _in_library(self, outside: Symbol) -> list[Value]:
        """What the library gives for the name; nothing if that cannot be read."""
        return [value for source in self.aliased(outside) for value in self._held_by(source)]

    def _library_class(self, outside: Symbol) -> Symbol | None:
        """Only a class takes an outside name's place, since its members and subclasses have to meet in one symbol."""
        match unique(self._in_library(outside)) if not self.is_default(outside) else []:
            case [Symbol() as cls] if cls.is_library and self.kind(cls) is Kind.CLASS:
                return cls
        return None

    @memoized
    def chain(self, symbol: Symbol) -> list[Symbol]:
        """The symbol and every symbol behind it, nearest first."""
        return list(reachable([symbol], self.aliased))

    def reaches(self, expr: Expr | None, goals: Collection[Symbol]) -> Symbol | None:
        """The symbol that the expression names, if one of the goals is behind it."""
        for symbol in self.symbols(expr):
            if symbol in goals or any(step in goals for step in self.chain(symbol)):
                return symbol
        return None

    def exists(self, symbol: Symbol) -> bool:
        """What cannot be read is taken to exist."""
        return any(self.bindings(step) or step.is_outside for step in self.chain(symbol))

    def kind(self, symbol: Symbol) -> Kind:
        """What the symbol's own bindings make it. A class or a function wins over a later assignment."""
        if not symbol.path:
            return Kind.MODULE
        if symbol.is_outside and (own := [self.kind(step) for step in self.chain(symbol)[1:] if self.shapes(step)]):
            return own[0]
        if not symbol.is_readable:
            return Kind.CLASS if is_class_by_convention(symbol) else Kind.UNKNOWN
        kinds = {binding.kind for binding in self.bindings(symbol)}
        return next((kind for kind in Kind if kind in kinds), Kind.UNKNOWN)

    def is_member(self, symbol: Symbol) -> bool:
        if symbol.is_readable or symbol.is_anonymous:
            return len(symbol.path) > 1
        is_builtin_class = symbol.is_global and symbol.parent.name in self.registration.builtin_classes
        return is_builtin_class or self.kind(symbol.parent) is Kind.CLASS

    # Classes and functions

    def ancestors(self, cls: Symbol) -> list[Symbol]:
        """The class and its bases, in the order in which members are looked up: a shared base comes last."""
        seen: set[Symbol] = set()
        order: list[Symbol] = []

        def visit(current: Symbol) -> None:
            seen.add(current)
            for base in reversed(self.bases(current)):
                if base not in seen:
                    visit(base)
            order.append(current)

        visit(cls)
        return order[::-1]

    def bases(self, cls: Symbol) -> list[Symbol]:
        classes = (base.cls if isinstance(base, Instance) else base for base in self.heritage(cls))
        return unique(base for base in classes if isinstance(base, Symbol))

    def heritage(self, cls: Symbol) -> list[Value]:
        """The direct bases, with UNKNOWN for any that cannot be told."""

        def compute() -> Iterator[Value]:
            return (value for shape in self.shapes(cls) for base in shape.bases for value in self.values(base))

        return self._queries.answer(("bases", cls), compute)

    def lineage(self, receiver: Symbol | Instance | Super) -> list[Symbol]:
        """The classes in which a member of the receiver is looked for."""
        if isinstance(receiver, Symbol):
            return self.ancestors(receiver)
        classes = self.ancestors(receiver.cls)
        return classes[1:] if isinstance(receiver, Super) else classes

    # Expressions

    def symbols(self, expr: Expr | None) -> list[Symbol]:
        return [] if expr is None else [value for value in self.evaluate(expr) if isinstance(value, Symbol)]

    def evaluate(self, expr: Expr) -> list[Value]:
        """One step: a name gives its symbol, not yet what the symbol holds."""
        if isinstance(expr, Value):
            return [expr]
        return self._queries.answer(expr, lambda: self._compute(expr))

    def values(self, expr: Expr) -> list[Value]:
        """To the end: definitions, modules, instances and literals."""
        return unique(value for step in self.evaluate(expr) for value in self._held_by(step)) or [Vague.UNKNOWN]

    def strings(self, expr: Expr) -> list[Joined]:
        """Each string that the expression may be. Their parts are Text, or UNKNOWN where only a run would tell."""
        answer = self._queries.answer(("strings", expr), lambda: self._strings(expr))
        return [value if isinstance(value, Joined) else Joined((Vague.UNKNOWN,)) for value in answer]

    def _compute(self, expr: Attr | Called | Typed | Item | Passed | Loaded | Either) -> Iterable[Value]:
        match expr:
            case Either(options):
                return [value for option in options for value in self.evaluate(option)]
            case Attr(base, name):
                return [member for owner in self.values(base) for member in self._member(owner, name)]
            case Called(callee):
                return [result for function in self.values(callee) for result in self._result(function)]
            case Typed(named, arguments) if arguments and (aliases := self._wrapping(named, arguments)):
                adding = (alias for alias in aliases if any(shape.names - {""} for shape in self.shapes(alias)))
                wrapped = (value for own in aliases.values() for argument in own for value in self.evaluate(argument))
                return [*wrapped, *map(Instance, adding)]
            case Typed(named, arguments):
                return [instance for cls in self.values(named) for instance in _instance_of(cls, arguments)]
            case Item(container):
                return [element for holder in self.values(container) for element in self._elements(holder)]
            case Passed(callee):
                return [value for function in self.values(callee) for value in self._declared(function, expr)]
            case Loaded(specifier, importer, manner):
                return [module for name in self.strings(specifier) for module in self._loaded(name, importer, manner)]

    def _wrapping(self, named: Expr, arguments: tuple[Expr, ...]) -> dict[Symbol, list[Expr]]:
        """The generic types that it names, each with the arguments whose members it has."""
        steps = (step for symbol in self.symbols(named) for step in self.chain(symbol))
        places = ((step, at) for step in steps for binding in self.bindings(step) for at in binding.wraps)
        return grouped((step, arguments[at]) for step, at in places if at < len(arguments))

    def _held_by(self, value: Value) -> list[Value]:
        if not isinstance(value, Symbol):
            return [value]
        return self._queries.answer(value, lambda: self._contents(value))

    def _contents(self, symbol: Symbol) -> Iterator[Value]:
        if symbol.is_outside:
            yield self._library_class(symbol) or symbol
            return
        bindings = self.bindings(symbol)
        if not bindings:
            sources = self.aliased(symbol)
            yield from (value for source in sources for value in self._held_by(source)) if sources else [symbol]
        for binding in [binding for binding in bindings if binding.is_annotated] or bindings:
            if binding.value is None:
                yield symbol
                continue
            for step in self.evaluate(binding.value):
                yield from [symbol] if step == symbol else self._held_by(step)

    def _member(self, base: Value, name: str) -> list[Value]:
        if not isinstance(base, Symbol | Instance | Super):
            return [_unknown(base)]
        owner = base if isinstance(base, Symbol) else base.cls
        if len(owner.path) > _LONGEST_PATH:
            return [Vague.UNKNOWN]
        if not owner.is_readable and self.is_default(owner):
            return [owner.renamed(name)]  # a package's default export is, as a rule, the package itself
        if not owner.path or not owner.is_readable:
            return [owner.child(name)]
        lineage = self.lineage(base)
        if declared := self._nearest([cls.child(name) for cls in lineage if cls.is_readable], base):
            return [declared]
        # A library may make a member at run time, or may have removed it.
        if foreign := [cls for cls in lineage if not cls.is_editable]:
            return [cls.child(name) for cls in foreign]
        # A mixin's `super()` is whatever comes after it, and that overrides the same member as the mixin does.
        # What it returns is not the mixin's to say.
        if isinstance(base, Super) and self.bindings(owner.child(name)):
            return [owner.child(name), Vague.UNKNOWN]
        return [Vague.UNKNOWN]

    def _nearest(self, members: list[Symbol], receiver: Value) -> Symbol | None:
        """A class has its static members first, and an instance the others. A user names both kinds by the class."""
        declared = [member for member in members if self.bindings(member) or self.aliased(member)]
        wants_static = isinstance(receiver, Symbol)
        for member in declared:
            if any(binding.is_static == wants_static for binding in self.bindings(member)):
                return member
        return next(iter(declared), None)

    def _result(self, callee: Value) -> list[Value]:
        if not isinstance(callee, Symbol):
            return [_unknown(callee)]
        if callee.is_outside and (functions := self._in_library(callee)):
            return [result for function in functions for result in self._result(function)]
        kind = self.kind(callee)
        if kind is Kind.MODULE:
            return []  # a required module stands beside its whole export, which is what gets called
        if kind is Kind.CLASS:
            return [Instance(callee)]
        results = [value for signature in self._signatures(callee) for value in self.evaluate(signature.returns)]
        return results or [Vague.UNKNOWN]

    def _signatures(self, function: Symbol) -> list[Signature]:
        return [shape.signature for shape in self.shapes(function) if shape.signature]

    def _elements(self, container: Value) -> list[Value]:
        if isinstance(container, Many):
            elements = self.evaluate(container.element)
            # `NAMES = ["old"]` may be added to, so an element of it is no constant that "new" could replace.
            is_one_string = len(set(elements)) == 1 and isinstance(elements[0], Text)
            return [*elements, Vague.UNKNOWN] if is_one_string else elements
        if isinstance(container, Symbol) and self._is_generic(container):
            return [container]  # `Box[int]` is Box
        return [_unknown(container)]

    def _is_generic(self, symbol: Symbol) -> bool:
        # A constant such as `HANDLERS` has a capital too, and an enum's subscript is one of its members.
        is_constant = not symbol.is_readable and symbol.name.isupper()
        return self.kind(symbol) is Kind.CLASS and not is_constant and self.default is None

    def _declared(self, callee: Value, passed: Passed) -> list[Value]:
        if not isinstance(callee, Symbol | Super):
            return [_unknown(callee)]
        if isinstance(callee, Symbol) and not callee.path:
            return []
        if isinstance(callee, Symbol) and callee.is_outside and (functions := self._in_library(callee)):
            return [value for function in functions for value in self._declared(function, passed)]
        parameters = (_parameter(signature, passed) for signature in self._call_signatures(callee))
        types = [value for parameter in parameters if parameter for value in self.evaluate(parameter.type)]
        return types or [Vague.UNKNOWN]

    def _call_signatures(self, callee: Symbol | Super) -> list[Signature]:
        """A function's own, or those of a class's constructor."""
        cls = callee if isinstance(callee, Symbol) else callee.cls
        constructors = (Attr(callee, shape.constructor) for shape in self.shapes(cls) if shape.constructor)
        functions = [cls, *(function for constructor in constructors for function in self.symbols(constructor))]
        return [signature for function in functions for signature in self._signatures(function)]

    def _loaded(self, name: Joined, importer: str, manner: Manner) -> list[Value]:
        specifier = constant(name)
        if specifier is None:
            return [Vague.MODULE]
        return self.evaluate(self.language.load(self.snapshot, specifier, importer, manner))

    def _strings(self, expr: Expr) -> Iterator[Value]:
        for value in self.values(expr):
            if isinstance(value, Text):
                yield Joined((value,))
            elif isinstance(value, Joined):
                yield from self._concatenations(value)
            else:
                yield Joined((Vague.UNKNOWN,))

    def _concatenations(self, string: Joined) -> list[Joined]:
        choices = list(islice(product(*map(self.strings, string.parts)), _MOST_STRINGS + 1))
        if len(choices) > _MOST_STRINGS:
            return [Joined((Vague.UNKNOWN,))]
        return [Joined(tuple(piece for part in parts for piece in part.parts)) for parts in choices]


def _parameter(signature: Signature, passed: Passed) -> Parameter | None:
    if passed.keyword:
        return next((parameter for parameter in signature.parameters if parameter.name == passed.keyword), None)
    return next(iter(signature.positional[passed.position :]), None)


def _unknown(operand: Value) -> Value:
    return Vague.PENDING if operand is Vague.PENDING else Vague.UNKNOWN


def _instance_of(named: Value, arguments: tuple[Expr, ...]) -> list[Value]:
    if isinstance(named, Symbol):
        return [Instance(named, arguments)] if named.path else []  # a required module is no class itself
    return [named if isinstance(named, Instance | KeyOf | Many | Text | Vague) else Vague.UNKNOWN]


class Resolvers(dict[str, Resolver]):
    """One resolver a language, made when first asked for."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__()
        self.snapshot = snapshot

    def __missing__(self, language: str) -> Resolver:
        self[language] = Resolver(self.snapshot, language)
        return self[language]
