"""The rules of a pack and of `--deprecated`. Nobody chose them, so none may stop the run or speak without cause."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import filterfalse

from codemods import common_names, version_branches, versions
from codemods.refactorings.planning import Batch, Task
from codemods.rules import Numbered, Rule
from codemods.sites import Site
from discover.errors import Refusal
from discover.languages import language_named, language_of
from discover.resolve.plain_text import is_prose
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import word_offsets

_BY_HAND = "change it by hand"


def at_work(snapshot: Snapshot, group: Numbered) -> Numbered:
    """Of the rules that share an API."""
    if _is_idle(snapshot, group[0][1]) or _is_hidden(snapshot, group[0][1]):
        return []
    return [(number, rule) for number, rule in group if not versions.is_premature(snapshot, rule)]


def _is_hidden(snapshot: Snapshot, rule: Rule) -> bool:
    """The repository's own `parser.py` is not the one that Python has removed."""
    if rule.library != versions.PYTHON or not rule.old.module:
        return False
    modules = language_named(versions.PYTHON).modules_named(snapshot.project, rule.old.module)
    return any(not module.is_outside for module in modules)


def _is_idle(snapshot: Snapshot, rule: Rule) -> bool:
    """Whether it is a pack's, and nothing but prose spells OLD."""
    if not rule.pack or snapshot.repository.unreadable:
        return False
    word = rule.old.word
    code = (source for source in snapshot.holding([word]) if language_of(source) or not is_prose(source))
    return not any(word_offsets(source.text, word.encode()) for source in code)


def planned(group: Numbered, plan: Callable[[Numbered], list[Batch]]) -> list[Batch]:
    """Such a rule that is refused leaves its uses, with the refusal as their reason. One with no use says nothing."""
    if not (group[0][1].pack or group[0][1].deprecation):
        return plan(group)
    rules, refusal = dict(group), ""
    try:
        batches = plan(group)
    except Refusal as error:
        batches, refusal = plan([(number, rule.as_ban) for number, rule in group]), str(error)
    batches = [_with_sites(batch, (_explained(site, rules, refusal) for site in batch.sites)) for batch in batches]
    return batches if any(_is_used(batch.sites) for batch in batches) else []


def batch_for(task: Task, plan: Callable[[Task], Batch], rule: Rule) -> Batch:
    if rule.deprecation is None:
        return plan(version_branches.following_imports(task) if rule.library else task)
    from codemods.deprecations import sites

    return sites.planned(task, plan, rule.deprecation)


def _is_used(sites: Sequence[Site]) -> bool:
    return any(site.status not in ("mention", "unrelated") for site in sites)


def _with_sites(batch: Batch, sites: Iterable[Site]) -> Batch:
    by_position = {site.position: site for site in sites}
    uses = [(use, by_position[site.position]) for use, site in batch.uses if site.position in by_position]
    return batch._replace(sites=list(by_position.values()), uses=uses)


def _explained(site: Site, rules: dict[int, Rule], refusal: str) -> Site:
    """A use that remains says what to do about it: by the library's message, the refusal, or the rule's note."""
    reason, _, advice = refusal.partition(". ")
    if deprecation := next(iter(rules.values())).deprecation:
        from codemods.deprecations.sites import explained

        return explained(site, deprecation._replace(obstacle=_as_clause(reason) or deprecation.obstacle))
    if site.status != "remaining" or site.action == "review":
        return common_names.as_reported(site)
    if refusal:
        return site._replace(action=None, reason=_as_clause(reason), advice=_as_clause(advice) or _BY_HAND)
    rule = rules[site.rule]
    note = rule.note or next((other.note for other in rules.values() if other.note), "")
    reason = site.reason if site.action else f"{rule.old} has no replacement that a rule can write"
    return site._replace(action="refactor", reason=reason, advice=note or site.advice)


def _as_clause(sentence: str) -> str:
    first, space, rest = sentence.rstrip(".").partition(" ")
    return (first.lower() if first in ("The", "If") else first) + space + rest


def without_repeats(batches: Sequence[Batch], rules: Sequence[Rule]) -> list[Batch]:
    """Where a pack has a rule for `jest.mock`, the one for whatever is left of `jest` has nothing to add."""
    uses = ((use.occurrence, site) for batch in batches for use, site in batch.uses if rules[site.rule].pack)
    owners = {
        (site.path, use.file.span_of(use.receiver)[0], rules[site.rule].old.path[:-1])
        for use, site in uses
        if use.receiver and site.status in ("migrated", "remaining")
    }
    if not owners:
        return list(batches)

    def is_repeat(site: Site) -> bool:
        return site.status == "remaining" and (site.path, site.start, rules[site.rule].old.path) in owners

    told = (_with_sites(batch, filterfalse(is_repeat, batch.sites)) for batch in batches)
    return [own for own, batch in zip(told, batches, strict=True) if own.sites or not batch.sites]
