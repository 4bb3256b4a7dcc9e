"""The text of a rewritten call: NEW's template, filled with the call's own arguments, comments and layout."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from codemods.calls.matching import Filling
from codemods.edits import layout
from codemods.edits.edit import replace, span_of
from codemods.fix import Edit, Piece, Span
from codemods.language import Editor
from codemods.resolved import ParsedTemplate
from discover.model.signatures import Argument, Call
from discover.syntax.nodes import contains, descendants, items
from discover.syntax.parsed_file import ParsedFile

if TYPE_CHECKING:
    from tree_sitter import Node


class CallText:
    def __init__(
        self,
        editor: Editor,
        file: ParsedFile,
        parsed: ParsedTemplate,
        filling: Filling,
        call: Call,
        spelled: Mapping[Node, list[Piece]],
        carried: Sequence[Node],
    ) -> None:
        """`spelled` gives the head and the free names; `carried` is the old code that those take along."""
        self.editor, self.file, self.parsed, self.filling, self.call = editor, file, parsed, filling, call
        self.spelled = spelled
        self.holes = dict(parsed.holes)
        moved = [*(argument.value for _, name in parsed.holes for argument in self._arguments(name)), *carried]
        comments = [node for node in descendants(call.node) if node.type == "comment"]
        self.comments = [comment for comment in comments if not any(contains(node, comment) for node in moved)]
        self.exploded = self._list_to_explode()

    def edit(self, replaced: Node) -> Edit | None:
        """None if the result is no valid expression."""
        pieces = self._expression(replaced)
        fitted = self.editor.fitted(pieces, _plain_text(self.file, pieces), self.file, replaced)
        if fitted is None:
            return None
        is_bare_operation = self._top.type in self.editor.GRAMMAR.operations and not self.editor.needs_parentheses(
            self._top, replaced
        )
        return replace(self.file, replaced, *fitted)._replace(is_operation=is_bare_operation)

    @property
    def _top(self) -> Node:
        """The outermost expression of the result: an argument, if the template is just its placeholder."""
        given = self._arguments(self.holes[self.parsed.top]) if self.parsed.top in self.holes else []
        return given[0].value if given else self.parsed.top

    def _expression(self, replaced: Node) -> list[Piece]:
        body = self._node(self.parsed.top)
        if self.comments:  # they found no list to stand in
            gap = "\n" + layout.indent_at(self.file, replaced.start_byte)
            notes = [piece for comment in self.comments for piece in (self.file.spelling(comment), gap)]
            return ["(", *body, "  ", *notes, ")"]
        return ["(", *body, ")"] if self.editor.needs_parentheses(self._top, replaced) else body

    def _arguments(self, name: str) -> list[Argument]:
        value = self.filling[name]
        return [] if isinstance(value, str) else value

    def _list_to_explode(self) -> Node | None:
        """The template's list that gets one item a line, where the call had that layout or has comments."""
        arguments = self.call.arguments
        if not self.comments and not (arguments and layout.starts_line(self.file, arguments[0].node)):
            return None
        lists = [node for node in descendants(self.parsed.top) if node.type in self.editor.GRAMMAR.lists]
        chosen = lists[0] if lists else None
        while chosen is not None and len(items(chosen)) == 1 and items(chosen)[0].type in self.editor.GRAMMAR.lists:
            chosen = items(chosen)[0]
        return chosen

    def _node(self, node: Node) -> list[Piece]:
        if node in self.spelled:
            return self.spelled[node]
        if node in self.holes:
            return self._hole(node)
        if node == self.exploded:
            return self._exploded(node)
        text, at = self.parsed.file.text, node.start_byte
        pieces: list[Piece] = []
        for child in self._without_empty_rests(node):
            gap_start = child.prev_sibling.end_byte if child.prev_sibling else at
            pieces += [
                text[gap_start : child.start_byte].decode() if child.prev_sibling is None or gap_start == at else "",
                *self._node(child),
            ]
            at = child.end_byte
        return [*pieces, text[at : node.end_byte].decode()]

    def _without_empty_rests(self, node: Node) -> list[Node]:
        children = list(node.children)
        for child in node.children:
            if self.holes.get(child, "").startswith("$$$") and not self._arguments(self.holes[child]):
                index = children.index(child)
                comma = next((i for i in (index - 1, index + 1) if children[i].type == ","), index)
                del children[min(index, comma) : max(index, comma) + 1]
        return children

    def _hole(self, node: Node) -> list[Piece]:
        name = self.holes[node]
        value = self.filling[name]
        if isinstance(value, str):
            parsed = self.editor.parse_expression(value, self.file.project)
            return ["(", value, ")"] if parsed and self.editor.needs_parentheses(parsed[1], node) else [value]
        if name.startswith("$$$"):
            pieces: list[Piece] = [piece for argument in value for piece in (", ", span_of(self.file, argument.node))]
            return pieces[1:]
        inner = value[0].value
        span = span_of(self.file, inner)
        return (
            ["(", span, ")"]
            if self.editor.needs_parentheses(inner, node)
            else [span._replace(is_operand=self.editor.GRAMMAR.is_operand(node) or node == self.parsed.top)]
        )

    def _lines(self, listed: Node) -> list[tuple[list[Piece], list[Argument]]]:
        """Each item of the list, with the arguments that went into it."""
        lines: list[tuple[list[Piece], list[Argument]]] = []
        for item in items(listed):
            inside = [one for hole, name in self.parsed.holes if contains(item, hole) for one in self._arguments(name)]
            if self.holes.get(item, "").startswith("$$$"):
                lines += [([span_of(self.file, argument.node)], [argument]) for argument in inside]
            else:
                lines.append((self._node(item), inside))
        return lines

    def _exploded(self, listed: Node) -> list[Piece]:
        file, arguments, callee = self.file, self.call.arguments, self.call.callee
        outer = layout.indent_at(file, callee.end_byte)
        own_lines = [argument.node for argument in arguments if layout.starts_line(file, argument.node)]
        gap = "\n" + (layout.indent_at(file, own_lines[0].start_byte) if own_lines else outer + "    ")
        last = arguments[-1].node.next_sibling if arguments else None
        ends_with_comma = (last is not None and last.type == ",") or listed.children[-2].type == ","
        lines = self._lines(listed)
        opening = [one for one in self.comments if one.start_point.row == callee.end_point.row and not self._owner(one)]
        pieces: list[Piece] = [listed.children[0].type, *(f"  {text}" for text in self._take(opening[-1:]))]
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
        before = self.file.text[layout.line_start(self.file, comment.start_byte) : comment.start_byte]
        return before[len(before.rstrip()) :].decode() or " "

    def _take(self, comments: list[Node]) -> list[str]:
        self.comments = [one for one in self.comments if one not in comments]
        return [self.file.spelling(comment).rstrip("\r") for comment in comments]


def _plain_text(file: ParsedFile, pieces: list[Piece]) -> str:
    """The pieces as one text. Embedded code is escaped in its file, so a name stands in for what is moved."""
    texts = []
    for piece in pieces:
        if isinstance(piece, Span):
            moved = file.source.text[piece.start : piece.end]
            texts.append(moved.decode(errors="replace") if file.injection is None or not moved else "x")
        else:
            texts.append(piece if isinstance(piece, str) else piece.decode())
    return "".join(texts)
