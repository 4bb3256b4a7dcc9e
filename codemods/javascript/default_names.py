"""A default import whose name only repeats its package's follows it: `import dayjs from "dayjs"`, after `moment`."""

from __future__ import annotations

from codemods.edits.edit import splice
from codemods.fix import Edit
from codemods.javascript.entries import statement_of
from codemods.javascript.importables import module_local
from discover.model.occurrences import Occurrence
from discover.resolve.resolver import Resolver
from discover.symbols import outside_module
from discover.syntax.nodes import items


def following(resolver: Resolver, use: Occurrence, specifier: str) -> list[Edit]:
    """The use is an import's specifier. Nothing follows where the file exports the name, or has the new one."""
    file, old = use.file, use.word
    clauses = (part for part in items(statement_of(use.node)) if part.type == "import_clause")
    token = next((name for clause in clauses for name in items(clause) if name.type == "identifier"), None)
    new = module_local(file, outside_module(specifier), None)
    if token is None or file.spelling(token) != old or file.injection or specifier.startswith("."):
        return []
    if any(other.binds or other.variable for other in resolver.occurrences(file, new)):
        return []
    symbol = resolver.language.lookup(file, token, old)
    parts = (part for occurrence in resolver.occurrences(file, old) for part in occurrence.parts)
    readers = [part for part in parts if part.variable == symbol and part.node != token]
    if any(reader.role.is_entry for reader in readers):
        return []
    renamed = (splice(file, reader.start, reader.end, reader.spell.format(new)) for reader in readers)
    return [splice(file, *token.byte_range, new), *renamed]
