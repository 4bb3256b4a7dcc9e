"""What a move leaves behind in the old module, and the commands that send it along."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from codemods.imports.cycles import loaded_by
from codemods.language import editor_for
from codemods.moving import Passage, mover_for
from codemods.refactorings.moving.passages import is_private, words_in
from codemods.refactorings.moving.uses import Ends
from discover.graphs import reachable
from discover.model.bindings import is_alias
from discover.model.findings import Finding
from discover.model.occurrences import Role
from discover.resolve import flows
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import descendants


def offer(ends: Ends, taken_care_of: Collection[str]) -> str:
    """For the private helpers that only the moved code reads."""
    resolver = ends.resolver
    helpers = {name for passage in ends.passages for name in _only_for(resolver, passage)}
    names = sorted(helpers - {ends.rule.target.name, *taken_care_of})
    if not names:
        return ""
    others = ", and so for the others" if len(names) > 1 else ""
    command = _command(ends, names[0])
    return f"only it reads {', '.join(names)}, which it leaves behind. To move that too: {command}{others}"


def _command(ends: Ends, name: str) -> str:
    old, new = (ends.resolver.describe(module.child(name)) for module in (ends.old, ends.new))
    return f"migrate {old} {new}"


def offer_for_keys(ends: Ends, uses: Sequence[Finding]) -> str:
    """`export default { old }` is data and keeps its key, so whoever reads that goes on loading the old module."""
    resolver = ends.resolver
    keys = ((use.occurrence, part.binds) for use in uses for part in use.occurrence.parts if part.binds)
    for entry, key in keys:
        is_offered = len(key.path) > 1 and key.is_editable and not key.is_local and not key.is_anonymous
        readers = [read for read in flows.reads_of(resolver, key) if read.file is not entry.file] if is_offered else []
        if readers:
            command = f"migrate {resolver.describe(key)} {resolver.describe(ends.new.child(ends.name))}"
            return f"{readers[0].where} reads it from the object at {entry.where}. To repoint such reads: {command}"
    return ""


def first_steps(ends: Ends) -> list[str]:
    """The commands that move what it needs of its module, each after what that needs in turn."""
    resolver, editor = ends.resolver, editor_for(ends.resolver)
    if ends.old in reachable([ends.new], partial(loaded_by, resolver)):
        return []  # the new module loads the old one in any case
    seen = {ends.rule.target.name}

    def steps(needed: Symbol) -> Iterator[str]:
        for binding in (own for own in resolver.bindings(needed) if not is_alias(own)):
            leaves = (node for node in descendants(editor.GRAMMAR.statement_of(binding.node)) if not node.child_count)
            for read in (resolver.occurrence_at(binding.file, leaf).variable for leaf in leaves):
                if read and read.name not in seen and _is_defined_in(resolver, read, ends.old):
                    seen.add(read.name)
                    yield from steps(read)
                    yield _command(ends, read.name)

    return [step for symbol in sorted(ends.rule.target.symbols) for step in steps(symbol)]


def _is_defined_in(resolver: Resolver, symbol: Symbol, module: Symbol) -> bool:
    bindings = resolver.bindings(symbol) if symbol.whole_module == module and not symbol.is_nested else []
    runs = not all(map(mover_for(resolver).is_for_types, bindings))
    return runs and not any(map(editor_for(resolver).import_entry, bindings))


def _only_for(resolver: Resolver, passage: Passage) -> Iterator[str]:
    source, import_entry = passage.source, editor_for(resolver).import_entry
    for word in words_in(passage):
        symbol = resolver.language.lookup(source, source.root, word)
        bindings = resolver.bindings(symbol) if is_private(resolver, symbol) else []
        if not bindings or any(
            own.file is not source or import_entry(own) or passage.has(own.node) for own in bindings
        ):
            continue
        reads = [read for read in resolver.occurrences(source, word) if read.variable == symbol]
        is_alone = all(passage.holds(*read.position) and read.role is not Role.LISTING for read in reads)
        if reads and is_alone:
            yield word
