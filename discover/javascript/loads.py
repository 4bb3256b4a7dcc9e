"""The places where JavaScript code gets hold of a module."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from discover.javascript import grammar, modules, packages
from discover.javascript.imports import imports_of, module_words
from discover.javascript.loaders import IMPORTERS, MOCKERS, REQUIRERS
from discover.languages import files_holding
from discover.model.occurrences import Occurrence, Role
from discover.syntax.nodes import field
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.snapshot import Snapshot

_OTHER_LOADERS = re.compile(r"(?:require|import\.meta)\.resolve|(?:jest|vi)\.(?:unmock|dontMock|doUnmock)")


def module_uses(snapshot: Snapshot, typed: str) -> Iterator[Occurrence]:
    """Each occurrence spans the part of a specifier that names the module."""
    for module in modules.modules_named(snapshot.project, typed):
        is_file = module.is_readable and typed not in packages.workspaces(snapshot.project)
        for file in files_holding(
            snapshot, "javascript", module_words(snapshot.project, module) if is_file else [typed]
        ):
            if is_file:
                spans = [load.span for load in imports_of(file) if load.module == module]
            else:
                pattern = rb"""["'`]((?:node:)?""" + re.escape(typed.encode()) + rb""")[/"'`]"""
                spans = [match.span(1) for match in re.finditer(pattern, file.text)]
            for start, end in spans:
                node = file.at(start, end)
                if _is_specifier(file, node, start):
                    yield Occurrence(file, node, start, end, Role.IMPORT, reads=module if is_file else None)


def _is_specifier(file: ParsedFile, node: Node, start: int) -> bool:
    if node.type == "comment":
        before = file.text[node.start_byte : start]
        return (
            re.search(rb"""(?:^/\*\*[\s\S]*(?:import\(|@import\b.*from\s*)|^///\s*<reference\s+types=)["']$""", before)
            is not None
        )
    if file.text[: start - 1].endswith(b"<typeof import("):  # blanked before parsing
        return True
    string = node.parent if node.type == "string_fragment" else None
    outer = string.parent if string is not None else None
    if string is None or outer is None:
        return False
    if outer.type == "arguments":
        name = grammar.callee(file, outer.parent)
        known = name in IMPORTERS or any(loader.fullmatch(name) for loader in (REQUIRERS, MOCKERS, _OTHER_LOADERS))
        return known and string == grammar.arguments(outer.parent)[0]
    return string == field(outer, "source") or outer.type == "module"
