"""Writing a list with one item a line, and each comment of the old code beside the item that it was about."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from codemods.calls.captures import OpenedList
from codemods.edits import layout
from codemods.fix import Piece
from discover.syntax.nodes import contains
from discover.syntax.parsed_file import ParsedFile

_INDENT = "    "


class Line(NamedTuple):
    pieces: list[Piece]
    sources: list[Node]  # the old code that went into it


class Comments:
    """Those that would be lost with the old text. Each is handed out once."""

    def __init__(self, file: ParsedFile, comments: Sequence[Node], lists: Sequence[OpenedList]) -> None:
        self.file = file
        self.left = list(comments)
        listed = sorted((item.node for opened in lists for item in opened.items), key=lambda node: node.start_byte)
        inner_lists = [opened.node for opened in lists]
        self._items = [item for item in listed if not any(contains(item, inner) for inner in inner_lists)]
        self._opening_rows = {inner.start_point.row for inner in inner_lists}

    def one_a_line(self, lines: Sequence[Line], source: OpenedList, ends_with_comma: bool) -> list[Piece]:
        """What stands between the brackets, indented as the old list was."""
        outer = layout.indent_at(self.file, source.node.start_byte)
        on_own_lines = [item.node for item in source.items if layout.starts_line(self.file, item.node)]
        inner = layout.indent_at(self.file, on_own_lines[0].start_byte) if on_own_lines else outer + _INDENT
        new_line = "\n" + inner

        beside_bracket = [comment for comment in self.left if comment.start_point.row == source.node.start_point.row]
        heading = [comment for comment in beside_bracket if self._owner(comment) is None][-1:]
        pieces: list[Piece] = [f"  {text}" for text in self.take(heading)]
        for number, line in enumerate(lines, 1):
            above, behind = self._about(line)
            comma = "," if number < len(lines) or ends_with_comma else ""
            starts = [node.start_byte for node in (*above, *line.sources)]
            pieces += ["\n"] if number > 1 and starts and self._is_set_apart(min(starts)) else []
            pieces += [new_line + text for text in self.take(above)]
            pieces += [new_line, *line.pieces, comma]
            pieces += [self._spacing(comment) + self.take([comment])[0] for comment in behind]
        ownerless = [comment for comment in self.left if contains(source.node, comment)]
        pieces += [new_line + text for text in self.take(ownerless)]
        return [*pieces, "\n" + outer]

    def take(self, comments: Sequence[Node]) -> list[str]:
        self.left = [comment for comment in self.left if comment not in comments]
        return [self.file.spelling(comment).rstrip("\r") for comment in comments]

    def _is_set_apart(self, start: int) -> bool:
        before = self.file.text[max(start - 200, 0) : start]
        return before[len(before.rstrip()) :].count(b"\n") > 1

    def _about(self, line: Line) -> tuple[list[Node], list[Node]]:
        """The comments to put above the line, and the one, at most, to put behind it."""
        owners = {comment: self._owner(comment) for comment in self.left}
        own = {
            comment: owner
            for comment, owner in owners.items()
            if owner is not None and any(contains(owner, source) for source in line.sources)
        }
        behind = [comment for comment, owner in own.items() if comment.start_byte > owner.start_byte][-1:]
        return [comment for comment in own if comment not in behind], behind

    def _owner(self, comment: Node) -> Node | None:
        """The item that a comment is about."""
        row = comment.start_point.row
        following = next((item for item in self._items if item.end_byte > comment.start_byte), None)
        if following is not None and following.start_point.row == comment.end_point.row:
            return following  # `/* why */ item`
        earlier = [item for item in self._items if item.end_byte <= comment.start_byte and item.end_point.row == row]
        if earlier:
            return earlier[-1]  # `item,  # why`
        return None if row in self._opening_rows else following  # `call(  # why` is about the whole list

    def _spacing(self, comment: Node) -> str:
        before = self.file.text[layout.line_start(self.file, comment.start_byte) : comment.start_byte]
        return before[len(before.rstrip()) :].decode() or " "
