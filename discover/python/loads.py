"""The places where Python code gets hold of a module."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from discover.languages import files_holding
from discover.model.occurrences import Occurrence, Role
from discover.python import grammar, modules, scopes
from discover.python.bindings import local_declarations
from discover.python.doctests import doctest_in
from discover.python.dynamic import paths
from discover.python.expressions import imported_module
from discover.python.names import called_name
from discover.syntax.nodes import climb, enclosing, field, items
from discover.syntax.parsed_file import Form, ParsedFile
from discover.workspace.snapshot import Snapshot

_LOADERS = ("import_module", "__import__", "importorskip", "find_spec")


def module_uses(snapshot: Snapshot, typed: str) -> Iterator[Occurrence]:
    """Each occurrence spans the part of an import, path or string that names the module."""
    if typed.endswith(".py") and typed in snapshot.project.files:
        typed = modules.dotted_name(snapshot.project, typed)
    last = typed.rpartition(".")[2]
    for file in files_holding(snapshot, "python", [last]):
        for at in file.offsets(last):
            if found := _module_use(file, at, at + len(last.encode()), typed):
                yield found


def _module_use(file: ParsedFile, start: int, end: int, typed: str) -> Occurrence | None:
    node = file.at(start, end)
    here = Occurrence(file, node, start, end, Role.IMPORT)
    if file.form is Form.SETTINGS:
        return None
    if node.type == "identifier":
        statement = enclosing(node, grammar.IMPORTS)
        return _in_import(here, statement, typed) if statement else _in_path(here, typed)
    string = enclosing(node, ("string",))
    if string is None:
        return None
    if (
        (inner := doctest_in(file, string))
        and inner.injection
        and (offset := inner.injection.offset_of(start)) is not None
    ):
        return _module_use(inner, offset, offset + end - start, typed)
    opening = string.children[0].end_byte
    if file.text[opening:end] != typed.encode() or file.text[end : end + 1] not in b".:\"'":
        return None
    return here._replace(role=Role.STRING, start=opening) if _loads(file, string) else None


def _loads(file: ParsedFile, string: Node) -> bool:
    outer = string.parent
    if outer is not None and outer.type == "subscript":
        return file.spelling(field(outer, "value")) == "sys.modules"
    call = enclosing(string, ("call",))
    if call is None:
        return False
    name = called_name(file, call)
    if name.endswith("patch.dict") and outer is not None and outer.type == "pair":
        return string == field(outer, "key") and "sys.modules" in file.spelling(grammar.argument(file, call, 0))
    is_first = string == grammar.argument(file, call, 0, "name")
    return paths.is_patch_target(file, string) or (is_first and name.rpartition(".")[2] in _LOADERS)


def _in_import(here: Occurrence, statement: Node, typed: str) -> Occurrence | None:
    file, node = here.file, here.node
    entry = next(child for child, parent in climb(node) if parent == statement)
    if node == field(entry, "alias"):
        return None
    written = re.sub(r"[\s\\]", "", file.text[entry.start_byte : here.end].decode())
    is_member = statement.type == "import_from_statement" and entry != field(statement, "module_name")
    if is_member:
        parent = imported_module(file, statement)
        loaded = (
            modules.submodule(file.project, parent.module, written) if parent.is_readable else parent.child(written)
        )
    else:
        loaded = modules.resolve(file.project, written, file.path)
    if loaded not in modules.modules_named(file.project, typed):
        return None
    return here._replace(start=entry.start_byte, entry=entry)


def _in_path(here: Occurrence, typed: str) -> Occurrence | None:
    """A module reached by its full path, as `import a.b` requires."""
    file, whole = here.file, here.node
    if whole.parent and whole.parent.type == "attribute" and whole == field(whole.parent, "attribute"):
        whole = whole.parent
    if file.spelling(whole) != typed or (
        whole.parent and whole.parent.type == "keyword_argument" and whole == items(whole.parent)[0]
    ):
        return None
    head = typed.partition(".")[0]
    place = scopes.lookup(file, whole, head)
    declared = (
        local_declarations(file.outermost, place) if place.is_local else scopes.module_level(file.outermost, head)
    )
    entries = [(one.file, one.node.parent) for one in declared or [] if one.construct.type == "import_statement"]
    written = [owner.spelling(entry) for owner, entry in entries if entry and entry.type == "dotted_name"]
    # After a plain `import mock` the name stays bound, so its readers need no change.
    if not written or all(name == head == typed for name in written):
        return None
    return here._replace(role=Role.REFERENCE, start=whole.start_byte, whole=whole, reads=place)
