"""What gives a symbol its value."""

from __future__ import annotations

from typing import NamedTuple

from tree_sitter import Node

from discover.model.expressions import Attr, Expr, is_path
from discover.model.signatures import Signature
from discover.symbols import Kind, Symbol
from discover.syntax.parsed_file import ParsedFile


class Binding(NamedTuple):
    file: ParsedFile
    node: Node  # the name
    kind: Kind
    declaration: Node
    value: Expr | None = None  # None where the declaration itself is the value
    is_annotated: bool = False  # the value is a declared type, which holds whatever else is assigned
    is_static: bool = False  # a member that the class has, and its instances do not
    wraps: tuple[int, ...] = ()  # the arguments whose members a generic type has: `Loose<T> = Partial<T>`


def is_alias(binding: Binding) -> bool:
    """In a library, `warn = warning` makes another API, and `exports.warn = warn` does not."""
    if binding.kind is not Kind.VARIABLE:
        return binding.kind is Kind.IMPORT
    keeps_name = isinstance(binding.value, Symbol | Attr) and binding.value.name == binding.file.spelling(binding.node)
    return is_path(binding.value) and (keeps_name or not binding.file.module.is_library)


class Shape(NamedTuple):
    """The outside of a function or a class."""

    signature: Signature | None = None
    bases: tuple[Expr, ...] = ()
    constructor: str = ""  # the member that a call of the class runs
    members: frozenset[str] = frozenset()  # of a type that anything with these members satisfies
    takes_fields: bool = False  # it has no constructor of its own, so a call's keywords name its fields
    makes_constructor: bool = False  # a decorator gives it one, which hides that of its bases
    is_mapping: bool = False  # its fields are the keys of a dictionary
    is_structural: bool = False  # implementers do not have to name it
    is_literal: bool = False  # one object, whose bases are what is spread into it
    names: frozenset[str] = frozenset()  # the members by which it may resemble another class


class Installed(NamedTuple):
    """Where a library has a name that the repository imports, or would have it."""

    symbol: Symbol
    is_closed: bool  # its module has no names but those that it shows


class Import(NamedTuple):
    """One place where a file loads a module, as a scan of its text shows it."""

    module: Symbol | None  # None where its name is computed
    specifier: str
    span: tuple[int, int]  # of the specifier
    names: tuple[str, ...] = ()  # what it takes from the module by name
    holds_module: bool = False  # the file gets the module itself, or its default export
    namespace: str = ""  # its name there, if that alone is what the file gets
    namespace_value: Symbol | None = None  # where that is a package above it, as after `import app.auth`
    is_passed_on: bool = False  # only other files get it: `export * as auth from "./auth"`
    is_star: bool = False  # the file gets, or passes on, every name without spelling it
    exported_as: str = ""  # the name under which others can take the module from this file
    at_load: bool = False  # it runs when the file is loaded: not in a function, and not for types alone
    is_eager: bool = True  # it takes values as they are at that moment; an ES import binds late
    extent: tuple[int, int] = (0, 0)  # of the statement, if it is one
