"""Which imports a rewrite may have, and which it needs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from codemods.editor import Importable, Want, editor_for
from codemods.gate.names import undefined
from codemods.gate.passage import Passage
from codemods.gate.units import Unit
from codemods.importer import Importer, Unreachable, names_another
from codemods.moves import new_places
from discover.code import holds
from discover.resolver import Resolver
from discover.values import Symbol

if TYPE_CHECKING:
    from tree_sitter import Node


def _symbol(what: Importable) -> Symbol:
    return what.module.child(what.name) if what.name else what.module


def _head(want: Want) -> str:
    return want.local.partition(".")[0]


def named_by_rules(resolver: Resolver, unit: Unit) -> list[Want]:
    statements = (one for move in unit.moves for variant in move.variants for one in variant.rule.imports)
    return [want for one in statements for want in editor_for(unit.language).parse_import(resolver, one)]


def of_new(resolver: Resolver, unit: Unit) -> list[Want]:
    """NEW itself, for each rule that has one."""
    editor = editor_for(unit.language)
    variants = (variant for move in unit.moves for variant in move.variants)
    found = (editor.importable(resolver, one.new, one.rule.new) for one in variants if one.new)
    return [Want(what, what.name) for what in found if what and what.name]


def chosen(unit: Unit, before: Passage, after: Passage, statements: Sequence[str]) -> tuple[list[Want], list[str]]:
    """The imports to add, and the problems. NEW and what the rules name are imported without being asked for."""
    resolver, reading = before.resolver, before.reading
    offered = [*of_new(resolver, unit), *named_by_rules(resolver, unit)]
    inner = {after.code.spelling(node) for node in after.imports} - {
        before.code.spelling(one) for one in before.imports
    }
    asked: list[Want] = []
    problems: list[str] = []
    for statement in (*statements, *sorted(inner)):
        wants = reading.wants(resolver, unit.code, statement)
        fresh = [want for want in wants if not _is_there(resolver, unit, want)]
        if not wants:
            problems.append(f"`{statement}` is not one import of names")
        elif not all(_is_allowed(resolver, unit, want, offered) for want in fresh):
            problems.append(f"`{statement}` adds an import beyond NEW's module and those that the rule names")
        elif statement in statements:
            asked += fresh
            problems += _clashes(resolver, unit, fresh)
    missing, read = undefined(after), {after.word(found) for found in after.names if found.reads}
    needed = {_head(want): want for want in offered if _head(want) in missing}
    needed |= {_head(want): want for want in asked if _head(want) in read}
    return [placed for name in sorted(needed) for placed in _placed(resolver, unit, needed[name], problems)], problems


def _is_there(resolver: Resolver, unit: Unit, want: Want) -> bool:
    place = resolver.language.lookup(unit.code, unit.node, _head(want))
    behind = resolver.chain(place)
    return "." not in want.local and (
        _symbol(want.what) in behind or [*resolver.chain(_symbol(want.what))][-1] in behind
    )


def _is_allowed(resolver: Resolver, unit: Unit, want: Want, offered: list[Want]) -> bool:
    symbol = _symbol(want.what)
    news = [move.new for move in unit.moves if move.new]
    homes = {one.what.module for one in of_new(resolver, unit)}
    homes |= {Symbol(step.module) for new in news for step in resolver.chain(new) if step.in_repository}
    # What NEW's module has itself imported, such as `os`, is not its to give.
    source = [*resolver.chain(symbol)][-1]
    is_borrowed = want.what.module.in_repository and not source.in_repository
    return (
        any(symbol == _symbol(one.what) for one in offered)
        or any(resolver.reaches(symbol, new_places(move)) for move in unit.moves)
        or source in homes
        or (not is_borrowed and (want.what.module in homes or Symbol(source.module) in homes))
    )


def _clashes(resolver: Resolver, unit: Unit, wants: list[Want]) -> Iterator[str]:
    for want in wants:
        symbol = _symbol(want.what)
        if all(step.in_repository and step.path and not resolver.bindings(step) for step in resolver.chain(symbol)):
            yield f"{resolver.describe(symbol)} does not exist, so it cannot be imported"
        elif "." not in want.local and names_another(resolver, unit.code, want.local):
            yield f"the file already uses the name `{want.local}`, so the import needs another"


def _placed(resolver: Resolver, unit: Unit, want: Want, problems: list[str]) -> Iterator[Want]:
    """The import, beside OLD's own and in its style."""
    editor = editor_for(unit.language)
    origins = (Importer(resolver, editor).origin(use.found) for use in unit.uses if use.move)
    outside = (one for one in origins if one and one.code is unit.code and not holds(unit.node, one.node))
    like = next(map(editor.import_entry, outside), None)
    if want.what.module == resolver.language.module_of(unit.code):
        return
    if problem := editor.import_problem(resolver, unit.code, want.what.module, like):
        problems.append(f"`{want.local}` cannot be imported here: {problem}")
    yield want._replace(like=like)


def inner_import_of_old(unit: Unit, after: Passage) -> Node | None:
    """Its entry, if the unit imports OLD for itself. NEW's import then belongs there too: it may be late on purpose."""
    olds = {symbol for move in unit.moves for symbol in move.target.symbols}
    imported = (one for one in after.names if one.kind == "import" and after.resolver.reaches(one.reads, olds))
    return next((one.entry for one in imported if any(holds(node, one.node) for node in after.imports)), None)


def spelling_of_new(resolver: Resolver, unit: Unit) -> list[str]:
    """How the unit can name each NEW."""
    importer, names = Importer(resolver, editor_for(unit.language)), []
    for want in of_new(resolver, unit):
        with suppress(Unreachable):
            name, fix = importer.reach(unit.uses[0].found, want.what)
            if name == want.local or not (fix.wants or fix.edits):
                names.append(".".join([name, *want.what.members]))
    return names
