"""The rules of a pack and of `--deprecated`. Nobody chose them, so none may stop the run or speak without cause."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence

from codemods import versions
from codemods.receivers import receiver_of
from codemods.refactorings.planning import Batch, Task
from codemods.rules import Numbered, Rule
from codemods.sites import Outcome, Policy, Site, kept
from discover.errors import Refusal
from discover.languages import language_named, language_of
from discover.model.deprecations import Deprecation
from discover.model.findings import Finding, Match, Target
from discover.model.occurrences import Cause
from discover.resolve.plain_text import is_prose
from discover.resolve.resolver import Resolvers
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import word_offsets

_LIKE_A_MODULE = re.compile(r"_*(?:[a-z]{0,2}[nx]p|\w*(?:backend|lib|mod|module|namespace))")
_BY_HAND = "change it by hand"
_UNTAKEN = kept("it is in a branch for another version than the installed one")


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
    """Such a rule that is refused leaves its uses, with the refusal as their reason."""
    if deprecation := group[0][1].deprecation:
        return _discovered(group, plan, deprecation)
    if not group[0][1].pack:
        return plan(group)
    try:
        batches = plan(group)
    except Refusal as refusal:
        reason, _, advice = str(refusal).partition(". ")
        bans = plan([(number, rule.as_ban) for number, rule in group])
        batches = [_with_sites(batch, (_refused(site, reason, advice) for site in batch.sites)) for batch in bans]
    else:
        rules = dict(group)
        batches = [_with_sites(batch, (_noted(site, rules) for site in batch.sites)) for batch in batches]
    return batches if any(_is_used(batch.sites) for batch in batches) else []


def _discovered(group: Numbered, plan: Callable[[Numbered], list[Batch]], deprecation: Deprecation) -> list[Batch]:
    from codemods.deprecations.sites import explained

    try:
        batches = plan(group)
    except Refusal as refusal:
        deprecation = deprecation._replace(obstacle=_as_clause(str(refusal).partition(". ")[0]))
        batches = plan([(number, rule.as_ban) for number, rule in group])
    batches = [_with_sites(batch, (explained(site, deprecation) for site in batch.sites)) for batch in batches]
    return batches if any(_is_used(batch.sites) for batch in batches) else []


def batch_for(task: Task, plan: Callable[[Task], Batch], rule: Rule) -> Batch:
    if rule.deprecation is None:
        return plan(_following_imports(task) if rule.library else task)
    from codemods.deprecations import sites

    return sites.planned(task, plan, rule.deprecation)


def sparing_other_versions(resolvers: Resolvers, rule: Rule, policy: Policy) -> Policy:
    """Code that asks for a version has been thought through already, and goes on serving the old one."""
    if not rule.library:
        return policy
    from codemods.python.branches import is_untaken

    def held_site(path: str, at: int) -> Outcome | None:
        resolver = resolvers[versions.PYTHON]
        file = resolver.file(path) if path.endswith(".py") else None
        is_spared = file is not None and is_untaken(resolver, file, file.at(at, at + 1))
        return policy.held_site(path, at) or (_UNTAKEN if is_spared else None)

    return policy._replace(held_site=held_site)


def _following_imports(task: Task) -> Task:
    """A name goes the way of its import. One that gets OLD only in such a branch holds something else now."""
    held = task.policy.held_site
    taken = {use.assigned_to for use in task.findings if held(*use.occurrence.position) is not _UNTAKEN} - {None}
    untaken = {use.assigned_to for use in task.findings if use.assigned_to and use.assigned_to not in taken}
    findings = [use for use in task.findings if not (untaken and task.resolver.reaches(use.symbol, untaken))]
    following = {use.occurrence.position for use in findings if use.reads in taken}

    def held_site(path: str, at: int) -> Outcome | None:
        outcome = held(path, at)
        return None if outcome is _UNTAKEN and (path, at) in following else outcome

    return task._replace(findings=findings, policy=task.policy._replace(held_site=held_site))


def heeded(finding: Finding, rule: Rule, target: Target) -> Finding:
    """Among hundreds of names, some are as common as `nbytes` or `map`. A doubt needs a sign of their module."""
    occurrence, module = finding.occurrence, rule.old.module_word
    if not rule.pack or target.is_member or finding.doubt is None or finding.reads or not rule.old.module:
        return finding
    name = receiver_of(occurrence).rpartition(".")[2]
    if finding.doubt.cause is Cause.RECEIVER and name != module and not _LIKE_A_MODULE.fullmatch(name):
        return Finding(occurrence, Match.UNRELATED, f"nothing shows its object to be {module}")
    if finding.doubt.cause is Cause.STRING:
        return Finding(occurrence, Match.MENTION, "in a string or text")
    is_bare = not occurrence.file.text.endswith(b".", 0, occurrence.start)
    is_unimported = rule.language == "python" and f"from {rule.old.module} ".encode() not in occurrence.file.source.text
    if finding.doubt.cause is Cause.SYNTAX and is_bare and is_unimported:
        return Finding(occurrence, Match.UNRELATED, f"the file takes no name from {module}")
    return finding


def _is_used(sites: Sequence[Site]) -> bool:
    return any(site.status not in ("mention", "unrelated") for site in sites)


def _with_sites(batch: Batch, sites: Iterable[Site]) -> Batch:
    by_position = {site.position: site for site in sites}
    uses = [(use, by_position.get(site.position, site)) for use, site in batch.uses]
    return batch._replace(sites=list(by_position.values()), uses=uses)


def _is_sure_to_remain(site: Site) -> bool:
    return site.status == "remaining" and site.action != "review"


def _refused(site: Site, reason: str, advice: str) -> Site:
    if not _is_sure_to_remain(site):
        return site
    return site._replace(action=None, reason=_as_clause(reason), advice=_as_clause(advice) or _BY_HAND)


def _as_clause(sentence: str) -> str:
    first, space, rest = sentence.rstrip(".").partition(" ")
    return (first.lower() if first in ("The", "If") else first) + space + rest


def _noted(site: Site, rules: dict[int, Rule]) -> Site:
    """The note says what to do about a use that the rules cannot rewrite."""
    if not _is_sure_to_remain(site):
        return site
    rule = rules[site.rule]
    note = rule.note or next((other.note for other in rules.values() if other.note), "")
    reason = site.reason if site.action else f"{rule.old} has no replacement that a rule can write"
    return site._replace(action="refactor", reason=reason, advice=note or site.advice)
