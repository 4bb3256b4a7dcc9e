"""The places where Python code gets hold of a module."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from discover.code import Code, climb, enclosing, field, items, per_code
from discover.language import Occurrence
from discover.python import grammar, modules, scopes
from discover.python.doctests import doctest_in
from discover.python.dynamic import paths
from discover.python.expressions import called_name, imported_module
from discover.snapshot import Snapshot
from discover.values import Symbol

_OWN_NAMESPACE = (b"globals()", b"locals()", b"vars()", b"sys.modules", b"(__name__)")
_LOADERS = ("import_module", "__import__", "importorskip", "find_spec")


def importers(snapshot: Snapshot, wanted: Iterable[Symbol], users: Iterable[Code] = ()) -> list[Code]:
    found = dict.fromkeys(code for code in users if any(word in code.text for word in _OWN_NAMESPACE))
    seen = set(wanted)
    fresh = set(seen)
    while stems := {_stem(module) for module in fresh} - {""}:
        names = b"(?:" + b"|".join(re.escape(stem.encode()) for stem in sorted(stems)) + b")"
        # The module is a value only where its name ends an expression or an import: `from it import x` is spared.
        as_value = re.compile(names + rb"""[ \t]*(?:[,)\]}"'#;\r\n\\]|$|as\b|\.__dict__)""")
        starred = re.compile(names + rb"[ \t]+import[ \t]*\*")
        codes = snapshot.codes_holding("python", stems, (".py", ".ipynb"))
        found.update(dict.fromkeys(code for code in codes if _matches(code, as_value)))
        # A star import hands the names on, so whoever holds that module has them too.
        handing_on = [code for code in codes if _matches(code, starred)]
        found.update(dict.fromkeys(handing_on))
        fresh = {modules.module_of(code.repository, code.path) for code in handing_on} - seen
        seen |= fresh
    return list(found)


@per_code
def _matches(code: Code, pattern: re.Pattern[bytes]) -> bool:
    return pattern.search(code.text) is not None


def _stem(module: Symbol) -> str:
    return modules.stem_of(module.module).rpartition("/")[2] if module.in_repository else module.name or module.module


def may_import(code: Code, name: str) -> bool:
    word = re.escape(name.encode())
    listed = rb"\bimport\s*(?:\*|(?:\([^)]*?|(?:\\\r?\n|[^\n(])*?)(?<!as )\b" + word + rb"\b)"
    return re.search(listed + rb"""|[.:"']""" + word + rb"\b", code.text) is not None


def module_uses(snapshot: Snapshot, typed: str) -> Iterator[Occurrence]:
    """Each occurrence spans the part of an import, path or string that names the module."""
    if typed.endswith(".py") and typed in snapshot.repository.listing.files:
        typed = modules.dotted_name(snapshot.repository, typed)
    last = typed.rpartition(".")[2]
    for code in snapshot.codes_holding("python", [last]):
        for at in code.offsets(last):
            if found := _module_use(code, at, at + len(last.encode()), typed):
                yield found


def _module_use(code: Code, start: int, end: int, typed: str) -> Occurrence | None:
    node = code.at(start, end)
    here = Occurrence(code, node, start, end, "import")
    if code.role == "settings":
        return None
    if node.type == "identifier":
        statement = enclosing(node, grammar.IMPORTS)
        return _in_import(here, statement, typed) if statement else _in_path(here, typed)
    string = enclosing(node, ("string",))
    if string is None:
        return None
    if (inner := doctest_in(code, string)) and (offset := inner.view_offset(start)) is not None:
        return _module_use(inner, offset, offset + end - start, typed)
    opening = string.children[0].end_byte
    if code.text[opening:end] != typed.encode() or code.text[end : end + 1] not in b".:\"'":
        return None
    return here._replace(kind="string", start=opening) if _loads(code, string) else None


def _loads(code: Code, string: Node) -> bool:
    outer = string.parent
    if outer is not None and outer.type == "subscript":
        return code.spelling(field(outer, "value")) == "sys.modules"
    call = enclosing(string, ("call",))
    if call is None:
        return False
    name = called_name(code, call)
    if name.endswith("patch.dict") and outer is not None and outer.type == "pair":
        return string == field(outer, "key") and "sys.modules" in code.spelling(grammar.argument(code, call, 0))
    is_first = string == grammar.argument(code, call, 0, "name")
    return paths.is_patch_target(code, string) or (is_first and name.rpartition(".")[2] in _LOADERS)


def _in_import(here: Occurrence, statement: Node, typed: str) -> Occurrence | None:
    code, node = here.code, here.node
    entry = next(child for child, parent in climb(node) if parent == statement)
    if node == field(entry, "alias"):
        return None
    written = re.sub(r"[\s\\]", "", code.text[entry.start_byte : here.end].decode())
    is_member = statement.type == "import_from_statement" and entry != field(statement, "module_name")
    if is_member:
        parent = imported_module(code, statement)
        loaded = (
            modules.submodule(code.repository, parent.module, written)
            if parent.in_repository
            else parent.child(written)
        )
    else:
        loaded = modules.resolve(code.repository, written, code.path)
    if loaded not in modules.modules_named(code.repository, typed):
        return None
    return here._replace(start=entry.start_byte, entry=entry)


def _in_path(here: Occurrence, typed: str) -> Occurrence | None:
    """A module reached by its full path, as `import a.b` requires."""
    code, whole = here.code, here.node
    if whole.parent and whole.parent.type == "attribute" and whole == field(whole.parent, "attribute"):
        whole = whole.parent
    if code.spelling(whole) != typed or (
        whole.parent and whole.parent.type == "keyword_argument" and whole == items(whole.parent)[0]
    ):
        return None
    head = typed.partition(".")[0]
    place = scopes.lookup(code, whole, head)
    declared = (
        scopes.declarations(code.outermost).get(place) if place.is_local else scopes.module_level(code.outermost, head)
    )
    entries = [(one.code, one.node.parent) for one in declared or [] if one.construct.type == "import_statement"]
    written = [owner.spelling(entry) for owner, entry in entries if entry and entry.type == "dotted_name"]
    # After a plain `import mock` the name stays bound, so its readers need no change.
    if not written or all(name == head == typed for name in written):
        return None
    return here._replace(kind="reference", start=whole.start_byte, whole=whole, reads=place)
