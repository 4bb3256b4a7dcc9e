"""One pass over a snapshot: every site of every rule, and the fixes that can be made together."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from codemods import (
    common_names,
    fakes,
    habitat,
    leniency,
    mentions,
    receivers,
    second_look,
    texts,
    typed,
    version_branches,
    versions,
)
from codemods.refactorings.choose import choose
from codemods.refactorings.planning import Batch, Refactoring, Task
from codemods.rules import Numbered, Rule
from codemods.searching import start_first_search, start_search
from codemods.sites import Policy, Site
from codemods.templates import HEAD
from discover.graphs import grouped
from discover.languages import language_of, parsed_file
from discover.model.api_names import ApiName
from discover.model.findings import Finding, Match, Target
from discover.regexes import regex
from discover.resolve import plain_text
from discover.resolve.frontier import is_worth_reading
from discover.resolve.matching import non_match
from discover.resolve.plain_text import Hit, is_plain_code
from discover.resolve.reach import Reach
from discover.resolve.references import Found, search_for
from discover.resolve.resolver import Resolver, Resolvers
from discover.resolve.targets import has_given_way, names_member, old_symbols, or_inner_callee, other_paths, target_of
from discover.workspace.source import Position, Source, word_offsets

# What OLD meant at first sight, by language. The run itself changes what a name could mean.
Pinned: TypeAlias = dict[tuple[ApiName, str], list[Target]]

_CALL = regex(rb"(?<=\.)[\w$]+\s+\(|[\w$]+(?:\?\.)?\(")
_PRECEDENCE = ("migrated", "remaining", "kept", "mention", "unrelated")


class Analysis(NamedTuple):
    resolvers: Resolvers
    batches: list[Batch]

    @property
    def with_edits(self) -> list[Batch]:
        return [batch for batch in self.batches if batch.fix.paths]


def analyse(
    resolvers: Resolvers,
    rules: Sequence[Rule],
    policy_for: Callable[[ApiName], Policy],
    pinned: Pinned,
    only: ApiName | None = None,
) -> Analysis:
    """`only`: the one API to plan for."""
    snapshot = resolvers.snapshot
    start_first_search(snapshot.repository, rules)
    by_text = [
        list(texts.listed(resolvers, n, rule, policy_for(rule.old))) for n, rule in enumerate(rules) if rule.text
    ]
    listed = [match for own in by_text for match in own]
    by_api = habitat.by_api(_as_named_now(resolvers, rules))
    groups = [own for group in by_api if (own := leniency.at_work(snapshot, group))]
    start_search(snapshot.repository, [rule for group in groups for _, rule in group])

    def as_typed(group: Numbered) -> ApiName:
        return rules[group[0][0]].old

    plan = partial(_for_api, resolvers, lambda group: texts.holding(policy_for(as_typed(group)), group, listed), pinned)
    wanted = (group for group in groups if only in (None, as_typed(group)))
    batches = [batch for group in wanted for batch in leniency.planned(group, plan)]
    retired = {rule.old.name for rule in rules if rule.old.path and not rule.text}
    of_texts = [
        Batch("", [match.site for match in own], texts.fix_for(resolvers, rules[own[0].site.rule], own, retired))
        for own in by_text
        if own
    ]
    return Analysis(resolvers, [*of_texts, *leniency.without_repeats(batches, rules)])


def _as_named_now(resolvers: Resolvers, rules: Sequence[Rule]) -> Sequence[Rule]:
    if len(rules) == 1 or all(rule.pack or rule.new is None for rule in rules):
        return rules
    from codemods.current_names import with_current_names

    return with_current_names(resolvers, rules)


def _for_api(
    resolvers: Resolvers, policy_for: Callable[[Numbered], Policy], pinned: Pinned, group: Numbered
) -> list[Batch]:
    number, rule = group[0]
    policy = version_branches.sparing(resolvers, rule, policy_for(group))
    policy = receivers.with_places(policy, resolvers.snapshot.repository, [rule for _, rule in group])
    present = [resolvers[language] for language in habitat.languages_of(resolvers.snapshot, rule)]
    for _, own in group:
        versions.require_version(resolvers.snapshot, own)
    if rule.declaration:
        from codemods.refactorings import declaration

        return declaration.plan(resolvers["python"], group, policy)
    if rule.old.argument:
        return _for_argument(resolvers, present, number, rule, policy, pinned)
    if rule.old.path:
        return _for_name(resolvers, present, group, policy, pinned)
    from codemods.refactorings import module, relocation

    if move := relocation.plan(resolvers, number, rule, policy):
        return [move]
    return module.repoint(resolvers, number, rule, policy)


def _for_argument(
    resolvers: Resolvers, present: list[Resolver], number: int, rule: Rule, policy: Policy, pinned: Pinned
) -> list[Batch]:
    from codemods.refactorings import argument, unread_keys

    callee, name = rule._replace(old=rule.old.callee, new=None), rule.old.argument
    targets = {resolver: _targets(resolvers, resolver.name, callee, policy, pinned) for resolver in present}
    targets = {resolver: or_inner_callee(resolver, callee.old, own) for resolver, own in targets.items()}
    hits = [habitat.within(rule, hit) for hit in plain_text.hits(resolvers.snapshot, name, Reach(targets))]
    symbols = (symbol for own in targets.values() for target in own for symbol in target.symbols)
    has_stub = any(symbol.is_editable and symbol.module.endswith(".pyi") for symbol in symbols)
    hits = [unread_keys.near_callee(hit, rule.old.name, name, has_stub) for hit in hits]
    batches = []
    for resolver, own in targets.items():
        if own:
            roots, symbols = (root for one in own for root in one.roots), (s for one in own for s in one.symbols)
            target = own[0]._replace(roots=tuple(roots), symbols=frozenset(symbols))
            visible = [habitat.within(rule._replace(language=resolver.name), hit) for hit in hits]
            batches += argument.plan(resolver, target, number, rule, policy, visible)
    return batches or [Batch("", *mentions.judge(number, name, "", policy, [], hits))]


def _for_name(
    resolvers: Resolvers, present: list[Resolver], group: Numbered, policy: Policy, pinned: Pinned
) -> list[Batch]:
    number, rule = group[0]
    targets = {resolver: _targets(resolvers, resolver.name, rule, policy, pinned) for resolver in present}
    is_nameless = any(target.is_default for own in targets.values() for target in own)
    reach = Reach(targets, rule.old.is_bare)

    def hits_in(wanted: Callable[[Source], bool]) -> list[Hit]:
        spelled = () if is_nameless else plain_text.hits(resolvers.snapshot, rule.old.name, reach, wanted)
        return [habitat.within(rule, hit) for hit in spelled]

    hits = hits_in(lambda source: not is_plain_code(source))
    if all(own.only_matches for _, own in group):
        hits = [hit if _may_match(hit, group) else hit._replace(may_be_use=False) for hit in hits]
    new_name = rule.new.name if rule.new else ""
    for_word = mentions.for_word(policy, rule.old.name, new_name)
    unread = [hit for hit in hits if hit.may_be_use and mentions.stays(mentions.unread(hit, for_word))]
    batches: list[Batch] = []
    others: list[Finding] = []
    distant: set[str] = set()
    for resolver, own in targets.items():
        is_blind = policy.deprecate or any(hit.language in (None, resolver.name) for hit in unread)
        searches = []
        widened = [fakes.with_look_alikes(resolver, target, policy) for target in own]
        if policy.unsure == "rewrite" or any(rule.receivers for _, rule in group):
            widened = [fakes.with_unresolved_paths(resolver, target, policy) for target in widened]
        for resolved, plan in _refactorings(resolver, group, typed.targets(resolver, widened, rule, policy)):
            searches.append(search_for(resolver, resolved.target))
            findings = typed.findings(resolver, resolved, policy, searches[-1].findings)
            findings = [second_look.judged(resolver, own, resolved, policy) for own in findings]
            decided = partial(receivers.decided, rules=[rule for _, rule in group], policy=policy)
            findings = list(map(decided, findings))
            if resolved.mode == "rename" and resolved.target.is_member:
                findings = list(map(decided, fakes.with_fakes(resolver, resolved.target, findings, policy)))
            findings = [common_names.heeded(finding, rule, resolved.target) for finding in findings]
            if resolved.mode == "rename":
                findings = [mentions.pinned(finding, unread, policy) for finding in findings]
            uses = [finding for finding in findings if finding.may_be_use]
            batches.append(leniency.batch_for(Task(resolver, resolved, uses, policy, is_blind), plan, rule))
            others += [finding for finding in findings if not finding.may_be_use]
        if not own and not is_nameless:
            searches.append(_without_target(resolvers, resolver, rule.old))
            others += searches[-1].findings
        distant |= set.intersection(*(search.distant for search in searches)) if searches else set()
    if rule.deprecation and not policy.mentions:  # nobody has asked about the word, which may be `s` or `page`
        hits, distant = [hit for hit in hits if hit.may_be_use], set()
    else:
        hits += hits_in(lambda source: source.path not in distant and is_plain_code(source))
    if policy.lists_all or policy.mentions:
        others += _in_distant(resolvers, rule.old.name, sorted(filter(policy.in_scope, distant)))
    claimed = {site.position for batch in batches for site in batch.sites}
    others = [finding for finding in others if finding.occurrence.position not in claimed]
    hits = [hit for hit in hits if (hit.source.path, hit.start) not in claimed]
    sites, fix = mentions.judge(number, rule.old.name, new_name, policy, others, hits)
    if not all(batch.rule.only_respells for batch in batches if batch.rule):
        sites = [mentions.without_rewriting_guess(site, resolvers.snapshot.source(site.path)) for site in sites]
    return [*batches, Batch("", sites, fix, unlisted=() if policy.lists_all or policy.mentions else distant)]


def _may_match(hit: Hit, group: Numbered) -> bool:
    """Neither `{{ user.is_active }}` nor a page's `event.type` is a call."""
    if hit.reason != plain_text.IN_SCRIPT:
        return hit.reason != plain_text.IN_TAG
    is_called = _CALL.match(hit.source.text, hit.start) is not None
    return is_called or not all(own.template and f"{HEAD}(" in own.template.pattern for _, own in group)


def _without_target(resolvers: Resolvers, resolver: Resolver, old: ApiName) -> Found:
    if not habitat.is_out_of_reach(resolvers, resolver.name, old):
        return Found([non_match(resolver, occurrence) for occurrence in resolver.everywhere(old.name)], set())
    spelling = (source for source in resolvers.snapshot.holding([old.name]) if language_of(source) == resolver.name)
    sources = [source for source in filter(is_plain_code, spelling) if word_offsets(source.text, old.name.encode())]
    paths = {source.path for source in sources}
    if is_worth_reading(source.text for source in sources):
        return Found(_in_distant(resolvers, old.name, sorted(paths)), set())
    return Found([], paths)


def _in_distant(resolvers: Resolvers, name: str, paths: Iterable[str]) -> list[Finding]:
    """In a file that cannot get at OLD, even code that does not parse is no use."""
    findings: list[Finding] = []
    for file in filter(None, (parsed_file(resolvers.snapshot, path) for path in paths)):
        resolver = resolvers[language_of(file.source) or ""]
        reason = f"in {resolver.registration.title} that cannot import it"
        parts = (part for occurrence in resolver.occurrences(file, name) for part in occurrence.parts)
        judged = (non_match(resolver, part) for part in parts)
        findings += (Finding(own.occurrence, Match.MENTION, reason) if own.may_be_use else own for own in judged)
    return findings


def _targets(resolvers: Resolvers, language: str, rule: Rule, policy: Policy, pinned: Pinned) -> list[Target]:
    resolver, key = resolvers[language], (rule.old, language)
    if rule.deprecation:
        from codemods.deprecations.sites import target_for

        return [target_for(resolver, rule.deprecation)]
    if pinned.get(key):
        left = (old for old in pinned[key] if policy.deprecate or not has_given_way(resolver, old.root, rule.new))
        return [_again(resolver, old) for old in left]
    if habitat.is_out_of_reach(resolvers, language, rule.old):
        return []
    plain_new = rule.new if rule.template is None else None
    roots = old_symbols(resolver, rule.old, plain_new, take_all=policy.take_all or rule.new_text is None)
    pinned[key] = [
        target_of(
            resolver, (root,), other_paths(resolver, root, rule.new), is_member=names_member(resolver, rule.old, root)
        )
        for root in roots
    ]
    return pinned[key]


def _again(resolver: Resolver, old: Target) -> Target:
    return target_of(resolver, old.roots, frozenset() if old.is_member else old.symbols, old.is_member)


def _refactorings(resolver: Resolver, group: Numbered, targets: list[Target]) -> list[Refactoring]:
    new = group[0][1].new
    if not targets or new is None or not habitat.is_foreign(resolver, new):
        return choose(resolver, group, targets)
    bans = [(number, rule._replace(new=None, new_text=None)) for number, rule in group]
    warning = f"{new} is not {resolver.registration.title}; name a NEW for that language in a second run"
    return [Refactoring(rule._replace(warning=warning), plan) for rule, plan in choose(resolver, bans, targets)]


def merged(sites: Iterable[Site]) -> list[Site]:
    """One site for each position, in order. Where two rules judge the same word, the one that it concerns wins."""
    by_position: dict[Position, list[Site]] = grouped((site.position, site) for site in sites)
    rivals = (by_position[position] for position in sorted(by_position))
    return [min(judged, key=_concern) for judged in rivals]


def _concern(site: Site) -> tuple[int, bool, bool]:
    return _PRECEDENCE.index(site.status), site.waits, site.guess == "unrelated"
