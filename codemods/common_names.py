"""Among a pack's hundreds of names, some are as common as `nbytes` or `map`. A doubt needs a sign of their module."""

from __future__ import annotations

from codemods.receivers import receiver_of
from codemods.rules import Rule
from codemods.sites import Site, kept
from discover.model.findings import Finding, Match, Target
from discover.model.occurrences import Cause
from discover.regexes import regex

UNSUSPECTED = kept(
    "a common name on an unknown receiver, with no sign of the API. --format json lists each, and --receiver takes one"
)
_LIKE_A_MODULE = regex(r"_*(?:[a-z]{0,2}[nx]p|\w*(?:backend|lib|mod|module|namespace))")


def heeded(finding: Finding, rule: Rule, target: Target) -> Finding:
    """What is set aside here holds nothing back in the plan."""
    occurrence, module, doubt = finding.occurrence, rule.old.module_word, finding.doubt
    if not (rule.pack and rule.old.module and doubt) or target.is_member or finding.reads or finding.is_confirmed:
        return finding
    name = receiver_of(occurrence).rpartition(".")[2]
    if doubt.cause is Cause.RECEIVER and name != module and not _LIKE_A_MODULE.fullmatch(name):
        return Finding(occurrence, Match.UNRELATED, UNSUSPECTED.reason)
    if doubt.cause is Cause.STRING:
        return Finding(occurrence, Match.MENTION, "in a string or text")
    is_bare = not occurrence.file.text.endswith(b".", 0, occurrence.start)
    is_unimported = rule.language == "python" and f"from {rule.old.module} ".encode() not in occurrence.file.source.text
    if doubt.cause is Cause.SYNTAX and is_bare and is_unimported:
        return Finding(occurrence, Match.UNRELATED, f"the file takes no name from {module}")
    return finding


def as_reported(site: Site) -> Site:
    """Nothing has proved it to be unrelated."""
    return site._replace(status=UNSUSPECTED.status) if site.reason == UNSUSPECTED.reason else site
