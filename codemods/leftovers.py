"""The occurrences that no move claims: mentions, look-alikes, and hits in files that no language reads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from codemods.edits import Edit
from codemods.importer import Fix
from codemods.sites import Outcome, Policy, Site, review, site_at
from discover.generated import why_generated
from discover.plain_text import Hit, names_a_rule
from discover.search import Finding, Verdict, is_data
from discover.source import Source


class _Leftover(NamedTuple):
    source: Source
    start: int
    kind: str
    outcome: Outcome


def unread(hit: Hit, policy: Policy) -> Outcome:
    """The outcome for a hit that may be a use, in code that cannot be resolved."""
    if held := policy.hold(hit.source, hit.start):
        return held
    if not hit.editable and policy.unsure != "ignore":
        return review(hit.reason, "change it by hand, or leave it out with --exclude")
    if policy.unsure == "rewrite":
        return Outcome("migrated", "rename", f"{hit.reason}; rewritten by --unsure rewrite")
    return policy.unsure_outcome(hit.reason)


def _mention(source: Source, start: int, reason: str, policy: Policy, is_prose: bool) -> Outcome:
    is_free = policy.mentions and is_prose and not (policy.hold(source, start) or why_generated(source))
    if is_free and not names_a_rule(source, start):
        return Outcome("migrated", "rename", f"{reason}; rewritten by --mentions")
    return Outcome("mention", None, reason)


def _leftovers(policy: Policy, findings: Sequence[Finding], hits: Sequence[Hit]) -> Iterator[_Leftover]:
    for finding in findings:
        found = finding.occurrence
        source, start = found.code.source, found.span[0]
        if finding.verdict is Verdict.UNSURE:
            outcome = policy.hold(source, start) or policy.unsure_outcome(finding.reason)
        elif finding.verdict is Verdict.MENTION:
            outcome = _mention(source, start, finding.reason, policy, not is_data(found))
        else:
            outcome = Outcome("unrelated", None, finding.reason)
        yield _Leftover(source, start, found.kind, outcome)
    for hit in hits:
        outcome = unread(hit, policy) if hit.may_be_use else _mention(*hit[:3], policy, hit.editable)
        yield _Leftover(hit.source, hit.start, "text", outcome)


def judge(
    index: int,
    old_name: str,
    new_name: str,
    policy: Policy,
    claimed: set[tuple[str, int]],
    findings: Sequence[Finding],
    hits: Sequence[Hit],
) -> tuple[list[Site], Fix]:
    old, new = old_name.encode(), new_name.encode()
    if new in (b"", old):  # there is no other word to put in
        policy = policy._replace(mentions=False, unsure=policy.unsure.replace("rewrite", "review"))
    sites: dict[tuple[str, int], Site] = {}
    for source, start, kind, outcome in _leftovers(policy, findings, hits):
        is_of_interest = outcome.status not in ("mention", "unrelated") or policy.in_scope(source.path)
        if is_of_interest and (source.path, start) not in claimed:
            sites.setdefault((source.path, start), site_at(source, start, kind, outcome, index))
    rewritten = (site for site in sites.values() if site.status == "migrated")
    return list(sites.values()), Fix(
        tuple(Edit(site.path, site.start, site.start + len(old), (new,)) for site in rewritten)
    )
