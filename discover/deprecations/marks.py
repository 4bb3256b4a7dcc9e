"""Whether a symbol is marked deprecated, and what that asks of a language."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from importlib import import_module
from typing import NamedTuple, Protocol, cast

from discover.memo import memoized
from discover.model.bindings import Binding
from discover.model.occurrences import Occurrence
from discover.model.signatures import Call
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.parsed_file import ParsedFile


class Marking(Protocol):
    """`discover/deprecations/NAME/marking.py` has these names."""

    CORE_MEMBERS: frozenset[str]  # those of the language's own strings and containers
    BEFORE_MEMBER: re.Pattern[bytes]  # how a line can go up to the name of a member

    def index(self, resolver: Resolver, files: Sequence[ParsedFile], spelled: Collection[bytes]) -> Iterator[Symbol]:
        """What may be marked among all that the files can reach, as far as they spell its name. From text."""

    def library_files(self, resolver: Resolver, symbol: Symbol) -> dict[str, bytes]:
        """The text of each file of the installed package that has the symbol."""

    def unbound(self, resolver: Resolver, outside: Symbol) -> list[Symbol]:
        """Where a mark may be on an imported name for which the resolver sees no definition."""

    def messages(self, resolver: Resolver, symbol: Symbol) -> list[tuple[Binding | None, str | None]]:
        """Each of the symbol's own declarations, with its message if it is marked."""

    def marked_modules(self, resolver: Resolver, files: Sequence[ParsedFile]) -> Iterator[tuple[Symbol, str]]:
        """The modules that the files import and that are deprecated as a whole, each with its message."""

    def code_of(self, resolver: Resolver, symbol: Symbol) -> Symbol | None:
        """The symbol in the code that runs, where a stub or a declaration file stands for that."""

    def alias_of(self, resolver: Resolver, old: Symbol) -> Symbol | None:
        """What the code gives for the name, if it is only another name for that."""

    def returned_call(self, resolver: Resolver, function: Binding) -> Call | None:
        """The call that it returns or ends in, if it and its decorators are shown to do no more than warn besides."""

    def public_path(self, resolver: Resolver, symbol: Symbol, near: Symbol | None) -> Symbol | None:
        """By which the repository can import a module-level name. The module of `near` is preferred."""

    def is_public_member(self, resolver: Resolver, member: Symbol) -> bool: ...

    def package_of(self, resolver: Resolver, symbol: Symbol) -> str: ...

    def expects_warning(self, resolver: Resolver, use: Occurrence) -> bool:
        """Whether the use stands in a test of the warning itself."""

    def missing_environment(self, resolver: Resolver, files: Sequence[ParsedFile]) -> str:
        """A note on the packages that the files import and that could not be read."""


class Mark(NamedTuple):
    symbol: Symbol  # the step of the chain that has it
    message: str
    is_partial: bool  # only some of its overloads do


def marking_of(resolver: Resolver) -> Marking:
    return cast("Marking", import_module(f"discover.deprecations.{resolver.name}.marking"))


@memoized
def mark_of(resolver: Resolver, symbol: Symbol) -> Mark | None:
    """The first mark behind the symbol. A stub may leave out one that its code has."""
    marking = marking_of(resolver)
    for step in _readable_steps(resolver, symbol):
        code = marking.code_of(resolver, step) if step.is_library else None
        namesakes = [own for own in resolver.chain(code) if own.name == step.name] if code and code != step else []
        if namesakes and resolver.kind(namesakes[0]) in (Kind.FUNCTION, Kind.CLASS):
            namesakes = namesakes[:1]  # it is imported only on some platforms, and defined on the others
        for declared in (step, *namesakes):
            messages = [message for _, message in marking.messages(resolver, declared)]
            if said := [message for message in messages if message is not None]:
                return Mark(step, " ".join(said[0].split()), is_partial=len(said) < len(messages))
    return None


def _readable_steps(resolver: Resolver, symbol: Symbol) -> Iterator[Symbol]:
    for step in resolver.chain(symbol):
        if step.is_readable and step.path:
            yield step
        elif step.is_outside and step.path and not resolver.aliased(step):
            yield from marking_of(resolver).unbound(resolver, step)
