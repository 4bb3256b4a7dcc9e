"""A module can take another's place only if it has the names that the file takes: `fs-extra` has more than `fs`."""

from __future__ import annotations

import os
import subprocess
from functools import cache

from tree_sitter import Node

from codemods.fix import Unfixable
from codemods.javascript.entries import statement_of
from discover.javascript import modules
from discover.javascript.resolution.paths import DECLARATION_FILES, TYPED
from discover.model.expressions import Manner
from discover.model.occurrences import Occurrence, Role
from discover.regexes import regex
from discover.resolve.libraries import is_absent
from discover.resolve.resolver import Resolver
from discover.symbols import DEFAULT, Symbol
from discover.syntax.nodes import descendants, enclosing, field
from discover.workspace.source import Source, word_offsets

_NEXT_NAME = regex(rb"\)?\??\.([\w$]+)")
_EXPORTS_UNLISTED = regex(rb"\bexport\s*(?:type\s*)?[=*]|\bexports\b\s*[.=,\[]|\bdeclare module\b")
_GOES_ON = regex(rb"\bexport\s*(?:type\s*)?\*|\b(?:import|require|reference)\b")
_LIST_BUILTIN = """
const name = process.argv[1];
if (require("node:module").isBuiltin(name)) for (let it = require(name); it; it = Object.getPrototypeOf(it))
  console.log(Object.getOwnPropertyNames(it).join(" "));
"""
_NODE_SECONDS = 20


def require_names(resolver: Resolver, use: Occurrence, specifier: str) -> None:
    """The use is an import's specifier, and `specifier` is the new one."""
    module = modules.resolve(resolver.project, specifier, use.file.path, Manner.STATEMENT)
    if not module.is_outside:
        return  # the postconditions see to a module of the repository
    exports = _taken(resolver, use, through_default=False)
    # The default export of one of Node's modules is the module. That of a package may be anything.
    names = _taken(resolver, use, through_default=True)
    builtin = _names_of_builtin(specifier) if names else frozenset()
    lacking = [name for name in names if name not in builtin] if builtin else []
    lacking += (name for name in exports if not builtin and _lacks(resolver, module.child(name)))
    lacking += (name for name in _listed(use) if not builtin and _is_undeclared(resolver, module.child(name)))
    if lacking:
        raise Unfixable(f"{specifier} has no {lacking[0]}")


def _installed_file(resolver: Resolver, export: Symbol) -> Source | None:
    installed = resolver.installed(export)
    return resolver.snapshot.source(installed.symbol.module) if installed else None


def _lacks(resolver: Resolver, export: Symbol) -> bool:
    """`chalk` spells `blue`, but as a member of its default export."""
    source = _installed_file(resolver, export)
    is_listed = source is not None and b"export " in source.text and not _EXPORTS_UNLISTED.search(source.text)
    return is_listed and is_absent(resolver, export)


def _listed(use: Occurrence) -> list[str]:
    """The names in the braces of a TypeScript import, also those of types."""
    entries = descendants(statement_of(use.node)) if use.file.path.endswith(TYPED) else ()
    names = (use.file.spelling(field(entry, "name")) for entry in entries if entry.type == "import_specifier")
    return [name for name in names if name != DEFAULT]


def _is_undeclared(resolver: Resolver, export: Symbol) -> bool:
    """The package's declarations neither spell it, nor take names from another file."""
    source = _installed_file(resolver, export)
    if source is None or not source.path.endswith(DECLARATION_FILES):
        return False
    return not (_GOES_ON.search(source.text) or word_offsets(source.text, export.name.encode()))


def _taken(resolver: Resolver, use: Occurrence, through_default: bool) -> list[str]:
    """By its list of names, or as members of the module. A type leaves no trace in a module that runs."""
    file = use.file
    names = [following[1].decode()] if (following := _NEXT_NAME.match(file.text, use.end + 1)) else []
    declarator = enclosing(use.node, ("variable_declarator",))
    binders = field(declarator, "name") or statement_of(use.node)
    if names or (declarator is None and binders.type != "import_statement"):
        return names
    for leaf in (leaf for leaf in descendants(binders) if leaf.type.endswith(("identifier", "identifier_pattern"))):
        entry = resolver.occurrence_at(file, leaf)
        local = entry.assigned_to or entry.binds
        reads = [read for read in resolver.occurrences(file, local.name) if read.variable == local] if local else []
        values = [read for read in reads if read.role is not Role.ANNOTATION and read.node != leaf]
        source = next(iter(resolver.symbols(entry.reads)), None)
        if source and len(source.path) == 1 and source.name != DEFAULT:
            names += [source.name] if values else []
        elif entry.role is not Role.ALIAS and (through_default or not _is_default_import(leaf)):
            members = (_NEXT_NAME.match(file.text, read.end) for read in values if _is_object(read))
            names += [member[1].decode() for member in members if member]
    return [name for name in names if name != DEFAULT]


def _is_default_import(name: Node) -> bool:
    return name.parent is not None and name.parent.type in ("import_clause", "import_specifier")


def _is_object(read: Occurrence) -> bool:
    return read.node.parent is not None and read.node.parent.type == "member_expression"


@cache
def _names_of_builtin(specifier: str) -> frozenset[str]:
    """As the Node on the PATH has them. None, if there is no Node or it is no module of Node's own."""
    command = ["node", "--no-warnings", "--eval", _LIST_BUILTIN, "--", specifier]
    env = {name: value for name, value in os.environ.items() if not name.startswith("NODE_")}  # they can preload code
    try:
        done = subprocess.run(command, cwd=os.sep, env=env, capture_output=True, text=True, timeout=_NODE_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return frozenset()
    return frozenset(done.stdout.split())
