"""The text of a rewritten call: NEW's template, filled with the call's own arguments, comments and layout."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from codemods import layout
from codemods.calls import Argument, Call, Syntax
from codemods.edits import Edit, Piece, Reference, Span, replace, span_of
from codemods.templates import Filling, Parsed
from discover.code import Code, descendants, holds, items

if TYPE_CHECKING:
    from tree_sitter import Node

Pieces = list[Piece | str]


class CallText:
    def __init__(
        self,
        syntax: Syntax,
        code: Code,
        parsed: Parsed,
        filling: Filling,
        call: Call,
        spelled: Mapping[Node, Pieces],
        carried: Sequence[Node],
    ) -> None:
        """`spelled` gives the head and the free names; `carried` is the old code that those take along."""
        self.syntax, self.code, self.parsed, self.filling, self.call = syntax, code, parsed, filling, call
        self.spelled = spelled
        self.holes = dict(parsed.holes)
        moved = [*(argument.value for _, name in parsed.holes for argument in self._arguments(name)), *carried]
        comments = syntax.comments_in(call.node)
        self.comments = [comment for comment in comments if not any(holds(node, comment) for node in moved)]
        self.exploded = self._list_to_explode()

    def edit(self, replaced: Node) -> Edit | None:
        """None if the result is no valid expression."""
        pieces = self._expression(replaced)
        text = _plain_text(self.code, pieces)
        if not self.syntax.is_valid(text):
            return None
        is_operation = not (self.syntax.is_primary(self._top) or self.syntax.needs_parentheses(self._top, replaced))
        edit = replace(self.code, replaced, self.syntax.separator(self.code, replaced, text[:1]), *pieces)
        return edit._replace(is_operation=is_operation)

    @property
    def _top(self) -> Node:
        """The outermost expression of the result: an argument, if the template is just its placeholder."""
        given = self._arguments(self.holes[self.parsed.top]) if self.parsed.top in self.holes else []
        return given[0].value if given else self.parsed.top

    def _expression(self, replaced: Node) -> Pieces:
        texts = (piece.decode() if isinstance(piece, bytes) else piece for piece in self._node(self.parsed.top))
        body: Pieces = [
            self.syntax.requoted(one, self.code, replaced) if isinstance(one, str) else one for one in texts
        ]
        if self.comments:  # they found no list to stand in
            gap = "\n" + layout.indent_at(self.code, replaced.start_byte)
            notes = [piece for comment in self.comments for piece in (self.code.spelling(comment), gap)]
            return ["(", *body, "  ", *notes, ")"]
        return ["(", *body, ")"] if self.syntax.needs_parentheses(self._top, replaced) else body

    def _arguments(self, name: str) -> list[Argument]:
        value = self.filling[name]
        return [] if isinstance(value, str) else value

    def _list_to_explode(self) -> Node | None:
        """The template's list that gets one item a line, where the call had that layout or has comments."""
        arguments = self.call.arguments
        if not self.comments and not (arguments and layout.starts_line(self.code, arguments[0].node)):
            return None
        lists = [node for node in descendants(self.parsed.top) if self.syntax.is_list(node)]
        chosen = lists[0] if lists else None
        while chosen is not None and len(items(chosen)) == 1 and self.syntax.is_list(items(chosen)[0]):
            chosen = items(chosen)[0]
        return chosen

    def _node(self, node: Node) -> Pieces:
        if node in self.spelled:
            return self.spelled[node]
        if node in self.holes:
            return self._hole(node)
        if node == self.exploded:
            return self._exploded(node)
        text, at = self.parsed.code.text, node.start_byte
        pieces: Pieces = []
        for child in self._without_empty_rests(node):
            gap_start = child.prev_sibling.end_byte if child.prev_sibling else at
            pieces += [
                text[gap_start : child.start_byte] if child.prev_sibling is None or gap_start == at else b"",
                *self._node(child),
            ]
            at = child.end_byte
        return [*pieces, text[at : node.end_byte]]

    def _without_empty_rests(self, node: Node) -> list[Node]:
        children = list(node.children)
        for child in node.children:
            if self.holes.get(child, "").startswith("$$$") and not self._arguments(self.holes[child]):
                index = children.index(child)
                comma = next((i for i in (index - 1, index + 1) if children[i].type == ","), index)
                del children[min(index, comma) : max(index, comma) + 1]
        return children

    def _hole(self, node: Node) -> Pieces:
        name = self.holes[node]
        value = self.filling[name]
        if isinstance(value, str):
            parsed = self.syntax.expression_code(value, self.code.repository)
            return ["(", value, ")"] if parsed and self.syntax.needs_parentheses(parsed[1], node) else [value]
        if name.startswith("$$$"):
            pieces: Pieces = [piece for argument in value for piece in (", ", span_of(self.code, argument.node))]
            return pieces[1:]
        inner = value[0].value
        span = span_of(self.code, inner)
        return (
            ["(", span, ")"]
            if self.syntax.needs_parentheses(inner, node)
            else [span._replace(is_operand=self.syntax.is_operand(node) or node == self.parsed.top)]
        )

    def _lines(self, listed: Node) -> list[tuple[Pieces, list[Argument]]]:
        """Each item of the list, with the arguments that went into it."""
        lines: list[tuple[Pieces, list[Argument]]] = []
        for item in items(listed):
            inside = [one for hole, name in self.parsed.holes if holds(item, hole) for one in self._arguments(name)]
            if self.holes.get(item, "").startswith("$$$"):
                lines += [([span_of(self.code, argument.node)], [argument]) for argument in inside]
            else:
                lines.append((self._node(item), inside))
        return lines

    def _exploded(self, listed: Node) -> Pieces:
        code, arguments, callee = self.code, self.call.arguments, self.call.callee
        outer = layout.indent_at(code, callee.end_byte)
        own_lines = [argument.node for argument in arguments if layout.starts_line(code, argument.node)]
        gap = "\n" + (layout.indent_at(code, own_lines[0].start_byte) if own_lines else outer + "    ")
        last = arguments[-1].node.next_sibling if arguments else None
        ends_with_comma = (last is not None and last.type == ",") or listed.children[-2].type == ","
        lines = self._lines(listed)
        opening = [one for one in self.comments if one.start_point.row == callee.end_point.row and not self._owner(one)]
        pieces: Pieces = [listed.children[0].type, *(f"  {text}" for text in self._take(opening[-1:]))]
        for number, (line, inside) in enumerate(lines, 1):
            own = [comment for comment in self.comments if self._owner(comment) in inside]
            behind = [comment for comment in own if self._trails(comment)][-1:]
            pieces += [gap + text for text in self._take([comment for comment in own if comment not in behind])]
            pieces += [gap, *line, "," * (number < len(lines) or ends_with_comma)]
            pieces += [self._spacing(comment) + self._take([comment])[0] for comment in behind]
        pieces += [gap + text for text in self._take(self.comments)]
        return [*pieces, "\n" + outer + listed.children[-1].type]

    def _trails(self, comment: Node) -> bool:
        owner = self._owner(comment)
        return owner is not None and comment.start_byte > owner.node.start_byte

    def _owner(self, comment: Node) -> Argument | None:
        """The argument that a comment is about: the one that it follows on a line, or else the next."""
        arguments, row = self.call.arguments, comment.start_point.row
        following = next((one for one in arguments if one.node.end_byte > comment.start_byte), None)
        if following is not None and following.node.start_point.row == comment.end_point.row:
            return following
        earlier = [
            one for one in arguments if one.node.end_byte <= comment.start_byte and one.node.end_point.row == row
        ]
        return earlier[-1] if earlier else None if row == self.call.callee.end_point.row else following

    def _spacing(self, comment: Node) -> str:
        before = self.code.text[layout.line_start(self.code, comment.start_byte) : comment.start_byte]
        return before[len(before.rstrip()) :].decode() or " "

    def _take(self, comments: list[Node]) -> list[str]:
        self.comments = [one for one in self.comments if one not in comments]
        return [self.code.spelling(comment).rstrip("\r") for comment in comments]


def _plain_text(code: Code, pieces: Pieces) -> str:
    """The pieces as one text. Embedded code is escaped in its file, so a name stands in for what is moved."""
    texts = []
    for piece in pieces:
        if isinstance(piece, Span):
            moved = code.source.text[piece.start : piece.end]
            texts.append(moved.decode(errors="replace") if code.segments is None or not moved else "x")
        else:
            text = piece.text if isinstance(piece, Reference) else piece
            texts.append(text if isinstance(text, str) else text.decode())
    return "".join(texts)
