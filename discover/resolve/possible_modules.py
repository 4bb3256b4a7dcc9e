"""Once OLD's module is handed around as a value, or a test has a fake of it, another object may be that module."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice

from discover.graphs import unique
from discover.model.destinations import ANYWHERE, USED_UP
from discover.model.expressions import Attr, Expr, Instance, Vague, Value, may_spell
from discover.model.findings import Finding, Match, Target
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.model.signatures import misfit
from discover.regexes import regex
from discover.resolve import escapes, import_graph, load_calls, name_sources, plain_text, settings_modules
from discover.resolve.doubles import module_doubles
from discover.resolve.holders import Holders
from discover.resolve.namesakes import OF_ARRAYS
from discover.resolve.overrides import is_structural
from discover.resolve.path_tails import is_title
from discover.resolve.registration import decorators_of
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import climb, field
from discover.syntax.parsed_file import ParsedFile

_WITH_MEMBERS = (Kind.OBJECT, Kind.FUNCTION, Kind.CLASS)
_METHOD_BEFORE = regex(rb"""\.(\w+)\(\s*["']$""")
_SPEAKERS = regex(rb"log|debug|info|warn(?:ing)?|error|write|skip|only|test|it|describe|suite|todo")


def with_doubts(
    resolver: Resolver, target: Target, findings: list[Finding], holders: Holders, modules: set[Symbol]
) -> list[Finding]:
    """`modules` are those that offer OLD, and `holders` the files that have one of them as a value."""
    homes = modules & {symbol.whole_module for symbol in target.symbols}
    anywhere, at_home = (_Doubts(resolver, target, findings, holders, own) for own in (modules, homes))

    def judged(finding: Finding) -> Finding:
        doubted = anywhere.judged(finding)
        if doubted is finding or doubted.doubt is None or homes == modules or at_home.judged(finding) is not finding:
            return doubted
        return doubted._replace(doubt=doubted.doubt._replace(through=frozenset(modules - homes)))

    return list(map(judged, findings))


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
        if finding.may_be_use or finding.role is Role.COMMENT:
            return finding
        about = self._about_string if finding.match is Match.MENTION else self._about_name
        reason = next(chain(about(occurrence), self._about_setting(occurrence)), None)
        if reason is None:
            return finding
        if finding.match is Match.MENTION:
            as_key = finding._replace(occurrence=occurrence._replace(role=Role.PATCH))
            return as_key.doubted(Doubt(Cause.STRING, reason, is_shared=self._has_namesakes))
        span = occurrence.file.span_of(occurrence.receiver) if occurrence.receiver else None
        # `path.includes("docs")` is far more likely a string's method than lodash's function.
        is_remote = self._target.root.is_outside and occurrence.word in OF_ARRAYS and not _is_like_a_library(occurrence)
        return finding.doubted(Doubt(Cause.RECEIVER, reason, span, is_remote, is_shared=self._has_namesakes))

    def _about_name(self, occurrence: Occurrence) -> Iterator[str]:
        resolver = self._resolver
        reads = [part for part in occurrence.parts if not _supplies(part) and _admits_module(resolver, part.reads)]
        is_suspect = bool(reads) or any(map(_may_be_of_fake, occurrence.parts))
        if is_suspect and (double := self._doubles.get(occurrence.file.path)):
            yield f"its object may be what stands in for the module at {double.where}"
        # `Object.assign(globalThis, helpers)`
        for escape in self._escapes if _is_undeclared_global(resolver, occurrence.variable) else ():
            yield f"it may be a global that is copied from the module, which is passed on at {escape.where}"
        for read in (read for read in reads if _fits(resolver, self._target, read)):
            yield from (f"its object may be {module}" for module in self._modules_at(read, read.base))
            for escape in self._escapes_of_package(read.base.name) if isinstance(read.base, Attr) else ():
                yield f"its object may be the module, whose package is passed as a value at {escape.where}"

    def _about_string(self, string: Occurrence) -> Iterator[str]:
        resolver = self._resolver
        if load_calls.hints_at(resolver, string.base, self._modules):
            yield "the string may come to its full path"
        before = string.file.text[max(string.start - 200, 0) : string.start]
        if plain_text.handler_module(before).decode() in import_graph.words_for(resolver, self._modules):
            yield "it may be the path of a cloud function's handler"
        method = _METHOD_BEFORE.search(before)
        is_spoken = (method and _SPEAKERS.fullmatch(method[1])) or is_title(string.file.source, string.span[0])
        if not string.is_quoted or is_spoken:
            return
        # `double.expects("old")`, in a file that has `double = mock(auth)`
        for escape in self._escapes_in(string.file) if method and string.file in self._holders else ():
            yield f"the method may look the string up in the module, which is passed as a value at {escape.where}"
        for lookup in self._lookups_near(string):
            for module in self._modules_at(lookup, lookup.reads):
                yield f"it may be the key that {lookup.where} looks up in {module}"

    def _about_setting(self, occurrence: Occurrence) -> Iterator[str]:
        where = settings_modules.loaded_at(self._resolver, self._target)
        if where and settings_modules.may_name_setting(self._resolver, occurrence):
            yield f"it may be the setting, since its module is named as the settings at {where}"

    def _modules_at(self, read: Occurrence, receiver: Expr | None) -> Iterator[str]:
        """What the receiver may be, as a message calls it."""
        resolver = self._resolver
        for escape in (escape for escape in self._escapes if _may_get(resolver, receiver, escape)):
            yield f"the module, which is passed as a value at {escape.where}"
        for escape in (escape for escape in self._opaque_escapes if _may_get(resolver, receiver, escape)):
            if _has_protocol(resolver, receiver) or self._is_hook or _are_near(resolver, escape, read):
                yield f"a module that is chosen at run time, and passed on at {escape.where}"

    def _lookups_near(self, string: Occurrence) -> Iterator[Occurrence]:
        """`getattr(plugin, hook)`, where the string may be `hook`: in its file, or where the module is loaded."""
        resolver, own = self._resolver, string.file
        if resolver.language.destinations(own, string.node.parent or string.node) in ([ANYWHERE], [USED_UP]):
            return  # it is neither passed nor stored
        loading = (file for file in (*self._holders, *self._loaders) if _imports(resolver, own, file))
        for lookup in (lookup for file in unique([own, *loading]) for lookup in resolver.unnamed(file)):
            if _may_look_up(resolver, lookup, self._target.name) and (lookup.file is own or _is_given(string, lookup)):
                yield lookup

    @cached_property
    def _doubles(self) -> dict[str, Occurrence]:
        return {double.file.path: double for double in module_doubles(self._resolver, self._modules, self._uses)}

    @cached_property
    def _escapes(self) -> list[Occurrence]:
        """The first of each file."""
        files = unique([*sorted(self._holders, key=lambda file: file.path), *self._loaders])
        return [escape for file in files for escape in islice(self._escapes_in(file), 1)]

    def _escapes_of_package(self, name: str) -> Iterator[Occurrence]:
        """In Python, `package.auth` is the module for whoever holds the package."""
        folders = (own.module.removesuffix(f"{name}.py") for own in self._modules if own.module.endswith(f"/{name}.py"))
        packages = {Symbol(f"{folder}__init__.py") for folder in folders}
        return escapes.towards(self._resolver, packages, set()) if packages else iter(())

    def _escapes_in(self, file: ParsedFile) -> Iterator[Occurrence]:
        return escapes.of_held(self._resolver, file, self._modules, self._holders.get(file, set()))

    @cached_property
    def _opaque_escapes(self) -> list[Occurrence]:
        """`import_module(path)` may give any module. By itself that would cast doubt on every `x.name` there is."""
        return [escape for file in self._loaders for escape in escapes.of_any_module(self._resolver, file)]

    @property
    def _loaders(self) -> list[ParsedFile]:
        return load_calls.with_computed_names(self._resolver) if self._target.root.is_editable else []

    @property
    def _is_hook(self) -> bool:
        """Several modules have a function of this name, as plugins do."""
        return len(self._target.roots) > 1 or self._has_namesakes

    @cached_property
    def _has_namesakes(self) -> bool:
        resolver, name = self._resolver, self._target.name
        others = {file.module for file in name_sources.spelling(resolver, name)} - self._modules
        return any(name_sources.defines_function(resolver, module, name) for module in others)


def _fits(resolver: Resolver, target: Target, read: Occurrence) -> bool:
    """`text.upper()` is no call of `def upper(value)`."""
    symbols = [root for root in target.roots if resolver.bindings(root)] or filter(None, [target.heir])
    bindings = [binding for symbol in symbols for binding in resolver.bindings(resolver.chain(symbol)[-1])]
    call = resolver.call_of(read)
    if call is None or not bindings or any(own.kind is not Kind.FUNCTION or decorators_of(own) for own in bindings):
        return True
    signatures = (resolver.language.shape(binding).signature for binding in bindings)
    return any(not (own and own.strict and misfit(call.arguments, own, target.name)) for own in signatures)


def _is_like_a_library(read: Occurrence) -> bool:
    return read.file.spelling(read.receiver).rpartition(".")[2] in ("_", "$", "lodash", "R", "utils", "lib")


def _supplies(part: Occurrence) -> bool:
    return part.role is Role.KEYWORD or part.role.may_implement


def _may_be_of_fake(part: Occurrence) -> bool:
    """A key, or a method."""
    return _supplies(part) and (part.binds is None or len(part.binds.path) > 1)


def _is_undeclared_global(resolver: Resolver, variable: Symbol | None) -> bool:
    if variable is None or not variable.is_global:
        return False
    return variable.name not in resolver.language.BUILTINS and not resolver.bindings(variable)


def _admits_module(resolver: Resolver, read: Expr | None) -> bool:
    """An object whose class lacks the member may have been filled from a module, or may forward to one."""
    if not isinstance(read, Attr):
        return False
    receivers = resolver.values(read.base)
    objects = (own for own in receivers if isinstance(own, Instance) and own.cls.is_editable)
    is_lacking = any(not resolver.symbols(Attr(own, read.name)) for own in objects)
    # `db.users`, where the index of `db` fills its exports in a loop
    is_made = any(
        isinstance(own, Symbol) and own.is_editable and own.path and not resolver.exists(own) for own in receivers
    )
    is_lacking = is_lacking or (any(_can_be_filled(resolver, own) for own in receivers) and not resolver.symbols(read))
    is_vague = Vague.UNKNOWN in receivers or Vague.MODULE in receivers
    return is_vague or is_lacking or is_made or _has_protocol(resolver, read.base)


def _can_be_filled(resolver: Resolver, value: Value) -> bool:
    """As by `Object.assign(Dialog, statics)`."""
    return isinstance(value, Symbol) and value.is_editable and resolver.kind(value) in _WITH_MEMBERS


def _may_look_up(resolver: Resolver, lookup: Occurrence, name: str) -> bool:
    if lookup.key is None or lookup.reads is None or lookup.role is not Role.LOOKUP:
        return False
    is_open = any(may_spell(key, name) for key in resolver.strings(lookup.key))
    return is_open and _admits_module(resolver, Attr(lookup.reads, name))


def _has_protocol(resolver: Resolver, receiver: Expr | None) -> bool:
    """A module with the right functions passes for a protocol or an interface."""
    classes = (value.cls for value in resolver.values(receiver or Vague.UNKNOWN) if isinstance(value, Instance))
    return any(cls.is_editable and is_structural(resolver, cls) for cls in classes)


def _are_near(resolver: Resolver, first: Occurrence, second: Occurrence) -> bool:
    """One call, or one return, may take a value from either place to the other."""
    is_one_file = first.file.path == second.file.path
    return is_one_file or _may_call(resolver, first.file, second) or _may_call(resolver, second.file, first)


def _may_call(resolver: Resolver, file: ParsedFile, inside: Occurrence) -> bool:
    """Whether the file imports the other one, and names a function or a class that the occurrence stands in."""
    names = _names_around(inside)
    return _imports(resolver, file, inside.file) and (not names or bool(file.offsets(names[-1])))


def _is_given(string: Occurrence, inside: Occurrence) -> bool:
    """Whether the string is an argument of the function that the occurrence stands in."""
    call = next((outer for _, outer in climb(string.node) if field(outer, "arguments")), None)
    callee = string.file.spelling(field(call, "function") or field(call, "constructor"))
    return callee.rpartition(".")[2] in _names_around(inside)


def _names_around(inside: Occurrence) -> list[str]:
    return [inside.file.spelling(name) for _, outer in climb(inside.node) if (name := field(outer, "name"))]


def _may_get(resolver: Resolver, receiver: Expr | None, escape: Occurrence) -> bool:
    """An object of a known class is filled from a module, or forwards to it, only where that class is named."""
    values = resolver.values(receiver or Vague.UNKNOWN)
    classes = [value.cls for value in values if isinstance(value, Instance) and not is_structural(resolver, value.cls)]
    classes += (value for value in values if isinstance(value, Symbol) and _can_be_filled(resolver, value))
    return len(classes) < len(values) or any(escape.file.offsets(cls.name) for cls in classes)


def _imports(resolver: Resolver, file: ParsedFile, other: ParsedFile) -> bool:
    return any(load.module == other.module for load in resolver.language.imports_of(file))
