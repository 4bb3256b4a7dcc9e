"""One look at a snapshot: every site of every rule, and the fixes that can be made together."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from codemods import leftovers
from codemods.importer import Fix
from codemods.moves import Move, moves_for
from codemods.planning import Planned, plan_move
from codemods.rules import Rule, words_of
from codemods.sites import Policy, Site
from discover import plain_text, search
from discover.names import ApiName
from discover.registry import LANGUAGES, language_named, language_of
from discover.resolver import Resolver, Resolvers
from discover.search import Finding, Verdict
from discover.snapshot import Snapshot
from discover.target import Target, old_symbols, target_of
from discover.values import DEFAULT

Pinned = dict[tuple[ApiName, str], list[Target]]
_PRECEDENCE = {"migrated": 0, "remaining": 1, "kept": 2, "mention": 3, "unrelated": 4}


class Batch(NamedTuple):
    """What one rule does in one language. It is applied whole, in this pass or a later one."""

    language: str
    sites: list[Site]
    fix: Fix
    planned: Planned | None = None


class Survey(NamedTuple):
    resolvers: Resolvers
    batches: list[Batch]


def survey(resolvers: Resolvers, rules: Sequence[Rule], policy: Policy, pinned: Pinned) -> Survey:
    """`pinned` keeps what OLD meant at first sight, since the run itself changes what a name could mean."""
    resolvers.snapshot.repository.holding(words_of(rules))
    groups: dict[ApiName, list[tuple[int, Rule]]] = {}
    for index, rule in enumerate(rules):
        groups.setdefault(rule.old, []).append((index, rule))
    return Survey(
        resolvers, [batch for group in groups.values() for batch in _batches(resolvers, group, policy, pinned)]
    )


def _languages(snapshot: Snapshot, old: ApiName) -> list[str]:
    """The languages in which the name stands; or else its module's name, since a key may be folded."""
    words = [old.module_word] if old.path == (DEFAULT,) and old.module else [old.name, old.module_word]
    for word in filter(None, words):
        present = {language_of(source) for source in snapshot.holding([word])}
        if found := [name for name in LANGUAGES if name in present]:
            return found
    return [] if old.is_bare or (old.module_word and old.name != DEFAULT) else list(LANGUAGES)


def _batches(resolvers: Resolvers, group: list[tuple[int, Rule]], policy: Policy, pinned: Pinned) -> list[Batch]:
    snapshot, (index, rule) = resolvers.snapshot, group[0]
    present = [resolvers[name] for name in _languages(snapshot, rule.old)]
    if not rule.old.path:
        from codemods.whole_modules import other_hits, plan_module

        batches = [Batch(resolver.name, *plan_module(resolver, index, rule, policy)) for resolver in present]
        sites = [site for batch in batches for site in batch.sites]
        return [*batches, Batch("", *other_hits(snapshot, index, rule, policy, sites))]
    targets = {
        resolver: [] if _is_foreign(resolvers, resolver, rule.old) else _targets(resolver, rule, policy, pinned)
        for resolver in present
    }
    is_nameless = any(target.is_default for found in targets.values() for target in found)
    hits = [] if is_nameless else list(plain_text.hits(snapshot, rule.old.name))
    blind = any(hit.may_be_use and leftovers.unread(hit, policy).status != "migrated" for hit in hits)
    batches = []
    others: list[Finding] = []
    for resolver in present:
        for move in _moves(resolvers, resolver, group, targets[resolver]):
            findings = search.find(resolver, move.target)
            planned = plan_move(resolver, move, findings, policy, blind)
            batches.append(Batch(resolver.name, planned.sites, planned.fix, planned))
            others += [finding for finding in findings if finding.verdict in (Verdict.MENTION, Verdict.UNRELATED)]
        if not targets[resolver] and not is_nameless:
            others += [search.outsider(resolver, found) for found in resolver.everywhere(rule.old.name)]
    claimed = {(site.path, site.start) for batch in batches for site in batch.sites}
    new_name = rule.new.name if rule.new else ""
    return [*batches, Batch("", *leftovers.judge(index, rule.old.name, new_name, policy, claimed, others, hits))]


def _is_foreign(resolvers: Resolvers, resolver: Resolver, api: ApiName | None) -> bool:
    """Whether the name's module is one of the repository's, but in another language."""
    if api is None or (api.module is None and len(api.path) < 3):
        return False
    module = api.module or ".".join(api.path[:-1])

    def is_own(language: str) -> bool:
        found = language_named(language).modules_named(resolvers.snapshot.repository, module)
        return any(one.in_repository for one in found)

    return not is_own(resolver.name) and any(map(is_own, LANGUAGES))


def _moves(resolvers: Resolvers, resolver: Resolver, group: list[tuple[int, Rule]], olds: list[Target]) -> list[Move]:
    new = group[0][1].new
    if not olds or not _is_foreign(resolvers, resolver, new):
        return moves_for(resolver, group, olds)
    bans = [(index, rule._replace(new=None, new_text=None)) for index, rule in group]
    warning = f"{new} is not {resolver.language.TITLE}; name a NEW for that language in a second run"
    return [move._replace(warning=warning) for move in moves_for(resolver, bans, olds)]


def _targets(resolver: Resolver, rule: Rule, policy: Policy, pinned: Pinned) -> list[Target]:
    key = (rule.old, resolver.name)
    if pinned.get(key):
        return [target_of(resolver, old.roots, frozenset() if old.is_member else old.symbols) for old in pinned[key]]
    plain_new = rule.new if rule.template is None else None
    roots = old_symbols(resolver, rule.old, plain_new, policy.take_all or rule.new_text is None)
    pinned[key] = [target_of(resolver, (root,)) for root in roots]
    return pinned[key]


def merged(sites: Iterable[Site]) -> list[Site]:
    """One site for each position, in order. Where two rules judge the same word, the one that it concerns wins."""
    best: dict[tuple[str, int], Site] = {}
    for site in sites:
        key = (site.path, site.start)
        if key not in best or _PRECEDENCE[site.status] < _PRECEDENCE[best[key].status]:
            best[key] = site
    return [best[key] for key in sorted(best)]
