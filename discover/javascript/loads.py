"""The places where JavaScript code gets hold of a module."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from discover.code import Code, field
from discover.javascript import grammar, modules, packages, scopes
from discover.javascript.expressions import IMPORTERS, MOCKERS, REQUIRERS
from discover.language import Occurrence
from discover.registry import LANGUAGES
from discover.snapshot import Snapshot
from discover.values import Symbol

_SPECIFIER = re.compile(
    rb"""(?:\bfrom|\bimport|\b\w*(?:require|import|mock)\w*(?:<[^>]*>)?\s*\()\s*["'`]([^"'`\n]+)["'`]""", re.I
)
_OTHER_LOADERS = re.compile(r"(?:require|import\.meta)\.resolve|(?:jest|vi)\.(?:unmock|dontMock|doUnmock)")
_FOLDER_ONLY = ['."', ".'", './"', "./'"]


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


def loaded(code: Code) -> Iterator[tuple[re.Match[bytes], Symbol]]:
    for match in _SPECIFIER.finditer(code.text):
        yield match, modules.resolve(code.repository, match[1].decode(errors="replace"), code.path)


def importers(snapshot: Snapshot, wanted: Iterable[Symbol]) -> list[Code]:
    targets = {Symbol(module.module, (), module.scope) for module in wanted}
    found: dict[Code, None] = {}
    fresh = set(targets)
    while fresh:
        words = set().union(*(_words(snapshot, module) for module in fresh))
        codes = snapshot.codes_holding("javascript", words, LANGUAGES["javascript"].suffixes)
        loading = [code for code in codes if code not in found and any(module in targets for _, module in loaded(code))]
        found.update(dict.fromkeys(loading))
        # A barrel hands the module on, so the barrel's own importers may hold it too.
        fresh = {
            modules.module_of(code.repository, code.path)
            for code in loading
            for match, module in loaded(code)
            if module in targets
            and re.search(
                rb"(?:export\s*\*[\w$\s]*|exports\s*=\s*|\.\.\.)$",
                code.text[max(match.start() - 60, 0) : match.start()],
            )
        } - targets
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
        for code in importers(snapshot, [module]) if is_file else snapshot.codes_holding("javascript", [typed]):
            if is_file:
                spans = [match.span(1) for match, found in loaded(code) if found == module]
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
    string = node.parent if node.type == "string_fragment" else None
    outer = string.parent if string is not None else None
    if string is None or outer is None:
        return False
    if outer.type == "arguments":
        name = grammar.callee(code, outer.parent)
        known = name in IMPORTERS or any(loader.fullmatch(name) for loader in (REQUIRERS, MOCKERS, _OTHER_LOADERS))
        return known and string == grammar.arguments(outer.parent)[0]
    return string == field(outer, "source") or outer.type == "module"
