"""JavaScript and TypeScript, as the `Language` protocol wants them."""

from discover.javascript.bindings import bindings, inherited, installed
from discover.javascript.calls import call_at
from discover.javascript.destinations import destinations
from discover.javascript.files import parse_file
from discover.javascript.imports import imports_of, imports_spelling
from discover.javascript.interop import load
from discover.javascript.module_systems import defines_globals
from discover.javascript.modules import describe, manual_mocks, modules_named
from discover.javascript.names import BUILTINS, is_name
from discover.javascript.occurrences import load_call, occurrence, subclass_at, unnamed
from discover.javascript.resolution.installed import implementation
from discover.javascript.resolution.packages import is_undeclared, lacking_sibling, package_names
from discover.javascript.resolution.words import module_words
from discover.javascript.scopes import global_named, lookup
from discover.javascript.shapes import shape
from discover.model.bindings import Binding
from discover.model.occurrences import Occurrence
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.snapshot import Snapshot

__all__ = [
    "BUILTINS",
    "bindings",
    "call_at",
    "defines_globals",
    "derived",
    "describe",
    "destinations",
    "global_named",
    "implementation",
    "imports_of",
    "imports_spelling",
    "inherited",
    "installed",
    "is_core_member",
    "is_name",
    "is_undeclared",
    "lacking_sibling",
    "load",
    "load_call",
    "lookup",
    "manual_mocks",
    "module_words",
    "modules_named",
    "occurrence",
    "package_names",
    "parse_file",
    "shape",
    "subclass_at",
    "unnamed",
    "wholesale",
]


def derived(snapshot: Snapshot, binding: Binding) -> list[Occurrence]:
    return []  # no name is made of another


def wholesale(file: ParsedFile) -> list[Occurrence]:
    return []  # a spread is followed as a flow


def is_core_member(member: Symbol) -> bool:
    return False  # no builtin is abstract, and an override of one calls `super`
