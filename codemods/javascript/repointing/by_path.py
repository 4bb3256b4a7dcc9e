"""OLD is a file or a folder, which is still there or has been moved."""

from __future__ import annotations

import posixpath
import re

from codemods.fix import Unfixable
from codemods.javascript.repointing.written import Repointing, Written
from discover.javascript import modules
from discover.javascript.files import parse_file
from discover.javascript.imports import loads_of
from discover.javascript.moves import Move, files_below
from discover.javascript.resolution.files import file_at, folder_entry
from discover.javascript.resolution.manifests import manifests_above, nearest_manifest
from discover.javascript.resolution.maps import export_key
from discover.javascript.resolution.paths import (
    CODE,
    DECLARATION_FILES,
    below,
    ending_of,
    is_relative,
    join,
    relative_specifier,
    split_package,
    without_ending,
)
from discover.javascript.stale_paths import rebuilt, rebundled
from discover.model.occurrences import Cause, Doubt, Occurrence
from discover.resolve.resolver import Resolver
from discover.symbols import Origin, Symbol
from discover.syntax.parsed_file import ParsedFile


def of_file(resolver: Resolver, written: Written, move: Move, new: str | None) -> Repointing | None:
    origin = move.origins.get(written.file.path, written.file.path)
    was = modules.locate(move.earlier, written.text, origin, written.load.manner)
    if was.is_missing and _may_be_alias_of(written, move):
        reason = f"it leads to no file, and may be an alias for {move.old}"
        return Repointing(
            written.use(was)._replace(doubt=Doubt(Cause.MODULE, reason, is_shared=True)), Unfixable(reason)
        )
    if written.load.is_computed or not was.is_readable:
        return _to_unlisted_file(written, origin) or _without_a_file(written, move, origin)
    if was.module in move.destinations and resolver.project.has(was.module):
        return _switched(resolver, written, move, was.module, new)
    target = move.destinations.get(was.module, was.module)
    if not _is_broken(written, origin, was.module, target) or _is_up_to_manifest(written, was.module, target):
        return None
    use = written.use(Symbol(written.text, origin=Origin.MISSING))
    meant = join(posixpath.dirname(origin), written.text)
    if is_relative(written.text) and (built := rebuilt(resolver.project, move, meant)):
        return Repointing(use, relative_specifier(written.file.path, built))
    is_there = file_at(move.earlier, meant, is_typed=True) or folder_entry(move.earlier, meant, is_typed=True)
    if is_relative(written.text) and not is_there and target is not None:
        return _to_build(written, use, move, meant)
    if target is not None:
        return Repointing(use, written.respelled(target))
    return Repointing(use, _without_counterpart(written, move, was.module, new))


def _is_up_to_manifest(written: Written, was: str, target: str | None) -> bool:
    """`kit/config` is a name in the package's `exports`, which say where it leads after the move too."""
    project = written.file.project
    manifest = nearest_manifest(project, was)
    if manifest is None or target is None or nearest_manifest(project, target) != manifest:
        return False
    name, subpath = split_package(written.text)
    return name == manifest.name and export_key(subpath) in (manifest.exports or ())


def _to_build(written: Written, use: Occurrence, move: Move, meant: str) -> Repointing | None:
    """`./dist/auth.js` stays an import of the build, whose name only the bundler's settings tell."""
    if move.new and (rest := below(move.old, meant)) is not None:
        return Repointing(use, relative_specifier(written.file.path, join(move.new, rest)))
    manifest = nearest_manifest(written.file.project, meant)
    if manifest and (bundled := rebundled(move, manifest.folder, below(manifest.folder, meant) or "")):
        doubt = Doubt(Cause.MODULE, f"it loads a build, which may or may not follow {move.old}")
        return Repointing(use._replace(doubt=doubt), relative_specifier(written.file.path, bundled))
    return Repointing(use, relative_specifier(written.file.path, meant)) if written.file.path in move.origins else None


def _switched(resolver: Resolver, written: Written, move: Move, old_file: str, new: str | None) -> Repointing | None:
    if written.file.path in move.destinations:
        return None  # OLD's own files keep each other
    use, target = written.use(written.leads_to), move.destinations[old_file]
    if target is None:
        return Repointing(use, _without_counterpart(written, move, old_file, new))
    if new and old_file == move.entry and written.can_spell(new):
        return Repointing(use, new)
    return Repointing(use, written.switched(resolver, target))


def _without_counterpart(written: Written, move: Move, old_file: str, new: str | None) -> str | Unfixable:
    if new is None or (old_file == move.entry and written.can_spell(new)):
        return new or ""
    as_folder = f". To move the files to a folder of that name, write ./{new}:" if new.isidentifier() else ""
    return Unfixable(f"it loads {old_file}, and {new} has no such file{as_folder}")


def _to_unlisted_file(written: Written, origin: str) -> Repointing | None:
    """A moved file's import of what another `git mv` has moved too, or of a generated file that git ignores."""
    file, repository = written.file, written.file.project.repository
    is_lost = written.leads_to.is_missing and is_relative(written.text) and not written.load.is_computed
    if origin == file.path or not is_lost:
        return None
    meant, reached = (join(posixpath.dirname(path), written.text) for path in (origin, file.path))
    use = written.use(written.leads_to)
    names = (without_ending(meant), f"{meant}/index")
    if target := next((new for old, new in repository.renamed.items() if without_ending(old) in names), None):
        return Repointing(use, written.respelled(target))
    is_meant_there, is_reached_there = (
        any(repository.has(stem + ending) for stem in (path, without_ending(path)) for ending in ("", *CODE))
        for path in (meant, reached)
    )
    if not is_meant_there or is_reached_there:
        return None
    return Repointing(use, relative_specifier(written.file.path, meant))


def _without_a_file(written: Written, move: Move, origin: str) -> Repointing | None:
    """``require(`./checks/${name}`)``, or an import of a file that neither folder has."""
    fixed = written.text.partition("${")[0].partition("*")[0]
    if not is_relative(fixed) or (written.leads_to.is_readable and not written.load.is_computed):
        return None
    meant = join(posixpath.dirname(origin), fixed)
    reached = join(posixpath.dirname(written.file.path), fixed)
    is_into_old = below(without_ending(move.old), meant) is not None
    if meant == reached:
        is_use = (is_into_old or _may_pick(written, move, meant)) and origin not in move.destinations
    else:  # the importer has moved. What moved along with it is still in reach, and so is what has been mended.
        is_reached = any(path.startswith(reached) for path in written.file.project.files)
        is_use = written.load.is_computed and not (is_into_old or is_reached)
    if not is_use:
        return None
    if written.load.is_computed and (mended := _with_moved_folder(written, move, origin, fixed)):
        return mended
    reason = "its path is computed" if written.load.is_computed else f"there is no file for {meant}"
    return Repointing(written.use(Symbol(meant, origin=Origin.MISSING)), Unfixable(reason))


def _with_moved_folder(written: Written, move: Move, origin: str, fixed: str) -> Repointing | None:
    """The folder that a computed path starts with can be mended. Not so in a glob, whose paths are keys too."""
    project, start = written.file.project, written.load.written.span[0]
    is_folder = bool(files_below(move.earlier, join(posixpath.dirname(origin), fixed)))
    head = fixed.rstrip("/") if is_folder else posixpath.dirname(fixed)
    folder = join(posixpath.dirname(origin), head)
    if b".glob" in written.file.text[max(start - 40, 0) : start] or written.is_folded:
        return None
    rest = below(move.old, folder)
    if rest is not None and move.new and not files_below(project, move.old):
        folder = join(move.new, rest)
    elif rest is not None or below(folder, move.old) is not None:
        return None  # some of its files may have gone, and others not
    if not files_below(project, folder):
        return None
    return Repointing(
        written.use(Symbol(folder, origin=Origin.MISSING), start_only=head),
        relative_specifier(written.file.path, folder),
    )


def _may_be_alias_of(written: Written, move: Move) -> bool:
    """`@core/auth`, where only a run of the bundler's config would tell what `@core` is."""
    if is_relative(written.text) or written.leads_to.is_readable:
        return False
    roots = (manifest.folder for manifest in manifests_above(move.earlier, written.file.path))
    others = (file_at(move.earlier, join(root, written.text), is_typed=False) for root in roots)
    if "/" in written.text and any(other and other not in move.destinations for other in others):
        return False  # from its package's root, it is the whole path of another file
    word = posixpath.basename(without_ending(move.old))
    _, found, rest = f"/{without_ending(written.text)}/".rpartition(f"/{word}/")
    inside = (f"{without_ending(origin)}/" for origin in move.destinations)
    return bool(found) and (not rest or any(origin.startswith(f"{move.old}/{rest}") for origin in inside))


def _may_pick(written: Written, move: Move, start: str) -> bool:
    """``require(`./lib/${name}`)`` in a file that has the string "auth"."""
    old = without_ending(move.old)
    name = re.escape(posixpath.basename(old).encode())
    is_named = re.search(rb"""["'`]%s(?:\.\w+)?["'`]""" % name, written.file.text) is not None
    return written.load.is_computed and old.startswith(start) and is_named


def _is_broken(written: Written, origin: str, was: str, target: str | None) -> bool:
    """Whether `git mv` has changed what the import leads to, and nobody has mended it since."""
    now = written.leads_to
    if not now.is_readable or (now.module.endswith(DECLARATION_FILES) and not was.endswith(DECLARATION_FILES)):
        return True
    if now.module != target:
        return bool(written.file.project.moves) or _is_as_committed(written.file, origin, was)
    if _is_roundabout(written.text, written.file.path) and not _is_roundabout(written.text, origin):
        return True
    # It leads to the right file here, but Node adds no `.cjs`, and finds no src/auth.js for `../lib/auth`.
    path = without_ending(join(posixpath.dirname(written.file.path), written.text))
    is_exact = path in (without_ending(target), posixpath.dirname(target)) and ending_of(was) == ending_of(target)
    return is_relative(written.text) and was != target and not is_exact


def _is_roundabout(specifier: str, importer: str) -> bool:
    """`../utils/dedent`, in a file that has come to utils/ itself."""
    folder = posixpath.dirname(importer)
    return specifier.count("../") > f"{posixpath.relpath(join(folder, specifier) or '.', folder or '.')}/".count("../")


def _is_as_committed(file: ParsedFile, origin: str, was: str) -> bool:
    """`./config` may lead to a file from the new folder too. Then only git knows which of the two is meant."""
    repository = file.project.repository
    committed = repository.committed(origin)
    if committed is None or repository.committed(was) is None:
        return False
    return _specifiers(parse_file(committed, file.project)) == _specifiers(file)


def _specifiers(file: ParsedFile) -> list[str]:
    return [load.written.specifier for load in loads_of(file)]
