"""The function, method, class or component whose named argument a rule is about."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import takewhile
from typing import TypeAlias

from tree_sitter import Node

from discover.graphs import reachable, unique
from discover.languages import bags_of
from discover.memo import memoized
from discover.model.bags import Given
from discover.model.expressions import Attr, Instance, Super, Vague, Value
from discover.model.findings import Finding, Target
from discover.model.occurrences import Occurrence, Role
from discover.regexes import regex
from discover.resolve import builds, flows, import_graph
from discover.resolve.fields import signatures_of
from discover.resolve.matching import matched
from discover.resolve.namesakes import is_one_word
from discover.resolve.overrides import declaring, is_structural
from discover.resolve.resolver import Resolver
from discover.resolve.targets import is_test, target_of, with_barrel_stubs
from discover.symbols import DEFAULT, Kind, Symbol
from discover.syntax.nodes import descendants, field
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.source import Position

CONSTRUCTORS = ("__new__", "__init__", "constructor")
_AS_VALUE = (Role.REFERENCE, Role.ARGUMENT, Role.LOOKUP, Role.STRING)
_ANY_CALLABLE = regex(r"[Cc]allable\w*|Function(?:Type)?|MethodType|type|partial|\w*(?:Component|Element)Type|FC")
_GIVES_NAME = regex(r"pair|assignment|declarator|parameter$|keyword_argument|field_definition")
Finder: TypeAlias = Callable[[Resolver, Target], list[Finding]]  # it may ask a type checker


class Callee:
    def __init__(self, resolver: Resolver, target: Target, finder: Finder) -> None:
        self.finder = finder
        if default := _default_named(resolver, target.root):
            target = target_of(resolver, (default,))
        target = with_barrel_stubs(resolver, target)
        self.resolver, self.target = resolver, target
        held = (value for root in target.roots for value in resolver.values(root) if isinstance(value, Symbol))
        named = unique([*sorted(target.symbols), *(symbol for symbol in held if symbol.path)])
        classes = [symbol for symbol in named if resolver.kind(symbol) is Kind.CLASS]
        made_by = [constructor for cls in classes for constructor in constructors(resolver, cls)]
        unread = [cls.child(name) for cls in classes if not cls.is_readable for name in CONSTRUCTORS]
        self.entrances = [*named, *made_by]
        self.functions = frozenset([*self.entrances, *unread])

    @cached_property
    def findings(self) -> dict[Position, Finding]:
        return {finding.occurrence.position: finding for finding in self.finder(self.resolver, self.target)}

    def refuses(self, call: Occurrence, name: str) -> bool:
        """Whether it has this parameter, and lacks another that the call names."""
        signatures = [signature for function in self.entrances for signature in signatures_of(self.resolver, function)]
        taken = {parameter.name for signature in signatures for parameter in signature.parameters}
        made = self.resolver.call_of(call)
        given = {argument.keyword for argument in made.arguments if argument.keyword} if made else set()
        return name in taken and not given <= taken and not any(signature.rest_keywords for signature in signatures)

    def alone_takes(self, name: str) -> bool:
        """Whether the keyword tells more than a receiver's name: it has several words, and no namesake takes it."""
        methods = (owner.child(self.target.name) for owner in declaring(self.resolver, self.target.name))
        others = (method for method in methods if method not in self.functions)
        signatures = (signature for method in others for signature in signatures_of(self.resolver, method))
        rivals = (one for one in signatures if one.rest_keywords or any(own.name == name for own in one.parameters))
        return self.target.root.is_editable and not is_one_word(name) and not any(rivals)

    @cached_property
    def uses(self) -> list[Finding]:
        """Without the guesses in a checked-in library, whose every object would else count as passed to the callee."""

        def is_far(use: Finding) -> bool:
            return use.doubt is not None and builds.is_foreign_bundle(self.resolver, self.target, use.occurrence.file)

        return [finding for finding in self.findings.values() if finding.may_be_use and not is_far(finding)]

    @cached_property
    def escapes(self) -> list[Occurrence]:
        """Where it is handed to code that may call it under any name."""
        classes = (cls for cls in self.target.roots if cls.is_editable and self.resolver.kind(cls) is Kind.CLASS)
        heirs = (heir for cls in classes for heir in subclasses(self.resolver, cls))
        reads = [use.occurrence for use in self.uses]
        reads += (read for heir in heirs for read in flows.reads_of(self.resolver, heir))
        by_name = (use.occurrence for use in self.uses if use.role is Role.PATCH and use.reads is None and use.doubt)
        return [*(read for read in reads if is_handed_on(self.resolver, read)), *by_name]

    @cached_property
    def patches(self) -> list[Occurrence]:
        return [use.occurrence for use in self.uses if use.role in (Role.PATCH, Role.ASSIGNMENT)]

    def finding_at(self, name: Occurrence) -> Finding | None:
        """None if the name does not lead to it. Only the whole search can tell whether an object may be its module."""
        if name.word != self.target.name:
            return None
        if finding := matched(self.resolver, self.target, name):
            return finding
        finding = self.findings.get(name.position) if name.base else None
        return finding if finding and finding.may_be_use else None

    def is_apart_from(self, name: Occurrence) -> bool:
        """Whether the name is made at the top of a module that does not use the callee, as another component is."""
        ends = [self.resolver.chain(symbol)[-1] for symbol in self.resolver.symbols(name.reads)]
        using = {use.occurrence.file.path for use in self.uses}
        return bool(ends) and all(len(end.path) == 1 and not end.is_local and end.module not in using for end in ends)

    def is_out_of_reach(self, file: ParsedFile) -> bool:
        """A JS test gets all its code by imports, so one that does not load the callee never meets it."""
        resolver, roots = self.resolver, self.target.roots
        if not resolver.registration.has_export_table or not all(root.is_editable for root in roots):
            return False
        is_entry = is_test(file.path) and not import_graph.importers(resolver, [file.module])
        loaded = _all_loaded_by(resolver, file.module) if is_entry else None
        return loaded is not None and loaded.isdisjoint(root.whole_module for root in roots)

    def may_be_held_as(self, value: Value) -> bool:
        """Any function passes for a `Callable`, a function type, or a protocol with a `__call__`."""
        if isinstance(value, Symbol) and len(value.path) == 1:  # a compiler may give a module names that it lacks
            return value.is_editable and value.name == builds.own_name(self.target) and not self.resolver.exists(value)
        if isinstance(value, Symbol):  # a type's member has only a signature
            return len(value.path) > 1 and value not in self.functions and is_structural(self.resolver, value.parent)
        if not isinstance(value, Instance):
            return value in (Vague.UNKNOWN, Vague.OPAQUE)
        if not value.cls.is_editable and _ANY_CALLABLE.fullmatch(value.cls.name):
            return True
        # A TypeScript interface that is called has a call signature.
        has_call = self.resolver.registration.has_export_table or self.resolver.bindings(value.cls.child("__call__"))
        return bool(has_call) and is_structural(self.resolver, value.cls)

    def functions_run_by(self, value: Value, name: str, is_any_subclass: bool) -> list[Symbol]:
        """A call of the value. `cls(...)` and `type(self)(...)` may make a subclass."""
        resolver = self.resolver
        if isinstance(value, Super):
            return resolver.bases(value.cls) or _mixed_with(resolver, value.cls)
        if isinstance(value, Instance):
            called = [method for method in resolver.symbols(Attr(value, "__call__")) if resolver.bindings(method)]
            return called or (self.functions_run_by(value.cls, name, True) if value.cls.is_editable else [])
        if not isinstance(value, Symbol):
            return []
        if not value.path:  # a compiler can make a required ES module its default export
            default = value.child(resolver.default) if resolver.default and value.is_editable else None
            return [default] if default and resolver.bindings(default) else []
        if not value.is_editable and value not in self.functions:
            return self.entrances[:1] if self._is_inherited_by(value, name) else []
        return [value, *subclasses(resolver, value)] if is_any_subclass else [value]

    def _is_inherited_by(self, cls: Symbol, name: str) -> bool:
        """Whether it is a library's subclass of the callee, whose constructors hand this keyword up."""
        resolver = self.resolver
        lineage = resolver.ancestors(cls) if cls.is_library and resolver.kind(cls) is Kind.CLASS else []
        below = list(takewhile(lambda own: own not in self.functions, lineage))
        own = (signature for heir in below for signature in signatures_of(resolver, heir.child("__init__")))
        hands_up = (one.rest_keywords and all(taken.name != name for taken in one.parameters) for one in own)
        return len(below) < len(lineage) and all(hands_up)

    @cached_property
    def holders(self) -> set[str]:
        """The names that it is given: `send` in `send = mail` and in `{ send: mail }`."""
        values = (use.occurrence for use in self.uses if use.role is Role.REFERENCE)
        pairs = ((value, (value.whole or value.node).parent) for value in values)
        giving = ((value, pair) for value, pair in pairs if pair and _GIVES_NAME.search(pair.type))
        names = (value.file.spelling(pair.named_children[0]) for value, pair in giving)
        return {name.rpartition(".")[2] for name in names} - {self.target.name}

    def may_be_asserted_on(self, file: ParsedFile, assertion: Node) -> bool:
        """The file mocks it, or asserts on a `stubs.send` that a parameter `send = mail` may get in its place."""
        is_injected = any(file.spelling(node) in self.holders for node in descendants(assertion))
        return is_injected or any(use.file is file for use in (*self.patches, *self.escapes))


@memoized
def _all_loaded_by(resolver: Resolver, entry: Symbol) -> set[Symbol] | None:
    """None if an import on the way cannot be followed."""

    def imported(module: Symbol | None) -> list[Symbol | None]:
        file = resolver.file(module.module) if module and module.is_editable else None
        return [load.module for load in resolver.language.imports_of(file)] if file else []

    starts: list[Symbol | None] = [entry]
    loaded = set(reachable(starts, imported))
    is_known = all(module and not module.is_missing for module in loaded)
    return set(filter(None, loaded)) if is_known and len(loaded) > 1 else None


def _default_named(resolver: Resolver, symbol: Symbol) -> Symbol | None:
    """`chunk.js:chunk` after `module.exports = function chunk() {}`, though the module has no such name."""
    if not symbol.is_export or resolver.exists(symbol):
        return None
    default = symbol.whole_module.child(DEFAULT)
    names = (one.file.spelling(field(one.declaration, "name")) for one in resolver.bindings(default))
    return default if symbol.name in names else None


def is_handed_on(resolver: Resolver, read: Occurrence) -> bool:
    if read.role not in _AS_VALUE or read.assigned_to or _is_receiver(read):
        return False
    return not resolver.call_of(read) and not bags_of(resolver.name).is_subject(read.file, read.whole or read.node)


@memoized
def may_be_field(resolver: Resolver, name: str) -> bool:
    """Whether a member of this name may hold a function that was handed on, as after `job.getter = fetch`."""
    namesakes = list(resolver.everywhere(name))
    fields = (one.binds for one in namesakes if one.binds and len(one.binds.path) > 1)
    is_field = any(resolver.kind(field) is not Kind.FUNCTION for field in fields)
    return is_field or any(one.role in (Role.ASSIGNMENT, Role.KEYWORD) for one in namesakes)


def _is_receiver(value: Occurrence) -> bool:
    text = value.file.text
    return text.startswith(b".", value.end) and not text.startswith((b".apply", b".bind"), value.end)


def constructors(resolver: Resolver, cls: Symbol) -> list[Symbol]:
    """Its own, or those that it inherits in the repository. A decorator may make one that hides those of the bases."""
    for owner in (owner for owner in resolver.ancestors(cls) if owner == cls or owner.is_editable):
        if written := [owner.child(name) for name in CONSTRUCTORS if resolver.bindings(owner.child(name))]:
            return written
        if any(shape.makes_constructor for shape in resolver.shapes(owner)):
            break
    return []


@memoized
def subclasses(resolver: Resolver, cls: Symbol) -> list[Symbol]:
    def direct(base: Symbol) -> list[Symbol]:
        return list(filter(None, map(resolver.language.subclass_at, flows.reads_of(resolver, base))))

    return list(reachable([cls], direct))[1:]


def _mixed_with(resolver: Resolver, mixin: Symbol) -> list[Symbol]:
    """After `class View(Mixin, Base)`, the mixin's `super()` is Base."""
    headers = (resolver.bases(cls) for cls in subclasses(resolver, mixin))
    return unique(later for bases in headers if mixin in bases for later in bases[bases.index(mixin) + 1 :])


def takers_of(resolver: Resolver, name: str) -> Iterator[str]:
    """For each place that gives or takes an argument of this name, the name of the function."""
    language = bags_of(resolver.name)
    for occurrence in resolver.everywhere(name):
        bag = language.bag_of(occurrence)
        steps = language.onward(occurrence.file, bag.node, name) if bag and bag.is_literal else []
        functions = [language.expression(step.file, step.callee) for step in steps if isinstance(step, Given)]
        is_named = occurrence.role is (Role.PARAMETER if language.HAS_KEYWORDS else Role.IMPORT)
        bindings = resolver.bindings(occurrence.binds) if is_named and occurrence.binds else []
        functions += (taken[0] for taken in map(language.parameter, bindings) if taken)
        for symbol in (symbol for function in functions for symbol in resolver.symbols(function)):
            yield ".".join(part for part in symbol.path if part not in CONSTRUCTORS)
