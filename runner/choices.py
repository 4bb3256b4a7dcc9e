"""How each rule was understood, in the words that a run says before anything else."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from codemods.analysis import Analysis
from codemods.resolved import ResolvedRule
from codemods.rules import Rule
from discover.resolve.resolver import Resolver
from runner.changes import Choice


def choices_in(analysis: Analysis, rules: Sequence[Rule]) -> Iterator[tuple[int, Choice]]:
    """One choice, with its rule's index, for each rule and language in which something was found."""
    for batch in (batch for batch in analysis.batches if batch.language and batch.sites):
        resolver = analysis.resolvers[batch.language]
        if rules[batch.sites[0].rule].deprecation and not (batch.rule and batch.rule.new):
            continue  # its uses say why it has no NEW
        if rules[batch.sites[0].rule].pack and not any(site.status == "migrated" for site in batch.sites):
            continue  # likewise
        if batch.rule:
            yield batch.rule.variants[0].number, _choice(resolver, batch.rule)
            yield from _other_successors(resolver, batch.rule)
        else:
            number = batch.sites[0].rule
            rule = rules[number]
            mode = batch.mode or ("switch" if rule.new else "ban")
            yield number, Choice(resolver.registration.title, mode, rule.old_text, rule.new_text or "")


def _other_successors(resolver: Resolver, resolved: ResolvedRule) -> Iterator[tuple[int, Choice]]:
    """Each pattern for an API may lead somewhere else."""
    others = {own.new: own for own in resolved.variants if own.new and own.new != resolved.new and not own.rule.pack}
    for own in (own for own in others.values() if own is not resolved.variants[0]):
        yield own.number, _choice(resolver, resolved._replace(variants=(own,), warning=""))


def _choice(resolver: Resolver, resolved: ResolvedRule) -> Choice:
    rule = resolved.variants[0].rule
    old, new = ", ".join(map(resolver.describe, resolved.target.roots)), rule.new_text or ""
    if rule.old.argument:
        old = ", ".join(f"{resolver.describe(root)}({rule.old.argument}=)" for root in resolved.target.roots)
        new = rule.new.argument if rule.new else ""
    elif resolved.new is not None:
        new = resolved.new.name if resolved.mode == "rename" else resolver.describe(resolved.new)
    template = f"{rule.old_text} -> {rule.new_text}" if rule.template and rule.template.inferred else ""
    warning = "" if rule.deprecation else resolved.warning  # its code has proved the rule
    return Choice(resolver.registration.title, resolved.mode, old, new, template, warning)
