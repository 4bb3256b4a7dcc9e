"""Removing statements, and finding the imports that nothing reads any more."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from tree_sitter import Node

from codemods.edits import layout
from codemods.fix import Edit
from codemods.python.entries import import_entry, is_re_export
from discover.graphs import unique
from discover.model.bindings import Binding
from discover.model.occurrences import Occurrence
from discover.python import grammar
from discover.regexes import regex
from discover.resolve import name_sources
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import items
from discover.syntax.parsed_file import ParsedFile

_EXCUSE = regex(rb"#.*(?:noqa(?!:)|F401|unused-import)")
_EXCUSES_ALL = regex(rb"(?m)^# *(?:flake8|ruff): *noqa(?!:)|^# *(?:flake8|ruff):.*F401")
_PATH = regex(rb"[\w.]*")


def remove_statements(file: ParsedFile, statements: Sequence[Node]) -> list[Edit]:
    """A block that would be left empty gets a `pass`."""

    def filler(statement: Node) -> str:
        is_first = statement == items(statement.parent)[0]
        return "pass" if is_first and empties_block(statement, statements) else ""

    return [layout.remove_statement(file, statement, filler(statement)) for statement in statements]


def empties_block(statement: Node, removed: Collection[Node]) -> bool:
    block = grammar.parent_of(statement)
    return block.type == "block" and all(sibling in removed for sibling in items(block))


def unused_imports(resolver: Resolver, file: ParsedFile, paths: Collection[str]) -> list[tuple[ParsedFile, Node]]:
    heads = sorted(filter(str.isidentifier, {path.partition(".")[0] for path in paths}))
    occurrences = (occurrence for head in heads for occurrence in resolver.occurrences(file, head))
    symbols = unique(occurrence.binds for occurrence in occurrences if occurrence.binds)
    return [entry for symbol in symbols for entry in _unused_entries(resolver, file, symbol, paths)]


def _unused_entries(
    resolver: Resolver, file: ParsedFile, symbol: Symbol, paths: Collection[str]
) -> Iterator[tuple[ParsedFile, Node]]:
    bindings = [binding for binding in resolver.bindings(symbol) if binding.file.path == file.path]
    entries = [(binding.file, entry) for binding in bindings if (entry := _removable_entry(binding))]
    if not entries or len(entries) < len(bindings):
        return
    readers = [use for use in resolver.occurrences(file, symbol.name) if symbol in resolver.symbols(use.reads)]
    if not readers and readers_from_afar(resolver, file, symbol):
        return
    # `import app.auth` and `import app.db` both bind `app`, and each serves only the paths that begin with it.
    dotted = {entry: host.spelling(entry) for host, entry in entries if _is_dotted(entry)}
    for host, entry in entries:
        own = dotted.get(entry)
        others = [module for other, module in dotted.items() if other != entry]
        is_released = own is None or any(_begins_with(path, own) for path in paths)
        if is_released and all(_is_served_by(reader, others, own) for reader in readers):
            yield host, entry


def _removable_entry(binding: Binding) -> Node | None:
    """None for an import that is there for other modules, or for its side effects."""
    file, entry = binding.file, import_entry(binding)
    if entry is None or is_re_export(file, entry):
        return None
    is_excused = _EXCUSE.search(file.text, entry.start_byte, layout.next_line(file, entry.end_byte))
    is_offered = file.path.endswith("__init__.py") and _EXCUSES_ALL.search(file.text)
    return None if is_excused or is_offered else entry


def _is_dotted(entry: Node) -> bool:
    return entry.type == "dotted_name" and entry.named_child_count > 1


def _begins_with(path: str, module: str) -> bool:
    return f"{path}.".startswith(f"{module}.")


def _is_served_by(reader: Occurrence, others: list[str], own: str | None) -> bool:
    written = _PATH.match(reader.file.text, reader.start)
    path = written[0].decode() if written else ""
    needs_own = own is not None and _begins_with(path, own)
    return not needs_own and any(_begins_with(path, other) for other in others)


def readers_from_afar(resolver: Resolver, file: ParsedFile, symbol: Symbol) -> list[Occurrence]:
    """Where another module imports or patches the name here."""
    if symbol.is_local:
        return []
    others = (other for other in name_sources.reading(resolver, [file.module], symbol.name) if other is not file)
    occurrences = (occurrence for other in others for occurrence in resolver.occurrences(other, symbol.name))
    return [occurrence for occurrence in occurrences if resolver.reaches(occurrence.reads, {symbol})]
