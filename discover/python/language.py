"""Python, as the `Language` protocol wants it."""

from discover.python.bindings import bindings, inherited, installed, shape
from discover.python.calls import call_at
from discover.python.derived import derived
from discover.python.destinations import destinations
from discover.python.dynamic.fields import wholesale
from discover.python.files import parse_file
from discover.python.grammar import is_name
from discover.python.imports import imports_of, imports_spelling
from discover.python.installed import implementation, is_core_member
from discover.python.modules import describe, load, manual_mocks, module_words, modules_named
from discover.python.occurrences import load_call, occurrence, subclass_at, unnamed
from discover.python.packaging import is_undeclared, lacking_sibling, package_names
from discover.python.scopes import BUILTINS, defines_globals, global_named, lookup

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
