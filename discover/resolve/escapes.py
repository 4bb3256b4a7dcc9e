"""Once OLD's module is handed around as a value, an object of unknown type may be that module."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from discover.model.expressions import Expr, Vague
from discover.model.findings import Finding
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import climb
from discover.syntax.parsed_file import ParsedFile

_LAST_NAME = re.compile(rb"(?<![\w$])[A-Za-z_$][\w$]*(?=[ \t]*[,)\]};\r\n])")


def with_doubts(
    resolver: Resolver, findings: list[Finding], holders: Sequence[ParsedFile], modules: set[Symbol]
) -> list[Finding]:
    on_unknown = [_is_on_unknown(resolver, finding) for finding in findings]
    files = sorted(holders, key=lambda file: file.path) if any(on_unknown) else []
    escape = next((escape for file in files for escape in _escapes(resolver, file, modules)), None)
    if escape is None:
        return findings
    doubt = Doubt(
        Cause.RECEIVER, f"its object is of unknown type, and the module is passed as a value at {escape.where}"
    )
    return [
        finding.doubted(doubt) if is_unknown else finding
        for finding, is_unknown in zip(findings, on_unknown, strict=True)
    ]


def _is_on_unknown(resolver: Resolver, finding: Finding) -> bool:
    occurrence = finding.occurrence
    if finding.symbol or occurrence.receiver is None or occurrence.base is None:
        return False
    return occurrence.role is Role.CALL and resolver.values(occurrence.base) == [Vague.UNKNOWN]


def _escapes(resolver: Resolver, file: ParsedFile, modules: set[Symbol]) -> Iterator[Occurrence]:
    """Where one of the modules is stored, returned or passed on."""
    for word in _LAST_NAME.finditer(file.text):
        occurrence = resolver.language.occurrence(file, *word.span())
        is_handed_on = occurrence.role in (Role.REFERENCE, Role.ARGUMENT) and not occurrence.assigned_to
        if is_handed_on and _may_be(resolver, occurrence.reads, modules) and not _is_inspected(resolver, occurrence):
            yield occurrence


def _may_be(resolver: Resolver, expr: Expr | None, modules: set[Symbol]) -> bool:
    return expr is not None and not modules.isdisjoint(resolver.values(expr))


def _is_inspected(resolver: Resolver, argument: Occurrence) -> bool:
    """Whether the call takes a member's name next, or belongs to a library, as `dir` and `Object.keys` do."""
    if argument.role is not Role.ARGUMENT:
        return False
    file = argument.file
    if re.compile(rb"""\s*,\s*["']""").match(file.text, argument.end):
        return True
    heads = (parent.named_children[0] for _, parent in climb(argument.node))
    call = next(filter(None, (resolver.language.call_at(file, head) for head in heads)), None)
    if call is None:
        return False
    name = call.callee.children[-1] if call.callee.child_count else call.callee
    callee = resolver.occurrence_at(file, name).reads
    return callee is not None and all(
        isinstance(value, Symbol) and not value.is_editable for value in resolver.values(callee)
    )
