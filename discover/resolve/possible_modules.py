"""Once OLD's module is handed around as a value, or a test has a fake of it, another object may be that module."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from discover.model.expressions import Instance, Vague
from discover.model.findings import Finding, Match, Target
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.model.signatures import misfit
from discover.regexes import regex
from discover.resolve import escapes, load_calls, name_sources
from discover.resolve.doubles import module_doubles
from discover.resolve.holders import Holders
from discover.resolve.overrides import is_structural
from discover.resolve.registration import decorators_of
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import climb, field
from discover.syntax.parsed_file import ParsedFile

_METHOD_BEFORE = regex(rb"""\.(\w+)\(\s*["']$""")
_SPEAKERS = regex(rb"log|debug|info|warn(?:ing)?|error|write|skip|only|test|it|describe|suite|todo")


def with_doubts(
    resolver: Resolver, target: Target, findings: list[Finding], holders: Holders, modules: set[Symbol]
) -> list[Finding]:
    """`modules` are those that offer OLD, and `holders` the files that have one of them as a value."""
    return list(map(_Doubts(resolver, target, findings, holders, modules).judged, findings))


class _Doubts:
    def __init__(
        self, resolver: Resolver, target: Target, findings: list[Finding], holders: Holders, modules: set[Symbol]
    ) -> None:
        self._resolver = resolver
        self._target = target
        self._uses = [finding.occurrence for finding in findings if finding.reads]
        self._holders = holders
        self._modules = modules

    def judged(self, finding: Finding) -> Finding:
        occurrence = finding.occurrence
        if finding.match is Match.MENTION:
            return self._as_key(finding)
        reason = None if finding.may_be_use else next(self._reasons(occurrence), None)
        if reason is None:
            return finding
        span = occurrence.file.span_of(occurrence.receiver) if occurrence.receiver else None
        return finding.doubted(Doubt(Cause.RECEIVER, reason, span))

    def _reasons(self, occurrence: Occurrence) -> Iterator[str]:
        resolver = self._resolver
        reads = [part for part in occurrence.parts if not _supplies(part) and _admits_module(resolver, part)]
        is_suspect = bool(reads) or any(map(_may_be_of_fake, occurrence.parts))
        if is_suspect and (double := self._doubles.get(occurrence.file.path)):
            yield f"its object may be what stands in for the module at {double.where}"
        for read in (read for read in reads if _fits(resolver, self._target, read)):
            if self._escape:
                yield f"its object may be the module, which is passed as a value at {self._escape.where}"
            for escape in self._opaque_escapes:
                if _has_protocol(resolver, read) or self._is_hook or _are_near(resolver, escape, read):
                    yield f"its object may be a module that is chosen at run time, and passed on at {escape.where}"

    @cached_property
    def _doubles(self) -> dict[str, Occurrence]:
        return {double.file.path: double for double in module_doubles(self._resolver, self._modules, self._uses)}

    @cached_property
    def _escape(self) -> Occurrence | None:
        files = [*sorted(self._holders, key=lambda file: file.path), *self._loaders]
        return next((escape for file in files for escape in self._escapes_in(file)), None)

    def _escapes_in(self, file: ParsedFile) -> Iterator[Occurrence]:
        return escapes.of_held(self._resolver, file, self._modules, self._holders.get(file, set()))

    @cached_property
    def _opaque_escapes(self) -> list[Occurrence]:
        """`import_module(path)` may give any module. By itself that would cast doubt on every `x.name` there is."""
        return [escape for file in self._loaders for escape in escapes.of_any_module(self._resolver, file)]

    @property
    def _loaders(self) -> list[ParsedFile]:
        return load_calls.with_computed_names(self._resolver) if self._target.root.is_editable else []

    @cached_property
    def _is_hook(self) -> bool:
        """Other modules have a function of this name too, as plugins do."""
        resolver, name = self._resolver, self._target.name
        others = {file.module for file in name_sources.spelling(resolver, name)} - self._modules
        return any(name_sources.defines_function(resolver, module, name) for module in others)

    def _as_key(self, mention: Finding) -> Finding:
        """`double.expects("old")`, in a file that has `double = mock(auth)`."""
        string = mention.occurrence
        if not string.is_quoted or string.file not in self._holders:
            return mention
        method = _METHOD_BEFORE.search(string.file.text, max(string.start - 80, 0), string.start)
        escape = next(self._escapes_in(string.file), None) if method and not _SPEAKERS.fullmatch(method[1]) else None
        if escape is None:
            return mention
        reason = f"the method may look the string up in the module, which is passed as a value at {escape.where}"
        return mention._replace(occurrence=string._replace(role=Role.PATCH)).doubted(Doubt(Cause.STRING, reason))


def _fits(resolver: Resolver, target: Target, read: Occurrence) -> bool:
    """`text.upper()` is no call of `def upper(value)`."""
    symbols = [root for root in target.roots if resolver.bindings(root)] or filter(None, [target.heir])
    bindings = [binding for symbol in symbols for binding in resolver.bindings(resolver.chain(symbol)[-1])]
    call = resolver.call_of(read)
    if call is None or not bindings or any(own.kind is not Kind.FUNCTION or decorators_of(own) for own in bindings):
        return True
    signatures = (resolver.language.shape(binding).signature for binding in bindings)
    return any(not (own and own.strict and misfit(call.arguments, own, target.name)) for own in signatures)


def _supplies(part: Occurrence) -> bool:
    return part.role is Role.KEYWORD or part.role.may_implement


def _may_be_of_fake(part: Occurrence) -> bool:
    """A key, or a method."""
    return _supplies(part) and (part.binds is None or len(part.binds.path) > 1)


def _admits_module(resolver: Resolver, read: Occurrence) -> bool:
    return read.base is not None and (Vague.UNKNOWN in resolver.values(read.base) or _has_protocol(resolver, read))


def _has_protocol(resolver: Resolver, read: Occurrence) -> bool:
    """A module with the right functions passes for a protocol or an interface."""
    classes = (value.cls for value in resolver.values(read.base or Vague.UNKNOWN) if isinstance(value, Instance))
    return any(cls.is_editable and is_structural(resolver, cls) for cls in classes)


def _are_near(resolver: Resolver, first: Occurrence, second: Occurrence) -> bool:
    """One call, or one return, may take a value from either place to the other."""
    is_one_file = first.file.path == second.file.path
    return is_one_file or _may_call(resolver, first.file, second) or _may_call(resolver, second.file, first)


def _may_call(resolver: Resolver, file: ParsedFile, inside: Occurrence) -> bool:
    """Whether the file imports the other one, and names a function or a class that the occurrence stands in."""
    if all(load.module != inside.file.module for load in resolver.language.imports_of(file)):
        return False
    names = [inside.file.spelling(name) for _, outer in climb(inside.node) if (name := field(outer, "name"))]
    return not names or bool(file.offsets(names[-1]))
