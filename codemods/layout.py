"""Adding and removing statements and list items without disturbing what is around them."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from codemods.edits import Edit, Piece, insert, splice
from discover.code import Code

if TYPE_CHECKING:
    from tree_sitter import Node

_REST_OF_LINE = re.compile(rb"[ \t]*;?[ \t]*((?:#|//)[^\r\n]*|/\*[^\n]*?\*/[ \t]*)?(?=\r|\n|\Z)")
_NEWLINE = re.compile(rb"\r\n|\r|\n|\Z")


def line_start(code: Code, at: int) -> int:
    start = code.text.rfind(b"\n", 0, at) + 1
    return code.text.rfind(b"\r", start, at) + 1 or start


def next_line(code: Code, at: int) -> int:
    found = _NEWLINE.search(code.text, at)
    return found.end() if found else len(code.text)


def _skipping(code: Code, at: int, characters: bytes) -> int:
    while at < len(code.text) and code.text[at] in characters:
        at += 1
    return at


def indent_at(code: Code, at: int) -> str:
    line = code.text[line_start(code, at) : at]
    return line[: len(line) - len(line.lstrip(b" \t"))].decode()


def starts_line(code: Code, node: Node) -> bool:
    return not code.text[line_start(code, node.start_byte) : node.start_byte].strip()


def statement_after(code: Code, statement: Node, *pieces: Piece | str, blank_lines: int = 0) -> Edit:
    rest = _REST_OF_LINE.match(code.text, statement.end_byte)
    if rest is None or not starts_line(code, statement):
        closed = code.text[statement.end_byte - 1 : statement.end_byte] in b";}"
        return insert(code, statement.end_byte, " " if closed else "; ", *pieces)
    return insert(code, rest.end(), "\n" * (blank_lines + 1) + indent_at(code, statement.start_byte), *pieces)


def statement_before(code: Code, statement: Node, text: str) -> Edit:
    return insert(code, statement.start_byte, text + "\n" + indent_at(code, statement.start_byte))


def remove_statement(code: Code, statement: Node, filler: str = "") -> Edit:
    """`filler` takes the statement's place where a block may not be empty."""
    start, end = statement.start_byte, statement.end_byte
    rest = _REST_OF_LINE.match(code.text, end)
    if filler:
        return splice(code, start, end, filler)
    if rest is None or (rest[1] and starts_line(code, statement)):
        return splice(code, start, _skipping(code, end, b" \t;"))
    if not starts_line(code, statement):
        return splice(code, len(code.text[:start].rstrip(b" \t")), end)
    if code.anchor or code.role == "doctest":  # the prompt goes with the line
        first, last = code.file_span(start, next_line(code, end))
        return Edit(code.path, code.source.text.rfind(b"\n", 0, first) + 1, last, ())
    return splice(code, line_start(code, start), next_line(code, end))


def remove_block(code: Code, start: int, end: int) -> Edit:
    """Remove whole lines, with the blank ones that set them apart."""
    start, end = line_start(code, start), next_line(code, end)
    after = re.compile(rb"(?:[ \t]*\r?\n)*").match(code.text, end)
    assert after is not None
    following = code.text[after.end() : next_line(code, after.end())]
    depth = len(code.text[start:end]) - len(code.text[start:end].lstrip(b" \t"))
    before = next_line(code, len(code.text[:start].rstrip())) if code.text[:start].strip() else 0
    goes_on = bool(following.strip()) and len(following) - len(following.lstrip()) >= depth
    opens_block = not before or code.text[:before].rstrip()[-1:] in b":{"
    # Of the gaps on either side the wider one stays, since it is the one that the neighbours need.
    if goes_on and (opens_block or after.end() - end <= start - before):
        return splice(code, start, after.end())
    return splice(code, before, end)


def item_after(code: Code, item: Node, *pieces: Piece | str) -> Edit:
    """Add an item to a comma-separated list, on a line of its own if its neighbour has one."""
    comma = item.next_sibling
    has_comma = comma is not None and comma.type == ","
    rest = _REST_OF_LINE.match(code.text, comma.end_byte if comma is not None and has_comma else item.end_byte)
    if rest is None or not starts_line(code, item):
        return insert(code, item.end_byte, ", ", *pieces)
    gap = "\n" + indent_at(code, item.start_byte)
    if has_comma:
        return insert(code, rest.end(), gap, *pieces, ",")
    return splice(code, item.end_byte, rest.end(), ",", code.text[item.end_byte : rest.end()], gap, *pieces)


def _comma(item: Node, direction: str) -> Node | None:
    """The comma on one side of the item, looking past a backslash that continues the line."""
    node: Node | None = getattr(item, direction)
    while node is not None and node.is_extra and node.text is not None and node.text.startswith(b"\\"):
        node = getattr(node, direction)
    return node if node is not None and node.type == "," else None


def remove_items(code: Code, listed: list[Node], unwanted: Collection[Node]) -> list[Edit]:
    """Remove some items of a comma-separated list. Comments stay."""
    edits = []
    last_kept = next((item for item in reversed(listed) if item not in unwanted), None)
    for item in (item for item in listed if item in unwanted):
        comma, before = _comma(item, "next_sibling"), _comma(item, "prev_sibling")
        end = (comma or item).end_byte
        rest = _REST_OF_LINE.match(code.text, end)
        is_bracketed = item.parent is not None and item.parent.children[-1].type in (")", "]", "}")
        if rest and starts_line(code, item) and is_bracketed:
            whole_line = (line_start(code, item.start_byte), next_line(code, end))
            edits.append(splice(code, *((item.start_byte, rest.start(1)) if rest[1] else whole_line)))
        elif before and last_kept and item.start_byte > last_kept.start_byte:
            edits.append(splice(code, before.start_byte, item.end_byte))
        else:
            edits.append(
                splice(
                    code,
                    item.start_byte,
                    _skipping(code, end, b" \t" if is_bracketed else b" \t\\\r\n" if comma else b""),
                )
            )
    return edits


def with_comments_above(code: Code, statement: Node) -> int:
    """Where the statement starts, counting the comments that sit right on top of it."""
    first = statement
    while (above := first.prev_sibling) and above.is_extra and above.end_point.row == first.start_point.row - 1:
        if not starts_line(code, above) or code.bytes_of(above).startswith((b"#!", b"# -*-")):
            break
        first = above
    return first.start_byte
