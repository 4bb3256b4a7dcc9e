"""What the text around a word shows before any parse: whether it is a member, and of what.

Each answer errs on the side that costs a parse.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from discover.graphs import unique
from discover.languages import LANGUAGES, language_of
from discover.memo import memoized
from discover.regexes import regex
from discover.syntax.parsed_file import ParsedFile

Spans: TypeAlias = tuple[tuple[int, int], ...]  # in order

_NEARBY = 200
_JOINTS = b".:\"'`"
# The patterns for what stands before a word read backwards from it.
_PATH = regex(rb"""(?:\.[\w$]++)++(?![.?!"'\x80-\xff]|\s*+\.)""")
_BROKEN_PATH = regex(rb"[\s\\]++\.[\w)\]\s?]")
_BEGINS_ENTRY = regex(rb"\s*+[{,/]|[ \t]*+\r?\n[^\n]*//")  # after a brace, a comma or a comment
_ON_OWN_OBJECT = regex(rb"\.(?:fles|slc|siht|\)\(repus|repus)(?![\w$.])")  # self, cls, this, super
_IN_BRACKETS = regex(rb"[^()\[\]{}<>\"'`/]*+[(\[<]")
_AS_BEFORE = regex(rb"[\s\\]++sa\b")
_ASSIGNED_AFTER = regex(rb"""(?::[^=\n]*+)?[ \t]*+=\s*+(?![\d"'\[{]|None\b|[\w.]+\((?!["']))""")
_KEY_BEFORE = regex(rb"\s*+:[\w$\s]*+[{,]")
_VALUE_AFTER = regex(rb"\s*:\s*[\w$.]+\s*[,}(]")
_SERVING = (b"__getattr__", rb"sys\.modules", b"globals", b"initpkg")  # a Python module that has names in a table
_BEGINS_LABEL = regex(rb"[ \t]*+[\n{(,;]")
_ENDS_LABEL = regex(rb"\??:| ?=(?![=>])")
_ENDS_ENTRY = regex(rb"\s*+[,}:=/]")
_MEMBER = regex(rb"\s*\.(?!__dict__|__getattr|default\b)[\w$]|<|\s+import\s+(?![\s*])")
# Two words in a row are no expression, unless one of them is among these.
_KEYWORDS = b"""
and as assert async await case const default del delete do elif else except exec export extends for from global if
implements import in instanceof is keyof lambda let match new nonlocal not of or print raise return satisfies throw
typeof using var void while with yield
""".split()
_IN_PATH = regex(rb"[/-]\w")  # a module is never divided or subtracted from
_WORD_BEFORE = regex(rb" ([A-Za-z]+)(?![\w$])")
_WORD_AFTER = regex(rb" ([A-Za-z]+)\b")


@memoized
def receivers(file: ParsedFile, name: str, imports: Spans, has_patterns: bool) -> set[tuple[str, ...] | None]:
    """The paths before `.name`, outside the imports. None stands for any other way to take the name from an object.

    That is a string, a member of a call's result, or with `has_patterns` an entry of `const { name } = auth`.
    """
    text, width = file.text, len(name.encode())
    offsets = (at for at in file.offsets(name) if _may_be_taken(text, at, at + width, has_patterns))
    return {_path(_backwards(text, at)) for at in offsets if not (_is_within(at, imports) or _is_commented(file, at))}


def _may_be_taken(text: bytes, start: int, end: int, has_patterns: bool) -> bool:
    lead = _backwards(text, start)
    if lead[:1] in _JOINTS:
        is_method_of_string = lead[:2] in (b'."', b".'", b".`") and text.startswith(b"(", end)  # and not `+ ".old"`
        return not (is_method_of_string or _ON_OWN_OBJECT.match(lead))
    if has_patterns and _BEGINS_ENTRY.match(lead) and _ENDS_ENTRY.match(text, end):
        return _IN_BRACKETS.match(lead) is None
    return _BROKEN_PATH.match(lead) is not None


def paths_before(file: ParsedFile, offsets: Iterable[int]) -> list[tuple[str, ...]]:
    return unique(filter(None, (_path(_backwards(file.text, at)) for at in offsets)))


def _path(lead: bytes) -> tuple[str, ...] | None:
    path = _PATH.match(lead)
    return tuple(path[0][::-1].decode().split(".")[:-1]) if path else None


def _is_within(at: int, spans: Spans) -> bool:
    following = bisect_right(spans, at, key=lambda span: span[0])
    return following > 0 and at < spans[following - 1][1]


def _backwards(text: bytes, at: int) -> bytes:
    return text[max(at - _NEARBY, 0) : at][::-1] or b" "


def whole_values(file: ParsedFile, word: str, imports: Spans = ()) -> Iterator[int]:
    """Where the word may be a value by itself: not before one of its members, in prose, or in one of the imports."""
    text, width = file.text, len(word.encode())
    for at in _before_no_member(file, word):
        is_imported = _is_within(at, imports) and not text.startswith(b" as ", at + width)
        if not (is_imported or _is_prose(file, at, at + width)):
            yield at


@memoized
def _before_no_member(file: ParsedFile, word: str) -> list[int]:
    width = len(word.encode())
    return [at for at in file.offsets(word) if not _MEMBER.match(file.text, at + width)]


@memoized
def has_in_code(file: ParsedFile, patterns: tuple[bytes, ...]) -> bool:
    matches = (match for pattern in patterns for match in re.finditer(pattern, file.text))
    return any(not _is_commented(file, match.start()) for match in matches)


def is_read(file: ParsedFile, at: int, word: str) -> bool:
    """Not so a key, a parameter with its type, what is assigned to, or the end of a string."""
    text, end = file.text, at + len(word.encode())
    is_label = _ENDS_LABEL.match(text, end) and _BEGINS_LABEL.match(_backwards(text, at))
    return not (is_label or text.startswith((b'"', b"'"), end))


def may_be_given(file: ParsedFile, name: str, has_patterns: bool) -> bool:
    """Whether something may get this as a second name: `old as name`, `name = auth.old`, `{ name: old }`, a string."""
    text, width = file.text, len(name.encode())

    def is_given(at: int) -> bool:
        lead, end = _backwards(text, at), at + width
        if _AS_BEFORE.match(lead) or _ASSIGNED_AFTER.match(text, end):
            return True
        if lead[:1] in b"\"'`":
            return has_patterns or has_in_code(file, _SERVING)
        return has_patterns and bool(_KEY_BEFORE.match(lead) or _VALUE_AFTER.match(text, end))

    return any(is_given(at) and not _is_commented(file, at) for at in file.offsets(name))


def _is_prose(file: ParsedFile, start: int, end: int) -> bool:
    text = file.text
    before, after = _WORD_BEFORE.match(_backwards(text, start)), _WORD_AFTER.match(text, end)
    if (before and before[1][::-1] not in _KEYWORDS) or (after and after[1] not in _KEYWORDS):
        return True
    return _IN_PATH.match(text, end) is not None or _is_commented(file, start)


def _is_commented(file: ParsedFile, at: int) -> bool:
    """Whether its line is a comment from the start. In braces JSDoc has code, and so has a type comment."""
    text, language = file.text, LANGUAGES[language_of(file.source) or ""]
    line = text.rfind(b"\n", 0, at) + 1
    lead = text[line:at].lstrip()
    if any(sign in lead for sign in (b"{", b"\r", b"*/", b"type:")):
        return False
    if lead.startswith(language.line_comment):
        return True
    if language.line_comment != b"//" or not lead.startswith((b"* ", b"/*")):
        return False
    opening = text.rfind(b"/*", 0, at)  # outside a comment, a line that starts with `*` goes on with a product
    return opening > text.rfind(b"*/", 0, at) and not text[text.rfind(b"\n", 0, opening) + 1 : opening].strip()
