"""Paths that no import spells, and that `git mv` has left leading nowhere: `"main": "lib/auth.js"`, `fork("./job")`."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator

from discover.graphs import unique
from discover.javascript.moves import Move, files_below
from discover.javascript.resolution import files
from discover.javascript.resolution.manifests import manifest_in
from discover.javascript.resolution.paths import (
    DECLARATION_FILES,
    below,
    ending_of,
    is_relative,
    join,
    with_built_ending,
    without_ending,
)
from discover.javascript.resolution.twins import is_mock, twins_of
from discover.javascript.written_paths import JOINT, Base, Written, as_stub_key, paths_in
from discover.languages import language_of
from discover.model.findings import StalePath
from discover.regexes import regex
from discover.resolve.path_tails import if_a_path, stale_tail, stale_words, with_backslashes, without_overlaps
from discover.resolve.plain_text import may_name_paths
from discover.workspace.project import Project
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import Source

_BUILD_FOLDERS = ("build", "dist", "out")
_PATTERNS = regex(rb"""(?:IgnorePatterns|testRegex)["']?\s*:\s*(\[[^\]]*|"[^"]*"|'[^']*')""")
_SCRIPTS = regex(rb'"scripts"\s*:\s*\{(?:"(?:[^"\\]|\\.)*+"|[^}"])*+')
_GIVEN_FOLDER = rb"""\b(?:eslint|prettier|standard|xo|jshint|tslint|mocha|jest|babel|swc)\b[^"&|;]* (%b)(?=[ "])"""
_BARE_MOCHA = regex(
    rb"(?<!run )(?<!-g )(?<!install )\bmocha\b"
    rb"""(?=(?: +(?:-[rRtu]|--(?:require|reporter|timeout|ui)) +[^ "]+| +-[^ "]*+)*+ *(?:"(?!:)|[&|;]))"""
)
_STRING = regex(rb"""["']([^"'\n]+)["']""")
_FIRST_FIELD = regex(rb'\s*\{(?P<gap>\s*)(?=")')
_NAME_AND_VERSION = regex(rb'(?:"(?:name|version)"\s*:\s*"[^"]*",\s*)+')


def stale_paths_after(snapshot: Snapshot, move: Move) -> Iterator[StalePath]:
    if not move.origins:
        return
    word = posixpath.basename(without_ending(move.old))
    moved = filter(None, map(snapshot.source, move.origins))
    for source in unique([*snapshot.holding([word]), *moved]):
        if not may_name_paths(source):
            continue
        paths = (*with_backslashes(source, move.origins), *_spelled_out(snapshot, move, source, word))
        words = stale_words(source, without_ending(move.old), without_ending(move.new)) if move.new else ()
        parts = (*(words if language_of(source) else ()), *_in_patterns(source, move), *_in_mappers(source, move))
        yield from without_overlaps((*paths, *parts))
    yield from _in_scripts(snapshot, move)
    yield from _left_behind(snapshot, move)
    yield from _default_main(snapshot, move)


def _spelled_out(snapshot: Snapshot, move: Move, source: Source, word: str) -> Iterator[StalePath]:
    for written in paths_in(snapshot, move, source, word):
        readings = (_if_stale(snapshot.project, move, one) for one in (written, *as_stub_key(snapshot, written)))
        if stale := next(filter(None, readings), None) or _as_tail(snapshot.project, move, written):
            yield stale


def _in_patterns(source: Source, move: Move) -> Iterator[StalePath]:
    """`testPathIgnorePatterns: ["timerUtils"]` picks files by any part of their path."""
    old, new = (posixpath.basename(without_ending(path or "")) for path in (move.old, move.new))
    for setting in _PATTERNS.finditer(source.text):
        for pattern in _STRING.finditer(source.text, *setting.span(1)):
            text = re.sub(r"<rootDir>|[\\^$]", "", pattern[1].decode(errors="replace"))
            is_lost = any(text in f"/{origin}" and text not in f"/{path}" for path, origin in move.origins.items())
            if is_lost and (at := source.text.find(old.encode(), *pattern.span(1))) >= 0:
                mended = new if posixpath.dirname(move.old) == posixpath.dirname(move.new or "") else None
                yield StalePath(source, at, at + len(old.encode()), move.old, mended, is_sure=False)


def _in_mappers(source: Source, move: Move) -> Iterator[StalePath]:
    """`"^(ui|helpers)(.*)": "<rootDir>/src/$1$2"` leads to the folder by a group."""
    parent, name = (re.escape(part.encode()) for part in posixpath.split(without_ending(move.old)))
    target = rb"[>/]%b/\$\d" % parent.rpartition(b"/")[2] if parent else rb"<rootDir>/\$\d"
    if without_ending(move.old) != without_ending(move.new or "") and re.search(target, source.text):
        for key in re.finditer(rb"""["'][^"'\s]*[(|](%b)[|)][^"'\s]*["']\s*:""" % name, source.text):
            yield StalePath(source, *key.span(1), move.old, None, is_sure=False)


def _in_scripts(snapshot: Snapshot, move: Move) -> Iterator[StalePath]:
    """`eslint lib test` names a folder by a plain word, and a bare `mocha` looks into test/."""
    folder, name = posixpath.split(move.old)
    source = snapshot.source(join(folder, "package.json"))
    scripts = _SCRIPTS.search(source.text) if source and move.new and not ending_of(name) else None
    if source is None or scripts is None or not any(path.startswith(f"{move.old}/") for path in move.origins.values()):
        return
    for word in re.compile(_GIVEN_FOLDER % re.escape(name.encode())).finditer(source.text, *scripts.span()):
        yield StalePath(source, *word.span(1), move.old, posixpath.relpath(move.new or "", folder or "."), False)
    has_settings = any(path.startswith(join(folder, ".mocharc")) for path in snapshot.project.files)
    if name == "test" and not (has_settings or re.search(rb'"mocha"\s*:\s*\{', source.text)):
        runners = _BARE_MOCHA.finditer(source.text, *scripts.span())
        yield from (StalePath(source, *runner.span(), move.old, None, is_sure=False) for runner in runners)


def _as_tail(project: Project, move: Move, written: Written) -> StalePath | None:
    if any(_exists(project, move, join(base.after, written.path)) for base in written.bases):
        return None
    source = written.source
    is_joined = re.search(JOINT.encode(), source.text[slice(*written.span)]) is not None
    stems = {without_ending(path): without_ending(origin) for path, origin in move.origins.items() if is_joined}
    origins = {**move.origins, **stems}
    stale = stale_tail(project, move.old, origins, source, written.span, written.path, bool(language_of(source)))
    return stale and stale._replace(mended=_with_joints(written, stale.mended or ""))


def _default_main(snapshot: Snapshot, move: Move) -> Iterator[StalePath]:
    """A package that names no entry has its index.js for one, so it has to name that in its new place."""
    for path, origin in move.origins.items():
        folder, name = posixpath.split(origin)
        manifest = manifest_in(snapshot.project, folder) if name == "index.js" else None
        if manifest is None or manifest.fields.keys() & {"main", "exports"} or snapshot.project.has(origin):
            continue
        source = snapshot.source(join(folder, "package.json"))
        if source and manifest.name and (first := _FIRST_FIELD.match(source.text)):
            entry = f'"main": "{posixpath.relpath(path, folder or ".")}",{first["gap"].decode()}'
            after_name = _NAME_AND_VERSION.match(source.text, first.end())
            at = (after_name or first).end()
            yield StalePath(source, at, at, origin, entry, is_sure=True)


def _left_behind(snapshot: Snapshot, move: Move) -> Iterator[StalePath]:
    """A manual mock or a declaration file belongs to its module by where it lies."""
    for path, origin in move.origins.items():
        for twin in twins_of(move.earlier, origin):
            source = snapshot.source(twin) if snapshot.project.has(twin) else None
            is_alone = twins_of(snapshot.project, twin) == [twin] and twins_of(snapshot.project, path) == [path]
            if source and is_alone and (is_mock(twin) or twin.endswith(DECLARATION_FILES)):
                yield StalePath(source, 0, 0, origin, None, is_sure=False)


def _if_stale(project: Project, move: Move, written: Written) -> StalePath | None:
    is_there = any(_exists(project, move, join(base.after, written.path)) for base in written.bases)
    was_there = any(_exists(project, move, join(base.before, written.path)) for base in written.bases[:1])
    if is_there and not (written.is_untouched and was_there):
        return None
    for base in written.bases:
        meant = join(base.before, written.path)
        target = _moved(move, meant) or rebuilt(project, move, meant)
        if target is None and base.before != base.after and (written.is_untouched or _exists(project, move, meant)):
            target = meant
        if target == join(base.after, written.path):
            return None
        if target is not None:
            text = _respelled(written, posixpath.relpath(target or ".", base.after or "."))
            stale = StalePath(written.source, *written.span, meant, text, written.is_sure)
            is_inside = below(move.old, meant) is not None and not is_relative(written.path)
            return if_a_path(stale, meant, move.origins) if is_inside else stale
        if target := _bundled(move, written, base) or _in_build_folder(move, written, base):
            return StalePath(written.source, *written.span, meant, _respelled(written, target), is_sure=False)
    return None


def _exists(project: Project, move: Move, path: str) -> bool:
    """Of OLD, ignored files may be left, such as a package's node_modules."""
    if rebuilt(project, move, path):
        return False  # only an earlier build has left it there
    if files.file_at(project, path, is_typed=False) in (path, path + ".js", path + ".ts", path + ".json"):
        return True
    if path in project.repository.listing.files:
        return project.has(path)
    is_on_disk = below(move.old, path) is None and os.path.lexists(project.repository.absolute(path))
    return is_on_disk or bool(files_below(project, path))


def _moved(move: Move, path: str) -> str | None:
    """Where it is now, spelled with the kind of ending that it had."""
    file = files.file_at(move.earlier, path, is_typed=False)
    destination = move.destinations.get(file or "")
    if file and destination in move.origins:
        if path == file:
            return destination
        return with_built_ending(destination) if ending_of(path) else without_ending(destination)
    rest = below(move.old, path)
    is_folder = move.new is not None and move.new not in move.origins
    return join(move.new or "", rest) if rest is not None and is_folder and file is None else None


def rebuilt(project: Project, move: Move, built: str) -> str | None:
    """Where the compiler is going to put what it has so far put there."""
    return _rebuilt(move, built, files.configured_sources(project, built))


def _rebuilt(move: Move, built: str, sources: list[str]) -> str | None:
    """dist/auth.js becomes dist/security.js, once src/auth.ts is src/security.ts."""
    stem = without_ending(built)
    for source in sources:
        tail = posixpath.commonpath([stem[::-1], source[::-1]])[::-1]  # the end that the two share
        moved = _moved(move, source)
        rest = below(source.removesuffix(tail).rstrip("/"), moved) if moved and tail else None
        if rest is not None:
            return join(stem.removesuffix(tail), rest + ending_of(built))
    return None


def _bundled(move: Move, written: Written, base: Base) -> str | None:
    """A bundler names its outputs as it is told to, so this is only a guess."""
    if posixpath.basename(written.source.path) != "package.json" or not ending_of(written.path):
        return None
    target = rebundled(move, base.before, join(written.path))
    return target and posixpath.relpath(target, base.after or ".")


def _in_build_folder(move: Move, written: Written, base: Base) -> str | None:
    """`cp -r build/parser dist`, in a script that tells the compiler where to put its output."""
    folder, _, rest = posixpath.normpath(written.path).partition("/")
    is_output = folder in _BUILD_FOLDERS and language_of(written.source) is None
    moved = _moved(move, join(base.before, rest)) if is_output and rest else None
    return moved and join(folder, posixpath.relpath(moved, base.after or "."))


def rebundled(move: Move, package: str, output: str) -> str | None:
    """Where that file of the package is going to be, if its bundler names the outputs after their sources."""
    sources = files.conventional_sources(package, output)
    has_followed = any(without_ending(path) in sources for path in move.origins)
    return None if has_followed else _rebuilt(move, join(package, output), sources)


def _respelled(written: Written, path: str) -> str:
    if is_relative(written.path) and not is_relative(path) and written.source.text[written.span[0] - 1] != ord("/"):
        path = f"./{path}"
    if written.path.endswith("/"):
        path += "/"
    return _with_joints(written, path)


def _with_joints(written: Written, path: str) -> str:
    joint = re.search(JOINT, written.source.text[slice(*written.span)].decode())
    return path.replace("/", joint[0]) if joint else path
