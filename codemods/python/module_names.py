"""A name that only repeats a moved module's follows it: `from app import security`, after `from app import auth`."""

from __future__ import annotations

from codemods.imports.names import names_another
from codemods.python.removals import is_read_from_afar
from codemods.sites import is_ignored
from discover.model.occurrences import Occurrence, Role
from discover.python import folders
from discover.resolve.resolver import Resolver
from discover.syntax.nodes import field
from discover.syntax.parsed_file import Form


def readers_to_follow(resolver: Resolver, use: Occurrence, new: str) -> list[Occurrence] | None:
    """The use is an import's entry. None where the file has to go on calling the module by its old name."""
    file, entry = use.file, use.entry
    old = file.spelling(entry)
    if entry is None or field(entry, "alias") or not old.isidentifier() or old == new or file.form is not Form.MODULE:
        return None
    symbol = resolver.language.lookup(file, entry, old)
    is_taken = names_another(resolver, file, new) or any(own.binds for own in resolver.occurrences(file, new))
    if is_taken or folders.is_package(file.module.module) or len(resolver.bindings(symbol)) != 1:
        return None
    spelled = resolver.occurrences(file, old)
    readers = [own for own in spelled if own.variable == symbol and own.node != use.node]
    is_by_string = any(own.is_quoted or (own.path_start is not None and own.reads == symbol) for own in spelled)
    is_held = any(own.role is Role.LISTING or is_ignored(file.source, own.span[0]) for own in readers)
    if not readers or is_by_string or is_held or is_read_from_afar(resolver, file, symbol):
        return None
    return readers
