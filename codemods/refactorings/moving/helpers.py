"""What only the moved code reads. It stays in the old module, and the user is told how to send it along."""

from __future__ import annotations

from collections.abc import Iterator

from codemods.language import editor_for
from codemods.moving import Passage
from codemods.refactorings.moving.passages import words_in
from codemods.refactorings.moving.uses import Ends
from discover.model.occurrences import Role
from discover.resolve.resolver import Resolver


def offer(ends: Ends) -> str:
    resolver = ends.resolver
    names = sorted(
        {name for passage in ends.passages for name in _only_for(resolver, passage)} - {ends.rule.target.name}
    )
    if not names:
        return ""
    old, new = (resolver.describe(module.child(names[0])) for module in (ends.old, ends.new))
    others = ", and so for the others" if len(names) > 1 else ""
    return f"only it reads {', '.join(names)}, which it leaves behind. To move that too: migrate {old} {new}{others}"


def _only_for(resolver: Resolver, passage: Passage) -> Iterator[str]:
    source, import_entry = passage.source, editor_for(resolver).import_entry
    for word in words_in(passage):
        symbol = resolver.language.lookup(source, source.root, word)
        bindings = resolver.bindings(symbol) if word.startswith("_") or symbol.is_private else []
        if not bindings or any(own.file is not source or import_entry(own) for own in bindings):
            continue
        reads = [read for read in resolver.occurrences(source, word) if read.variable == symbol]
        is_alone = all(passage.holds(*read.position) and read.role is not Role.LISTING for read in reads)
        is_exported = symbol.is_private and resolver.exists(symbol.as_export())
        if reads and is_alone and not is_exported:
            yield word
