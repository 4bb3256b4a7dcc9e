"""The user's word on unsure sites, given for all that have the same receiver, or that stand in one file or line."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from codemods.rules import Rule
from codemods.sites import Policy, Verdict
from discover.model.findings import Finding, Match
from discover.model.occurrences import Cause, Occurrence, Role
from discover.regexes import regex
from discover.resolve import import_graph
from discover.resolve.resolver import Resolver
from discover.workspace.repository import Repository
from discover.workspace.source import Source

_CAUSES = (Cause.RECEIVER, Cause.OWNER, Cause.MODULE)
_BREAK_IN_CHAIN = regex(r"\s*\n\s*(?=\??\.|[)\]])|(?<=[(\[])\s*\n\s*")
_FOREIGN = regex(r"(?:^|/)_*(?:generated|vendor(?:ed)?|third.?party)_*/")
_LONGEST = 200  # nobody pastes more


def receiver_of(occurrence: Occurrence) -> str:
    return _on_one_line(occurrence.file.spelling(occurrence.receiver)) if occurrence.receiver else ""


def _on_one_line(text: str) -> str:
    return " ".join(_BREAK_IN_CHAIN.sub("", text).split())


def hangs_on_receiver(finding: Finding) -> bool:
    """Whether knowing the receiver would decide the site. It would not tell a computed key."""
    if finding.match is not Match.UNSURE or finding.doubt is None or finding.doubt.cause not in _CAUSES:
        return False
    return finding.occurrence.key is None and 0 < len(receiver_of(finding.occurrence)) <= _LONGEST


def guessing(resolver: Resolver, uses: Sequence[Finding]) -> Callable[[Finding], Verdict]:
    """A key that only resembles OLD gets no guess in a file that neither has a sure use nor imports one that has."""
    with_uses = {use.occurrence.file.module for use in uses if use.doubt is None}

    def guess(use: Finding) -> Verdict:
        file, likelier = use.occurrence.file.outermost, _guess_for(use)
        if likelier != "use" or not use.doubt or use.doubt.cause is not Cause.OWNER or use.role is not Role.KEY:
            return likelier
        loaded = (load.module for load in resolver.language.imports_of(file) if load.module)
        near = (module for own in loaded for module in import_graph.behind_stars(resolver, own))
        return "use" if file.module in with_uses or not with_uses.isdisjoint(near) else None

    return guess


def _guess_for(finding: Finding) -> Verdict:
    if finding.doubt and finding.doubt.is_shared:
        return None
    is_foreign = _FOREIGN.search(finding.occurrence.file.path) and not finding.symbol
    return "unrelated" if is_foreign or (finding.doubt and finding.doubt.is_remote) else "use"


def _may_be_unrelated(finding: Finding) -> bool:
    """Some are uses for certain, and only what else hangs on their name is in doubt."""
    cause = finding.doubt and finding.doubt.cause
    return cause is not Cause.LEAK and not (cause is Cause.CONVENTION and finding.binds)


def decided(finding: Finding, rules: Sequence[Rule], policy: Policy) -> Finding:
    """What is proved stays as it is. The word on a receiver counts before that on a place."""
    if hangs_on_receiver(finding) and _is_result(finding.occurrence, rules):
        return Finding(finding.occurrence, Match.UNRELATED, "it is what the rule writes")
    if finding.match is not Match.UNSURE or not any(rule.receivers or rule.not_receivers for rule in rules):
        return finding
    occurrence, text = finding.occurrence, receiver_of(finding.occurrence)
    verdict = _on_receiver(text, rules) if hangs_on_receiver(finding) else None
    subject = f"the receiver {text}" if verdict else "its place"
    match verdict or policy.verdict(occurrence.file.source, occurrence.span[0]):
        case "unrelated" if finding.with_key and finding.with_key.doubt == finding.doubt:
            return finding._replace(match=Match.USE, reason="its key was ruled out", doubt=None, with_key=None)
        case "unrelated" if _may_be_unrelated(finding):
            return Finding(occurrence, Match.UNRELATED, f"{subject} was ruled out")
        case "use" if occurrence.key is None:
            return finding._replace(reason=f"{subject} was taken as a use", is_confirmed=True)
    return finding


def _is_result(occurrence: Occurrence, rules: Sequence[Rule]) -> bool:
    """`Device.isRTL` becomes `Device.getConstants().isRTL`, whose receiver is of no known type."""
    text = f"{receiver_of(occurrence)}.{occurrence.word}"
    return any(rule.template and (rule.new_text or "").rpartition(":")[2] == text for rule in rules)


def _on_receiver(text: str, rules: Sequence[Rule]) -> Verdict:
    for rule in rules:
        if _is_among(text, rule.not_receivers, rule):
            return "unrelated"
        if _is_among(text, rule.receivers, rule):
            return "use"
    return None


def with_places(policy: Policy, repository: Repository, rules: Sequence[Rule]) -> Policy:
    """`app.js:12`, `app.js` and `test/` stand for the unsure sites there. The narrowest counts."""
    verdicts: dict[str, Verdict] = {text: "use" for rule in rules for text in rule.receivers}
    verdicts |= {text: "unrelated" for rule in rules for text in rule.not_receivers}
    verdicts |= {text.removeprefix("./"): word for text, word in verdicts.items()}

    def verdict(source: Source, start: int) -> Verdict:
        places = (f"{source.path}:{line}" for line in _lines_on_disk(repository, source, start))
        folders = (f"{folder}/" for folder in PurePosixPath(source.path).parents)
        return next((verdicts[place] for place in (*places, source.path, *folders) if place in verdicts), None)

    return policy._replace(verdict=verdict) if verdicts else policy


def _lines_on_disk(repository: Repository, source: Source, start: int) -> list[int]:
    """Where an earlier pass has added or removed lines, the line is found again by its text."""
    line, on_disk = source.position(start)[0], repository.source(source.path) or source
    before, now = on_disk.text.splitlines(), source.text.splitlines()
    if len(before) == len(now):
        return [line]
    text = now[line - 1]
    return [number for number, other in enumerate(before, 1) if other == text][now[: line - 1].count(text) :][:1]


def _is_among(text: str, typed: Sequence[str], rule: Rule) -> bool:
    """In `query.old().old()` the outer receiver is the same one before and after the inner call has moved."""

    def timeless(receiver: str) -> list[str]:
        words = re.split(r"([\w$]+)", _on_one_line(receiver))
        is_new = (index > 1 and rule.new is not None and word == rule.new.name for index, word in enumerate(words))
        return [rule.old.name if has_moved else word for word, has_moved in zip(words, is_new, strict=True)]

    return timeless(text) in map(timeless, typed)
