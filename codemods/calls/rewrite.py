"""One template at one use, as the checks see it."""

from __future__ import annotations

from typing import NamedTuple

from tree_sitter import Node

from codemods.calls import natures
from codemods.calls.arrangement import Arrangement, Placed
from codemods.calls.captures import brief
from codemods.calls.variables import read_by
from codemods.language import Editor, Grammar, editor_for
from codemods.resolved import Variant
from codemods.templates import is_rest
from discover.resolve.resolver import Resolver
from discover.syntax.nodes import descendants
from discover.syntax.parsed_file import ParsedFile


class Rewrite(NamedTuple):
    resolver: Resolver
    variant: Variant
    file: ParsedFile
    replaced: Node
    arrangement: Arrangement

    @property
    def editor(self) -> Editor:
        return editor_for(self.resolver)

    @property
    def grammar(self) -> Grammar:
        return self.arrangement.grammar

    def taken(self) -> list[Placed]:
        """What the pattern took, in the old order, each with the pattern's hole for it."""
        pattern = self.variant.pattern
        assert pattern is not None
        holes = {name: hole for hole, name in pattern.holes.items()}
        taken = [
            Placed(argument.node if is_rest(name) else argument.value, holes.get(name, pattern.top))
            for name, arguments in self.arrangement.captures.taken.items()
            for argument in arguments
        ]
        return sorted(taken, key=lambda placed: placed.code.start_byte)

    def has_effects(self, code: Node) -> bool:
        """Or reads a property that has some."""
        grammar, resolver = self.grammar, self.resolver
        attributes = (node for node in descendants(code, stop=grammar.functions) if node.type == grammar.attribute)
        members = (member for node in attributes for member in resolver.symbols(read_by(resolver, self.file, node)))
        return grammar.has_effects(code) or any(natures.is_changing_property(resolver, member) for member in members)

    def quoted(self, node: Node) -> str:
        return f"`{brief(self.file, node)}`"
