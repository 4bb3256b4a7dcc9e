"""Adding and removing statements and list items without disturbing what is around them."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from codemods.edits.edit import insert, splice
from codemods.fix import Edit, Piece
from discover.syntax.parsed_file import Form, ParsedFile

if TYPE_CHECKING:
    from tree_sitter import Node

_REST_OF_LINE = re.compile(rb"[ \t]*;?[ \t]*((?:#|//)[^\r\n]*|/\*[^\n]*?\*/[ \t]*)?(?=\r|\n|\Z)")
_NEWLINE = re.compile(rb"\r\n|\r|\n|\Z")


def line_start(file: ParsedFile, at: int) -> int:
    start = file.text.rfind(b"\n", 0, at) + 1
    return file.text.rfind(b"\r", start, at) + 1 or start


def next_line(file: ParsedFile, at: int) -> int:
    found = _NEWLINE.search(file.text, at)
    return found.end() if found else len(file.text)


def _skipping(file: ParsedFile, at: int, characters: bytes) -> int:
    while at < len(file.text) and file.text[at] in characters:
        at += 1
    return at


def indent_at(file: ParsedFile, at: int) -> str:
    line = file.text[line_start(file, at) : at]
    return line[: len(line) - len(line.lstrip(b" \t"))].decode()


def starts_line(file: ParsedFile, node: Node) -> bool:
    return not file.text[line_start(file, node.start_byte) : node.start_byte].strip()


def statement_after(file: ParsedFile, statement: Node, *pieces: Piece | str, blank_lines: int = 0) -> Edit:
    rest = _REST_OF_LINE.match(file.text, statement.end_byte)
    if rest is None or not starts_line(file, statement):
        closed = file.text[statement.end_byte - 1 : statement.end_byte] in b";}"
        return insert(file, statement.end_byte, " " if closed else "; ", *pieces)
    return insert(file, rest.end(), "\n" * (blank_lines + 1) + indent_at(file, statement.start_byte), *pieces)


def statement_before(file: ParsedFile, statement: Node, text: str) -> Edit:
    return insert(file, statement.start_byte, text + "\n" + indent_at(file, statement.start_byte))


def remove_statement(file: ParsedFile, statement: Node, filler: str = "") -> Edit:
    """`filler` takes the statement's place where a block may not be empty."""
    start, end = statement.start_byte, statement.end_byte
    rest = _REST_OF_LINE.match(file.text, end)
    if filler:
        return splice(file, start, end, filler)
    if rest is None or (rest[1] and starts_line(file, statement)):
        return splice(file, start, _skipping(file, end, b" \t;"))
    if not starts_line(file, statement):
        return splice(file, len(file.text[:start].rstrip(b" \t")), end)
    if file.anchor or file.form is Form.DOCTEST:  # the prompt goes with the line
        first, last = file.file_span(start, next_line(file, end))
        return Edit(file.path, file.source.text.rfind(b"\n", 0, first) + 1, last, ())
    return splice(file, line_start(file, start), next_line(file, end))


def remove_block(file: ParsedFile, start: int, end: int) -> Edit:
    """Remove whole lines, with the blank ones that set them apart."""
    start, end = line_start(file, start), next_line(file, end)
    after = re.compile(rb"(?:[ \t]*\r?\n)*").match(file.text, end)
    assert after is not None
    following = file.text[after.end() : next_line(file, after.end())]
    depth = len(file.text[start:end]) - len(file.text[start:end].lstrip(b" \t"))
    before = next_line(file, len(file.text[:start].rstrip())) if file.text[:start].strip() else 0
    goes_on = bool(following.strip()) and len(following) - len(following.lstrip()) >= depth
    opens_block = not before or file.text[:before].rstrip()[-1:] in b":{"
    # Of the gaps on either side the wider one stays, since it is the one that the neighbours need.
    if goes_on and (opens_block or after.end() - end <= start - before):
        return splice(file, start, after.end())
    return splice(file, before, end)


def item_after(file: ParsedFile, item: Node, *pieces: Piece | str) -> Edit:
    """Add an item to a comma-separated list, on a line of its own if its neighbour has one."""
    comma = item.next_sibling
    has_comma = comma is not None and comma.type == ","
    rest = _REST_OF_LINE.match(file.text, comma.end_byte if comma is not None and has_comma else item.end_byte)
    if rest is None or not starts_line(file, item):
        return insert(file, item.end_byte, ", ", *pieces)
    gap = "\n" + indent_at(file, item.start_byte)
    if has_comma:
        return insert(file, rest.end(), gap, *pieces, ",")
    return splice(file, item.end_byte, rest.end(), ",", file.text[item.end_byte : rest.end()], gap, *pieces)


def _comma(item: Node, direction: str) -> Node | None:
    """The comma on one side of the item, looking past a backslash that continues the line."""
    node: Node | None = getattr(item, direction)
    while node is not None and node.is_extra and node.text is not None and node.text.startswith(b"\\"):
        node = getattr(node, direction)
    return node if node is not None and node.type == "," else None


def remove_items(file: ParsedFile, listed: list[Node], unwanted: Collection[Node]) -> list[Edit]:
    """Remove some items of a comma-separated list. Comments stay."""
    edits = []
    last_kept = next((item for item in reversed(listed) if item not in unwanted), None)
    for item in (item for item in listed if item in unwanted):
        comma, before = _comma(item, "next_sibling"), _comma(item, "prev_sibling")
        end = (comma or item).end_byte
        rest = _REST_OF_LINE.match(file.text, end)
        is_bracketed = item.parent is not None and item.parent.children[-1].type in (")", "]", "}")
        if rest and starts_line(file, item) and is_bracketed:
            whole_line = (line_start(file, item.start_byte), next_line(file, end))
            edits.append(splice(file, *((item.start_byte, rest.start(1)) if rest[1] else whole_line)))
        elif before and last_kept and item.start_byte > last_kept.start_byte:
            edits.append(splice(file, before.start_byte, item.end_byte))
        else:
            edits.append(
                splice(
                    file,
                    item.start_byte,
                    _skipping(file, end, b" \t" if is_bracketed else b" \t\\\r\n" if comma else b""),
                )
            )
    return edits


def with_comments_above(file: ParsedFile, statement: Node) -> int:
    """Where the statement starts, counting the comments that sit right on top of it."""
    first = statement
    while (above := first.prev_sibling) and above.is_extra and above.end_point.row == first.start_point.row - 1:
        if not starts_line(file, above) or file.bytes_of(above).startswith((b"#!", b"# -*-")):
            break
        first = above
    return first.start_byte
