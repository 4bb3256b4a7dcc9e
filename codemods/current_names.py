"""A rule may name what another rule renames or moves. Each pass needs the names as they are by then."""

from __future__ import annotations

from collections.abc import Sequence

from codemods import habitat
from codemods.refactorings.module import is_in_repository
from codemods.refactorings.relocation import as_package_of_others, with_current_module
from codemods.rule_chains import holds, rebased
from codemods.rules import Rule
from discover.graphs import grouped
from discover.languages import LANGUAGES
from discover.model.api_names import ApiName
from discover.resolve.candidates import candidates, qualified
from discover.resolve.resolver import Resolvers


def with_current_names(resolvers: Resolvers, rules: Sequence[Rule]) -> Sequence[Rule]:
    moves = [rule for rule in rules if not (rule.old.path or rule.pack)]
    for move in moves:
        rules = [with_current_module(resolvers, rule, move) if rule.old.path else rule for rule in rules]
    rules = _following(resolvers, list(rules))
    return [as_package_of_others(resolvers, rule, moves) if rule in moves else rule for rule in rules]


def _following(resolvers: Resolvers, rules: list[Rule]) -> list[Rule]:
    """After `hpd` has become `hdi`, what is left of `hpd(interval=)` is looked for in `hdi`. Modules go first."""
    named = {index: rule.old for index, rule in enumerate(rules) if not (rule.pack or rule.text or rule.deprecation)}
    by_word = grouped(
        (word, index) for index, old in named.items() for word in {*old.path, old.module_word} if old.path
    )
    for outer in (rules[index] for index in sorted(named, key=lambda index: len(named[index].path))):
        others = by_word.get(outer.old.name or outer.old.module_word, ())
        inner = [index for index in others if holds(outer.old, rules[index].old)]
        if inner and outer.new and not outer.template and _is_done(resolvers, outer, outer.new):
            for index in inner:
                rules[index] = _rebased_rule(rules[index], outer.old, outer.new)
    return rules


def _rebased_rule(rule: Rule, outer: ApiName, successor: ApiName) -> Rule:
    old, new = rebased(rule.old, outer, successor), rule.new
    if new and old.argument:
        new = old._replace(argument=new.argument)
    elif new and holds(outer, new):
        new = rebased(new, outer, successor)
    return rule if old == new and not rule.template else rule._replace(old=old, new=new)


def _is_done(resolvers: Resolvers, rule: Rule, new: ApiName) -> bool:
    return not _is_there(resolvers, rule, rule.old) and _is_there(resolvers, rule, rebased(rule.old, rule.old, new))


def _is_there(resolvers: Resolvers, rule: Rule, api: ApiName) -> bool:
    """In the repository."""
    languages = habitat.languages_of(resolvers.snapshot, rule._replace(old=api)) if api.path else LANGUAGES
    for resolver in (resolvers[language] for language in languages):
        if not api.path:
            if is_in_repository(resolver, api.module or ""):
                return True
            continue
        found = candidates(resolver, api.name) if api.is_bare else None
        symbols = [*found.things, *found.aliases, *found.methods] if found else qualified(resolver, api)
        if any(step.is_editable and resolver.bindings(step) for symbol in symbols for step in resolver.chain(symbol)):
            return True
    return False
