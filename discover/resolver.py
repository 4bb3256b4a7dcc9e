"""Works out what an expression stands for, on demand, in any language."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from discover import progress
from discover.code import Code
from discover.errors import blaming
from discover.language import Binding, Occurrence, Shape
from discover.registry import language_named
from discover.snapshot import Snapshot
from discover.values import (
    Attr,
    Called,
    Either,
    Expr,
    Instance,
    Item,
    Joined,
    Loaded,
    Many,
    Passed,
    Super,
    Symbol,
    Text,
    Typed,
    Vague,
    Value,
    is_path,
)

# Past this, `x = x.next` and its like are going round in circles.
_MAX_PATH = 12


class Resolver:
    def __init__(self, snapshot: Snapshot, language: str) -> None:
        self.snapshot = snapshot
        self.name = language
        self.language = language_named(language)
        self.default = self.language.DEFAULT_EXPORT
        self._bindings: dict[Symbol, list[Binding]] = {}
        self._links: dict[Symbol, list[Symbol]] = {}
        self._contents: dict[Symbol, list[Value]] = {}
        self._ancestors: dict[Symbol, list[Symbol]] = {}
        self._chains: dict[Symbol, dict[Symbol, None]] = {}

    def occurrences(self, code: Code, name: str) -> list[Occurrence]:
        key = ("occurrences", name)
        if key not in code.memo:
            width = len(name.encode())
            with blaming(code.path):
                code.memo[key] = [self.language.occurrence(code, at, at + width) for at in code.offsets(name)]
        found: list[Occurrence] = code.memo[key]
        return found

    def unnamed(self, code: Code) -> list[Occurrence]:
        if "unnamed" not in code.memo:
            code.memo["unnamed"] = list(self.language.unnamed(code))
        found: list[Occurrence] = code.memo["unnamed"]
        return found

    def everywhere(self, name: str) -> Iterator[Occurrence]:
        """Each part that the name plays in this language's files."""
        for code in progress.counted("Reading", self.snapshot.codes_holding(self.name, [name])):
            for found in self.occurrences(code, name):
                yield from (found, found.also) if found.also else (found,)

    def reaches(self, expr: Expr | None, symbols: Collection[Symbol]) -> Symbol | None:
        """The place that the expression names, if one of the symbols is behind it."""
        for place in (expr,) if isinstance(expr, Symbol) else self.symbols(expr):
            if place in symbols or not self.chain(place).keys().isdisjoint(symbols):
                return place
        return None

    def bindings(self, symbol: Symbol) -> list[Binding]:
        if symbol not in self._bindings:
            with blaming(symbol.module):
                self._bindings[symbol] = self.language.bindings(self.snapshot, symbol) if symbol.path else []
        return self._bindings[symbol]

    def links(self, symbol: Symbol) -> list[Symbol]:
        """The places that this one is another name for. A member is data, and never an alias."""
        if symbol not in self._links:
            self._links[symbol] = []
            if len(symbol.path) == 1:
                bindings = self.bindings(symbol)
                values = [
                    binding.value
                    for binding in bindings
                    if binding.kind == "import" or (binding.kind == "variable" and is_path(binding.value))
                ]
                found = [place for value in values if value is not None for place in self.symbols(value)]
                if not bindings:
                    found = self.language.inherited(self.snapshot, symbol)
                self._links[symbol] = [place for place in dict.fromkeys(found) if place != symbol]
        return self._links[symbol]

    def chain(self, symbol: Symbol) -> dict[Symbol, None]:
        """The place and every place behind it, nearest first."""
        if symbol not in self._chains:
            seen = {symbol: None}
            queue = [symbol]
            for place in queue:
                if place is queue[-1] and place in self._chains:
                    seen |= self._chains[place]  # the rest of the way is known
                    break
                fresh = [link for link in self.links(place) if link not in seen]
                seen.update(dict.fromkeys(fresh))
                queue += fresh
            self._chains[symbol] = seen
        return self._chains[symbol]

    def symbols(self, expr: Expr | None) -> list[Symbol]:
        return [] if expr is None else [place for place in self.places(expr) if isinstance(place, Symbol)]

    def places(self, expr: Expr) -> list[Value]:
        """Evaluate one step: a name gives its place, not yet what the place holds."""
        if isinstance(expr, Symbol):
            return [expr]
        if isinstance(expr, Attr):
            return _unique(member for base in self.values(expr.base) for member in self._member(base, expr.name))
        if isinstance(expr, Either):
            return _unique(place for option in expr.options for place in self.places(option))
        if isinstance(expr, Called):
            return _unique(result for callee in self.values(expr.callee) for result in self._result(callee))
        if isinstance(expr, Typed):
            return _unique(value for named in self.values(expr.type) for value in self._instance(named))
        if isinstance(expr, Item):
            containers = self.values(expr.container)
            return _unique(
                value
                for container in containers
                for value in (self.places(container.element) if isinstance(container, Many) else [Vague.UNKNOWN])
            )
        if isinstance(expr, Passed):
            declared = [shape.parameters[expr.position :][:1] for shape in self._shapes_of(expr.callee)]
            return _unique(place for one in declared for kind in one for place in self.places(kind)) or [Vague.UNKNOWN]
        if isinstance(expr, Loaded):
            parts = self.fold(expr.specifier)
            if None in parts:
                return [Vague.MODULE]
            specifier = "".join(part or "" for part in parts)
            return self.places(self.language.load(self.snapshot.repository, specifier, expr.importer))
        return [expr]

    def values(self, expr: Expr) -> list[Value]:
        """Evaluate to the end: definitions, modules, instances and literals."""
        found: dict[Value, None] = {}
        seen: set[Value] = set()
        queue = list(self.places(expr))
        for value in queue:
            if value in seen:
                continue
            seen.add(value)
            held = self._held_by(value) if isinstance(value, Symbol) else [value]
            if value in held:
                found[value] = None
            queue += held
        return list(found) or [Vague.UNKNOWN]

    def _held_by(self, symbol: Symbol) -> list[Value]:
        if symbol not in self._contents:
            self._contents[symbol] = []
            held: list[Value] = []
            for binding in [one for one in self.bindings(symbol) if one.is_annotated] or self.bindings(symbol):
                held += [symbol] if binding.value is None else self.places(binding.value)
            if not self.bindings(symbol):
                held += self.links(symbol) or [symbol]
            self._contents[symbol] = held
        return self._contents[symbol]

    def _member(self, base: Value, name: str) -> list[Value]:
        if isinstance(base, Vague):
            return [Vague.UNKNOWN]
        if not isinstance(base, Symbol | Instance | Super):
            return [Vague.UNKNOWN]
        owner = base if isinstance(base, Symbol) else base.cls
        if len(owner.path) > _MAX_PATH:
            return [Vague.UNKNOWN]
        if (
            owner.path == (self.default,) and not owner.in_repository
        ):  # a package's default export is, as a rule, itself
            return [owner.renamed(name)]
        if not owner.path or not owner.in_repository:
            return [owner.child(name)]
        lineage = self.ancestors(owner)[isinstance(base, Super) :]
        declared = next((cls for cls in lineage if cls.in_repository and self.bindings(cls.child(name))), None)
        if declared:
            return [declared.child(name)]
        inherited: list[Value] = [cls.child(name) for cls in lineage if not cls.in_repository]
        # A mixin's `super()` is whatever comes after it, and that overrides the same member as the mixin does.
        is_mixin = isinstance(base, Super) and self.bindings(owner.child(name))
        return inherited or [owner.child(name) if is_mixin else Vague.UNKNOWN]

    def ancestors(self, cls: Symbol) -> list[Symbol]:
        """The class and its bases, in the order in which members are looked up."""
        if cls not in self._ancestors:
            self._ancestors[cls] = [cls]
            bases = [
                value if isinstance(value, Symbol) else value.cls
                for shape in self.shapes(cls)
                for base in shape.bases
                for value in self.values(base)
                if isinstance(value, Symbol | Instance)
            ]
            lineage = [cls, *(ancestor for base in bases for ancestor in self.ancestors(base))]
            # Keeping the last of each repeat puts a shared base after all that derive from it.
            self._ancestors[cls] = list(dict.fromkeys([cls, *reversed(dict.fromkeys(reversed(lineage)))]))
        return self._ancestors[cls]

    def shapes(self, symbol: Symbol) -> list[Shape]:
        return [self.language.shape(binding) for binding in self.bindings(symbol) if binding.value is None]

    def _shapes_of(self, expr: Expr) -> Iterator[Shape]:
        return (shape for value in self.values(expr) if isinstance(value, Symbol) for shape in self.shapes(value))

    def _result(self, callee: Value) -> list[Value]:
        if not isinstance(callee, Symbol):
            return [Vague.UNKNOWN]
        if not callee.path:
            return []
        if not callee.in_repository:
            # An outside definition cannot be read, so its name has to say whether it is a class.
            is_class = callee.name[:1].isupper() or callee.name == (callee.parent.name or callee.module)
            return [Instance(callee) if is_class else Vague.UNKNOWN]
        if any(binding.kind == "class" for binding in self.bindings(callee)):
            return [Instance(callee)]
        returns = [shape.returns for shape in self.shapes(callee) if shape.returns is not None]
        return [place for expr in returns for place in self.places(expr)] or [Vague.UNKNOWN]

    def _instance(self, named: Value) -> list[Value]:
        if isinstance(named, Symbol):  # a required module stands beside its whole export, and is no class itself
            return [Instance(named)] if named.path else []
        return [named if isinstance(named, Instance | Many | Vague) else Vague.UNKNOWN]

    def fold(self, expr: Expr, depth: int = 0) -> list[str | None]:
        """The pieces of a string: text where it is constant, None where it is known only at run time."""
        values = self.values(expr) if depth < 20 else []
        if len(values) == 1 and isinstance(values[0], Text):
            return [values[0].text]
        if len(values) == 1 and isinstance(values[0], Joined):
            return [piece for part in values[0].parts for piece in self.fold(part, depth + 1)]
        return [None]

    def describe(self, symbol: Symbol) -> str:
        return self.language.describe(self.snapshot.repository, symbol)


def _unique(values: Iterable[Value]) -> list[Value]:
    return list(dict.fromkeys(values))


class Resolvers(dict[str, Resolver]):
    """One resolver a language, made when first asked for."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__()
        self.snapshot = snapshot

    def __missing__(self, language: str) -> Resolver:
        self[language] = Resolver(self.snapshot, language)
        return self[language]
