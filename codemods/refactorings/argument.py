"""A named argument takes another name: in the calls, and in the definition unless that has the new name already.

A parameter has no alias. So where a definition changes, everything changes or nothing does.
"""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from codemods import mentions, receivers, skips, typed
from codemods.fix import Unfixable, editing
from codemods.postconditions.claims import Claim
from codemods.refactorings import unread_keys
from codemods.refactorings.parameters import Respelling, edits_for, reads_of, respellings
from codemods.refactorings.planning import Batch
from codemods.resolved import Mode, ResolvedRule, Variant
from codemods.rules import Rule, nearest
from codemods.sites import Outcome, Policy, Site, renamed, review, site_at, waiting
from discover.errors import Refusal
from discover.graphs import unique
from discover.model.bags import Fate
from discover.model.findings import Finding, Match, Target
from discover.model.occurrences import Cause, Occurrence
from discover.regexes import regex
from discover.resolve.arguments import Search
from discover.resolve.callees import Callee
from discover.resolve.fields import signatures_of
from discover.resolve.intermediaries import handing_on
from discover.resolve.libraries import is_read
from discover.resolve.matching import non_match
from discover.resolve.named_uses import NamedUses, named_uses
from discover.resolve.plain_text import Hit
from discover.resolve.resolver import Resolver
from discover.symbols import Kind

_TYPED_TAG = regex(rb"@\w+ \{")
_HOW_TO_FREE = "settle that one, and run again"
_NO_OLD_PARAMETER = waiting(
    "--deprecate cannot keep a parameter's old name", "let the function take both names, and run again without it"
)
_BESIDE_NEW = review("the function takes both names, and --remove-old cannot join them", "take this one out by hand")


class _Change(NamedTuple):
    use: Finding
    skip: Outcome | None
    respellings: Sequence[Respelling] = ()


def plan(
    resolver: Resolver, target: Target, number: int, rule: Rule, policy: Policy, hits: Sequence[Hit]
) -> list[Batch]:
    """`hits`: the name in files that no resolver reads."""
    old, new = rule.old.argument, rule.new.argument if rule.new else None
    search = Search(resolver, Callee(resolver, target, typed.uses), old, new)
    if new is not None:
        _require_new(search, new)
    found = named_uses(search)
    hits = [unread_keys.judged(hit, search) for hit in hits]
    word = "" if new is None or "-" in new else new  # in plain text, nobody knows whether a hyphen needs quotes
    if new and not word:
        hits = [hit._replace(editable=False) for hit in hits]
        if entry := next(filter(_is_in_jsdoc_type, found.docs), None):
            raise Refusal(f"JSDoc has no way to say {new} at {entry.where}. Take that entry out, and run this again.")
    strict = mentions.for_word(policy, old, word)._replace(mentions=False)
    unread = [
        (hit, mentions.unread(hit, strict)) for hit in hits if hit.may_be_use and hit.language in (None, resolver.name)
    ]
    is_alone = sum(other.argument == old for other in policy.successors) < 2
    groups = [
        [receivers.decided(use if is_alone else _unshared(use), [rule], policy) for use in group]
        for group in found.groups
    ]
    uses = [use for group in groups for use in group if use.may_be_use]
    vouched, by_policy = skips.vouched_key(policy), skips.by_policy(resolver, policy, uses)
    unkept = _NO_OLD_PARAMETER if policy.deprecate and found.changes_definition else None
    decided = [
        [
            _change(resolver, use, vouched(use) or by_policy(use) or unkept, found, old, new)
            for use in group
            if use.may_be_use
        ]
        for group in groups
    ]
    blind = [(hit.source.where(hit.start), outcome) for hit, outcome in unread if mentions.stays(outcome)]
    is_blocking = found.changes_definition and policy.unsure != "ignore"
    changes = [change for group in decided for change in _together(group, policy, blind if is_blocking else [])]
    batch = _batch(resolver, _resolved(search, found, number, rule, policy), found, changes, policy)

    claimed = {site.position for site in batch.sites}
    others = [use for group in groups for use in group if not use.may_be_use]
    others += (non_match(resolver, occurrence) for occurrence in search.occurrences)
    copied = (found for file in search.copies for found in resolver.occurrences(file, old))
    others += (Finding(found, Match.UNRELATED, "in a build that has its own copy of the callee") for found in copied)
    settled = claimed | {(hit.source.path, hit.start) for hit, _ in unread}
    others = [other for other in others if other.occurrence.position not in settled]
    hits = [hit for hit in hits if (hit.source.path, hit.start) not in claimed]
    is_waiting = found.changes_definition and not batch.fix.paths
    return [batch, Batch("", *mentions.judge(number, old, "" if is_waiting else word, policy, others, hits))]


def _unshared(use: Finding) -> Finding:
    """The other function that may get the keyword is likely to be what another rule is about."""
    return use._replace(doubt=use.doubt._replace(is_shared=False)) if use.doubt else use


def _require_new(search: Search, new: str) -> None:
    resolver, callee = search.resolver, search.ways.callee
    is_key = not search.ways.language.HAS_KEYWORDS
    if not resolver.language.is_name(new.replace("-", "_") if is_key else new, is_key):
        raise Refusal(f"{new!r} cannot name an argument in {resolver.registration.title}. Choose another name.")
    for root in callee.target.roots if search.ways.language.HAS_KEYWORDS else ():
        is_made = not search.places and any(shape.makes_constructor for shape in resolver.shapes(root))
        if is_made and resolver.bindings(private := root.child(f"_{search.name}")):
            meant = f"migrate {resolver.describe(private)} _{new}"
            raise Refusal(f"The keyword is made of the field {private.name}, and follows it:\n  {meant}")
        functions = (one for one in resolver.chain(root) if one.is_library)
        own = (
            one for one in functions if resolver.kind(one) is Kind.FUNCTION or resolver.bindings(one.child("__init__"))
        )
        signatures = [signature for function in own for signature in signatures_of(resolver, function)]
        names = [parameter.name for signature in signatures for parameter in signature.parameters]
        if signatures and new not in names and not any(signature.rest_keywords for signature in signatures):
            hint = nearest(new, names) or " Install the version that has it."
            raise Refusal(f"{resolver.describe(root)}, as it is installed, has no parameter {new}.{hint}")


def _is_in_jsdoc_type(found: Occurrence) -> bool:
    source = found.file.source
    return (
        found.node.type == "comment" and _TYPED_TAG.search(source.line(source.position(found.span[0])[0])) is not None
    )


def _change(
    resolver: Resolver, use: Finding, skip: Outcome | None, found: NamedUses, old: str, new: str | None
) -> _Change:
    if skip or new is None:
        return _Change(use, skip)
    if use.occurrence.position in found.clashing:
        return _Change(use, review(f"{new} is given, or taken, there too", "remove one of the two"))
    try:
        return _Change(use, None, respellings(resolver, use.occurrence, old, new))
    except Unfixable as reason:
        return _Change(use, review(str(reason), "change it by hand, or choose another name"))


def _together(group: list[_Change], policy: Policy, blind: Sequence[tuple[str, Outcome]]) -> list[_Change]:
    """`--unsure ignore` lets go of a mere spelling. A call that stayed would fail."""

    def holds_up(use: Finding) -> bool:
        return policy.unsure != "ignore" or use.doubt is None or use.doubt.cause is not Cause.STRING

    staying = [
        (use.occurrence.where, skip) for use, skip, _ in group if skip and skip is not skips.VOUCHED and holds_up(use)
    ]
    for where, skip in [*staying, *blind][:1]:
        outcome = waiting(f"it waits for the one at {where} ({skip.reason})", _HOW_TO_FREE)
        return [_Change(change.use, change.skip or outcome) for change in group]
    return group


def _resolved(search: Search, found: NamedUses, number: int, rule: Rule, policy: Policy) -> ResolvedRule:
    target, mode = search.ways.callee.target, _mode(found, rule)
    warnings = [f"what is passed at {where} was not traced to its source" for where in search.inlets.unknown[:1]]
    if not is_read(search.resolver, target.root) or any(end.fate is Fate.FOREIGN for end in found.unread):
        warnings.append("what takes the argument in the end cannot be read, so the new name was not checked")
    warnings += (f"{key.where} still takes the old name: see that NEW does as much" for key in found.staying[:1])
    spelling = search.resolver.snapshot.holding([search.name])
    key = f'"{search.name}":'.encode()
    snapshots = (source.path for source in spelling if source.path.endswith(".snap") and key in source.text)
    warnings += (f"{path} has that key, and may need updating" for path in islice(snapshots, 1))
    warnings += _offer(search, rule, policy) if found.changes_definition else ()
    variants = (Variant(number, rule, None),)
    return ResolvedRule(target, variants, mode, frozenset(), warning="; ".join(warnings if rule.new else []))


def _offer(search: Search, rule: Rule, policy: Policy) -> Iterator[str]:
    taken_care_of = {old.name for old in policy.successors if old.argument == search.name}
    names = [search.resolver.describe(own) for own in handing_on(search) if own.name not in taken_care_of]
    if names and rule.new:
        command = shlex.join(["migrate", f"{names[0]}({search.name}=)", rule.new.argument])
        others = f", and so for {', '.join(names[1:])}" if names[1:] else ""
        yield f"{names[0]} hands on a parameter of that name, which stays. To rename it too: {command}{others}"


def _mode(found: NamedUses, rule: Rule) -> Mode:
    if rule.new is None:
        return "ban"
    return "rename" if found.changes_definition else "switch"


def _batch(resolver: Resolver, rule: ResolvedRule, found: NamedUses, changes: list[_Change], policy: Policy) -> Batch:
    number, written = rule.variants[0][:2]
    new = written.new.argument if written.new else ""
    moving = [change for change in changes if change.respellings]
    docs = [(entry, new) for entry in found.docs if moving and _is_free(policy, entry)]
    parts = [*(part for change in moving for part in change.respellings), *docs]
    outcomes = [
        *((change.use.occurrence, _outcome(change)) for change in changes),
        *((entry, renamed("its entry in the docs")) for entry, _ in docs),
        *((part, renamed("it reads the parameter")) for part, name in parts if name == new),
        *((key, _BESIDE_NEW if policy.remove_old and new else skips.DEFINITION) for key in found.staying),
        *((read, skips.OWN_BODY) for key in found.staying for read in reads_of(resolver, key)),
    ]
    moved, names = [Finding(part, Match.USE, "") for part, _ in parts], (written.old.argument, new)
    claim = Claim(resolver.name, moved, keywords=names, keys=names if found.changes_definition else ())
    return Batch(resolver.name, list(_sites(outcomes, number)), editing(*unique(edits_for(parts))), claim, rule)


def _is_free(policy: Policy, entry: Occurrence) -> bool:
    return policy.skip_reason(entry.file.source, entry.span[0]) is None


def _outcome(change: _Change) -> Outcome:
    if change.respellings:
        return renamed(change.use.reason)
    return change.skip or Outcome("remaining", None, change.use.reason, "it is banned; remove the use")


def _sites(outcomes: Iterable[tuple[Occurrence, Outcome]], number: int) -> Iterator[Site]:
    """The first word on a token counts."""
    for occurrence, outcome in {own.position: (own, outcome) for own, outcome in reversed([*outcomes])}.values():
        source, start = occurrence.file.source, occurrence.span[0]
        yield site_at(source, start, occurrence.role.value, outcome, number, receivers.receiver_of(occurrence))
