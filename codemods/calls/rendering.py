"""The text of a rewritten use: the template, filled with the old code's own arguments, comments and layout."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from tree_sitter import Node

from codemods.calls.arrangement import Arrangement, Item
from codemods.calls.captures import OpenedList
from codemods.calls.comments import Comments, Line
from codemods.calls.gaps import Gap, Gaps, kept_layouts
from codemods.edits import layout
from codemods.edits.edit import replace, span_of
from codemods.fix import Edit, Piece, Span, Unfixable
from codemods.language import Editor
from discover.syntax.nodes import contains, descendants, enclosing, items
from discover.syntax.parsed_file import Form, ParsedFile


class Renderer:
    def __init__(
        self,
        editor: Editor,
        file: ParsedFile,
        replaced: Node,
        arrangement: Arrangement,
        spelled: Mapping[Node, list[Piece]],
        carried: Sequence[Node] = (),
    ) -> None:
        """`spelled` gives the head and the free names; `carried` is the old code that those take along."""
        self.editor, self.file, self.replaced = editor, file, replaced
        self.arrangement, self.spelled = arrangement, spelled
        self.grammar, self.template, self.captures = editor.GRAMMAR, arrangement.template, arrangement.captures
        moved = [node.byte_range for node in (*carried, *(placed.code for placed in arrangement.placed()))]
        moved += (self._range(run) for listed in self._template_lists() for run in self._runs(listed) if run[0].carried)
        self.kept = kept_layouts(file, arrangement)
        moved += ((gap.start, gap.end) for gaps in self.kept.values() for gap in gaps if gap)
        comments = (node for node in descendants(replaced) if node.type == "comment")
        loose = [node for node in comments if not any(start <= node.start_byte < end for start, end in moved)]
        self.comments = Comments(file, loose, self.captures.lists)
        self.exploded = {} if file.form is Form.DOCTEST else self._lists_to_explode()

    def edits(self, spell: str = "{}") -> list[Edit]:
        """`spell` is for a value in `{ old }`, which has to keep its key."""
        pieces = self._expression()
        if edits := self.editor.statement_edits(self.file, self.replaced, self.template.top, pieces):
            return edits
        fitted = self.editor.fitted(pieces, _plain_text(self.file, pieces), self.file, self.replaced)
        if fitted is None:
            raise Unfixable("its arguments do not make valid code in the template's places")
        before, _, after = spell.format("\0").partition("\0")
        is_bare_operation = self._top.type in self.grammar.operations and not self._needs_parentheses
        return [replace(self.file, self.replaced, before, *fitted, after)._replace(is_operation=is_bare_operation)]

    @property
    def _top(self) -> Node:
        """The outermost expression of the result: an argument, if the template is just its placeholder."""
        taken = self.captures.of(self.template.holes.get(self.template.top, ""))
        return taken[0].value if taken else self.template.top

    @property
    def _needs_parentheses(self) -> bool:
        return self.editor.needs_parentheses(self._top, self.replaced)

    @property
    def _ends_line(self) -> bool:
        """Also after any other edit: an argument may be moved into the middle of one."""
        rest = self.file.text[self.replaced.end_byte : layout.next_line(self.file, self.replaced.end_byte)]
        return not rest.strip() and enclosing(self.replaced, self.grammar.lists) is None

    def _expression(self) -> list[Piece]:
        body = self._node(self.template.top)
        if len(self.comments.left) == 1 and self._ends_line:
            body = _in_parentheses(body) if self._needs_parentheses else body
            return [*body, "  " if not self.grammar.is_loose else " ", *self.comments.take(self.comments.left)]
        if self.comments.left and self.file.form is Form.DOCTEST:
            raise Unfixable("its comments need lines of their own, which a doctest would take for new examples")
        if self.comments.left:  # they found no list to stand in, and only parentheses allow a line to end
            new_line = "\n" + layout.indent_at(self.file, self.replaced.start_byte)
            return ["(", *body, "  ", *(text + new_line for text in self.comments.take(self.comments.left)), ")"]
        return _in_parentheses(body) if self._needs_parentheses else body

    def _node(self, node: Node) -> list[Piece]:
        if node in self.spelled:
            return self.spelled[node]
        if node in self.template.holes:
            return self._hole(node)
        if node in self.kept:
            return self._as_before(node, self.kept[node])
        if generator := self._sole_generator(node):
            return [span_of(self.file, generator)]
        if node in self.exploded:
            return self._exploded(node, self.exploded[node])
        if node.type in self.grammar.lists and self._has_rest(node):
            return self._inline(node)
        pieces: list[Piece] = []
        at = node.start_byte
        for child in node.children:
            pieces += [self._text(at, child.start_byte), *self._node(child)]
            at = child.end_byte
        return [*pieces, self._text(at, node.end_byte)]

    def _text(self, start: int, end: int) -> str:
        return self.template.file.text[start:end].decode()

    def _hole(self, hole: Node) -> list[Piece]:
        name = self.template.holes[hole]
        if default := self.captures.defaults.get(name):
            parsed = self.editor.parse_expression(default, self.file.project)
            needs_them = parsed is not None and self.editor.needs_parentheses(parsed[1], hole)
            return _in_parentheses([default]) if needs_them else [default]
        value = self.captures.of(name)[0].value
        span = span_of(self.file, value)
        if self.editor.needs_parentheses(value, hole):
            return _in_parentheses([span])
        # The argument may itself be rewritten into an operation, in this same pass.
        return [span._replace(is_operand=self.grammar.is_operand(hole) or hole == self.template.top)]

    # Lists

    def _template_lists(self) -> list[Node]:
        return [node for node in descendants(self.template.top) if node.type in self.grammar.lists]

    def _has_rest(self, listed: Node) -> bool:
        return any(item.type in self.grammar.spreads and item in self.template.holes for item in items(listed))

    def _runs(self, listed: Node) -> list[list[Item]]:
        """Old neighbours on one line go as one piece, with what is between them: `signedIn, /* why */ limit`."""
        runs: list[list[Item]] = []
        for item in self.arrangement.items(listed):
            if runs and self._are_neighbours(runs[-1][-1], item):
                runs[-1].append(item)
            else:
                runs.append([item])
        return runs

    def _are_neighbours(self, first: Item, second: Item) -> bool:
        if first.carried is None or second.carried is None or self._respelled_key(first) or self._respelled_key(second):
            return False
        left, right = first.carried.node, second.carried.node
        siblings = items(left.parent)
        is_next = right in siblings[siblings.index(left) + 1 :][:1]
        return is_next and left.end_point.row == right.start_point.row

    def _range(self, run: list[Item]) -> tuple[int, int]:
        nodes = [item.carried.node for item in run if item.carried]
        return nodes[0].start_byte, nodes[-1].end_byte

    def _run(self, run: list[Item]) -> list[Piece]:
        if run[0].carried is None:
            return self._node(run[0].written.node)
        if key := self._respelled_key(run[0]):
            return [key, span_of(self.file, run[0].carried.value)]
        return [Span(*self.file.file_span(*self._range(run)))]

    def _respelled_key(self, item: Item) -> str | None:
        """`size=1` is `"size": 1` in a dict, and the other way round."""
        carried, listed = item.carried, item.written.node.parent
        if carried is None or listed is None or not carried.keyword.isidentifier():
            return None
        if carried.node.type == "keyword_argument" and listed.type == self.grammar.mapping:
            return f'"{carried.keyword}": '
        is_quoted = self.file.spelling(carried.node).startswith(("'", '"'))
        return f"{carried.keyword}=" if is_quoted and listed.type == "argument_list" else None

    def _as_before(self, listed: Node, gaps: Gaps) -> list[Piece]:
        opening, closing = listed.children[0], listed.children[-1]
        padding = " " if self._text(opening.end_byte, opening.end_byte + 1) == " " else ""
        plain = [padding, *[", "] * (len(gaps) - 2), padding]
        between = [self._gap(gap) if gap else [text] for gap, text in zip(gaps, plain, strict=True)]
        pieces: list[Piece] = [opening.type]
        for gap, item in zip(between, self.arrangement.items(listed), strict=False):
            pieces += [*gap, *self._run([item])]
        return [*pieces, *between[-1], closing.type]

    def _gap(self, gap: Gap) -> list[Piece]:
        """From the code before it to the code after it, so that it takes in a doctest's prompts."""
        start, end = self.file.file_span(gap.start - 1, gap.start)[1], self.file.file_span(gap.end, gap.end + 1)[0]
        return ["," if gap.needs_comma else "", Span(start, end, verbatim=True)]

    def _sole_generator(self, node: Node) -> Node | None:
        """In `sum(x for x in rows)` its parentheses are the call's too."""
        placed = list(self.arrangement.placed(node)) if node.type == "argument_list" else []
        if len(placed) != 1 or placed[0].code.type != "generator_expression" or placed[0].hole.parent != node:
            return None
        return placed[0].code if len(self.arrangement.items(node)) == 1 else None

    def _inline(self, listed: Node) -> list[Piece]:
        opening, closing = listed.children[0], listed.children[-1]
        runs = self._runs(listed)
        if not runs:
            return ["set()"] if listed.type == "set" else [opening.type, closing.type]
        padding = " " if self._text(opening.end_byte, opening.end_byte + 1) == " " else ""
        pieces = [piece for run in runs for piece in (", ", *self._run(run))][1:]
        return [opening.type, padding, *pieces, "," if self._needs_comma(listed) else "", padding, closing.type]

    def _needs_comma(self, listed: Node) -> bool:
        return listed.type == "tuple" and len(self.arrangement.items(listed)) == 1

    def _lists_to_explode(self) -> dict[Node, OpenedList]:
        """The template's lists that get one item a line, each with the old list that had that layout or comments."""
        exploded: dict[Node, OpenedList] = {}
        for source in self.captures.lists:
            is_tall = bool(source.items) and layout.starts_line(self.file, source.items[0].node)
            has_comments = any(self._innermost(comment) == source for comment in self.comments.left)
            if (heir := self._heir_of(source)) is None:
                continue
            # `encode(\n text\n)` to `$TEXT.encode("utf8")` leaves nothing of the old list in the new one.
            is_inherited = any(self.arrangement.placed(heir)) and not self.arrangement.takes_only_one(heir, source)
            is_kept_inside = any(contains(heir, listed) for listed in self.kept)
            if has_comments or (is_tall and is_inherited and not is_kept_inside):
                exploded.setdefault(heir, source)
        return exploded

    def _innermost(self, comment: Node) -> OpenedList | None:
        return next((opened for opened in reversed(self.captures.lists) if contains(opened.node, comment)), None)

    def _heir_of(self, source: OpenedList) -> Node | None:
        """The template's list that takes an old one's place."""
        lists = self._template_lists()
        holes = [placed.hole for placed in self.arrangement.placed() if contains(source.node, placed.code)]
        holders = [listed for listed in lists if all(contains(listed, hole) for hole in holes)]
        is_nested = source.node != self.captures.lists[0].node and contains(self.captures.lists[0].node, source.node)
        if is_nested and holes and holders:
            return holders[-1]
        heir = next(iter(holders or lists), None)
        while heir is not None and len(items(heir)) == 1 and items(heir)[0] in lists:
            heir = items(heir)[0]  # in `plot({ ... })` the two brackets stay together
        return heir

    def _exploded(self, listed: Node, source: OpenedList) -> list[Piece]:
        # The comment on `json: true` goes to the entry that replaces it, though no placeholder leads there.
        unclaimed = [item.node for item in source.named]
        lines = []
        for run in self._runs(listed):
            sources = self._sources(run)
            if not sources and run[0].written.keyword:
                sources, unclaimed = unclaimed, []
            lines.append(Line(self._run(run), sources))
        had_comma = bool(source.items) and _is_before_comma(source.items[-1].node)
        between = self.comments.one_a_line(lines, source, ends_with_comma=had_comma or self._needs_comma(listed))
        return [listed.children[0].type, *between, listed.children[-1].type]

    def _sources(self, run: list[Item]) -> list[Node]:
        if run[0].carried:
            return [item.carried.node for item in run if item.carried]
        return [placed.code for placed in self.arrangement.placed(run[0].written.node)]


def _is_before_comma(item: Node) -> bool:
    return item.next_sibling is not None and item.next_sibling.type == ","


def _in_parentheses(pieces: list[Piece]) -> list[Piece]:
    return ["(", *pieces, ")"]


def _plain_text(file: ParsedFile, pieces: list[Piece]) -> str:
    texts = []
    for piece in pieces:
        if isinstance(piece, Span):
            moved = file.source.text[piece.start : piece.end]
            # Embedded code is escaped in its file, so a name stands in for it.
            texts.append("x" if file.injection and moved else moved.decode(errors="replace"))
        else:
            texts.append(piece if isinstance(piece, str) else piece.decode())
    return "".join(texts)
