"""Moving a Python file's imports of one module to another."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from codemods.edits.edit import replace, splice
from codemods.fix import Fix, Importable, ImportRequest, Unfixable, combined
from codemods.imports.names import names_another
from codemods.python import imports
from discover.model.occurrences import Occurrence, Role
from discover.python import modules
from discover.resolve.resolver import Resolver
from discover.syntax.nodes import field


def repoint_module(resolver: Resolver, uses: Sequence[Occurrence], old: str, new: str) -> Fix:
    project = resolver.project
    target = next(iter(modules.modules_named(project, new)), None)
    if target is None:
        raise Unfixable(f"{new} is not a Python module's name")
    name = imports.dotted(project, target) if new.endswith(".py") else new
    by_path = any(use.role is Role.REFERENCE for use in uses)
    if by_path:
        _check_paths(resolver, uses, old, name)
    fixes = []
    for use in uses:
        file, entry = use.file, use.entry
        statement = entry.parent if entry else None
        if entry is None or statement is None:
            fixes.append(Fix((splice(file, use.start, use.end, name),)))
        elif entry == field(statement, "module_name"):
            text = (
                imports.spelled(file, target, imports.entries(statement)[0])
                if entry.type == "relative_import" and imports.entries(statement)
                else name
            )
            fixes.append(Fix((splice(file, use.start, use.end, text),)))
        elif statement.type == "import_from_statement":
            local = file.spelling(field(entry, "alias") or entry)
            fixes.append(
                Fix(requests=((file, ImportRequest(Importable(target, None), local, entry)),), drops=((file, entry),))
            )
        else:
            fixes.append(_plain_import(use, entry, name, by_path))
    plain = (
        use.entry for use in uses if use.entry and use.entry.parent and use.entry.parent.type == "import_statement"
    )
    if by_path and all(
        field(entry, "alias") for entry in plain
    ):  # it came along with its package, and the new one may not
        fixes.append(Fix(requests=((uses[0].file.outermost, ImportRequest(Importable(target, None), name)),)))
    return combined(fixes)


def _plain_import(use: Occurrence, entry: Node, new: str, by_path: bool) -> Fix:
    file = use.file
    written, alias = file.spelling(field(entry, "name") or entry), file.spelling(field(entry, "alias"))
    is_exact = written.encode() == file.text[use.start : use.end]
    if alias == new and is_exact:
        return Fix((replace(file, entry, new),))
    if alias or by_path or "." in written:
        return Fix((splice(file, use.start, use.end, new),))
    # The file goes on calling the module by its old name, so that name stays bound.
    parent, _, last = new.rpartition(".")
    if last == written and entry.parent and len(imports.entries(entry.parent)) == 1:
        return Fix((replace(file, entry.parent, f"from {parent} import {last}"),))
    return Fix((replace(file, entry, f"{new} as {written}"),))


def _check_paths(resolver: Resolver, uses: Sequence[Occurrence], old: str, new: str) -> None:
    """`import a.b` binds `a`, so moving it must neither unbind that name nor take another."""
    file = uses[0].file.outermost
    old_head, new_head = old.partition(".")[0], new.partition(".")[0]
    if old_head == new_head:
        return
    moved = {use.span[0] for use in uses}
    others = [one for one in resolver.occurrences(file, old_head) if one.span[0] not in moved]
    if any(one.reads and one.role is not Role.IMPORT and one.receiver is None for one in others) and not any(
        one.binds for one in others
    ):
        raise Unfixable(f"other code here relies on this import for the name `{old_head}`")
    bound = [one for one in resolver.occurrences(file, new_head) if one.binds]
    if (
        names_another(resolver, file, new_head) and not (bound and all(one.role is Role.MODULE for one in bound))
    ) or any(one.role is not Role.MODULE for one in bound):
        raise Unfixable(f"the name `{new_head}` is taken in this file")
