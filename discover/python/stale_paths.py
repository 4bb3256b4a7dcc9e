"""After a move, the dotted names and the file paths that no import spells, and that now lead nowhere."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from tree_sitter import Node

from discover.languages import language_of
from discover.model.findings import StalePath
from discover.python import built_names, folders, grammar, loads, modules
from discover.python.folder_words import ITEMS, OWN_SETTINGS, certainty_as_folder
from discover.python.imports import imports_of
from discover.python.moves import Move
from discover.regexes import regex
from discover.resolve.path_tails import (
    among_folders,
    if_a_path,
    stale_tail,
    stale_words,
    with_backslashes,
    without_overlaps,
)
from discover.resolve.plain_text import is_commented, may_name_paths, names_a_rule
from discover.resolve.resolver import Resolver
from discover.syntax.nodes import enclosing
from discover.syntax.parsed_file import Form, ParsedFile
from discover.workspace.source import Source

_MODULE_KEYS = (
    rb"(?i:packages|py.modules|package.data|\w*modules?|source(?:_pkgs)?|known.first.party|include|\w*plugins"
    rb"|\w*apps|root_urlconf)"
)
_KEY_BEFORE = regex(rb"""\b%s["']?\s*[+=:]+[\s\[({]*+%s["']?$""" % (_MODULE_KEYS, ITEMS))
_OPTION_BEFORE = regex(rb"""(?:\s-[mp]|["']-m["'],|--cov|--pyargs|_MODULE["'],)[\s="']+$|\[mypy-$|!!python/[\w/]+:$""")
_IMPORT_BEFORE = regex(rb"""(?m)(?:^|[;"']|\\n)\s*(?:import|from) $""")  # code for another process to run
_VALUE_BEFORE = regex(rb"(?:[\w.-]+ *= *|ext://)?")  # of an entry point, or in the settings of `logging`
_LOGGER_BEFORE = regex(rb"""(?:getLogger\(|assertLogs\(|logger=|loggers["']?\s*[:=])\s*$""")
_DIRECTIVE = regex(
    rb"(?m)^[ \t]*(?:\.\. (?:py:)?(?P<kind>auto\w+|currentmodule|module)::|:::(?= +\w+\.)) +(?P<name>[\w.]+)"
)
_INCLUDES = regex(rb"(?m)^[ \t]*\.\. (?:(?:literal)?include|image|figure):: +([\w.][\w./-]*)")
_GOES_ON = regex(rb" [a-z]+[ .]")
_JOINT = rb"""["']\s*[,/]\s*["']"""  # in `join(HERE, "shop", "tax")` and `HERE / "shop" / "tax"`
_PATH = regex(
    rb"(?:(?<=[}*]/)|(?<=\+ [\"']/)|(?<=\"/)(?=[\w/-]+\.py\")|(?<![\w@./:-]))[\w.][\w./-]*(?:%s[\w./-]+)*" % _JOINT
)
_PART = regex(rb"[\w.][\w./-]*")
_IN_PATH_CALL = regex(rb"""(?:/\s*|(?:join|joinpath|Path)\((?:[^()]|\([^()]*\))*)["']$""")


def stale_paths_after(resolver: Resolver, move: Move) -> Iterator[StalePath]:
    for source in resolver.snapshot.holding([posixpath.basename(move.old)]):
        if not may_name_paths(source):
            yield from _in_directives(resolver, move, source)
            continue
        file = resolver.file(source.path) if language_of(source) == resolver.name else None
        code = file if file and file.form is Form.MODULE else None
        if code or language_of(source) is None or source.path.endswith(OWN_SETTINGS):
            paths = (
                *with_backslashes(source, move.origins),
                *_names(resolver, move, source, code),
                *_paths(resolver, move, source, code),
            )
            words = [*stale_words(source, move.old, move.new)] if code else []
            words += (
                among_folders(resolver.project, source, move.old, move.new)
                if code and f"{move.old}.py" not in move.origins.values()
                else ()
            )
            yield from (path for path in without_overlaps((*paths, *words)) if not names_a_rule(source, path.start))


def _names(resolver: Resolver, move: Move, source: Source, code: ParsedFile | None) -> Iterator[StalePath]:
    old, new = move.old_name, modules.dotted_name(resolver.project, f"{move.new}.py")
    if old == new:  # it has moved to another root, such as src/
        return
    if code:
        yield from built_names.split_names(resolver, code, old, new)
    pattern = rb"(?:(?<=mypy-)|(?<=ext://)|(?<![\w./-]))%s(?P<rest>(?:\.\w+)*(?::\w[\w.]*)?)(?![\w/-])"
    for match in re.finditer(pattern % re.escape(old.encode()), source.text):
        start, end, rest = match.start(), match.start("rest"), match["rest"].decode()
        if is_commented(source, start) or (rest and not _has(resolver, source, new, rest)):
            continue
        before = source.text[max(start - 600, 0) : start]
        is_named = bool(_KEY_BEFORE.search(before) or _OPTION_BEFORE.search(before))
        if code:
            is_sure = _certainty_in_code(resolver, move, code, match, is_named)
        elif is_named or rest or "." in old:
            is_sure = source.path.endswith(OWN_SETTINGS) or bool(_OPTION_BEFORE.search(before))
        else:
            is_sure = None  # a plain word, such as the distribution's name
        if is_sure is not None:
            yield StalePath(source, start, end, old, new, is_sure)


def _in_directives(resolver: Resolver, move: Move, source: Source) -> Iterator[StalePath]:
    """Sphinx and mkdocstrings import or read what these name."""
    old, new = move.old_name, modules.dotted_name(resolver.project, f"{move.new}.py")
    is_doc = source.path.endswith((".rst", ".md")) and not source.problem
    for directive in _DIRECTIVE.finditer(source.text) if is_doc and old != new else ():
        written, start = directive["name"].decode(), directive.start("name")
        rest = written.removeprefix(old)
        is_module = not rest and not (directive["kind"] or b"module").endswith((b"function", b"class"))
        if is_module or (rest.startswith(".") and written.startswith(old) and _has(resolver, source, new, rest)):
            is_absolute = "." in old or is_module or b"currentmodule::" not in source.text
            yield StalePath(source, start, start + len(old.encode()), old, new, is_sure=is_absolute)
    for path in _INCLUDES.finditer(source.text) if source.path.endswith(".rst") and not source.problem else ():
        if mended := _mended(move, posixpath.dirname(source.path), path[1].decode()):
            yield StalePath(source, *path.span(1), path[1].decode(), mended, is_sure=True)


def _has(resolver: Resolver, source: Source, module: str, rest: str) -> bool:
    """`shop.tax` and `shop:main` are in the package, and `shop.example.com` is not."""
    first = re.split(r"[.:]", rest)[1]
    home = modules.resolve(resolver.project, module, source.path)
    if not home.is_readable:
        return False
    return bool(resolver.exists(home.child(first)) or modules.submodule(resolver.project, home.module, first))


def _certainty_in_code(
    resolver: Resolver, move: Move, file: ParsedFile, match: re.Match[bytes], is_named: bool
) -> bool | None:
    """None where the name is prose or data, or is repointed with the imports."""
    string = _string_at(file, match.start())
    if string is None or loads.is_loaded(file, string):
        return None
    start, end = grammar.inside_quotes(string)
    name, after = match[0].decode(), file.text[match.end() : end]
    is_module = not match["rest"] or (":" not in name and move.meant(name, file.path).is_readable)
    is_built = is_module and (after == b"." or after.startswith((b".{", b".%", b":{")))
    is_whole = after in (b"", b".*") or is_built
    if not is_whole or not _VALUE_BEFORE.fullmatch(file.text, start, match.start()):
        if _OPTION_BEFORE.search(file.text, start, match.start()):
            return True
        return False if _IMPORT_BEFORE.search(file.text, start - 1, match.start()) else None
    if is_named or not is_module or built_names.is_loaded_constant(resolver, file, string):
        return True
    if "." not in name and not is_built:
        return (
            False if _loads_by_name(file) or (_names_a_logger(file, string) and _logs_by_name(resolver, move)) else None
        )
    return False if is_built or _may_be_looked_up(resolver, move, string) else None


def _string_at(file: ParsedFile, start: int) -> Node | None:
    node = file.at(start, start + 1)
    string = enclosing(node, ("string",)) if node.type == "string_content" else None
    return None if string is None or grammar.is_docstring(string) else string


def _loads_by_name(file: ParsedFile) -> bool:
    return any(load.module is None for load in imports_of(file))


def _names_a_logger(file: ParsedFile, string: Node) -> bool:
    """The logger "app" sets the level and the handlers for the loggers of all of app's modules."""
    table = grammar.parent_of(string).parent if grammar.is_field(string, "pair", "key") else None
    start = (table or string).start_byte
    return _LOGGER_BEFORE.search(file.text, max(start - 30, 0), start) is not None


def _logs_by_name(resolver: Resolver, move: Move) -> bool:
    own = filter(None, map(resolver.snapshot.source, move.origins))
    return any(b"getLogger(__name__" in file.text for file in own)


def _may_be_looked_up(resolver: Resolver, move: Move, string: Node) -> bool:
    """A framework loads what a list names, and `getLogger(__name__)` is going to be another logger."""
    if grammar.parent_of(string).type in ("list", "tuple") or _logs_by_name(resolver, move):
        return True
    return any(map(_loads_by_name, resolver.files_holding(["import_module", "__import__"], code_only=True)))


def _paths(resolver: Resolver, move: Move, source: Source, code: ParsedFile | None) -> Iterator[StalePath]:
    word = posixpath.basename(move.old).encode()
    origin = move.origins.get(source.path, source.path)
    for match, is_joined in _spelled_paths(source, word, is_code=code is not None):
        start, joint = match.start(), re.search(_JOINT, match[0])
        ending = ".py" if source.text.startswith(b"\\.py", match.end()) else ""  # in a regular expression
        path = re.sub(_JOINT, b"/", match[0]).decode() + ending
        is_path = "/" in path or path.endswith((".py", ".pyi")) or is_joined
        as_folder = None if is_path or code else certainty_as_folder(source, start)
        if (
            (not is_path and as_folder is None)
            or is_commented(source, start)
            or (code and _string_at(code, start) is None)
        ):
            continue
        if code and _is_in_sentence(source, *match.span()) and not _names_a_moved_file(move, path):
            continue  # "update the file/media_dirs setting"
        bases = folders.upwards(posixpath.dirname(origin)) if code else (posixpath.dirname(origin), "")
        is_glob = source.text.endswith(b"*/", 0, start)
        stale: StalePath | None
        base = None if is_glob else next((base for base in bases if _mended(move, base, path)), None)
        if base is not None:
            is_sure = as_folder is not False and (code is None or _is_opened(source, start))
            stale = StalePath(source, *match.span(), path, _mended(move, base, path), is_sure)
            stale = if_a_path(stale, posixpath.normpath(posixpath.join(base, path)), move.origins)
        else:
            stale = stale_tail(resolver.project, move.old, move.origins, source, match.span(), path, code is not None)
        if stale and stale.mended:
            written = stale.mended.removesuffix(ending)
            yield stale._replace(mended=written.replace("/", joint[0].decode()) if joint else written)


def _is_in_sentence(source: Source, start: int, end: int) -> bool:
    return source.text.endswith(b" ", 0, start) and _GOES_ON.match(source.text, end) is not None


def _names_a_moved_file(move: Move, path: str) -> bool:
    return any(f"/{posixpath.normpath(path)}/" in f"/{origin}/" for origin in move.origins.values())


def _is_opened(source: Source, start: int) -> bool:
    """By setup.py, or by the commands of noxfile.py. Each runs in its own folder."""
    name = posixpath.basename(source.path)
    return name == "noxfile.py" or (name == "setup.py" and source.text.endswith((b'open("', b"open('"), 0, start))


def _spelled_paths(source: Source, word: bytes, is_code: bool) -> Iterator[tuple[re.Match[bytes], bool]]:
    """Each, and whether a call joins its parts. In `run("python", "build.py")` every string stands alone."""
    for match in (match for match in _PATH.finditer(source.text) if word in match[0]):
        if is_code and _IN_PATH_CALL.search(source.text, max(match.start() - 200, 0), match.start()):
            yield match, True
        else:
            yield from ((part, False) for part in _PART.finditer(source.text, *match.span()) if word in part[0])


def _mended(move: Move, base: str, path: str) -> str | None:
    """A path that starts inside what was moved has come along."""
    meant = posixpath.normpath(posixpath.join(base, path))
    destinations = {origin: moved for moved, origin in move.origins.items()}
    is_in_folder = folders.is_below(meant, move.old) and f"{move.old}.py" not in destinations
    if folders.is_below(base, move.old) or not (meant in destinations or is_in_folder):
        return None
    mended = posixpath.relpath(destinations.get(meant) or move.moved(meant), base or ".")
    return ("./" if path.startswith("./") else "") + mended + ("/" if path.endswith("/") else "")
