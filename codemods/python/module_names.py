"""A name that only repeats a moved module's follows it: `from app import security`, after `from app import auth`."""

from __future__ import annotations

import posixpath
import re

from codemods.imports.names import names_another
from codemods.python.removals import readers_from_afar
from codemods.sites import is_ignored
from discover.model.occurrences import Occurrence, Role
from discover.python import folders, moved, scopes
from discover.python.moves import Move
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import field
from discover.syntax.parsed_file import Form, ParsedFile

_SEARCHES_ITSELF = regex(rb"\b(?:globals|locals|vars)\(\)|sys\.modules")


def readers_to_follow(resolver: Resolver, use: Occurrence, move: Move, new: str) -> list[Occurrence] | None:
    """The use is an import's entry. None where the file has to go on calling the module by its old name."""
    file, entry = use.file, use.entry
    old = file.spelling(entry)
    if entry is None or field(entry, "alias") or not old.isidentifier() or old == new or file.form is not Form.MODULE:
        return None
    symbol = resolver.language.lookup(file, entry, old)
    is_taken = names_another(resolver, file, new) or any(own.binds for own in resolver.occurrences(file, new))
    is_home = all(file.path == f"{posixpath.dirname(stem)}/__init__.py" for stem in (move.old, move.new))
    if is_taken or (folders.is_package(file.module.module) and not is_home) or len(resolver.bindings(symbol)) != 1:
        return None
    spelled = resolver.occurrences(file, old)
    listed = [own for own in spelled if is_home and own.role is Role.LISTING]
    others = [own for own in spelled if own not in listed]
    readers = [*listed, *(own for own in others if own.variable == symbol and own.node != use.node)]
    is_by_string = any(own.is_quoted or (own.path_start is not None and own.reads == symbol) for own in others)
    if is_by_string or any(is_ignored(file.source, own.span[0]) for own in readers):
        return None
    if is_home:
        return readers if _all_others_follow(resolver, move, file, symbol) else None
    return readers if readers and not readers_from_afar(resolver, file, symbol) else None


def _all_others_follow(resolver: Resolver, move: Move, package: ParsedFile, symbol: Symbol) -> bool:
    """In its own package the name is the module's. All that may take the module by it has to be repointed."""
    repointed = moved.broken_uses(resolver, move)

    def may_need_name(found: Occurrence) -> bool:
        if any(use.file is found.file and use.start <= found.start < use.end for use in repointed):
            return False
        if found.is_quoted:
            return not (found.file is package and found.role is Role.LISTING)
        reads = resolver.symbols(found.reads)
        if found.receiver:
            return symbol in reads or not any(map(resolver.bindings, reads))
        return found.file is not package and bool(
            scopes.star_imports(found.file) and resolver.reaches(found.reads, {symbol})
        )

    word = posixpath.basename(posixpath.dirname(package.path))
    lookup = re.compile(rb"\b(?:getattr|vars|dir)\([\w.]*\b%b\b" % re.escape(word.encode()))
    is_searched = any(lookup.search(file.text) for file in resolver.files_holding([word], code_only=True))
    is_searched = is_searched or _SEARCHES_ITSELF.search(package.text) is not None
    return not is_searched and not any(map(may_need_name, resolver.everywhere(symbol.name)))
