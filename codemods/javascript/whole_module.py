"""Pointing the imports of a package, a file or a folder at another, and mending those that `git mv` has broken."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence

from codemods.edits.edit import splice
from codemods.fix import Fix, Unfixable
from codemods.javascript.default_names import following
from codemods.javascript.repointing import stub_keys
from codemods.javascript.repointing.by_name import of_package
from codemods.javascript.repointing.by_path import of_file
from codemods.javascript.repointing.written import Repointing, Written, specifiers_in
from codemods.javascript.taken_names import require_names
from discover.graphs import grouped, unique
from discover.javascript import modules
from discover.javascript.loads import is_real
from discover.javascript.moves import Move, move_for
from discover.javascript.resolution.paths import is_relative
from discover.javascript.resolution.words import module_words
from discover.javascript.stale_paths import stale_paths_after
from discover.memo import memoized
from discover.model.findings import StalePath
from discover.model.occurrences import Occurrence
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.project import Project
from discover.workspace.source import Position, Source


def module_uses(resolver: Resolver, old: str, new: str | None) -> Iterator[Occurrence]:
    return (repointing.use for repointing in _repointings(resolver, old, new).values())


def repoint_module(resolver: Resolver, uses: Sequence[Occurrence], old: str, new: str) -> Fix:
    edits = []
    for use in uses:
        specifier = _repointings(resolver, old, new)[use.position].specifier
        if isinstance(specifier, Unfixable):
            raise specifier
        require_names(resolver, use, specifier)
        edits += [splice(use.file, use.start, use.end, specifier), *following(resolver, use, specifier)]
    return Fix(tuple(edits))


@memoized
def stale_paths(resolver: Resolver, old: str, new: str) -> Sequence[StalePath]:
    move = move_for(resolver.project, old, new) if modules.files_named(resolver.project, old) else None
    return list(stale_paths_after(resolver.snapshot, move)) if move else []


@memoized
def _repointings(resolver: Resolver, old: str, new: str | None) -> dict[Position, Repointing]:
    if not modules.files_named(resolver.project, old):
        return {}  # a Python file
    move = move_for(resolver.project, old, new)
    mended = _with_mended_paths(resolver, old, new) if new else resolver.project
    repointings: dict[Position, Repointing] = {}
    for file in _likely_importers(resolver, old, move):
        stubs = stub_keys.after_move(resolver, file, move) if move and move.origins else ()
        repointings |= {stub.use.position: stub for stub in stubs}
        for written in (
            *(() if move and move.origins else stub_keys.as_own_paths(file)),
            *specifiers_in(resolver, file),
        ):
            if not written.leads_to.is_readable and _is_alias_in(mended, written):
                continue
            repointing = of_file(resolver, written, move, new) if move else None
            repointing = repointing or of_package(resolver, written, old, new)
            if (
                repointing
                and repointing.specifier != repointing.use.word
                and (written.is_folded or is_real(file, written.load))
            ):
                repointings[repointing.use.position] = _unless_folded(written, repointing)
    return repointings


def _with_mended_paths(resolver: Resolver, old: str, new: str) -> Project:
    overlay = {}
    for source, paths in grouped((path.source, path) for path in stale_paths(resolver, old, new)).items():
        text = source.text
        for path in sorted(paths, key=lambda path: -path.start):
            text = text[: path.start] + (path.mended or "").encode() + text[path.end :]
        overlay[source.path] = Source(source.path, text)
    return resolver.project.changed(overlay) if overlay else resolver.project


def _is_alias_in(mended: Project, written: Written) -> bool:
    """`#auth` stays as it is, and its entry in package.json is mended."""
    return (
        not is_relative(written.text)
        and modules.locate(mended, written.text, written.file.path, written.load.manner).is_readable
    )


def _unless_folded(written: Written, repointing: Repointing) -> Repointing:
    if not written.is_folded or not repointing.specifier:
        return repointing
    return repointing._replace(specifier=Unfixable(f"its path is computed, and comes to {written.text}"))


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
