"""Keeping the line breaks and comments of a list, where the template keeps its items in their order."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple, TypeAlias

from tree_sitter import Node

from codemods.calls.arrangement import Arrangement, Item
from codemods.calls.captures import OpenedList
from discover.syntax.nodes import contains, descendants
from discover.syntax.parsed_file import ParsedFile


class Gap(NamedTuple):
    """Old text between two items, or between an item and a bracket."""

    start: int
    end: int
    needs_comma: bool = False


Gaps: TypeAlias = list[Gap | None]  # one more than there are items. None is for the template's own spacing


def kept_layouts(file: ParsedFile, arrangement: Arrangement) -> dict[Node, Gaps]:
    """For each of the template's lists that can be laid out as an old one was."""
    lists = [node for node in descendants(arrangement.template.top) if node.type in arrangement.grammar.lists]
    kept: dict[Node, Gaps] = {}
    for source in reversed(arrangement.captures.lists):
        old = _gaps_of(source)
        if not any(b"\n" in file.text[gap.start : gap.end] for gap in old):
            continue
        for listed in (listed for listed in lists if listed.type == source.node.type and listed not in kept):
            gaps = _reused(file, old, _origins(arrangement, listed, source))
            if gaps and not arrangement.takes_only_one(listed, source):
                kept[listed] = gaps
                break
    return kept


def _gaps_of(source: OpenedList) -> list[Gap]:
    if not source.items or source.items[0].node == source.node:  # `sum(x for x in rows)`
        return []
    edges = [edge for item in source.items for edge in item.node.byte_range]
    edges = [source.node.start_byte + 1, *edges, source.node.end_byte - 1]
    return [Gap(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _origins(arrangement: Arrangement, listed: Node, source: OpenedList) -> list[set[int]]:
    """For each new item, the places of the old items that went into it."""

    def places(item: Item) -> set[int]:
        codes = [item.carried.node] if item.carried else [code for code, _ in arrangement.placed(item.written.node)]
        return {place for place, old in enumerate(source.items) for code in codes if contains(old.node, code)}

    new_items = arrangement.items(listed)
    origins = [places(item) for item in new_items]
    # `format: "json"` takes the place of `json: true`, though no placeholder leads there.
    taken = set().union(*origins)
    unclaimed = [place for place, old in enumerate(source.items) if old in source.named and place not in taken]
    for item, origin in zip(new_items, origins, strict=True):
        if not origin and item.written.keyword and unclaimed:
            origin.add(unclaimed.pop(0))
    return origins


def _reused(file: ParsedFile, old: list[Gap], origins: list[set[int]]) -> Gaps | None:
    places = [place for origin in origins for place in origin]
    if not places or any(len(origin) > 1 for origin in origins) or any(a >= b for a, b in pairwise(places)):
        return None
    if len(origins) == len(places) == len(old) - 1:
        return list(old)
    if any(file.text[gap.start : gap.end].strip(b", \t\r\n") for gap in old):
        return None  # with an item more or less, a comment could end up beside another
    is_one_a_line = all(b"\n" in file.text[gap.start : gap.end] for gap in old[:-1])
    usual = old[0]._replace(needs_comma=True) if is_one_a_line else None
    inner = [old[min(origin)] if origin and min(origin) > 0 else usual for origin in origins[1:]]
    return [old[0], *inner, old[-1]]
