"""A module's name that is put together where it is loaded or patched: `patch(f"{MODULE}.login")`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from discover.model.expressions import constant
from discover.model.findings import StalePath
from discover.python import grammar, loads
from discover.python.dynamic.paths import built_from
from discover.python.expressions import expression, literal
from discover.resolve.resolver import Resolver
from discover.syntax.nodes import enclosing, field
from discover.syntax.parsed_file import ParsedFile


def is_loaded_constant(resolver: Resolver, file: ParsedFile, string: Node) -> bool:
    """`NAME = "app.auth"`, and somewhere `import_module(NAME)` or `patch(NAME + ".login")`."""
    if not grammar.is_field(string, "assignment", "right"):
        return False
    variable = file.spelling(field(string.parent, "left")).rpartition(".")[2]
    start = (literal(file, string) or "").rstrip(".")
    users = resolver.files_holding([variable], code_only=True) if start else []
    names = (name for user in users for _, name in _loaded_with(resolver, user, variable))
    return any(f"{name}.".startswith(f"{start}.") for name in names)


def split_names(resolver: Resolver, file: ParsedFile, old: str, new: str) -> Iterator[StalePath]:
    """In `patch(f"{PACKAGE}.auth.login")` no one part names the module, so the whole is written out."""
    for whole, name in _loaded_with(resolver, file, old.rpartition(".")[2]):
        is_split = not re.search(rf"""["']{re.escape(old)}\b""", file.spelling(whole))
        if is_split and f"{name}.".startswith(f"{old}."):
            yield StalePath(file.source, *whole.byte_range, old, f'"{new}{name.removeprefix(old)}"', is_sure=True)


def _loaded_with(resolver: Resolver, file: ParsedFile, word: str) -> Iterator[tuple[Node, str]]:
    """The expressions with the word in them that are loaded or patched, and what each comes to."""
    for node in (file.at(at, at + 1) for at in file.offsets(word)):
        part = enclosing(node, ("string",)) or grammar.path_ending_in(node)
        whole = built_from(file, _formatting(part) or part)
        if loads.is_loaded(file, whole) and literal(file, whole) is None:
            names = [constant(name) for name in resolver.strings(expression(file, whole))]
            if len(names) == 1 and names[0]:
                yield whole, names[0]


def _formatting(argument: Node) -> Node | None:
    """`"{}.login".format(NAME)`"""
    call = grammar.call_given(argument)
    return call if call and (template := grammar.callee_object(call)) and template.type == "string" else None
