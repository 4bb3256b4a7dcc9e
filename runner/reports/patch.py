"""One patch that `git apply` takes, equal to what a real run writes."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator, Sequence

from discover.workspace import git
from discover.workspace.location import Location
from discover.workspace.repository import attributes_of
from runner.changes import Change, FileKind
from runner.reports.diff import Block, changed_blocks, hunk_lines, hunks, lines_of

_MODES: dict[FileKind, bytes] = {"plain": b"100644", "executable": b"100755", "link": b"120000"}
# `git apply` patches a file as git stores it, which these attributes make differ from the file on disk. Line ends
# are no such case: there it takes either form, and only the one on disk leaves them as they are.
_CONVERSIONS = ("filter", "ident", "working-tree-encoding")
_NEEDS_QUOTES = re.compile(rb'[\x00-\x1f"\\\x7f]')
_BYTES_A_LINE = 52  # of a binary patch


def patch_of(location: Location, changes: Sequence[Change]) -> bytes:
    converted = _converted_paths(location, [path for change in changes for path in change.paths])
    parts: list[bytes] = []
    for change in changes:
        kind = change.kind if change.before is None else _kind_on_disk(location, change.path)
        parts += _header(change, _MODES[kind])
        if change.before != change.after:
            is_converted = kind != "link" and not converted.isdisjoint(change.paths)
            parts += _body(location, _as_git_stores_it(location, change) if is_converted else change)
    return b"".join(parts)


def _kind_on_disk(location: Location, path: str) -> FileKind:
    mode = os.lstat(os.path.join(location.root, path)).st_mode
    if stat.S_ISLNK(mode):
        return "link"
    return "executable" if mode & stat.S_IXUSR else "plain"


def _converted_paths(location: Location, paths: Sequence[str]) -> set[str]:
    if not paths:
        return set()
    return {
        path for path, value in attributes_of(location, paths, _CONVERSIONS) if value not in ("unspecified", "unset")
    }


def _as_git_stores_it(location: Location, change: Change) -> Change:
    import tempfile

    # git converts only on the way into its object store, and a dry run leaves the repository's own alone.
    with tempfile.TemporaryDirectory() as objects:

        def run(*arguments: str, stdin: bytes | None = None) -> bytes:
            command = [*location.git_options, "-c", "core.safecrlf=false", *arguments]
            return git.run(location.root, command, stdin, environment={"GIT_OBJECT_DIRECTORY": objects})

        def stored(path: str, data: bytes | None) -> bytes | None:
            if data is None:
                return None
            object_id = run("hash-object", "-w", "--stdin", f"--path={path}", stdin=data)
            return run("cat-file", "blob", object_id.decode().strip())

        return change._replace(before=stored(change.path, change.before), after=stored(change.paths[-1], change.after))


def _quoted(path: str) -> bytes:
    raw = os.fsencode(path)
    if not _NEEDS_QUOTES.search(raw):
        return raw
    return b'"' + _NEEDS_QUOTES.sub(lambda match: b"\\%03o" % match[0][0], raw) + b'"'


def _header(change: Change, mode: bytes) -> Iterator[bytes]:
    yield b"diff --git %s %s\n" % (_quoted(f"a/{change.path}"), _quoted(f"b/{change.paths[-1]}"))
    if change.before is None:
        yield b"new file mode %s\n" % mode
    elif change.after is None:
        yield b"deleted file mode %s\n" % mode
    elif change.new_path:
        if change.before == change.after:
            yield b"similarity index 100%\n"
        yield b"rename from %s\nrename to %s\n" % (_quoted(change.path), _quoted(change.new_path))


def _body(location: Location, change: Change) -> Iterator[bytes]:
    before, after = change.before or b"", change.after or b""
    if before == after:  # an empty file comes or goes
        return
    if b"\0" in before or b"\0" in after:
        yield from _binary(location, change)
        return
    yield b"--- %s\n" % _side(f"a/{change.path}", change.before)
    yield b"+++ %s\n" % _side(f"b/{change.paths[-1]}", change.after)
    old, new = lines_of(before), lines_of(after)
    for group in hunks(changed_blocks(old, new)):
        covered, lines = hunk_lines(old, new, group)
        yield f"{hunk_heading(covered)}\n".encode()
        for sign, line in lines:
            yield sign + line if line.endswith(b"\n") else sign + line + b"\n\\ No newline at end of file\n"


def _side(name: str, content: bytes | None) -> bytes:
    if content is None:
        return b"/dev/null"
    return _quoted(name) + (b"\t" if " " in name else b"")


def hunk_heading(covered: Block) -> str:
    return f"@@ -{_range(covered.old_start, covered.old_end)} +{_range(covered.new_start, covered.new_end)} @@"


def _range(start: int, end: int) -> str:
    """An empty range is given by the line before it."""
    return f"{start + 1},{end - start}" if end > start else f"{start},0"


def _binary(location: Location, change: Change) -> Iterator[bytes]:
    """git takes UTF-16 only as a binary patch, which names both sides by their ids in the repository's own hash."""
    command = [*location.git_options, "hash-object", "--stdin", "--no-filters"]
    ids = []
    for data in (change.before, change.after):
        object_id = git.run(location.root, command, data or b"").strip()
        ids.append(b"0" * len(object_id) if data is None else object_id)
    yield b"index %s..%s\nGIT binary patch\n" % (ids[0], ids[1])
    yield from _literal(change.after or b"")
    yield from _literal(change.before or b"")


def _literal(data: bytes) -> Iterator[bytes]:
    import base64
    import string
    import zlib

    packed = zlib.compress(data)
    yield b"literal %d\n" % len(data)
    for start in range(0, len(packed), _BYTES_A_LINE):
        chunk = packed[start : start + _BYTES_A_LINE]
        length = (string.ascii_uppercase + string.ascii_lowercase)[len(chunk) - 1]
        yield length.encode() + base64.b85encode(chunk, pad=True) + b"\n"
    yield b"\n"
