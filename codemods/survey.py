"""One look at a snapshot: every site of every rule, and the fixes that can be made together."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from codemods.edits import Edit
from codemods.importer import Fix
from codemods.moves import Move, moves_for
from codemods.planning import Planned, plan_move
from codemods.rules import Rule, words_of
from codemods.sites import Outcome, Policy, Site, review, site_at
from discover import plain_text, search
from discover.generated import why_generated
from discover.names import ApiName
from discover.registry import LANGUAGES, language_of
from discover.resolver import Resolver, Resolvers
from discover.search import Finding, Verdict
from discover.snapshot import Snapshot
from discover.source import Source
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

    @property
    def moves(self) -> list[Move]:
        return [batch.planned.move for batch in self.batches if batch.planned]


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
    for word in (old.name, old.module_word):
        present = {language_of(source) for source in snapshot.holding([word])} if word not in ("", DEFAULT) else ()
        if found := [name for name in LANGUAGES if name in present]:
            return found
    return [] if old.is_bare or old.module_word else list(LANGUAGES)


def _batches(resolvers: Resolvers, group: list[tuple[int, Rule]], policy: Policy, pinned: Pinned) -> list[Batch]:
    snapshot, (index, rule) = resolvers.snapshot, group[0]
    languages = _languages(snapshot, rule.old)
    if not rule.old.path:
        from codemods.whole_modules import plan_module

        unread = [
            hit for hit in plain_text.hits(snapshot, rule.old.module_word) if hit.may_be_use and hit.source.problem
        ]
        left = [site_at(hit.source, hit.start, "text", _unread(hit, policy), index) for hit in unread]
        return [
            *(Batch(name, *plan_module(resolvers[name], index, rule, policy)) for name in languages),
            Batch("", left, Fix()),
        ]
    hits = list(plain_text.hits(snapshot, rule.old.name)) if rule.old.name != DEFAULT else []
    blind = any(hit.may_be_use and not (hit.editable and _unread(hit, policy).status == "migrated") for hit in hits)
    batches: list[Batch] = []
    others: list[Finding] = []
    for name in languages:
        resolver = resolvers[name]
        moves = moves_for(resolver, group, _targets(resolver, rule, policy, pinned))
        for move in moves:
            findings = search.find(resolver, move.target)
            planned = plan_move(resolver, move, findings, policy, blind)
            batches.append(Batch(name, planned.sites, planned.fix, planned))
            others += [finding for finding in findings if finding.verdict in (Verdict.MENTION, Verdict.UNRELATED)]
        if not moves and rule.old.name != DEFAULT:
            others += [search.outsider(resolver, found) for found in resolver.everywhere(rule.old.name)]
    return [*batches, _rest(index, rule, policy, batches, others, hits)]


def _targets(resolver: Resolver, rule: Rule, policy: Policy, pinned: Pinned) -> list[Target]:
    key = (rule.old, resolver.name)
    if pinned.get(key):
        return [target_of(resolver, old.roots, frozenset() if old.is_member else old.symbols) for old in pinned[key]]
    new_name = rule.new.name if rule.new and rule.template is None else ""
    roots = old_symbols(resolver, rule.old, new_name, policy.take_all or rule.new_text is None)
    pinned[key] = [target_of(resolver, (root,)) for root in roots]
    return pinned[key]


def _unread(hit: plain_text.Hit, policy: Policy) -> Outcome:
    if held := policy.hold(hit.source, hit.start):
        return held
    if not hit.editable:
        return (
            review(hit.reason, "change it by hand, or leave it out with --exclude")
            if policy.unsure != "ignore"
            else policy.unsure_outcome(hit.reason)
        )
    return (
        Outcome("migrated", "rename", f"{hit.reason}; rewritten by --unsure rewrite")
        if policy.unsure == "rewrite"
        else policy.unsure_outcome(hit.reason)
    )


def _rest(
    index: int, rule: Rule, policy: Policy, batches: list[Batch], others: list[Finding], hits: list[plain_text.Hit]
) -> Batch:
    """Mentions, look-alikes, and the hits in files that no language reads."""
    claimed = {(site.path, site.start) for batch in batches for site in batch.sites}
    sites: list[Site] = []
    edits: list[Edit] = []
    new = rule.new.name if rule.new and rule.new.name != rule.old.name else None

    def add(source: Source, start: int, kind: str, outcome: Outcome, may_rewrite: bool) -> None:
        if (source.path, start) in claimed or (
            outcome.status in ("mention", "unrelated") and not policy.in_scope(source.path)
        ):
            return
        claimed.add((source.path, start))
        if (
            outcome.status == "mention"
            and policy.mentions
            and may_rewrite
            and not policy.hold(source, start)
            and not why_generated(source)
        ):
            outcome = Outcome("migrated", "rename", f"{outcome.reason}; rewritten by --mentions") if new else outcome
        if outcome.status == "migrated" and new is None:
            outcome = policy._replace(unsure="review").unsure_outcome(outcome.reason.partition(";")[0])
        if outcome.status == "migrated" and new:
            edits.append(Edit(source.path, start, start + len(rule.old.name.encode()), (new.encode(),)))
        sites.append(site_at(source, start, kind, outcome, index))

    for finding in sorted(others, key=lambda finding: finding.verdict is Verdict.UNRELATED):
        found = finding.occurrence
        source, start = found.code.source, found.span[0]
        if finding.verdict is Verdict.UNSURE:
            add(
                source,
                start,
                found.kind,
                policy.hold(source, start)
                or policy._replace(unsure=policy.unsure.replace("rewrite", "review")).unsure_outcome(finding.reason),
                False,
            )
        else:
            is_mention = finding.verdict is Verdict.MENTION
            add(
                source,
                start,
                found.kind,
                Outcome("mention" if is_mention else "unrelated", None, finding.reason),
                not search.is_data(found),
            )
    for hit in hits:
        add(
            hit.source,
            hit.start,
            "text",
            _unread(hit, policy) if hit.may_be_use else Outcome("mention", None, hit.reason),
            hit.editable,
        )
    return Batch("", sites, Fix(tuple(edits)))


def merged(sites: Iterable[Site]) -> list[Site]:
    """One site for each position, in order. Where two rules judge the same word, the one that it concerns wins."""
    best: dict[tuple[str, int], Site] = {}
    for site in sites:
        key = (site.path, site.start)
        if key not in best or _PRECEDENCE[site.status] < _PRECEDENCE[best[key].status]:
            best[key] = site
    return [best[key] for key in sorted(best)]
