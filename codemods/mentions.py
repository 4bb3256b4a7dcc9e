"""The occurrences that no refactoring claims: mentions, look-alikes, and hits in files that no language reads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from codemods.fix import Edit, Fix, editing
from codemods.receivers import receiver_of
from codemods.sites import RULED_OUT, Outcome, Policy, Site, Verdict, renamed, review, site_at
from discover.model.findings import Finding, Match
from discover.model.occurrences import Cause, Doubt, Role
from discover.regexes import regex
from discover.resolve.plain_text import AS_PATH, AS_PROP, AS_REGISTERED, Hit, names_a_rule
from discover.workspace.generated import is_bundle, why_generated
from discover.workspace.source import Position, Source

SETTINGS = (".json", ".yaml", ".yml", ".toml", ".ini", ".cfg")
# A key of three words, such as `autoSchemaCreate`, is hardly there by chance.
_TELLING_KEY = regex(rb"""[a-z]+(?:(?:_[a-z]|[A-Z])[a-z]+){2,}["']?\s*[:=]""")


def judge(
    number: int, old: str, new: str, policy: Policy, findings: Sequence[Finding], hits: Sequence[Hit]
) -> tuple[list[Site], Fix]:
    """A hit counts only where no language has made a finding of it."""
    policy = for_word(policy, old, new)
    sites: dict[Position, Site] = {}
    receivers = {finding.occurrence.position: receiver_of(finding.occurrence) for finding in findings}
    for source, start, role, outcome in _outcomes(policy, findings, hits):
        if outcome.status not in ("mention", "unrelated") or policy.in_scope(source.path):
            position = Position(source.path, start)
            sites.setdefault(position, site_at(source, start, role.value, outcome, number, receivers.get(position, "")))
    rewritten = (site for site in sites.values() if site.status == "migrated")
    edits = (Edit(site.path, site.start, site.start + len(old.encode()), (new.encode(),)) for site in rewritten)
    return list(sites.values()), editing(*edits)


def for_word(policy: Policy, old: str, new: str) -> Policy:
    """Nothing is rewritten if there is no other word to put in."""
    if new not in ("", old):
        return policy

    def verdict(source: Source, start: int) -> Verdict:
        return "unrelated" if policy.verdict(source, start) == "unrelated" else None

    return policy._replace(mentions=False, unsure=policy.unsure.replace("rewrite", "review"), verdict=verdict)


def _outcomes(
    policy: Policy, findings: Sequence[Finding], hits: Sequence[Hit]
) -> Iterator[tuple[Source, int, Role, Outcome]]:
    for finding in findings:
        yield finding.occurrence.file.source, finding.occurrence.span[0], finding.role, _non_match(finding, policy)
    for hit in hits:
        if hit.may_be_use:
            yield hit.source, hit.start, Role.TEXT, unread(hit, policy)
        elif hit.is_unrelated:
            yield hit.source, hit.start, Role.TEXT, Outcome("unrelated", None, hit.reason)
        else:
            yield hit.source, hit.start, Role.TEXT, _mention(hit.source, hit.start, hit.reason, policy, hit.editable)


def _non_match(finding: Finding, policy: Policy) -> Outcome:
    source, start = finding.occurrence.file.source, finding.occurrence.span[0]
    if finding.match is Match.UNSURE:
        ruled_out = RULED_OUT if policy.verdict(source, start) == "unrelated" else None
        return policy.skip_reason(source, start) or ruled_out or policy.unsure_outcome(finding.reason)
    if finding.match is Match.MENTION:
        # A string that is just the name is a key, which code that stays unchanged may look for.
        is_key = finding.role is not Role.COMMENT and finding.occurrence.is_quoted
        return _mention(source, start, finding.reason, policy, is_prose=not is_key)
    return Outcome("unrelated", None, finding.reason)


def unread(hit: Hit, policy: Policy) -> Outcome:
    """The outcome for a hit that may be a use, in code that cannot be resolved."""
    if skipped := policy.skip_reason(hit.source, hit.start):
        return skipped
    verdict = policy.verdict(hit.source, hit.start)
    if verdict == "unrelated":
        return RULED_OUT
    if not hit.editable and policy.unsure != "ignore":
        return review(hit.reason, "change it by hand, or leave it out with --exclude")
    if policy.unsure == "rewrite":
        return renamed(f"{hit.reason}; rewritten by --unsure rewrite")
    if verdict == "use" and hit.editable:
        return renamed("its place was taken as a use")
    is_data = hit.source.path.endswith((*SETTINGS, ".mdx")) and hit.reason not in (AS_PATH, AS_PROP)
    is_data = is_data and not _TELLING_KEY.match(hit.source.text, hit.start)
    return policy.unsure_outcome(hit.reason, guess="unrelated" if is_data else "use")


def without_rewriting_guess(site: Site, source: Source | None) -> Site:
    """Where it takes more than a new word to get at NEW. A bundle has its own copy of what it calls."""
    is_bundled = source is not None and is_bundle(source)
    return site._replace(guess="unrelated" if is_bundled else None) if site.guess == "use" else site


def pinned(finding: Finding, staying: Sequence[Hit], policy: Policy) -> Finding:
    """A decorator sees the definition's own name, so no alias helps a template that knows it by that."""
    is_free = finding.role is not Role.DEFINITION or finding.match is not Match.USE or policy.unsure == "ignore"
    hit = None if is_free else next((hit for hit in staying if hit.reason == AS_REGISTERED), None)
    if hit is None:
        return finding
    return finding.doubted(
        Doubt(Cause.SPELLING, f"{hit.source.where(hit.start)} may need its own name", is_shared=True)
    )


def stays(outcome: Outcome) -> bool:
    return outcome.status in ("remaining", "kept")


def _mention(source: Source, start: int, reason: str, policy: Policy, is_prose: bool) -> Outcome:
    if policy.mentions and is_prose:
        is_free = not (policy.skip_reason(source, start) or why_generated(source) or names_a_rule(source, start))
        if is_free:
            return renamed(f"{reason}; rewritten by --mentions")
    return Outcome("mention", None, reason)
