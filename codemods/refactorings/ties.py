"""Sites that depend on each other, and so move together or stay together."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from codemods.language import editor_for
from codemods.resolved import ResolvedRule
from codemods.sites import IGNORED, OUT_OF_SCOPE, Outcome, kept, waiting
from codemods.skips import may_be_let_go
from discover.graphs import grouped
from discover.languages import language_of
from discover.model.expressions import Value, is_telling
from discover.model.findings import Finding
from discover.model.occurrences import Role
from discover.regexes import regex
from discover.resolve.doubles import catches, loads, replaces
from discover.resolve.resolver import Resolver
from discover.resolve.targets import is_test
from discover.symbols import Symbol
from discover.syntax.nodes import descendants

# What a test does to a mock, right after naming it.
_CONFIGURES = regex(
    rb"\s*(?:\.(?:return_value|side_effect|assert_\w+|call(?:ed|_count|_args\w*)|mock[A-Z]?\w*|returns|resolves)\b"
    rb"|\)\s*\.(?:not\.)?to(?:HaveBeen|Be)Called)"
)
_MAKES_FAKE = regex(r"(?:\bfn|Mock|\bstub|\bspy|\bfake)\(")
_HANDED_ON = (Role.REFERENCE, Role.ARGUMENT, Role.DECORATOR, Role.LOOKUP, Role.STRING)

Follow: TypeAlias = Callable[[Finding, Outcome], Outcome | None]


class Tie(NamedTuple):
    """If one of the leaders stays, the followers stay. `outcome` gets that leader, and why it stays."""

    leaders: Sequence[Finding]
    followers: Sequence[Finding]
    outcome: Follow


def ties(resolver: Resolver, rule: ResolvedRule, findings: Sequence[Finding]) -> list[Tie]:
    """`findings` are without OLD's definition and what is inside it or NEW."""
    if not findings:
        return []
    is_field = rule.target.is_member and any(binding.value for binding in resolver.bindings(rule.target.root))
    if is_field and rule.renamed:
        return []  # its alias forwards writes as well as reads
    return [
        *_doubles(resolver, rule, findings),
        *_class_tests(resolver, rule, findings),
        *_variables(findings),
        *_tables(resolver, findings),
    ]


def _is_namesake_of_builtin(rule: ResolvedRule, use: Finding) -> bool:
    """Outside the tests, `{ map: fn }` fakes no array."""
    is_own = use.symbol is None and (use.role.may_implement or use.role is Role.ASSIGNMENT)
    return is_own and rule.target.is_member and rule.target.root.is_global and not is_test(use.occurrence.file.path)


def _variables(findings: Sequence[Finding]) -> Iterator[Tie]:
    """Where `real = auth.old` stays, `auth.old = real` has to put back what was taken, and not NEW."""
    readers = grouped(((use.occurrence.file, use.reads), use) for use in findings if use.reads)
    for use in findings:
        if use.assigned_to and not use.role.passes_on:
            outcome = kept(f"it reads what the use at {use.occurrence.where} gives, which stays")
            yield Tie([use], readers.get((use.occurrence.file, use.assigned_to), []), partial(_always, outcome))


def _always(outcome: Outcome, leader: Finding, why: Outcome) -> Outcome:
    return outcome


def _doubles(resolver: Resolver, rule: ResolvedRule, findings: Sequence[Finding]) -> Iterator[Tie]:
    """A patch of `old` catches no call of `new`, and a write to `old` is not seen by a read of `new`."""
    doubles = [
        finding for finding in findings if _is_double(resolver, finding) and not _is_namesake_of_builtin(rule, finding)
    ]
    if not doubles:
        return
    uses = [use for use in findings if not (use.role.passes_on or use.binds or _is_double(resolver, use))]
    alike = grouped(((use.occurrence.file, use.occurrence.reads), use) for use in uses).values()
    for double in doubles:
        caught = [use for group in alike if _may_catch(resolver, double, group[0]) for use in group]
        yield Tie([double], caught, _caught_by)
        yield Tie(caught, [double], partial(_standing_in_for, resolver))


def catches_any(resolver: Resolver, rule: ResolvedRule, site: Finding, uses: Sequence[Finding]) -> bool:
    is_double = bool(uses) and _is_double(resolver, site) and not _is_namesake_of_builtin(rule, site)
    return is_double and any(_may_catch(resolver, site, use) for use in uses)


def _is_double(resolver: Resolver, finding: Finding) -> bool:
    occurrence = finding.occurrence
    if replaces(occurrence):
        return occurrence.key is None or finding.doubt is None or _may_be_given_name(resolver, finding)
    if finding.symbol is not None:
        return False
    # It is unsure, and may be part of a fake: `fake.old.return_value = 1`, `{ old: jest.fn() }`.
    if not (occurrence.role.may_implement or occurrence.role is Role.KEYWORD):
        return _CONFIGURES.match(occurrence.file.text, occurrence.end) is not None
    entry = occurrence.entry or occurrence.node.parent or occurrence.node
    is_function = any(node.type in editor_for(resolver).GRAMMAR.functions for node in descendants(entry))
    return is_function or _MAKES_FAKE.search(occurrence.file.spelling(entry)) is not None


def _may_be_given_name(resolver: Resolver, write: Finding) -> bool:
    """`setattr(self, name, fake)` replaces OLD only if its name is built, or is spelled somewhere as text."""
    assert write.occurrence.key is not None
    if write.symbol is None or any(map(is_telling, resolver.strings(write.occurrence.key))):
        return True
    name = write.symbol.name
    texts = (found for found in resolver.everywhere(name) if found.is_quoted or found.role is Role.KEYWORD)
    return any(texts) or any(language_of(source) is None for source in resolver.snapshot.holding([name]))


def _may_catch(resolver: Resolver, double: Finding, use: Finding) -> bool:
    if double.reads is None or use.reads is None:
        return double.role is Role.ASSIGNMENT or loads(resolver, double.occurrence.file, use.occurrence.file)
    return catches(resolver, double.occurrence, use.occurrence)


def _is_waived(site: Finding, why: Outcome) -> bool:
    """Whether the user has said that an unsure site is no use. An ignored line may well be one."""
    return site.doubt is not None and why.status == "kept" and why not in (OUT_OF_SCOPE, IGNORED)


def _caught_by(double: Finding, why: Outcome) -> Outcome | None:
    if _is_waived(double, why):
        return None
    noun = "write" if double.role is Role.ASSIGNMENT else "test double"
    return _waiting_for(f"it has to meet the {noun} at {double.occurrence.where}", double, why)


def _standing_in_for(resolver: Resolver, use: Finding, why: Outcome) -> Outcome | None:
    if _is_waived(use, why):
        return None
    outcome = kept(f"the use at {use.occurrence.where} stays, and has to go on meeting it")
    if not may_be_let_go(resolver, use, why):
        return outcome
    place = shlex.quote(use.occurrence.file.path)
    return outcome._replace(advice=f"widen the scope, or if no test needs it caught there, pass --not-receiver {place}")


def _waiting_for(dependence: str, leader: Finding, why: Outcome) -> Outcome:
    path = leader.occurrence.file.path
    advice = f"bring {path} into the scope with --path" if why is OUT_OF_SCOPE else "settle that site first"
    if leader.doubt and why is not OUT_OF_SCOPE:
        advice += f", or rule it out with --not-receiver {shlex.quote(leader.occurrence.where)}"
    advice = why.advice if why.status == "kept" and why.advice else advice
    return waiting(f"{dependence}, which stays ({why.reason})", advice)


def _class_tests(resolver: Resolver, rule: ResolvedRule, findings: Sequence[Finding]) -> Iterator[Tie]:
    """`except New` does not catch `raise Old()`, unless Old derives from New; nor the other way round."""
    if rule.renamed or rule.relocates or rule.new is None:
        return
    olds, news = (set(resolver.values(symbol)) for symbol in (rule.target.root, rule.new))
    tests = [use for use in findings if use.role is Role.CLASS_TEST]
    # A class that is handed on, as in `retry(on=Old)`, may be used either way. `alias = Old` is followed instead.
    values = [use for use in findings if use.role in _HANDED_ON and not use.assigned_to]
    if any(isinstance(old, Symbol) and _is_exception(resolver, old) for old in olds):
        tests += values
    makers = [use for use in findings if use.role in (Role.CALL, Role.BASE)] + values
    if not _derives(resolver, olds, news):
        yield Tie(
            makers,
            tests,
            lambda maker, why: _waiting_for(f"it tests for what {maker.occurrence.where} makes", maker, why),
        )
    if not _derives(resolver, news, olds):
        yield Tie(
            tests,
            makers,
            lambda test, why: _waiting_for(f"it has to pass the test at {test.occurrence.where}", test, why),
        )


def _is_exception(resolver: Resolver, symbol: Symbol) -> bool:
    roots = (cls for cls in resolver.ancestors(symbol) if not cls.is_editable)
    return any(cls.name.endswith(("Error", "Exception")) for cls in roots)


def _derives(resolver: Resolver, classes: set[Value], bases: set[Value]) -> bool:
    return any(not bases.isdisjoint(resolver.ancestors(cls)) for cls in classes if isinstance(cls, Symbol))


def _tables(resolver: Resolver, findings: Sequence[Finding]) -> Iterator[Tie]:
    """A module that serves names from a table has NEW only if the table does, whatever it imports for type checkers."""
    for symbol, entries in grouped((use.reads, use) for use in findings if use.role is Role.TABLE).items():
        served = [use for use in findings if symbol and resolver.reaches(use.assigned_to or use.reads, {symbol})]
        yield Tie(entries, served, lambda entry, why: _waiting_for(f"{entry.occurrence.where} serves it", entry, why))
