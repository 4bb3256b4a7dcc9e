"""Adding and removing statements and list items without disturbing what is around them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from codemods.edits.edit import insert, splice
from codemods.fix import Edit, Piece
from discover.regexes import regex
from discover.syntax.nodes import items
from discover.syntax.parsed_file import Form, ParsedFile

_REST_OF_LINE = regex(rb"[ \t]*;?[ \t]*((?:#|//)[^\r\n]*|/\*[^\n]*?\*/[ \t]*)?(?=\r|\n|\Z)")
_LINE_END = regex(rb"\r\n|\r|\n")
_ENDS_WITH_BLANK_LINE = regex(rb"\n[ \t\r]*\n\Z")
# "Checks the license key" is about a function.
LICENCE = regex(
    rb"(?i:copyright|licen[sc]e[d:]|(?:@|\b(?:under|by|see) .*)licen[sc]e)|SPDX|(?:L|[A-Z]{3} l)(?i:icen[sc]e)"
)
DIRECTIVE = regex(
    rb"(?m)^#!|^#.*coding[:=]|(?:flake8|ruff|mypy|pyright):|^///"
    rb"|@(?:file|module|flow|jsx|ts-nocheck|ts-check)|eslint-disable\s"
)
_FOR_NEXT_LINE = regex(rb"/\*|// *(?:@ts-(?:expect-error|ignore)|eslint-disable-next-line)")
_BLANK_LINES = regex(rb"(?:[ \t]*\r?\n)+")
_TUPLES = ("tuple", "expression_list")
_SPACES = b" \t"


class _RestOfLine(NamedTuple):
    """What follows the last code on a line."""

    end: int
    comment: int | None  # where one starts


# Lines


def line_start(file: ParsedFile, at: int) -> int:
    after_feed = file.text.rfind(b"\n", 0, at) + 1
    after_return = file.text.rfind(b"\r", after_feed, at) + 1
    return max(after_feed, after_return)


def next_line(file: ParsedFile, at: int) -> int:
    line_end = _LINE_END.search(file.text, at)
    return line_end.end() if line_end else len(file.text)


def indent_at(file: ParsedFile, at: int) -> str:
    return _indent_of(file.text[line_start(file, at) : at]).decode()


def starts_line(file: ParsedFile, node: Node) -> bool:
    return not file.text[line_start(file, node.start_byte) : node.start_byte].strip()


def is_paragraph(file: ParsedFile, node: Node) -> bool:
    """Whether it stands by itself, with a blank line or the file's start above it and a blank line below."""
    above, below = file.text[: node.start_byte], file.text[node.end_byte :]
    is_set_off_above = not above or above.endswith((b"\n\n", b"\n\r\n"))
    return file.injection is None and is_set_off_above and below.startswith((b"\n\n", b"\r\n\r\n"))


def _indent_of(line: bytes) -> bytes:
    return line[: len(line) - len(line.lstrip(_SPACES))]


def _rest_of_line(file: ParsedFile, at: int) -> _RestOfLine | None:
    """None if more code follows."""
    rest = _REST_OF_LINE.match(file.text, at)
    if rest is None:
        return None
    return _RestOfLine(rest.end(), rest.start(1) if rest[1] else None)


def _past(file: ParsedFile, at: int, characters: bytes) -> int:
    while at < len(file.text) and file.text[at] in characters:
        at += 1
    return at


# Statements


def statement_after(file: ParsedFile, statement: Node, *pieces: Piece, blank_lines: int = 0) -> Edit:
    rest = _rest_of_line(file, statement.end_byte)
    if rest is None or not starts_line(file, statement):
        # In `if ready: import a`, a line of its own would be outside the `if`.
        is_closed = file.bytes_of(statement).endswith((b";", b"}"))
        return insert(file, statement.end_byte, " " if is_closed else "; ", *pieces)
    return insert(file, rest.end, "\n" * (blank_lines + 1), indent_at(file, statement.start_byte), *pieces)


def statement_before(file: ParsedFile, statement: Node, text: str) -> Edit:
    return insert(file, statement.start_byte, text + "\n" + indent_at(file, statement.start_byte))


def remove_statement(file: ParsedFile, statement: Node, filler: str = "") -> Edit:
    """`filler` takes the statement's place where a block may not be empty."""
    start, end = statement.byte_range
    if filler:
        return splice(file, start, end, filler)
    rest, is_first = _rest_of_line(file, end), starts_line(file, statement)
    if rest is None or (is_first and rest.comment is not None):  # what follows moves up: `import a; run()`
        return splice(file, start, _past(file, end, _SPACES + b";"))
    if not is_first:  # `run(); import a`
        return splice(file, len(file.text[:start].rstrip(_SPACES)), end)
    if file.anchor or file.form is Form.DOCTEST:  # `>>> import a` takes its prompt along
        first, last = file.file_span(start, next_line(file, end))
        return Edit(file.path, file.source.text.rfind(b"\n", 0, first) + 1, last, ())
    return splice(file, line_start(file, start), next_line(file, end))


def remove_block(file: ParsedFile, start: int, end: int) -> Edit:
    """Remove whole lines, with the blank ones above or below that set them apart."""
    start, end = line_start(file, start), next_line(file, end)
    code_above = file.text[:start].rstrip()
    gap_start = next_line(file, len(code_above)) if code_above else 0
    blank_lines = _BLANK_LINES.match(file.text, end)
    gap_end = blank_lines.end() if blank_lines else end

    following = file.text[gap_end : next_line(file, gap_end)]
    is_last_in_block = not following.strip() or len(_indent_of(following)) < len(_indent_of(file.text[start:end]))
    is_first_in_block = not code_above or code_above.endswith((b":", b"{"))
    # Between `import a` and a class, a constant has one blank line above it and two below. The class needs the two.
    is_wider_below = gap_end - end > start - gap_start
    if is_last_in_block or (is_wider_below and not is_first_in_block):
        return splice(file, gap_start, end)
    return splice(file, start, gap_end)


def without_left_gaps(file: ParsedFile, earlier: ParsedFile, blank_lines: Callable[[Node], int]) -> list[Edit]:
    """The blank lines that paragraphs of imports have left behind. `blank_lines`: how many go above a statement."""
    text, nodes = file.text, file.root.children
    if not nodes:
        return [splice(file, 0, len(text))] if text else []
    gaps = [] if earlier.text.startswith((b"\r", b"\n")) else [(0, line_start(file, nodes[0].start_byte))]
    if not earlier.text.endswith((b"\n\n", b"\n\r\n")):
        gaps.append((next_line(file, len(text.rstrip())), len(text)))
    for above, below in pairwise(nodes):
        gap = _BLANK_LINES.match(text, next_line(file, above.end_byte), below.start_byte)
        if gap and text[line_start(file, above.end_byte) : next_line(file, below.start_byte)] not in earlier.text:
            kept = gap[0].splitlines(keepends=True)[: blank_lines(below)]
            gaps.append((gap.start() + len(b"".join(kept)), gap.end()))
    return [splice(file, start, end) for start, end in gaps if start < end]


def with_comments_above(file: ParsedFile, statement: Node) -> int:
    """Where the statement starts, counting the comments that sit right on top of it."""
    first = statement
    while (above := first.prev_sibling) and _is_comment_on(file, above, first):
        first = above
    return first.start_byte


def is_about_the_file(comments: bytes) -> bool:
    return bool(LICENCE.search(comments) or DIRECTIVE.search(comments))


def own_start(file: ParsedFile, statement: Node) -> int:
    """The same, without the file's header. Of the comments that touch that, only the last may be its own."""
    start, last = with_comments_above(file, statement), statement.prev_sibling
    earlier = (node for node in items(file.root) if node.start_byte < start)
    is_first = all(file.text.startswith((b'"', b"'"), node.start_byte) for node in earlier)  # a docstring, a directive
    if not (is_first and last and is_about_the_file(file.text[start : statement.start_byte])):
        return start
    is_own = _FOR_NEXT_LINE.match(file.text, last.start_byte) and not is_about_the_file(file.bytes_of(last))
    return last.start_byte if is_own else statement.start_byte


def _is_comment_on(file: ParsedFile, above: Node, below: Node) -> bool:
    if not above.is_extra or above.end_point.row != below.start_point.row - 1:
        return False
    return starts_line(file, above) and not file.bytes_of(above).startswith((b"#!", b"# -*-"))


# Items of comma-separated lists


def item_after(file: ParsedFile, item: Node, *pieces: Piece) -> Edit:
    """The new item gets a line of its own if its neighbour has one."""
    comma = _comma_after(item)
    rest = _rest_of_line(file, (comma or item).end_byte)
    if rest is None or not starts_line(file, item):
        return insert(file, item.end_byte, ", ", *pieces)
    new_line = "\n" + indent_at(file, item.start_byte)
    if comma:
        return insert(file, rest.end, new_line, *pieces, ",")
    # The comma that `last  # why` needs goes before its comment.
    return splice(file, item.end_byte, rest.end, ",", file.text[item.end_byte : rest.end], new_line, *pieces)


def remove_items(file: ParsedFile, listed: list[Node], unwanted: Collection[Node]) -> list[Edit]:
    """Comments stay."""
    kept = [item for item in listed if item not in unwanted]
    last_kept = kept[-1].start_byte if kept else None
    extents = [_extent(file, item, unwanted, last_kept) for item in listed if item in unwanted]
    edits = [splice(file, *extent) for extent in (*extents, *_left_at_line_ends(file, extents))]
    if len(kept) != 1 or kept[0].parent is None or kept[0].parent.type not in _TUPLES:
        return edits
    # `("a")` is no tuple.
    commas = (token.start_byte for token in kept[0].parent.children if token.type == ",")
    has_comma = any(not any(start <= at < end for start, end in extents) for at in commas)
    return edits if has_comma else [insert(file, kept[0].end_byte, ","), *edits]


def _left_at_line_ends(file: ParsedFile, removed: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The space after `a,` once the rest of its line has gone."""
    starts = {end: start for start, end in removed}
    for at in (end for end in starts if file.text.startswith((b"\r", b"\n"), end)):
        while at in starts:
            at = starts[at]
        if file.text.endswith(b", ", 0, at):
            yield at - 1, at


def _extent(file: ParsedFile, item: Node, unwanted: Collection[Node], last_kept: int | None) -> tuple[int, int]:
    """The bytes that go with an item. `last_kept` is where the last item that stays begins."""
    comma_before, comma_after = _comma_before(item), _comma_after(item)
    end = (comma_after or item).end_byte
    rest = _rest_of_line(file, end)
    is_bracketed = item.parent is not None and item.parent.children[-1].type in (")", "]", "}")
    if is_bracketed and rest and starts_line(file, item):
        if rest.comment is not None:
            return item.start_byte, rest.comment
        start, end = line_start(file, item.start_byte), next_line(file, end)
        gap = _BLANK_LINES.match(file.text, end) if _ENDS_WITH_BLANK_LINE.search(file.text[:start][-80:]) else None
        return start, gap.end() if gap else end
    if comma_before and last_kept is not None and item.start_byte > last_kept:
        return comma_before.start_byte, item.end_byte  # `import a, b` may not become `import a,`
    # After `(a,` the next line's item moves up, so that the bracket is not left alone.
    is_first = item.prev_sibling is not None and item.prev_sibling.type == "("
    is_hanging = is_first and comma_after is not None and comma_after.next_sibling not in unwanted
    if is_bracketed:
        return item.start_byte, _past(file, end, _SPACES + (b"\r\n" if is_hanging and not file.anchor else b""))
    if comma_after:
        return item.start_byte, _past(file, end, _SPACES + b"\\\r\n")  # the next item may be on a continued line
    return item.start_byte, end


def _comma_after(item: Node) -> Node | None:
    node = item.next_sibling
    while node is not None and node.type == "line_continuation":
        node = node.next_sibling
    return node if node is not None and node.type == "," else None


def _comma_before(item: Node) -> Node | None:
    node = item.prev_sibling
    while node is not None and node.type == "line_continuation":
        node = node.prev_sibling
    return node if node is not None and node.type == "," else None
