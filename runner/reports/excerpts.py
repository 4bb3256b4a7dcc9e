"""Changed lines for people: cut into pieces, with the words that differ marked."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple, TypeAlias

from discover.workspace.source import Source
from runner.changes import Change
from runner.reports.diff import Block, changed_blocks

_TOKEN = re.compile(r"[\w$]+|[ \t]+|.", re.DOTALL)
_MAX_COMPARED_TOKENS = 400  # difflib is quadratic
_LONGEST_RUN = 240

Words: TypeAlias = list[tuple[str, bool]]  # a line's stretches, each with whether it is marked


class Line(NamedTuple):
    sign: str
    number: int | None  # in the file before the run; an added line has none
    words: Words


class Sides(NamedTuple):
    """A file before and after, in lines of UTF-8 that are counted as a site's are."""

    source: Source
    old: list[bytes]
    new: list[bytes]
    pieces: list[Block]


def sides_of(change: Change) -> Sides:
    """A file that is not there has no lines, and neither has a binary one."""
    source = Source(change.path, change.before or b"")
    old = _lines(source)
    new = old if change.after == change.before else _lines(Source(change.path, change.after or b""))
    return Sides(source, old, new, [piece for block in changed_blocks(old, new) for piece in _pieces(block)])


def _lines(source: Source) -> list[bytes]:
    return [] if source.problem or b"\0" in source.text else source.text.splitlines(keepends=True)


def _pieces(block: Block) -> list[Block]:
    """Where each old line has one new line, every pair stands by itself."""
    size = block.old_end - block.old_start
    if size != block.new_end - block.new_start:
        return [block]
    pairs = zip(range(block.old_start, block.old_end), range(block.new_start, block.new_end), strict=True)
    return [Block(old, old + 1, new, new + 1) for old, new in pairs]


def text_of(line: bytes) -> str:
    return line.decode(errors="replace").removesuffix("\n").removesuffix("\r")


def marked_words(old: Sequence[str], new: Sequence[str]) -> tuple[list[Words], list[Words]]:
    if not old or not new:
        return [[(line, False)] for line in old], [[(line, False)] for line in new]
    left, right = _TOKEN.findall("\n".join(old)), _TOKEN.findall("\n".join(new))
    marks_left, marks_right = [True] * len(left), [True] * len(right)
    for at_left, at_right, size in _common(left, right):
        marks_left[at_left : at_left + size] = marks_right[at_right : at_right + size] = [False] * size
    return _by_line(left, marks_left), _by_line(right, marks_right)


def _common(left: list[str], right: list[str]) -> Iterator[tuple[int, int, int]]:
    shorter = min(len(left), len(right))
    head = next((i for i in range(shorter) if left[i] != right[i]), shorter)
    tail = next((i for i in range(shorter - head) if left[-1 - i] != right[-1 - i]), shorter - head)
    yield from ((0, 0, head), (len(left) - tail, len(right) - tail, tail))
    middles = left[head : len(left) - tail], right[head : len(right) - tail]
    if min(map(len, middles)) and 1 < max(map(len, middles)) <= _MAX_COMPARED_TOKENS:
        for match in SequenceMatcher(None, *middles, autojunk=False).get_matching_blocks():
            yield head + match.a, head + match.b, match.size


def _by_line(tokens: list[str], marks: list[bool]) -> list[Words]:
    lines: list[list[tuple[list[str], bool]]] = [[]]
    for token, is_marked in zip(tokens, marks, strict=True):
        if token == "\n":
            lines.append([])
        elif lines[-1] and lines[-1][-1][1] == is_marked:
            lines[-1][-1][0].append(token)
        else:
            lines[-1].append(([token], is_marked))
    return [[("".join(run), is_marked) for run, is_marked in line] for line in lines]


def changed_lines(sides: Sides, piece: Block) -> list[Line]:
    removed, added = marked_words(
        list(map(text_of, sides.old[piece.old_start : piece.old_end])),
        list(map(text_of, sides.new[piece.new_start : piece.new_end])),
    )
    numbered = enumerate(removed, piece.old_start + 1)
    return [*(Line("-", number, words) for number, words in numbered), *(Line("+", None, words) for words in added)]


def unchanged_line(sides: Sides, index: int, columns: Sequence[int] = ()) -> Line:
    """The line, with the word at each column marked."""
    text, at = text_of(sides.old[index]), 0
    words: Words = []
    for column in sorted(columns):
        if column > at and (word := _TOKEN.match(text, column - 1)):
            words += [(text[at : word.start()], False), (word[0], True)]
            at = word.end()
    return Line(" ", index + 1, [*words, (text[at:], False)])


def clipped(words: Words) -> Words:
    """Without the middle of long unmarked stretches, as in a minified file."""
    half = _LONGEST_RUN // 2
    return [
        (text if is_marked or len(text) <= _LONGEST_RUN else f"{text[:half]} … {text[-half:]}", is_marked)
        for text, is_marked in words
    ]
