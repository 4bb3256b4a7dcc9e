"""The paths that a file spells outside its imports, each with the folders at which it may start."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from discover.graphs import unique
from discover.javascript.loads import real_loads
from discover.javascript.moves import Move
from discover.javascript.resolution import files
from discover.javascript.resolution.globs import covers
from discover.javascript.resolution.manifests import nearest_manifest
from discover.javascript.resolution.paths import COMPONENTS, ending_of, is_relative, join, without_ending
from discover.languages import language_of, parsed_file
from discover.regexes import regex
from discover.resolve.path_tails import is_title
from discover.resolve.plain_text import is_commented, names_a_rule
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import Source

JOINT = r"""["'`]\s*,\s*["'`]"""  # between the parts in `path.join(__dirname, "lib", "auth")`
_PATH = regex(
    rf"""(?x)
    (?: (?P<beside> (?:__dirname|import\.meta\.dirname) \s* , \s* ["'`] )
      | (?P<joined> \b(?:\w+\.)?(?:join|resolve)\( \s* (?!__dirname|import\.meta) [\w$.]+ (?:\(\))? \s* , \s* ["'`]
          (?= [\w@./-]+ {JOINT} ) ) )
    /? (?P<parts> [\w@./-]+ (?:{JOINT}[\w@./-]+)* )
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
_FOLDER_BEFORE = regex(rb"""(?i)(?:dir(?:ectory)?|folder)["']?\s*[=:]\s*["'`]$""")
_NAMES_A_PATH = regex(rb"(?i)dir|path|file|folder|root|entry|module|main|src|plugin|load")
_USES_PATHS = regex(rb"""["'](?:node:)?(?:fs|path|child_process)\b|\b(?:require|import)\((?!\s*["'][^"']*["']\s*\))""")
_KEY_END = regex(rb'[^"\s]*"\s*:')
_STUB_KEY_END = regex(rb"""["']\s*:""")
_WHOLE_STRING = regex(rb"""(?:(?<=["'`])|(?<=["'`]!))([^"'`\s]+)["'`]""")
_TOOL_SETTINGS = regex(
    r"(?i)(?:^|/)(?:[\w.-]*[.-]conf(?:ig)?(?:\.[\w-]+)*|\.[\w-]+rc|(?:gulp|grunt|jake)file[\w.]*|wallaby)\.[cm]?[jt]s$"
)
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


def paths_in(snapshot: Snapshot, move: Move, source: Source, word: str) -> Iterator[Written]:
    origin = move.origins.get(source.path, source.path)
    own = Base(posixpath.dirname(origin), posixpath.dirname(source.path))
    manifest = nearest_manifest(snapshot.project, source.path)
    roots = [Base(folder, folder) for folder in unique([manifest.folder if manifest else "", ""])]
    is_code = language_of(source) is not None and not source.path.endswith(COMPONENTS)
    for match in _PATH.finditer(source.text):
        span = match.span("parts" if match["parts"] else "path")
        path = re.sub(JOINT, "/", source.text[slice(*span)].decode())
        is_beside = bool(match["beside"] or match["own"])
        may_have_moved = own.before != own.after and (is_beside or (is_relative(path) and not is_code))
        if not (word in path or may_have_moved) or not _is_read_by_a_program(snapshot, source, span[0]):
            continue
        if is_code and manifest and path.startswith(f"{manifest.name}/") and not match["parts"]:
            rest = path.removeprefix(f"{manifest.name}/")  # `"webpack/lib/Module"`, as the package's users name it
            yield Written(source, (span[1] - len(rest.encode()), span[1]), rest, roots[:1], is_sure=False)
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
        elif is_code and not match["root"] and (_is_label(source, path, span[0]) or _is_namesake(move, source, span)):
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
    """A test's title; or `title = "./checks"`, in a file that opens or loads nothing by a path, and sets up no tool."""
    if is_title(source, start):
        return True
    setting = _SET_BEFORE.search(source.text, max(start - 80, 0), start)
    if setting is None or posixpath.splitext(path)[1] or re.search(r"config|rc\.|file\.", source.path):
        return False
    return not (_NAMES_A_PATH.search(setting[0]) or _USES_PATHS.search(source.text))


def _is_namesake(move: Move, source: Source, span: tuple[int, int]) -> bool:
    """`outDir: "./coverage"` is a folder, and not the coverage.ts that moves."""
    is_folder = _FOLDER_BEFORE.search(source.text, max(span[0] - 80, 0), span[0]) is not None
    return is_folder and bool(ending_of(move.old)) and not ending_of(source.text[slice(*span)].decode())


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


def as_stub_key(snapshot: Snapshot, written: Written) -> Iterator[Written]:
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
