"""Once OLD's module is handed around as a value, or a test has a fake of it, any object may be that module."""

from __future__ import annotations

import re
from collections.abc import Iterator

from discover.model.expressions import Expr, Vague
from discover.model.findings import Finding, Match
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.regexes import regex
from discover.resolve import import_graph
from discover.resolve.doubles import module_doubles
from discover.resolve.holders import Holders
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import climb
from discover.syntax.parsed_file import ParsedFile

_STATEMENTS = ("statement", "declaration")
_LAST_NAME = regex(
    rb"(?<![\w$])[A-Za-z_$][\w$]*+(?!\s*\??\.[\w$])(?=[ \t]*[,)\]};:#\r\n]| (?:if|else|or|as|\|\||\?\?)\b|\Z)"
)
_KEY_FOLLOWS = regex(rb"""\s*,\s*["']""")
_METHOD_BEFORE = regex(rb"""\.(\w+)\(\s*["']$""")
_SPEAKERS = regex(rb"log|debug|info|warn(?:ing)?|error|write|skip|only|test|it|describe|suite|todo")
# These look at an object, and keep no hold on it.
_INSPECTORS = regex(
    r"dir|vars|print|repr|id|help|reload|ismodule|get(?:members|source|sourcefile|file|doc)|(?:get|has|set|del)attr"
    r"|testmod|DocTestSuite|keys|log|expect|spyOn|stub|mocked|hasOwn|object|spy|flexmock"
)


def with_doubts(resolver: Resolver, findings: list[Finding], holders: Holders, modules: set[Symbol]) -> list[Finding]:
    suspects = [finding for finding in findings if _is_on_unknown(resolver, finding)]
    findings = [_as_key_of_escaped(resolver, finding, holders, modules) for finding in findings]
    if not suspects:
        return findings
    uses = [finding.occurrence for finding in findings if finding.reads]
    doubles = {double.file.path: double for double in module_doubles(resolver, modules, uses)}
    files = sorted(holders, key=lambda file: file.path)
    escape = next((where for file in files for where in _escapes(resolver, file, modules, holders[file])), None)
    doubted = {}
    for suspect in suspects:
        occurrence = suspect.occurrence
        if double := doubles.get(occurrence.file.path):
            reason = f"its object may be what stands in for the module at {double.where}"
        elif escape and not occurrence.role.may_implement:
            reason = f"its object is of unknown type, and the module is passed as a value at {escape}"
        else:
            continue
        span = occurrence.file.span_of(occurrence.receiver) if occurrence.receiver else None
        doubted[occurrence.position] = suspect.doubted(Doubt(Cause.RECEIVER, reason, span))
    return [doubted.get(finding.occurrence.position, finding) for finding in findings]


def is_passed_around(resolver: Resolver, holders: Holders, modules: set[Symbol]) -> bool:
    """Whether one of the modules is stored, returned, passed on, or given a name that other files can import."""
    values = (value for file, names in holders.items() for value in _values(resolver, file, modules, names))
    return any(not (value.assigned_to and value.assigned_to.is_local) for value in values)


def may_have(resolver: Resolver, file: ParsedFile, names: set[str]) -> bool:
    """What looked like a module as a value may be a parameter of the same name, or prose."""
    if "" in names or not names:
        return True
    spans = ((at, at + len(name.encode())) for name in names for at in import_graph.as_value(resolver, file, name))
    values = (resolver.language.occurrence(file, *span) for span in spans)
    return any(not (value.role.is_prose or _is_declared_here(resolver, value)) for value in values)


def _is_declared_here(resolver: Resolver, value: Occurrence) -> bool:
    """It is the import itself, or a local or a member that is no other name for anything."""
    if value.role in (Role.MODULE, Role.ALIAS, Role.IMPORT):
        return value.assigned_to is None or value.assigned_to.name == value.word
    symbol = value.variable or value.binds
    return symbol is not None and symbol.is_nested and not resolver.aliased(symbol)


def _as_key_of_escaped(resolver: Resolver, finding: Finding, holders: Holders, modules: set[Symbol]) -> Finding:
    """`double.expects("old")`, in a file that has `double = mock(auth)`."""
    string = finding.occurrence
    if finding.match is not Match.MENTION or not string.is_quoted or string.file not in holders:
        return finding
    method = _METHOD_BEFORE.search(string.file.text, max(string.start - 80, 0), string.start)
    if method is None or _SPEAKERS.fullmatch(method[1]):
        return finding
    escape = next(_escapes(resolver, string.file, modules, holders[string.file]), None)
    if escape is None:
        return finding
    reason = f"the method may look the string up in the module, which is passed as a value at {escape}"
    return finding._replace(occurrence=string._replace(role=Role.PATCH)).doubted(Doubt(Cause.STRING, reason))


def _is_on_unknown(resolver: Resolver, finding: Finding) -> bool:
    if finding.may_be_use or finding.role is Role.STRING:
        return False
    for part in finding.occurrence.parts:
        if part.role is Role.KEYWORD or part.role.may_implement:
            return part.binds is None or len(part.binds.path) > 1  # a fake's key, or its method
        if part.base is not None and Vague.UNKNOWN in resolver.values(part.base):
            return True
    return False


def _escapes(resolver: Resolver, file: ParsedFile, modules: set[Symbol], known_as: set[str]) -> Iterator[str]:
    """Where one of the modules is stored, returned or passed on."""
    return (value.where for value in _values(resolver, file, modules, known_as) if not value.assigned_to)


def _values(resolver: Resolver, file: ParsedFile, modules: set[Symbol], known_as: set[str]) -> Iterator[Occurrence]:
    names = known_as | _in_imports(resolver, file, modules, known_as)
    if "" in known_as:
        names |= import_graph.words_for(resolver, modules)
    unread = [*resolver.unnamed(file), *(end for name in sorted(names) for end in _ending_paths(resolver, file, name))]
    for occurrence in unread:
        if not (occurrence.role.is_value or occurrence.assigned_to) or not _may_be(resolver, occurrence.reads, modules):
            continue
        alias = occurrence.assigned_to
        if alias and alias.name not in names:
            names.add(alias.name)
            unread += _ending_paths(resolver, file, alias.name)
        if not (occurrence.role.is_entry or _is_inspected(resolver, occurrence)):
            yield occurrence


def _in_imports(resolver: Resolver, file: ParsedFile, modules: set[Symbol], known_as: set[str]) -> set[str]:
    """A file first gets a module under a name that one of its imports spells."""
    imports = resolver.language.imports_of(file)
    loads = (load for load in imports if "" in known_as or load.module in modules or known_as.intersection(load.names))
    specifiers = (node for load in loads if (node := file.at(*load.span)).type != "comment")
    statements = (next((up for _, up in climb(node) if up.type.endswith(_STATEMENTS)), node) for node in specifiers)
    return {word for statement in statements for word in re.findall(r"[\w$]+", file.spelling(statement))}


def _ending_paths(resolver: Resolver, file: ParsedFile, name: str) -> list[Occurrence]:
    words = filter(None, (_LAST_NAME.match(file.text, at) for at in file.offsets(name)))
    return [resolver.language.occurrence(file, *word.span()) for word in words]


def _may_be(resolver: Resolver, expr: Expr | None, modules: set[Symbol]) -> bool:
    return expr is not None and not modules.isdisjoint(resolver.values(expr))


def _is_inspected(resolver: Resolver, argument: Occurrence) -> bool:
    """Whether the call takes a member's name next, or is known to keep no hold on it."""
    if argument.role is not Role.ARGUMENT:
        return False
    if _KEY_FOLLOWS.match(argument.file.text, argument.end):
        return True
    heads = (parent.named_children[0] for _, parent in climb(argument.node))
    call = next(filter(None, (resolver.language.call_at(argument.file, head) for head in heads)), None)
    name = argument.file.spelling(call.callee).rpartition(".")[2] if call else ""
    return _INSPECTORS.fullmatch(name) is not None
