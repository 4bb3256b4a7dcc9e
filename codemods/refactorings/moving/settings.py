"""Statements of the old module that set up what the definition uses. Whoever loads only the new one goes without."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from codemods.fix import Unfixable
from codemods.moving import Need, Passage
from codemods.setups import setups
from codemods.sites import IGNORED, Policy
from discover.model.bindings import Binding
from discover.resolve.resolver import Resolver
from discover.syntax.nodes import items


def require_none_left_behind(resolver: Resolver, policy: Policy, passage: Passage, needs: Sequence[Need]) -> None:
    source = passage.source
    for statement, what in (*setups(resolver, source, passage.text), *_search_paths(passage, needs)):
        is_repeated = source.spelling(statement).rstrip(";").encode() in passage.destination.text
        is_waived = policy.unsure == "ignore" or policy.skip_reason(source.source, statement.start_byte) is IGNORED
        if not (passage.has(statement) or is_repeated or is_waived):
            raise Unfixable(
                f"{source.source.where(statement.start_byte)} sets up {what} for it, and would not run with "
                f"{passage.destination.path}; repeat that line there, or pass --unsure ignore"
            )


def _search_paths(passage: Passage, needs: Sequence[Need]) -> Iterator[tuple[Node, str]]:
    """An import below `sys.path.insert(...)` may find its module only by that."""
    imports = (own for need in needs if need.is_copy for own in need.bindings)
    others = (own for own in imports if sys.stdlib_module_names.isdisjoint(_first_module(own)))
    last = max((own.node.start_byte for own in others), default=0)
    for statement in items(passage.source.root):
        if statement.start_byte < last and passage.source.text.startswith(b"sys.path", statement.start_byte):
            yield statement, "the search path"


def _first_module(binding: Binding) -> list[str]:
    return re.findall(r"\A(?:import|from) (\w+)", binding.file.spelling(binding.declaration))
