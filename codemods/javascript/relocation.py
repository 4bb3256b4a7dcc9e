"""Which files a move of a JS or TS module takes along, and what in them depends on where they are."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from codemods.fix import PlaceBound, Relocation
from codemods.javascript import dialects
from codemods.javascript.builds import why_lost_to_build
from discover.errors import Refusal
from discover.javascript import modules
from discover.javascript.loads import real_loads
from discover.javascript.moves import files_below, is_package, move_for, path_like, path_named
from discover.javascript.resolution import packages
from discover.javascript.resolution.manifests import nearest_manifest
from discover.javascript.resolution.paths import CODE, ending_of, is_relative, join, split_package, without_ending
from discover.javascript.resolution.twins import is_mock, twins_of, without_platform
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.project import Project

_OWN_PLACE = regex(rb"\b__dirname\b|\b__filename\b|\bimport\.meta\.(?:url|dirname|filename)\b")
# A literal path after it is mended like any other. The rest only define it, or ask which file was started.
_PATH_AFTER = regex(rb"""\s*,\s*["'`][\w@./-]+["'`]|\s*\+\s*["'`]/[\w@.]|\}/[\w@.]""")
_IS_HARMLESS = regex(rb"createRequire\(|process\.argv|\b(?:const|let|var) __(?:dir|file)name\b|URL\(\s*[\"']")
_ENDINGS = regex(rb"""\bextensions(?:["']?: *(?=\[)|[ =](?=[\\"'.]))(\[[^\]]*|\S+)""")
_LISTING = regex(rb"\breaddir(?:Sync)?\((?P<folder>(?:[^(),\n]|\([^()]*\))+)")
_QUOTED = regex(rb"""["']([\w./-]+)["']""")
_GOES_UP = regex(rb"""["'`/]\.\.["'`/]""")


def relocation(resolver: Resolver, old: str, new: str) -> Relocation | None:
    project = resolver.project
    move = move_for(project, old, new) if modules.files_named(project, old) else None
    source = path_named(project, old)
    if move is None or source is None or not _is_a_path(project, old, new):
        return None
    # `auth.js` is also a way to write auth.ts.
    is_free = bool(ending_of(new)) and not project.has(join(new))
    changes_ending = is_free and source == join(old) and modules.file_typed(project, new) == source
    # So is `./lib` for src/, if git ignores it as a build of that.
    is_empty = is_relative(new) and not ending_of(new) and not files_below(project, join(new))
    is_its_build = is_empty and f"{move.new}/".startswith(f"{source}/") and not join(new).startswith(source)
    if move.new is not None and not (changes_ending or is_its_build):
        return None
    destination = join(new) if source.startswith(without_ending(join(old))) else path_like(new, old, source)
    if inside := files_below(project, source):
        return Relocation(source, destination, {path: destination + path[len(source) :] for path in inside})
    return _of_file(project, source, destination)


def _is_a_path(project: Project, old: str, new: str) -> bool:
    """`src/http: axios:` is a switch to a package, installed or not."""
    if is_relative(new) or new.startswith("/"):
        return True
    top, slash, _ = old.partition("/")
    if slash and new.startswith(f"{top}/") and (project.has(old) or files_below(project, old)):
        return True  # in one folder, even if a package of the repository has that folder's name
    if is_package(project, new) or packages.is_workspace(project, split_package(new)[0]):
        return False
    if new.startswith(("@", "#", "~")) or ":" in new:
        return new.partition("/")[0] == old.partition("/")[0]  # the same alias
    if "/" in new or ending_of(new) or "/" not in old:
        return not _is_imported(project, new)
    return False


def _is_imported(project: Project, specifier: str) -> bool:
    quoted = re.compile(rb"""(?:from|import|require)[\s(]*["']%s["'/]""" % re.escape(specifier.encode()))
    sources = map(project.source, project.repository.holding([specifier], CODE))
    return any(quoted.search(source.text) for source in sources if source)


def _of_file(project: Project, source: str, destination: str) -> Relocation:
    """Its declarations, its manual mock, its snapshots and its other platforms' files belong to it by their names."""
    ending = ending_of(source) or posixpath.splitext(source)[1]
    new_ending = ending_of(destination) or ending
    stem, new_stem = source.removesuffix(ending), destination.removesuffix(new_ending)
    if new_ending != ending and (problem := dialects.why_unfit(project, source, new_stem + new_ending)):
        raise Refusal(f"{source} cannot become a {new_ending} file: {problem}. Name {new_stem}{ending}.")
    files = {source: new_stem + new_ending}
    (folder, name), (new_folder, new_name) = posixpath.split(stem), posixpath.split(new_stem)
    for twin in twins_of(project, source):
        inner = "__mocks__" if is_mock(twin) and not is_mock(source) else ""
        if twin != source and without_platform(project, twin) == join(folder, inner, name):
            files[twin] = join(new_folder, inner, new_name + posixpath.basename(twin).removeprefix(name))
    if (snapshots := _snapshots_of(source)) in files_below(project, posixpath.dirname(snapshots)):
        files[snapshots] = _snapshots_of(files[source])
    return Relocation(source, files[source], {old: new for old, new in files.items() if old == source or old != new})


def _snapshots_of(test: str) -> str:
    """Where Jest and Vitest look for them."""
    folder, name = posixpath.split(test)
    return join(folder, "__snapshots__", f"{name}.snap")


def tied_to_place(resolver: Resolver, relocation: Relocation) -> Iterator[PlaceBound]:
    project = resolver.project
    for path, destination in relocation.files.items():
        file = resolver.file(path) if path.endswith(CODE) else None
        if file and (reason := why_lost_to_build(resolver, file, relocation)):
            yield PlaceBound(file.source, 0, reason)
        if file and dialects.needs_compiler(path, destination):
            yield PlaceBound(file.source, 0, "as TypeScript, it has to be compiled and to pass the type check")
        if file is None or posixpath.dirname(path) == posixpath.dirname(destination):
            continue
        if path.endswith((".js", ".jsx")) and _changes_format(project, relocation, path):
            yield PlaceBound(file.source, 0, 'its new package has another "type" in package.json')
        if not relocation.is_folder or (relocation.changes_parent and _looks_upwards(file)):
            yield from _own_place(file)
    if relocation.changes_parent:
        yield from _listings(resolver, relocation)
    yield from _lists_of_endings(resolver, relocation)


def _lists_of_endings(resolver: Resolver, relocation: Relocation) -> Iterator[PlaceBound]:
    """`babel --extensions .tsx,.js` and webpack's `resolve.extensions` would pass over a `.ts` file."""
    old, new = (posixpath.splitext(path)[1] for path in (relocation.old, relocation.new))
    for source in resolver.snapshot.holding(["extensions"]) if old != new and old in CODE else ():
        is_above = relocation.new.startswith(posixpath.dirname(source.path))
        for listed in _ENDINGS.finditer(source.text) if is_above and source.path.endswith(("json", "js", "ts")) else ():
            endings = re.findall(r"\.\w+", listed[1].decode(errors="replace"))
            if old in endings and new not in endings:
                yield PlaceBound(source, listed.start(), f"this list of endings lacks {new}")


def _listings(resolver: Resolver, relocation: Relocation) -> Iterator[PlaceBound]:
    """Routes, models and commands are often loaded by a walk over their folder."""
    for file in resolver.files_holding(["readdir", "readdirSync"], code_only=True):
        for listing in _LISTING.finditer(file.text):
            path = "/".join(part.decode().strip("/") for part in _QUOTED.findall(listing["folder"]))
            start = posixpath.dirname(file.path) if b"dirname" in listing["folder"] else ""
            if (path or start) and (folder := join(start, path)) in map(
                posixpath.dirname, (relocation.old, relocation.new)
            ):
                yield PlaceBound(
                    file.source, listing.start(), f"it lists {folder or '.'}/, which will hold other files"
                )


def _changes_format(project: Project, relocation: Relocation, path: str) -> bool:
    was, now = (nearest_manifest(project, place) for place in (path, relocation.files[path]))
    if was and join(was.folder, "package.json") in relocation.files:
        return False
    return bool(was and was.is_es_module) != bool(now and now.is_es_module)


def _looks_upwards(file: ParsedFile) -> bool:
    """A folder takes along all that its files find without going up."""
    imports = [load.written.span for load in real_loads(file)]
    steps = (step.end() - 2 for step in _GOES_UP.finditer(file.text))
    return b"dirname(__dirname" in file.text or any(all(not low <= at < high for low, high in imports) for at in steps)


def _own_place(file: ParsedFile) -> Iterator[PlaceBound]:
    for match in _OWN_PLACE.finditer(file.text):
        start = file.file_span(*match.span())[0]
        line = file.source.line(file.source.position(start)[0])
        is_mended = match[0].endswith(b"dirname") and _PATH_AFTER.match(file.text, match.end())
        is_code = file.at(*match.span()).type not in ("comment", "string_fragment")
        if is_code and not is_mended and not _IS_HARMLESS.search(line):
            yield PlaceBound(file.source, start, f"`{match[0].decode()}` would be another place")
