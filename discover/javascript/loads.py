"""The places where JavaScript code gets hold of a module."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from discover.code import Code, field, per_code
from discover.javascript import grammar, modules, packages, scopes
from discover.javascript.expressions import IMPORTERS, MOCKERS, REQUIRERS
from discover.language import Occurrence
from discover.registry import LANGUAGES
from discover.snapshot import Snapshot
from discover.values import Symbol

_SPECIFIER = re.compile(rb"""["'`](?<=[\s(mt].)([\w@.#~$/-][^"'`\n]*)["'`]""")
_LOADER = re.compile(rb"(?:require|import|mock|resolve)\w*(?:<[^>]*>)?\s*\($", re.IGNORECASE)
_ONLY_NAMES = re.compile(rb"""(?:import|export)\s*(?:type\s*)?\{[^}]*\}\s*from\s*["']""")
_HANDS_ON = re.compile(rb"""(?:export\s*\*[\w$\s]*|(?:exports\s*=\s*|\.\.\.)require\(\s*)["']$""")
_OWN_NAMESPACE = (b"exports[", b"this[", b"window[", b"globalThis[", b"global[", b"self[")
_OTHER_LOADERS = re.compile(r"(?:require|import\.meta)\.resolve|(?:jest|vi)\.(?:unmock|dontMock|doUnmock)")
_FOLDER_ONLY = ['."', ".'", './"', "./'"]


class Load(NamedTuple):
    start: int
    end: int
    specifier: str
    module: Symbol


def _words(snapshot: Snapshot, module: Symbol) -> set[str]:
    """Words of which a specifier for this module must hold one."""
    if not module.in_repository:
        return {module.module}
    repository = snapshot.repository
    folder, stem = posixpath.split(modules.without_ending(module.module))
    words = {stem, posixpath.basename(folder), *_FOLDER_ONLY} if stem == "index" else {stem}
    if manifest := packages.nearest(repository, folder, "package.json"):
        data = packages.read_json(repository, manifest)
        words.add(str(data.get("name") or ""))
        words.update(key.partition("*")[0] for key in data.get("imports") or () if isinstance(key, str))
    for aliases in packages.aliases(repository, folder):
        words.update(key for key in aliases.paths if "*" not in key)
    return words - {""}


@per_code
def loaded(code: Code) -> list[Load]:
    """Each specifier in the text. Nothing is parsed, so one in a comment is among them."""
    found = []
    for match in _SPECIFIER.finditer(code.text):
        start = match.start(1)
        before = code.text[max(start - 80, 0) : start - 1].rstrip()
        if before.endswith((b"from", b"import")) or (before.endswith(b"(") and _LOADER.search(before)):
            specifier = match[1].decode(errors="replace")
            found.append(Load(*match.span(1), specifier, modules.resolve(code.repository, specifier, code.path)))
    return found


def _statement_before(code: Code, load: Load) -> bytes:
    keywords = (code.text.rfind(word, 0, load.start) for word in (b"import", b"export"))
    return code.text[max(*keywords, 0) : load.start]


def importers(snapshot: Snapshot, wanted: Iterable[Symbol], users: Iterable[Code] = ()) -> list[Code]:
    found = dict.fromkeys(code for code in users if any(word in code.text for word in _OWN_NAMESPACE))
    fresh = {Symbol(module.module, (), module.scope) for module in wanted}
    targets, wrapping = set(fresh), set[Symbol]()
    while fresh:
        words = set().union(*(_words(snapshot, module) for module in fresh))
        codes = snapshot.codes_holding("javascript", words, LANGUAGES["javascript"].suffixes)
        loads = [(code, load) for code in codes for load in loaded(code) if load.module in fresh]
        fresh = set()
        for code, load in loads:
            statement = _statement_before(code, load)
            # A list of names gives no hold on the module, unless one of the names is the module.
            if not _ONLY_NAMES.fullmatch(statement) or b"default" in statement or load.module in wrapping:
                found[code] = None
            if _HANDS_ON.search(statement[-200:]) or (load.module in wrapping and statement.startswith(b"export")):
                barrel = modules.module_of(code.repository, code.path)
                fresh |= {barrel} - targets
                wrapping |= {barrel} if b" as " in statement or load.module in wrapping else set()
        targets |= fresh
    return list(found)


def may_import(code: Code, name: str) -> bool:
    return (
        scopes.is_script(code)
        or re.search(rb"""(?:[{,./"'`]|\btype)\s*""" + re.escape(name.encode()), code.text) is not None
    )


def module_uses(snapshot: Snapshot, typed: str) -> Iterator[Occurrence]:
    """Each occurrence spans the part of a specifier that names the module."""
    for module in modules.modules_named(snapshot.repository, typed):
        is_file = module.in_repository and typed not in packages.workspaces(snapshot.repository)
        for code in snapshot.codes_holding("javascript", _words(snapshot, module) if is_file else [typed]):
            if is_file:
                spans = [(load.start, load.end) for load in loaded(code) if load.module == module]
            else:
                pattern = rb"""["'`]((?:node:)?""" + re.escape(typed.encode()) + rb""")[/"'`]"""
                spans = [match.span(1) for match in re.finditer(pattern, code.text)]
            for start, end in spans:
                node = code.at(start, end)
                if _is_specifier(code, node, start):
                    yield Occurrence(code, node, start, end, "import", reads=module if is_file else None)


def _is_specifier(code: Code, node: Node, start: int) -> bool:
    if node.type == "comment":
        before = code.text[node.start_byte : start]
        return (
            re.search(rb"""(?:^/\*\*[\s\S]*(?:import\(|@import\b.*from\s*)|^///\s*<reference\s+types=)["']$""", before)
            is not None
        )
    if code.text[: start - 1].endswith(b"<typeof import("):  # blanked before parsing
        return True
    string = node.parent if node.type == "string_fragment" else None
    outer = string.parent if string is not None else None
    if string is None or outer is None:
        return False
    if outer.type == "arguments":
        name = grammar.callee(code, outer.parent)
        known = name in IMPORTERS or any(loader.fullmatch(name) for loader in (REQUIRERS, MOCKERS, _OTHER_LOADERS))
        return known and string == grammar.arguments(outer.parent)[0]
    return string == field(outer, "source") or outer.type == "module"
