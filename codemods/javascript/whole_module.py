"""Pointing the imports of a package, a file or a folder at another, and mending those that `git mv` has broken."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence

from codemods.edits.edit import splice
from codemods.fix import Fix, Unfixable
from codemods.javascript.repointing.by_name import of_package
from codemods.javascript.repointing.by_path import of_file
from codemods.javascript.repointing.written import Repointing, specifiers_in
from discover.graphs import unique
from discover.javascript import modules
from discover.javascript.loads import is_real
from discover.javascript.moves import Move, move_for
from discover.javascript.resolution.words import module_words
from discover.memo import memoized
from discover.model.occurrences import Occurrence
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.source import Position


def module_uses(resolver: Resolver, old: str, new: str | None) -> Iterator[Occurrence]:
    return (repointing.use for repointing in _repointings(resolver, old, new).values())


def repoint_module(resolver: Resolver, uses: Sequence[Occurrence], old: str, new: str) -> Fix:
    edits = []
    for use in uses:
        specifier = _repointings(resolver, old, new)[use.position].specifier
        if isinstance(specifier, Unfixable):
            raise specifier
        edits.append(splice(use.file, use.start, use.end, specifier))
    return Fix(tuple(edits))


@memoized
def _repointings(resolver: Resolver, old: str, new: str | None) -> dict[Position, Repointing]:
    if not modules.files_named(resolver.project, old):
        return {}  # a Python file
    move = move_for(resolver.project, old, new)
    repointings = {}
    for file in _likely_importers(resolver, old, move):
        for written in specifiers_in(file):
            repointing = of_file(resolver, written, move, new) if move else None
            repointing = repointing or of_package(resolver, written, old, new)
            if repointing and repointing.specifier != repointing.use.word and is_real(file, written.load):
                repointings[repointing.use.position] = repointing
    return repointings


def _likely_importers(resolver: Resolver, old: str, move: Move | None) -> list[ParsedFile]:
    project = resolver.project
    words = {old.removeprefix("node:")}
    words.update(*(module_words(project, module) for module in modules.files_named(project, old)))
    if move is None:
        return resolver.files_holding(words)
    words.add(posixpath.basename(move.old))
    words.update(*(module_words(move.earlier, Symbol(path)) for path in move.destinations))
    moved = (resolver.file(path) for path in move.origins if modules.files_of(project, path))
    return unique([*resolver.files_holding(words), *filter(None, moved)])
