"""A module can take another's place only if it has the names that the file takes: `fs-extra` has more than `fs`."""

from __future__ import annotations

import os
import re
import subprocess
from functools import cache

from codemods.fix import Unfixable
from codemods.javascript.entries import statement_of
from discover.javascript import modules
from discover.model.expressions import Manner
from discover.model.occurrences import Occurrence, Role
from discover.resolve.libraries import surely_lacks
from discover.resolve.resolver import Resolver
from discover.symbols import DEFAULT
from discover.syntax.nodes import descendants, enclosing, field

_NEXT_NAME = re.compile(rb"\)?\??\.([\w$]+)")
_LIST_BUILTIN = """
const name = process.argv[1];
if (require("node:module").isBuiltin(name)) for (let it = require(name); it; it = Object.getPrototypeOf(it))
  console.log(Object.getOwnPropertyNames(it).join(" "));
"""
_NODE_SECONDS = 20


def require_names(resolver: Resolver, use: Occurrence, specifier: str) -> None:
    """The use is an import's specifier, and `specifier` is the new one."""
    module = modules.resolve(resolver.project, specifier, use.file.path, Manner.STATEMENT)
    for name in _taken(resolver, use) if module.is_outside else ():
        builtin = _names_of_builtin(specifier)
        if name not in builtin if builtin else surely_lacks(resolver, module.child(name)):
            raise Unfixable(f"{specifier} has no {name}")


def _taken(resolver: Resolver, use: Occurrence) -> list[str]:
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
        elif entry.role is not Role.ALIAS and (source is None or len(source.path) < 2):
            members = (_NEXT_NAME.match(file.text, read.end) for read in values if _is_object(read))
            names += [member[1].decode() for member in members if member]
    return [name for name in names if name != DEFAULT]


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
