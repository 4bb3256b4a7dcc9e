"""Applying a fix to a snapshot. Whether the result is any good is for the postconditions to say."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from codemods.edits.splicing import History, Overlap, Spliced, spliced
from codemods.fix import Edit, Fix, combined
from codemods.language import editor_for
from codemods.sites import is_ignored
from discover.errors import blaming
from discover.graphs import grouped, unique
from discover.languages import language_of, parsed_file
from discover.resolve.resolver import Resolver, Resolvers
from discover.symbols import is_library_path
from discover.syntax.parsed_file import ParsedFile
from discover.syntax.parser import reuse_tree
from discover.workspace.source import Position, Source


class Applied(NamedTuple):
    before: Resolvers
    after: Resolvers
    history: History
    deleted: tuple[str, ...]
    failed: dict[str, str]  # the files whose edits could not be made, and why

    @property
    def paths(self) -> list[str]:
        """The files that were edited, created or moved, by their new paths."""
        return sorted({path for edited in self.history for path in edited})

    @property
    def languages(self) -> list[str]:
        sources = [*map(self.after.snapshot.source, self.paths), *map(self.before.snapshot.source, self.deleted)]
        return sorted({language for source in sources if source and (language := language_of(source))})


def apply_fix(before: Resolvers, fix: Fix) -> Applied:
    """Which imports have lost their last reader shows only in the result, so they go in a second round."""
    applied = _round(before, fix)
    if not applied.failed and (drops := tuple(_made_unused(applied, fix))):
        applied = _joined(applied, _round(applied.after, Fix(drops=drops)))
    trimmed = sorted({file.path for file, _ in fix.drops} | {path for path, _ in fix.released})
    steps: list[Callable[[Resolvers], Fix]] = [partial(_left_empty, before, trimmed), *fix.later]
    for step in steps:
        if not applied.failed and (more := step(applied.after)).paths:
            applied = _joined(applied, apply_fix(applied.after, more))
    return applied


def _left_empty(before: Resolvers, paths: list[str], after: Resolvers) -> Fix:
    pairs = ((parsed_file(after.snapshot, path), parsed_file(before.snapshot, path)) for path in paths)
    return combined(editor_for(_resolver_for(after, now)).left_empty(now, was) for now, was in pairs if now and was)


def _joined(first: Applied, second: Applied) -> Applied:
    return Applied(first.before, second.after, first.history.then(second.history), first.deleted, second.failed)


def _round(before: Resolvers, fix: Fix) -> Applied:
    snapshot, destinations = before.snapshot, dict(fix.renamed)
    edits = grouped((edit.path, edit) for edit in (*fix.edits, *import_edits(before, fix)))
    results: dict[str, Spliced] = {}
    sources: list[Source] = []
    failed: dict[str, str] = {}

    def other(path: str) -> tuple[bytes, list[Edit]]:
        return (snapshot.source(path) or Source(path, b"")).text, edits.get(path, [])

    for path in sorted(fix.paths.difference(fix.deleted)):
        if is_library_path(path):
            failed[path] = "it is part of an installed library"
            continue
        old = snapshot.source(path) or Source(path, b"")
        new_path = destinations.get(path, path)
        try:
            result = spliced(path, old.text, edits.get(path, ()), other)
            sources.append(Source(new_path, old.encode(result.text) if path in edits else old.raw, old.problem))
            results[new_path] = result
        except Overlap:
            failed[path] = "two edits overlap"
        except UnicodeError:
            failed[path] = f"the new text cannot be written in {old.encoding}"
    after = Resolvers(snapshot.replacing(sources, deleted=(*fix.deleted, *destinations)))
    for path, result in results.items():
        _hand_on_tree(before, after, path, result)
    return Applied(before, after, History([results]), fix.deleted, failed)


def _hand_on_tree(before: Resolvers, after: Resolvers, path: str, result: Spliced) -> None:
    old, new = parsed_file(before.snapshot, result.old_path), parsed_file(after.snapshot, path)
    if old is not None and new is not None:
        own = (stretch for stretch in result.stretches if stretch.is_copy and not stretch.path)
        copies = [(copy.old_start, copy.start, copy.end - copy.start) for copy in own]
        reuse_tree(old, new, copies)


def _resolver_for(resolvers: Resolvers, file: ParsedFile) -> Resolver:
    language = language_of(file.source)
    assert language is not None
    return resolvers[language]


def import_edits(resolvers: Resolvers, fix: Fix) -> Iterator[Edit]:
    requests, drops = grouped(fix.requests), grouped(fix.drops)
    for file in unique([*requests, *drops]):
        resolver = _resolver_for(resolvers, file)
        wanted, dropped = unique(requests.get(file, ())), dict.fromkeys(drops.get(file, ()))
        yield from editor_for(resolver).import_edits(resolver, file, wanted, dropped)


def _made_unused(applied: Applied, fix: Fix) -> Iterator[tuple[ParsedFile, Node]]:
    """A doctest or a function may have an import of the same name, which nothing ever read."""
    destinations = dict(fix.renamed)
    for path, names in grouped(fix.released).items():
        unused = _unused_imports(applied.after, destinations.get(path, path), set(names))
        earlier = set(_unused_imports(applied.before, path, set(names))) if unused else set()
        yield from (entry for at, entry in unused.items() if applied.history.trace(at).position not in earlier)


def _unused_imports(resolvers: Resolvers, path: str, names: set[str]) -> dict[Position, tuple[ParsedFile, Node]]:
    file = parsed_file(resolvers.snapshot, path)
    if file is None:
        return {}
    resolver = _resolver_for(resolvers, file)
    with blaming(file.path):
        unused = editor_for(resolver).unused_imports(resolver, file, names)
    placed = {Position(path, host.span_of(entry)[0]): (host, entry) for host, entry in unused}
    return {at: entry for at, entry in placed.items() if not is_ignored(file.source, at.offset)}
