"""Where what a pattern took ends up in the replacement."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from codemods.calls.captures import Captures, OpenedList
from codemods.calls.lists import items_of
from codemods.language import Grammar
from codemods.resolved import ParsedTemplate
from codemods.templates import SELF, is_rest
from discover.model.signatures import Argument
from discover.syntax.nodes import contains


class Placed(NamedTuple):
    """Code of the old call, and the hole that it goes into."""

    code: Node
    hole: Node


class Item(NamedTuple):
    """An item of a list in the result."""

    written: Argument  # in the template
    carried: Argument | None = None  # from the old code, where the template has a `$$$`


class Arrangement(NamedTuple):
    grammar: Grammar
    template: ParsedTemplate
    captures: Captures
    keeps_receiver: bool = False  # the head stays on the old call's receiver

    def placed(self, node: Node | None = None) -> Iterator[Placed]:
        """In the order of the new text, below one node of the template."""
        node = node or self.template.top
        name = SELF if node == self.template.head and self.keeps_receiver else self.template.holes.get(node)
        if name is not None:
            yield from (Placed(argument.value, node) for argument in self.captures.of(name))
        elif node.type in self.grammar.lists:
            for written, carried in self.items(node):
                yield from [Placed(carried.node, written.node)] if carried else self.placed(written.node)
        else:
            yield from (placed for child in node.named_children for placed in self.placed(child))

    def rest_of(self, item: Argument) -> str | None:
        name = self.template.holes.get(item.node, "")
        return name if is_rest(name) else None

    def items(self, listed: Node) -> list[Item]:
        """One of the template's lists, with each `$$$` spread out."""
        written = items_of(self.grammar, self.template.file, listed)
        spread_out = []
        for item in written:
            rest = self.rest_of(item)
            spread_out += [Item(item, carried) for carried in self.captures.of(rest)] if rest else [Item(item)]
        arranged = self._in_place(written, spread_out)
        return _keywords_last(arranged) if listed.type == "argument_list" else arranged

    def takes_only_one(self, listed: Node, source: OpenedList) -> bool:
        """`load($A) == $B` shares out the old items, and so has no list that stands for theirs."""
        is_split = any(
            contains(source.node, code) and hole.start_byte >= listed.end_byte for code, hole in self.placed()
        )
        return is_split and len(self.items(listed)) == 1

    def _in_place(self, written: tuple[Argument, ...], spread_out: list[Item]) -> list[Item]:
        """`f(new=$X, $$$REST)` makes `f(1, new=2, last=3)` of `f(1, old=2, last=3)`: a keyword stays where it stood."""
        rests = list(filter(self.rest_of, written))
        carried = [item for item in spread_out if item.carried]
        if len(rests) != 1 or not carried:
            return spread_out
        source = next((opened for opened in self.captures.lists if carried[0].carried in opened.items), None)
        fixed = [item for item in spread_out if not item.carried and not item.written.keyword]
        named = [item for item in spread_out if not item.carried and item.written.keyword]
        if source is None or not source.named or not named or spread_out[: len(fixed)] != fixed:
            return spread_out
        pivot = min(argument.node.start_byte for argument in source.named)
        before = [item for item in carried if item.carried and item.carried.node.start_byte < pivot]
        return [*fixed, *before, *named, *carried[len(before) :]]


def _keywords_last(arranged: list[Item]) -> list[Item]:
    """`new($$$ARGS, 7)` makes `new(1, 7, size=3)` of `old(1, size=3)`."""

    def is_keyed(item: Item) -> bool:
        argument = item.carried or item.written
        return bool(argument.keyword) or argument.node.type == "dictionary_splat"

    # `f(size=3, *rest)` is valid as it stands.
    plain = [is_keyed(item) for item in arranged if (item.carried or item.written).node.type != "list_splat"]
    return arranged if plain == sorted(plain) else sorted(arranged, key=is_keyed)
