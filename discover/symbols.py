"""Symbols: the things that names are bound to."""

from __future__ import annotations

import os
from enum import Enum, IntEnum, auto
from typing import NamedTuple

DEFAULT = "default"  # the export that importers name for themselves
ANONYMOUS = "(object)"  # a literal, a class or a type that has no name. Its region tells it from the others


class Origin(IntEnum):
    REPOSITORY = auto()  # can be read, and may be edited
    LIBRARY = auto()  # installed: can be read, and is never edited. Code names it by way of an OUTSIDE symbol
    OUTSIDE = auto()  # known only by the name that imports it
    MISSING = auto()  # its import is meant for the repository, or may be, and leads to no file
    GLOBAL = auto()  # used with no binding


class Scope(IntEnum):
    EXPORT = auto()  # other modules can import it
    PRIVATE = auto()  # at a module's top level, in a language where that exports nothing
    LOCAL = auto()


class Kind(Enum):
    """What sort of thing a binding makes of its name."""

    MODULE = auto()
    CLASS = auto()  # an interface or an object type too
    FUNCTION = auto()
    TYPE = auto()
    OBJECT = auto()  # an object literal, an enum or a namespace
    VARIABLE = auto()
    ATTRIBUTE = auto()
    PARAMETER = auto()
    IMPORT = auto()
    OTHER = auto()  # the target of a loop, a `with` or an unpacking
    UNKNOWN = auto()


class Symbol(NamedTuple):
    """A module, a name in it, a member of that, or a local."""

    module: str  # a file's path if it can be read, and otherwise the name that imports it
    path: tuple[str, ...] = ()
    origin: Origin = Origin.REPOSITORY
    scope: Scope = Scope.EXPORT
    region: tuple[int, int] = (0, 0)  # the bytes of the file in which a local is visible

    @property
    def name(self) -> str:
        return self.path[-1] if self.path else ""

    @property
    def parent(self) -> Symbol:
        return self.with_path(self.path[:-1])

    @property
    def whole_module(self) -> Symbol:
        return Symbol(self.module, (), self.origin)

    @property
    def is_editable(self) -> bool:
        return self.origin is Origin.REPOSITORY

    @property
    def is_readable(self) -> bool:
        return self.origin in (Origin.REPOSITORY, Origin.LIBRARY)

    @property
    def is_library(self) -> bool:
        return self.origin is Origin.LIBRARY

    @property
    def is_outside(self) -> bool:
        return self.origin is Origin.OUTSIDE

    @property
    def is_missing(self) -> bool:
        return self.origin is Origin.MISSING

    @property
    def is_global(self) -> bool:
        return self.origin is Origin.GLOBAL

    @property
    def is_export(self) -> bool:
        return self.scope is Scope.EXPORT and self.is_readable

    @property
    def is_private(self) -> bool:
        return self.scope is Scope.PRIVATE

    @property
    def is_local(self) -> bool:
        return self.scope is Scope.LOCAL

    @property
    def is_anonymous(self) -> bool:
        return self.path[:1] == (ANONYMOUS,)

    @property
    def is_nested(self) -> bool:
        """Whether it is inside a function or a class, where it hides a module-level name."""
        return self.is_local or len(self.path) > 1

    def with_path(self, path: tuple[str, ...]) -> Symbol:
        return Symbol(self.module, path, self.origin, self.scope, self.region)

    def child(self, *names: str) -> Symbol:
        return self.with_path(self.path + names)

    def renamed(self, name: str) -> Symbol:
        return self.with_path((*self.path[:-1], name))

    def as_export(self) -> Symbol:
        return Symbol(self.module, self.path, self.origin)

    def as_private(self) -> Symbol:
        return Symbol(self.module, self.path, self.origin, Scope.PRIVATE)

    def is_within(self, other: Symbol) -> bool:
        """Whether it is the other symbol, or a member of it at any depth."""
        return self.with_path(self.path[: len(other.path)]) == other


GLOBALS = Symbol("", (), Origin.GLOBAL)


def outside_module(name: str) -> Symbol:
    return Symbol(name, (), Origin.OUTSIDE)


def library_module(path: str) -> Symbol:
    return Symbol(path, (), Origin.LIBRARY)


def is_library_path(path: str) -> bool:
    """The repository's files are known by their paths from its root."""
    return os.path.isabs(path) and path != "/"  # which is the root, as a package


def local(path: str, origin: Origin, name: str, region: tuple[int, int]) -> Symbol:
    return Symbol(path, (name,), origin, Scope.LOCAL, region)


def is_class_by_convention(symbol: Symbol) -> bool:
    """The one guess from spelling, for a definition that cannot be read: `Session`, or `datetime.datetime`."""
    is_named_after_module = symbol.name == (symbol.parent.name or symbol.module)
    return bool(symbol.path) and (symbol.name[0].isupper() or is_named_after_module)
