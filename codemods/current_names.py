"""A rule may name what another rule renames or moves. Each pass needs the names as they are by then."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from codemods import habitat
from codemods.refactorings.module import is_in_repository
from codemods.refactorings.related_moves import (
    as_package_of_others,
    in_moved_folder,
    refuse_handover,
    with_current_module,
)
from codemods.rule_chains import holds, rebased
from codemods.rules import Rule
from discover.graphs import grouped
from discover.languages import LANGUAGES
from discover.model.api_names import ApiName
from discover.resolve.candidates import candidates, qualified
from discover.resolve.resolver import Resolver, Resolvers
from discover.symbols import Symbol


def with_current_names(resolvers: Resolvers, rules: Sequence[Rule]) -> Sequence[Rule]:
    moves = [rule for rule in rules if not (rule.old.path or rule.pack)]
    for move in moves:
        rules = [with_current_module(resolvers, rule, move) if rule.old.path else rule for rule in rules]
    rules = _following(resolvers, list(rules))
    return [_among_moves(resolvers, rule, moves) if rule in moves else rule for rule in rules]


def _among_moves(resolvers: Resolvers, move: Rule, moves: Sequence[Rule]) -> Rule:
    for other in moves:
        refuse_handover(resolvers, move, other)
        move = in_moved_folder(resolvers, move, other)
    return as_package_of_others(resolvers, move, moves)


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
            is_module = not outer.old.path  # what was in a module that is gone seems to be in a package
            for index in (index for index in inner if is_module or not _is_there(resolvers, rules[index])):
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
    """What is outside the repository never goes."""
    is_outside = any(step.is_outside or step.is_global for _, step in _steps(resolvers, rule))
    successor = rule._replace(old=rebased(rule.old, rule.old, new))
    return not (is_outside or _is_there(resolvers, rule)) and _is_there(resolvers, successor)


def _is_there(resolvers: Resolvers, rule: Rule) -> bool:
    """Whether the repository has its OLD."""
    if not rule.old.path:
        return any(is_in_repository(resolvers[language], rule.old.module or "") for language in LANGUAGES)
    return any(step.is_editable and resolver.bindings(step) for resolver, step in _steps(resolvers, rule))


def _steps(resolvers: Resolvers, rule: Rule) -> Iterator[tuple[Resolver, Symbol]]:
    api = rule.old
    for language in habitat.languages_of(resolvers.snapshot, rule) or LANGUAGES if api.path else ():
        resolver = resolvers[language]
        found = candidates(resolver, api.name) if api.is_bare else None
        symbols = [*found.things, *found.aliases, *found.methods] if found else qualified(resolver, api)
        yield from ((resolver, step) for symbol in symbols for step in resolver.chain(symbol))
