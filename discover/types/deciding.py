"""Deciding by a checker's answers what the search has left unsure. The resolver itself never asks."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from discover.model.expressions import Attr
from discover.model.findings import Finding, Match, Target
from discover.model.occurrences import Cause, Occurrence
from discover.resolve import stand_ins
from discover.resolve.matching import as_plain_read, matched, why_illegible
from discover.resolve.overrides import is_literal, overrides
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.types import members
from discover.types.checkers import checker_for
from discover.types.members import Answer
from discover.types.strangers import has_namesake, is_stranger
from discover.workspace.source import Position


def with_stand_ins(resolver: Resolver, target: Target, matters: Callable[[str], bool]) -> Target:
    """The keys and overrides that prove to be OLD's join the target, and those that prove not to be are ruled out."""
    doubted = [member for member in stand_ins.doubts(resolver, target) if member not in target.symbols]
    bindings = {member: own[0] for member in doubted if (own := resolver.bindings(member))}
    bindings = {member: binding for member, binding in bindings.items() if matters(binding.file.path)}
    answers = members.of_declarations(resolver, bindings)
    twins = members.twins(resolver, target.symbols, [bindings[member].file for member in answers])
    proved: set[Symbol] = set()
    ruled_out: set[Symbol] = set()
    for member, answer in answers.items():
        is_key, key = is_literal(resolver, member.parent), bindings[member]
        # In `constructor(public size) { f({ size }) }` the answer is about the variable too.
        variable = resolver.occurrence_at(key.file, key.node).variable
        if resolver.reaches(variable, target.symbols) and not target.symbols.isdisjoint(answer.members):
            continue
        if _is_old(resolver, target, members.translated(answer, twins)):
            proved |= {member} if is_key else overrides(resolver, member)
        elif is_key and all(is_stranger(resolver, target, twins, other) for other in answer.members):
            ruled_out.add(member)
    return target._replace(symbols=target.symbols | proved, proved=frozenset(proved), ruled_out=frozenset(ruled_out))


def with_receivers(
    resolver: Resolver, target: Target, findings: Sequence[Finding], new: Symbol | None, matters: Callable[[str], bool]
) -> list[Finding]:
    """The same findings, of which those that hang on a receiver's type may now be uses or unrelated."""
    unsure = [use for finding in findings if (use := _open_question(finding)) and matters(use.file.path)]
    answered = members.of_uses(resolver, unsure)
    strange = [use.file for use, answer in answered if not _is_old(resolver, target, answer)]
    twins = members.twins(resolver, target.symbols, strange)
    decided = {use.position: _finding(resolver, target, twins, use, answer) for use, answer in answered}
    if new is not None and target.root.is_library and not resolver.bindings(target.root):
        decided |= _by_new(resolver, target, new, [use for use in unsure if use.position not in decided])
    return [decided.get(finding.occurrence.position) or finding for finding in findings]


def _by_new(resolver: Resolver, target: Target, new: Symbol, uses: list[Occurrence]) -> dict[Position, Finding | None]:
    """Where the library has removed OLD, a receiver is known by having NEW."""
    answered = members.of_uses(resolver, uses, new.name)
    twins = members.twins(resolver, [new], [use.file for use, _ in answered])
    return {use.position: _as_use(resolver, target, use, members.translated(answer, twins)) for use, answer in answered}


def _open_question(finding: Finding) -> Occurrence | None:
    use = finding.occurrence
    is_open = finding.match is Match.UNSURE and finding.doubt is not None and finding.doubt.cause is Cause.RECEIVER
    is_only_doubt = use.doubt is None and use.key is None and why_illegible(use) is None
    return use if is_open and is_only_doubt and isinstance(use.reads, Attr) else None


def _is_old(resolver: Resolver, target: Target, answer: Answer) -> bool:
    return all(member in target.symbols and not has_namesake(resolver, target, member) for member in answer.members)


def _finding(
    resolver: Resolver, target: Target, twins: Mapping[Symbol, Symbol], use: Occurrence, answer: Answer
) -> Finding | None:
    if all(is_stranger(resolver, target, twins, member) for member in answer.members):
        owner = answer.members[0].parent
        title = "something else" if owner.is_anonymous else owner.name
        return Finding(use, Match.UNRELATED, f"a member of {title}, as {checker_for(resolver.name).TITLE} has it")
    answer = members.translated(answer, twins)
    return _as_use(resolver, target, use, answer) if _is_old(resolver, target, answer) else None


def _as_use(resolver: Resolver, target: Target, use: Occurrence, answer: Answer) -> Finding | None:
    is_followed = resolver.reaches(use.reads, target.symbols) is not None  # OLD is one of its receiver's members
    retyped = members.retyped(resolver, use, answer)
    finding = matched(resolver, target, retyped if is_followed else as_plain_read(retyped))
    if finding is None or finding.match is not Match.USE:
        return None
    reason = f"{finding.reason}, as {checker_for(resolver.name).TITLE} has it"
    return finding._replace(reason=reason, is_by_checker=True)
