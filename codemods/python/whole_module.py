"""Moving a Python file's imports of one module to another."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from codemods.editor import Importable, Want
from codemods.edits import replace, splice
from codemods.importer import Fix, Unreachable, combined, names_another
from codemods.python import imports
from discover.code import field
from discover.language import Occurrence
from discover.python import modules
from discover.resolver import Resolver


def move_module(resolver: Resolver, uses: Sequence[Occurrence], old: str, new: str) -> Fix:
    repository = resolver.snapshot.repository
    target = next(iter(modules.modules_named(repository, new)), None)
    if target is None:
        raise Unreachable(f"{new} is not a Python module's name")
    name = imports.dotted(repository, target) if new.endswith(".py") else new
    by_path = any(use.kind == "reference" for use in uses)
    if by_path:
        _check_paths(resolver, uses, old, name)
    fixes = []
    for use in uses:
        code, entry = use.code, use.entry
        statement = entry.parent if entry else None
        if entry is None or statement is None:
            fixes.append(Fix((splice(code, use.start, use.end, name),)))
        elif entry == field(statement, "module_name"):
            text = (
                imports.spelled(code, target, imports.entries(statement)[0])
                if entry.type == "relative_import" and imports.entries(statement)
                else name
            )
            fixes.append(Fix((splice(code, use.start, use.end, text),)))
        elif statement.type == "import_from_statement":
            local = code.spelling(field(entry, "alias") or entry)
            fixes.append(Fix(wants=((code, Want(Importable(target, None), local, entry)),), drops=((code, entry),)))
        else:
            fixes.append(_plain_import(use, entry, name, by_path))
    plain = (
        use.entry for use in uses if use.entry and use.entry.parent and use.entry.parent.type == "import_statement"
    )
    if by_path and all(
        field(entry, "alias") for entry in plain
    ):  # it came along with its package, and the new one may not
        fixes.append(Fix(wants=((uses[0].code.outermost, Want(Importable(target, None), name)),)))
    return combined(*fixes)


def _plain_import(use: Occurrence, entry: Node, new: str, by_path: bool) -> Fix:
    code = use.code
    written, alias = code.spelling(field(entry, "name") or entry), code.spelling(field(entry, "alias"))
    is_exact = written.encode() == code.text[use.start : use.end]
    if alias == new and is_exact:
        return Fix((replace(code, entry, new),))
    if alias or by_path or "." in written:
        return Fix((splice(code, use.start, use.end, new),))
    # The file goes on calling the module by its old name, so that name stays bound.
    parent, _, last = new.rpartition(".")
    if last == written and entry.parent and len(imports.entries(entry.parent)) == 1:
        return Fix((replace(code, entry.parent, f"from {parent} import {last}"),))
    return Fix((replace(code, entry, f"{new} as {written}"),))


def _check_paths(resolver: Resolver, uses: Sequence[Occurrence], old: str, new: str) -> None:
    """`import a.b` binds `a`, so moving it must neither unbind that name nor take another."""
    code = uses[0].code.outermost
    old_head, new_head = old.partition(".")[0], new.partition(".")[0]
    if old_head == new_head:
        return
    moved = {use.span[0] for use in uses}
    others = [one for one in resolver.occurrences(code, old_head) if one.span[0] not in moved]
    if any(one.reads and one.kind != "import" and one.receiver is None for one in others) and not any(
        one.binds for one in others
    ):
        raise Unreachable(f"other code here relies on this import for the name `{old_head}`")
    bound = [one for one in resolver.occurrences(code, new_head) if one.binds]
    if (names_another(resolver, code, new_head) and not (bound and all(one.kind == "module" for one in bound))) or any(
        one.kind != "module" for one in bound
    ):
        raise Unreachable(f"the name `{new_head}` is taken in this file")
