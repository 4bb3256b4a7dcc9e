"""Paths that no import spells, and that `git mv` has left leading nowhere: `"main": "lib/auth.js"`, `fork("./job")`."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from discover.graphs import unique
from discover.javascript.loads import real_loads
from discover.javascript.moves import Move, files_below
from discover.javascript.resolution import files
from discover.javascript.resolution.globs import covers
from discover.javascript.resolution.manifests import manifest_in, nearest_manifest
from discover.javascript.resolution.paths import (
    COMPONENTS,
    DECLARATION_FILES,
    below,
    ending_of,
    is_relative,
    join,
    with_built_ending,
    without_ending,
)
from discover.javascript.resolution.twins import is_mock, twins_of
from discover.languages import language_of, parsed_file
from discover.model.findings import StalePath
from discover.regexes import regex
from discover.resolve.path_tails import stale_tail, stale_words
from discover.resolve.plain_text import is_commented, is_prose, names_a_rule
from discover.workspace.generated import why_generated
from discover.workspace.project import Project
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import Source

_JOINT = r"""["'`]\s*,\s*["'`]"""  # between the parts in `path.join(__dirname, "lib", "auth")`
_PATH = regex(
    rf"""(?x)
    (?: (?P<beside> (?:__dirname|import\.meta\.dirname) \s* , \s* ["'`] )
      | (?P<joined> \b(?:\w+\.)?(?:join|resolve)\( \s* (?!__dirname|import\.meta) [\w$.]+ (?:\(\))? \s* , \s* ["'`]
          (?= [\w@./-]+ {_JOINT} ) ) )
    /? (?P<parts> [\w@./-]+ (?:{_JOINT}[\w@./-]+)* )
  | (?: (?P<own> (?:__dirname|import\.meta\.dirname) (?:\s*\+\s*["'`]|\}}) / | \$\{{configDir\}}/ )
      | (?P<root> <rootDir>/ | \b(?:src|href)=["']/ )
      | (?P<variable> \$ (?! \{{(?:__dirname|import\.meta|configDir) )
          (?: \w+ | \{{\{{? [\w. ]+ \}}\}}? | \( \w+ \) ) ["']? / )
      | (?P<tail> (?:[*)}}]|\+\s*["'`]) / )
      | \b(?:file|link|portal|workspace): | (?<![\w@./:$}}>#~-]) )
    (?P<path> [\w@.][\w@./-]* )
    """.encode()
)
_PATH_SETTING = regex(
    rb""""(?:files|include|exclude|rootDirs?|baseUrl|workspaces|roots|main|path)"\s*:\s*(?:\[[^\]]*)?"$"""
)
_IMPORT_BEFORE = regex(rb"""\b(?:from|import|require)[\s(]*["']$""")
_SET_BEFORE = regex(rb"""(?:\w+\s*[=:]|console\.\w+\()\s*["'`]$""")
_NAMES_A_PATH = regex(rb"(?i)dir|path|file|folder|root|entry|module|main|src|plugin|load")
_USES_PATHS = regex(rb"""["'](?:node:)?(?:fs|path|child_process)\b|\b(?:require|import)\((?!\s*["'][^"']*["']\s*\))""")
_KEY_END = regex(rb'[^"\s]*"\s*:')
_STUB_KEY_END = regex(rb"""["']\s*:""")
_WHOLE_STRING = regex(rb"""(?:(?<=["'`])|(?<=["'`]!))([^"'`\s]+)["'`]""")
_TOOL_SETTINGS = regex(
    r"(?i)(?:^|/)(?:[\w.-]*[.-]conf(?:ig)?(?:\.[\w-]+)*|\.[\w-]+rc|(?:gulp|grunt|jake)file[\w.]*|wallaby)\.[cm]?[jt]s$"
)
_FIRST_FIELD = regex(rb'\s*\{(?P<gap>\s*)(?=")')
_NAME_AND_VERSION = regex(rb'(?:"(?:name|version)"\s*:\s*"[^"]*",\s*)+')
_ROOT_VARIABLE = regex(rb"TRAVIS_BUILD_DIR|GITHUB_WORKSPACE|CI_PROJECT_DIR|github\.workspace|workspace(?:Folder|Root)")
_KNOWN_LOADER = regex(rb"\b(?:proxyquire|esmock)[.(]")  # their keys are repointed with the imports
_TAKES_IMPORTS = regex(rb"""\$imports\b[^{}]*\}\s*from\s*["'](\.[^"']*)""")
_MOCKS_IMPORTS = regex(rb"\$imports\.\$(?:mock|restore)\(\s*\{[^;]*\Z")


class Base(NamedTuple):
    """The folder at which a path starts, before and after the move."""

    before: str
    after: str


class Written(NamedTuple):
    source: Source
    span: tuple[int, int]
    path: str
    bases: list[Base]
    is_sure: bool  # it can only be a path, where `"auth/login"` in code may be an action's name
    is_untouched: bool = False  # nobody has mended it since its own file was moved


def stale_paths_after(snapshot: Snapshot, move: Move) -> Iterator[StalePath]:
    if not move.origins:
        return
    word = posixpath.basename(without_ending(move.old))
    moved = filter(None, map(snapshot.source, move.origins))
    for source in unique([*snapshot.holding([word]), *moved]):
        if source.problem or is_prose(source) or why_generated(source) or b"\0" in source.text[:8000]:
            continue
        for written in _paths_in(snapshot, move, source, word):
            readings = (_if_stale(snapshot.project, move, one) for one in (written, *_as_stub_key(snapshot, written)))
            if stale := next(filter(None, readings), None) or _as_tail(snapshot.project, move, written):
                yield stale
        if move.new and language_of(source):
            yield from stale_words(source, without_ending(move.old), without_ending(move.new))
    yield from _left_behind(snapshot, move)
    yield from _default_main(snapshot, move)


def _as_tail(project: Project, move: Move, written: Written) -> StalePath | None:
    if any(_exists(project, move, join(base.after, written.path)) for base in written.bases):
        return None
    source = written.source
    is_joined = re.search(_JOINT.encode(), source.text[slice(*written.span)]) is not None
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


def _as_stub_key(snapshot: Snapshot, written: Written) -> Iterator[Written]:
    """In `load("../lib/views", { "./auth": fake })` the key is a specifier as the file that is loaded has it."""
    source = written.source
    is_key = is_relative(written.path) and _STUB_KEY_END.match(source.text, written.span[1])
    if not is_key or source.path.endswith(".json") or _KNOWN_LOADER.search(source.text):
        return
    importers = snapshot.holding([f'"{written.path}"', f"'{written.path}'"])
    subjects = [importer for importer in importers if _lends_imports(snapshot, importer, source)]
    is_sure = len(subjects) == 1 and _MOCKS_IMPORTS.search(source.text, 0, written.span[0]) is not None
    for importer in subjects if is_sure else importers:
        folder, name = posixpath.split(without_ending(importer.path))
        if importer.path != source.path and (name == "index" or name.encode() in source.text):
            yield written._replace(bases=[Base(folder, folder)], is_sure=is_sure)


def _lends_imports(snapshot: Snapshot, subject: Source, test: Source) -> bool:
    """With babel-plugin-mockable-imports, a test takes `$imports` from the file whose imports it replaces."""
    paths = (join(posixpath.dirname(test.path), match[1].decode()) for match in _TAKES_IMPORTS.finditer(test.text))
    return any(files.file_at(snapshot.project, path, is_typed=False) == subject.path for path in paths)


def _left_behind(snapshot: Snapshot, move: Move) -> Iterator[StalePath]:
    """A manual mock or a declaration file belongs to its module by where it lies."""
    for path, origin in move.origins.items():
        for twin in twins_of(move.earlier, origin):
            source = snapshot.source(twin) if snapshot.project.has(twin) else None
            is_alone = twins_of(snapshot.project, twin) == [twin] and twins_of(snapshot.project, path) == [path]
            if source and is_alone and (is_mock(twin) or twin.endswith(DECLARATION_FILES)):
                yield StalePath(source, 0, 0, origin, None, is_sure=False)


def _paths_in(snapshot: Snapshot, move: Move, source: Source, word: str) -> Iterator[Written]:
    origin = move.origins.get(source.path, source.path)
    own = Base(posixpath.dirname(origin), posixpath.dirname(source.path))
    manifest = nearest_manifest(snapshot.project, source.path)
    roots = [Base(folder, folder) for folder in unique([manifest.folder if manifest else "", ""])]
    is_code = language_of(source) is not None and not source.path.endswith(COMPONENTS)
    for match in _PATH.finditer(source.text):
        span = match.span("parts" if match["parts"] else "path")
        path = re.sub(_JOINT, "/", source.text[slice(*span)].decode())
        is_beside = bool(match["beside"] or match["own"])
        may_have_moved = own.before != own.after and (is_beside or (is_relative(path) and not is_code))
        if not (word in path or may_have_moved) or not _is_read_by_a_program(snapshot, source, span[0]):
            continue
        if source.path.endswith(".json") and _KEY_END.match(source.text, span[1]):
            # A key of `exports` or `paths` is a name for others to use. One of `browser` is a file.
            yield from [Written(source, span, path, [own], is_sure=False)] if ending_of(path) else ()
        elif is_beside:
            yield Written(
                source, span, path, [own], True, may_have_moved and _is_as_committed(snapshot, source, origin)
            )
        elif match["joined"]:
            yield Written(source, span, path, roots, is_sure=False)
        elif match["tail"]:
            yield Written(source, span, path, [], is_sure=False)
        elif match["variable"]:
            is_sure = not is_code and _ROOT_VARIABLE.search(match["variable"]) is not None
            yield from [Written(source, span, path, [*roots, own], is_sure)] if ending_of(path) or not is_code else ()
        elif is_code and not match["root"] and _is_label(source, path, span[0]):
            continue
        elif match["root"] or is_relative(path):
            yield Written(source, span, path, [own, *roots], is_sure=True)
        elif source.path.endswith(COMPONENTS):
            continue
        elif (
            "/" in path
            or _is_file_name(move, path)
            or _PATH_SETTING.search(source.text[max(span[0] - 500, 0) : span[0]])
        ):
            is_sure = not is_code or _selects_files(move, source, span[0], roots[0].before)
            yield Written(source, span, path, roots if is_code else [own, *roots], is_sure)


def _is_file_name(move: Move, word: str) -> bool:
    return bool(ending_of(word)) or ("." in word and word == posixpath.basename(move.old))


def _selects_files(move: Move, source: Source, start: int, root: str) -> bool:
    """`"src/**/*.js"` or `"src/setup.js"`, in the settings of a tool. `"auth/*"` may be a route even there."""
    string = _WHOLE_STRING.match(source.text, start)
    if string is None or not _TOOL_SETTINGS.search(source.path) or not re.search(rb"\*\*|\.[\w{]", string[1]):
        return False
    pattern = join(root, string[1].decode(errors="replace"))
    return bool(re.search(r"\*\.[\w{]", pattern)) or any(covers([pattern], origin) for origin in move.origins.values())


def _is_label(source: Source, path: str, start: int) -> bool:
    """`title = "./checks"`, in a file that neither opens nor loads anything by a path, and sets up no tool."""
    setting = _SET_BEFORE.search(source.text, max(start - 80, 0), start)
    if setting is None or posixpath.splitext(path)[1] or re.search(r"config|rc\.|file\.", source.path):
        return False
    return not (_NAMES_A_PATH.search(setting[0]) or _USES_PATHS.search(source.text))


def _is_as_committed(snapshot: Snapshot, source: Source, origin: str) -> bool:
    """`path.join(__dirname, "..")` leads somewhere from any folder, so only git knows whether it is still right."""

    def paths_beside(text: bytes) -> list[bytes]:
        return [match[0] for match in _PATH.finditer(text) if match["beside"] or match["own"]]

    committed = source if snapshot.project.moves else snapshot.repository.committed(origin)
    return committed is not None and paths_beside(committed.text) == paths_beside(source.text)


def _is_read_by_a_program(snapshot: Snapshot, source: Source, start: int) -> bool:
    """In code it has to be a string, and none that an import is repointed in."""
    if source.path.endswith(".mdx"):
        return _IMPORT_BEFORE.search(source.text, max(start - 20, 0), start) is not None
    file = parsed_file(snapshot, source.path) if language_of(source) == "javascript" else None
    loads = (file.file_span(*load.written.span) for load in real_loads(file) if not load.is_computed) if file else ()
    if any(first <= start < last for first, last in loads):
        return False
    if file is None or file.injection is not None:
        return not is_commented(source, start) and not names_a_rule(source, start)
    return file.at(start, start + 1).type == "string_fragment"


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
            return StalePath(written.source, *written.span, meant, text, written.is_sure)
        if target := _bundled(move, written, base):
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
    if below(move.old, path) is not None:
        return bool(files_below(project, path))
    return os.path.lexists(project.repository.absolute(path))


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
    path = join(written.path)
    target = _rebuilt(move, join(base.before, path), files.conventional_sources(base.before, path))
    return target and posixpath.relpath(target, base.after or ".")


def _respelled(written: Written, path: str) -> str:
    if is_relative(written.path) and not is_relative(path) and written.source.text[written.span[0] - 1] != ord("/"):
        path = f"./{path}"
    if written.path.endswith("/"):
        path += "/"
    return _with_joints(written, path)


def _with_joints(written: Written, path: str) -> str:
    joint = re.search(_JOINT, written.source.text[slice(*written.span)].decode())
    return path.replace("/", joint[0]) if joint else path
