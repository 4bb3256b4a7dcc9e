"""Which imports a rewrite may have, and which it needs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from codemods.fix import ImportRequest, Unfixable
from codemods.gate.names import undefined
from codemods.gate.passage import Passage
from codemods.gate.units import Unit
from codemods.imports.importer import import_behind, reach
from codemods.imports.names import names_another
from codemods.language import editor_for
from discover.model.occurrences import Role
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import contains

if TYPE_CHECKING:
    from tree_sitter import Node


def _head(request: ImportRequest) -> str:
    return request.local.partition(".")[0]


def named_by_rules(resolver: Resolver, unit: Unit) -> list[ImportRequest]:
    statements = (one for move in unit.moves for variant in move.variants for one in variant.rule.imports)
    return [request for one in statements for request in editor_for(unit.language).parse_import(resolver, one)]


def of_new(resolver: Resolver, unit: Unit) -> list[ImportRequest]:
    """NEW itself, for each rule that has one."""
    editor = editor_for(unit.language)
    variants = (variant for move in unit.moves for variant in move.variants)
    found = (editor.importable(resolver, one.new, one.rule.new) for one in variants if one.new)
    return [ImportRequest(what, what.name) for what in found if what and what.name]


def chosen(
    unit: Unit, before: Passage, after: Passage, statements: Sequence[str]
) -> tuple[list[ImportRequest], list[str]]:
    """The imports to add, and the problems. NEW and what the rules name are imported without being asked for."""
    resolver = before.resolver
    offered = [*of_new(resolver, unit), *named_by_rules(resolver, unit)]
    inner = {after.file.spelling(node) for node in after.imports} - {
        before.file.spelling(one) for one in before.imports
    }
    asked: list[ImportRequest] = []
    problems: list[str] = []
    for statement in (*statements, *sorted(inner)):
        requests = editor_for(resolver).parse_import(resolver, statement, unit.file.path)
        fresh = [request for request in requests if not _is_there(resolver, unit, request)]
        if not requests:
            problems.append(f"`{statement}` is not one import of names")
        elif not all(_is_allowed(resolver, unit, request, offered) for request in fresh):
            problems.append(f"`{statement}` adds an import beyond NEW's module and those that the rule names")
        elif statement in statements:
            asked += fresh
            problems += _clashes(resolver, unit, fresh)
    missing, read = undefined(after), {after.word(found) for found in after.names if found.reads}
    needed = {_head(request): request for request in offered if _head(request) in missing}
    needed |= {_head(request): request for request in asked if _head(request) in read}
    return [placed for name in sorted(needed) for placed in _placed(resolver, unit, needed[name], problems)], problems


def _is_there(resolver: Resolver, unit: Unit, request: ImportRequest) -> bool:
    place = resolver.language.lookup(unit.file, unit.node, _head(request))
    behind = resolver.chain(place)
    return "." not in request.local and (
        request.what.imported in behind or [*resolver.chain(request.what.imported)][-1] in behind
    )


def _is_allowed(resolver: Resolver, unit: Unit, request: ImportRequest, offered: list[ImportRequest]) -> bool:
    symbol = request.what.imported
    news = [move.new for move in unit.moves if move.new]
    homes = {one.what.module for one in of_new(resolver, unit)}
    homes |= {Symbol(step.module) for new in news for step in resolver.chain(new) if step.is_readable}
    # What NEW's module has itself imported, such as `os`, is not its to give.
    source = [*resolver.chain(symbol)][-1]
    is_borrowed = request.what.module.is_readable and not source.is_readable
    return (
        any(symbol == one.what.imported for one in offered)
        or any(resolver.reaches(symbol, move.arrivals) for move in unit.moves)
        or source in homes
        or (not is_borrowed and (request.what.module in homes or Symbol(source.module) in homes))
    )


def _clashes(resolver: Resolver, unit: Unit, requests: list[ImportRequest]) -> Iterator[str]:
    for request in requests:
        symbol = request.what.imported
        if all(step.is_readable and step.path and not resolver.bindings(step) for step in resolver.chain(symbol)):
            yield f"{resolver.describe(symbol)} does not exist, so it cannot be imported"
        elif "." not in request.local and names_another(resolver, unit.file, request.local):
            yield f"the file already uses the name `{request.local}`, so the import needs another"


def _placed(resolver: Resolver, unit: Unit, request: ImportRequest, problems: list[str]) -> Iterator[ImportRequest]:
    """The import, beside OLD's own and in its style."""
    editor = editor_for(unit.language)
    origins = (import_behind(resolver, use.found) for use in unit.uses if use.move)
    outside = (one for one in origins if one and one.file is unit.file and not contains(unit.node, one.node))
    like = next(map(editor.import_entry, outside), None)
    if request.what.module == unit.file.module:
        return
    if problem := editor.import_problem(resolver, unit.file, request.what.module, like):
        problems.append(f"`{request.local}` cannot be imported here: {problem}")
    yield request._replace(like=like)


def inner_import_of_old(unit: Unit, after: Passage) -> Node | None:
    """Its entry, if the unit imports OLD for itself. NEW's import then belongs there too: it may be late on purpose."""
    olds = {symbol for move in unit.moves for symbol in move.target.symbols}
    imported = (one for one in after.names if one.role is Role.IMPORT and after.resolver.reaches(one.reads, olds))
    return next((one.entry for one in imported if any(contains(node, one.node) for node in after.imports)), None)


def spelling_of_new(resolver: Resolver, unit: Unit) -> list[str]:
    """How the unit can name each NEW."""
    names = []
    for request in of_new(resolver, unit):
        with suppress(Unfixable):
            name, fix = reach(resolver, unit.uses[0].found, request.what)
            if name == request.local or not (fix.requests or fix.edits):
                names.append(".".join([name, *request.what.members]))
    return names
