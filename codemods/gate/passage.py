"""A unit or its rewrite, as the checks read it: nodes, tokens, and what each name leads to."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from codemods.gate.reading import reading_for
from codemods.resolved import ResolvedRule
from discover.model.expressions import Attr
from discover.model.occurrences import Occurrence, Role
from discover.resolve.resolver import Resolver
from discover.syntax.parsed_file import ParsedFile

if TYPE_CHECKING:
    from tree_sitter import Node


class Passage:
    def __init__(self, resolver: Resolver, file: ParsedFile, start: int, end: int) -> None:
        self.resolver, self.file, self.start, self.end = resolver, file, start, end
        self.reading = reading_for(resolver.name)
        self.text = file.text[start:end]

    @cached_property
    def nodes(self) -> list[Node]:
        """The named nodes that begin inside it, in source order."""
        found, pending = [], list(reversed(self.file.root.named_children))
        while pending:
            node = pending.pop()
            if node.end_byte > self.start and node.start_byte < self.end:
                found += [node] if node.start_byte >= self.start else []
                pending += reversed(node.named_children)
        return found

    @cached_property
    def names(self) -> list[Occurrence]:
        spelled = (node for node in self.nodes if node.type in self.reading.NAMES)
        return [self.resolver.language.occurrence(self.file, node.start_byte, node.end_byte) for node in spelled]

    @cached_property
    def imports(self) -> list[Node]:
        return [node for node in self.nodes if self.reading.is_import(self.file, node)]

    @cached_property
    def bound(self) -> set[str]:
        return {self.word(found) for found in self.names if found.binds and found.role is not Role.KEY}

    def word(self, found: Occurrence) -> str:
        return self.file.spelling(found.node)

    def tokens(self, node: Node) -> Iterator[Node]:
        pending = [node]
        while pending:
            current = pending.pop()
            if current.is_extra or current.end_byte <= current.start_byte:
                continue
            if current.child_count and current.type not in self.reading.TEXTS:
                pending += reversed(current.children)
            elif not self.reading.is_noise(current) and current.type not in ("await", "async"):
                yield current

    def olds(self, move: ResolvedRule) -> list[Occurrence]:
        target = move.target
        return [
            found
            for found in self._readers(target.name)
            if (self.resolver.reaches(found.reads, target.symbols) or self._may_be(found, move, target.name))
            and not self.resolver.reaches(found.reads, target.successors)
        ]

    def news(self, move: ResolvedRule) -> list[Occurrence]:
        places, name = move.arrivals, move.new.name if move.new else ""
        olds = set() if move.keeps_head else {found.start for found in self.olds(move)}
        return [
            found
            for found in self._readers(name)
            if found.start not in olds
            and (self.resolver.reaches(found.reads, places) or self._may_be(found, move, name))
        ]

    def _readers(self, name: str) -> list[Occurrence]:
        """Every name that is read, and the strings that look this one up, as `getattr` does."""
        spelled = self.resolver.occurrences(self.file, name) if name else []
        inside = (one for one in spelled if one.file is self.file and self.start <= one.start < self.end)
        found = {one.start: one for one in (*inside, *self.names)}
        return [one for _, one in sorted(found.items()) if one.reads is not None and not one.role.passes_on]

    def _may_be(self, found: Occurrence, move: ResolvedRule, name: str) -> bool:
        """A method of that name, on a receiver of unknown type."""
        is_member = move.target.is_member and isinstance(found.reads, Attr)
        return is_member and self.word(found) == name and not self.resolver.symbols(found.reads)
