"""The end of a moved file's path, after a wildcard or for a folder that comes from elsewhere: `fixture("old.js")`."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping

from discover.model.findings import StalePath
from discover.regexes import regex
from discover.resolve.targets import is_test
from discover.workspace.project import Project
from discover.workspace.source import Source

_OPENS = regex(rb"""(?:["'`]/?|[})]/)\Z""")
_TITLE = regex(rb"""\b(?:describe|it|test|suite|context)(?:\.\w+)?\(\s*["'`]\Z""")
_BEFORE_FUNCTION = regex(rb"""[^"'`]*["'`]\s*,\s*(?:async\b|function\b|\(|\w+ =>)""")
_COMPARED_BEFORE = regex(rb"""(?:[=!]=|\.(?:ends[wW]ith|includes)\()\s*["'`]/?\Z""")
_COMPARED = regex(rb"""["'`]\s*(?:[=!]=|(?:not )?in\b)""")
_LABELS = regex(rb":[ \t]+\S+\.md\b")  # `cli.py: reference/cli.md`, in the menu of a manual
_IMPORTS = regex(rb"""\b(?:from|import|require)[\s(]*["'][^"'\n]*\Z""")
# "test/cases", f"cases/{name}" and join(here, "cases")
_ENDS_AT_FOLDER = rb"""(?:(?:/|[,/] *["'])%(name)b/?|\b%(name)b/)(?:["'`]|\$?\{|%%s)"""
_BUILDS_PATH = regex(rb"(?i)join|resolve|path|dir")
_FILE_IN_FOLDER = rb"""\b%(name)b/(?:\$?\{[^{}\n]*\}|%%s)(?:/[\w/-]+)?\.\w+["'`]"""  # f"cases/{name}.py"
_WINDOWS_PATH = regex(rb"(?<![\w.-])\w[\w.-]*+(?:(?P<joint>\\+)[\w.-]++)+")
_MORE_OF_PATH = regex(rb"(?s)/|.[/*?[{$%]")  # it is a folder, a glob, or the start of a template
_AS_KEY = rb"""(?:[\w)\]]\[|\.(?:get|pop)\()["']%(text)b["']|["']%(text)b["']\s*:"""
_LIST_OF_WORDS = regex(rb"""\[(?:\s*["'][\w.-]+["'],?)++\s*\]""")
_WORD = regex(rb"[\w.-]+")
_QUOTES = (b'"', b"'", b"`")


def stale_tail(
    project: Project,
    old: str,
    origins: Mapping[str, str],
    source: Source,
    span: tuple[int, int],
    tail: str,
    is_code: bool,
) -> StalePath | None:
    """`origins`: where each file was. `tail`: the path that is written at `span`."""
    is_glob = source.text.endswith(b"*/", 0, span[0])
    name = posixpath.normpath(tail)
    is_word = "/" not in (tail if is_glob else name) and not posixpath.splitext(name)[1]
    if is_word or (is_code and not is_glob and not _is_whole_string(source, *span)):
        return None
    if not is_code and "/" not in name and _LABELS.match(source.text, span[1]):
        return None
    found = _moved_with(name, old, origins)
    if found is None:
        return None
    meant, now = found
    if now == posixpath.join(posixpath.dirname(source.path), name):
        return None  # it leads to the new place as it is
    namesakes = [path for path in project.files if f"/{name}/" in f"/{path}/" and project.has(path)]
    if is_glob or _is_compared(source, *span):
        mended = "/".join(now.split("/")[-len(name.split("/")) :])
    elif any(_nearness(source, other) > _nearness(source, meant) for other in namesakes):
        return None
    else:
        mended = posixpath.relpath(now, meant.removesuffix(name) or ".")
    # A glob may have to go on matching its other files, and may not match the new end in this folder.
    is_sure = is_glob and not is_code and not namesakes and meant.removesuffix(name) == now.removesuffix(mended)
    return StalePath(source, *span, meant, tail.replace(name, mended), is_sure) if mended != name else None


def stale_words(source: Source, old: str, new: str) -> Iterator[StalePath]:
    """`"simple"`, in code that has `"test/cases"` and may join the two. Both paths are without an ending.

    Outside tests a bare name is far more often a route, a label or a table's, so the path has to show a file's ending.
    """
    folder, word = posixpath.split(old)
    parent, mended = re.escape(posixpath.basename(folder).encode()), posixpath.relpath(new, folder or ".")
    starts = re.finditer((_ENDS_AT_FOLDER if is_test(f"{old}/") else _FILE_IN_FOLDER) % {b"name": parent}, source.text)
    if not folder or mended == word or not any(_starts_path(source, start) for start in starts):
        return
    for string in re.finditer(rb"""(?<=["'`])%b(?=["'`])""" % re.escape(word.encode()), source.text):
        if _is_whole_string(source, *string.span()):
            yield StalePath(source, *string.span(), old, mended, is_sure=False)


def with_backslashes(source: Source, origins: Mapping[str, str]) -> Iterator[StalePath]:
    """A moved file's path from the root, as a script for Windows writes it."""
    destinations = {origin: path for path, origin in origins.items()}
    for written in _WINDOWS_PATH.finditer(source.text) if b"\\" in source.text else ():
        joint = written["joint"].decode()
        if path := destinations.get(meant := written[0].decode().replace(joint, "/")):
            yield StalePath(source, *written.span(), meant, path.replace("/", joint), is_sure=False)


def if_a_path(stale: StalePath, meant: str, origins: Mapping[str, str]) -> StalePath | None:
    """`shop/version` may be a key or a repository, if the folder had no such thing. `meant` starts at the root."""
    source, (folder, name) = stale.source, posixpath.split(meant)
    was_there = any(f"{origin}/".startswith(f"{meant}/") for origin in origins.values())
    if was_there or posixpath.splitext(name)[1] or _MORE_OF_PATH.match(source.text, stale.end - 1):
        return stale
    as_key = re.compile(_AS_KEY % {b"text": re.escape(source.text[stale.start : stale.end])})
    if _is_compared(source, stale.start, stale.end) or as_key.search(
        source.text, max(stale.start - 7, 0), stale.end + 9
    ):
        return None
    is_in_doubt = name == folder or is_test(source.path)  # `shop/shop`, or an expected result
    return stale._replace(is_sure=False) if is_in_doubt else stale


def among_folders(project: Project, source: Source, old: str, new: str) -> Iterator[StalePath]:
    """`["docs", "shop", "tests"]`, where the others are folders beside it."""
    parent, word = posixpath.split(old)
    for listed in _LIST_OF_WORDS.finditer(source.text) if parent == posixpath.dirname(source.path) else ():
        words = {own[0].decode(): own.span() for own in _WORD.finditer(source.text, *listed.span())}
        others = [posixpath.join(parent, other, "") for other in words if other != word]
        if (
            word in words
            and len(others) > 1
            and all(any(path.startswith(own) for path in project.files) for own in others)
        ):
            yield StalePath(source, *words[word], old, posixpath.relpath(new, parent or "."), is_sure=False)


def without_overlaps(paths: Iterable[StalePath]) -> list[StalePath]:
    """Of one file. The first reading of some text counts."""
    chosen: list[StalePath] = []
    for path in paths:
        if not any(path.start == own.start or (path.start < own.end and own.start < path.end) for own in chosen):
            chosen.append(path)
    return sorted(chosen, key=lambda path: path.start)


def _starts_path(source: Source, folder: re.Match[bytes]) -> bool:
    """And is neither an import, nor just any call's argument."""
    around = source.text[max(folder.start() - 200, 0) : folder.end() + 60]
    is_path = b"/" in folder[0] or _BUILDS_PATH.search(around) is not None
    return is_path and not _IMPORTS.search(source.text, 0, folder.start())


def _is_whole_string(source: Source, start: int, end: int) -> bool:
    """A sentence and a test's title may name a file too, and open none."""
    before = source.text[max(start - 40, 0) : start]
    return bool(_OPENS.search(before)) and source.text.startswith(_QUOTES, end) and not is_title(source, start)


def is_title(source: Source, start: int) -> bool:
    """Of a test, and so followed by its function."""
    return bool(_TITLE.search(source.text, max(start - 40, 0), start) and _BEFORE_FUNCTION.match(source.text, start))


def _is_compared(source: Source, start: int, end: int) -> bool:
    """Then it is no way from some folder, and only has to stay the path's end."""
    return bool(_COMPARED_BEFORE.search(source.text, max(start - 20, 0), start) or _COMPARED.match(source.text, end))


def _moved_with(tail: str, old: str, origins: Mapping[str, str]) -> tuple[str, str] | None:
    """The file, or OLD's folder, whose path had this end, and where it is now."""
    for path, origin in origins.items():
        start, found, rest = f"/{origin}/".rpartition(f"/{tail}/")
        meant = f"{start}/{tail}".removeprefix("/")
        has_come_along = f"{start}/".startswith(f"/{old}/")
        if found and not has_come_along and (not rest or meant == old):
            return meant, f"{path}/".removesuffix(rest).rstrip("/")
    return None


def _nearness(source: Source, path: str) -> int:
    return len(posixpath.commonpath([source.path, path]))
