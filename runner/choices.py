"""How each rule was understood, in the words that a run says before anything else."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from codemods.moves import Move
from codemods.rules import Rule
from codemods.survey import Survey
from discover.resolver import Resolver
from runner.changes import Choice


def choices_in(found: Survey, rules: Sequence[Rule]) -> Iterator[tuple[int, Choice]]:
    """One choice, with its rule's index, for each rule and language in which something was found."""
    for batch in (batch for batch in found.batches if batch.language and batch.sites):
        resolver = found.resolvers[batch.language]
        if batch.planned:
            yield batch.planned.move.variants[0].number, _of_move(resolver, batch.planned.move)
        else:
            number = batch.sites[0].rule
            mode = "switch" if rules[number].new else "ban"
            yield number, Choice(resolver.language.TITLE, mode, rules[number].old_text, rules[number].new_text or "")


def _of_move(resolver: Resolver, move: Move) -> Choice:
    rule = move.variants[0].rule
    old, new = ", ".join(map(resolver.describe, move.target.roots)), rule.new_text or ""
    if move.new is not None:
        new = move.new.name if move.mode == "rename" else resolver.describe(move.new)
    template = f"{rule.old_text} -> {rule.new_text}" if rule.template and rule.template.inferred else ""
    return Choice(resolver.language.TITLE, move.mode, old, new, template, move.warning)
