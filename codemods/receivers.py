"""The user's word on unsure sites, given for all that have the same receiver."""

from __future__ import annotations

import re
from collections.abc import Sequence

from codemods.rules import Rule
from discover.model.findings import Finding, Match
from discover.model.occurrences import Cause, Occurrence
from discover.regexes import regex

_CAUSES = (Cause.RECEIVER, Cause.OWNER, Cause.MODULE)
_BREAK_IN_CHAIN = regex(r"\s*\n\s*(?=\??\.|[)\]])|(?<=[(\[])\s*\n\s*")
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


def decided(finding: Finding, rules: Sequence[Rule]) -> Finding:
    """What is proved stays as it is."""
    if not any(rule.receivers or rule.not_receivers for rule in rules) or not hangs_on_receiver(finding):
        return finding
    text = receiver_of(finding.occurrence)
    for rule in rules:
        if _is_among(text, rule.not_receivers, rule):
            return Finding(finding.occurrence, Match.UNRELATED, f"the receiver {text} was ruled out")
        if _is_among(text, rule.receivers, rule):
            return finding._replace(reason=f"the receiver {text} was taken as a use", is_confirmed=True)
    return finding


def _is_among(text: str, typed: Sequence[str], rule: Rule) -> bool:
    """In `query.old().old()` the outer receiver is the same one before and after the inner call has moved."""

    def timeless(receiver: str) -> list[str]:
        words = re.split(r"([\w$]+)", _on_one_line(receiver))
        is_new = (index > 1 and rule.new is not None and word == rule.new.name for index, word in enumerate(words))
        return [rule.old.name if has_moved else word for word, has_moved in zip(words, is_new, strict=True)]

    return timeless(text) in map(timeless, typed)
