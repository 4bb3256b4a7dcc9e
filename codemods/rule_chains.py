"""Rules whose NEW is another's OLD."""

from __future__ import annotations

from collections.abc import Sequence

from codemods.rules import Rule
from discover.errors import Refusal
from discover.graphs import grouped, reachable
from discover.model.api_names import ApiName


def in_order(rules: list[Rule]) -> list[Rule]:
    """The rules with the end of each chain first, so that what a rule moves to exists. A cycle is refused."""
    from graphlib import CycleError, TopologicalSorter

    numbered = dict(enumerate(rules))
    by_name = grouped((tuple(_parts(rule.old)[-1:]), index) for index, rule in numbered.items())
    namesakes = {index: by_name.get(tuple(_parts(rule.new or rule.old)[-1:]), []) for index, rule in numbered.items()}
    followers = {index: [i for i in own if _leads_to(rules[index], rules[i])] for index, own in namesakes.items()}
    try:
        order = list(TopologicalSorter(followers).static_order())
    except CycleError as error:
        cycle = " -> ".join(str(rules[index].old) for index in reversed(error.args[1]))
        raise Refusal(f"The rules form a cycle, so no run could finish: {cycle}. Remove one of them.") from None
    for index in order:
        renames = [numbered[other] for other in followers[index] if rules[other].template is None]
        if renames and renames[0].new:
            numbered[index] = rules[index]._replace(later=(renames[0].new, *renames[0].later))
    rank = {rules[index].old: position for position, index in enumerate(order)}
    return sorted(numbered.values(), key=lambda rule: rank[rule.old])


def with_followers(chosen: Sequence[Rule], rules: Sequence[Rule]) -> list[Rule]:
    """And what finishes their work or holds it back: the next rules of a chain, other patterns, the rest of a pack."""

    def belongs(rule: Rule, other: Rule) -> bool:
        is_variant = other.old == rule.old and other.template is not None
        return is_variant or (other.new_text is not None and _leads_to(rule, other))

    packs = {rule.pack for rule in chosen if rule.pack}
    wanted = set(reachable(chosen, lambda rule: (other for other in rules if belongs(rule, other))))
    return [rule for rule in rules if rule in wanted or rule.pack in packs]


def holds(outer: ApiName, inner: ApiName) -> bool:
    """Whether, by their spelling, the inner one is an argument of the outer, a member of it, or a name in it."""
    if outer.argument or outer == inner:
        return False
    own, others = _parts(outer), _parts(inner)
    return any(_end_alike(own, others[:end]) for end in range(1, len(others) + bool(inner.argument)))


def rebased(inner: ApiName, outer: ApiName, new: ApiName) -> ApiName:
    """The inner one's name once the outer has become NEW."""
    parts = _parts(inner)
    end = max(end for end in range(1, len(parts) + 1) if _end_alike(_parts(outer), parts[:end]))
    if new.is_bare:
        new = outer._replace(path=(*outer.path[:-1], new.name))
    return ApiName(new.module, (*new.path, *parts[end:]), inner.argument)


def _end_alike(first: list[str], second: list[str]) -> bool:
    shorter, longer = sorted((first, second), key=len)
    return longer[-len(shorter) :] == shorter


def _leads_to(rule: Rule, other: Rule) -> bool:
    """Whether, by their spelling, the first rule's NEW is the other's OLD."""
    new = rule.new
    if new is None or rule.old == other.old or bool(new.path) != bool(other.old.path):
        return False
    if new.argument != other.old.argument:
        return False
    if rule.language and other.language not in ("", rule.language):
        return False
    if rule.template and new.is_bare and (rule.template.on_receiver or new.name == rule.old.name):
        # `Mail.send($X)` to `$SELF.send($X, 1)` stays with Mail, whatever becomes of `Sms.send`.
        new = rule.old._replace(path=(*rule.old.path[:-1], new.name))
    return _end_alike(_parts(new), _parts(other.old))


def _parts(name: ApiName) -> list[str]:
    return [part for part in (*(name.module or "").split("."), *name.path) if part]
