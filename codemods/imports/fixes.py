"""The fix for a use that a new name is enough for: a read, an import, a re-export, or an entry of an export list."""

from __future__ import annotations

from tree_sitter import Node

from codemods.edits import layout
from codemods.edits.edit import replace, span_of
from codemods.fix import Fix, Importable, ImportRequest, Unfixable, editing
from codemods.imports.importer import reach, require_importable
from codemods.imports.plan import ImportAction
from codemods.imports.rewriter import Rewriter, released
from discover.model.findings import Finding
from discover.model.occurrences import Occurrence, Role
from discover.symbols import GLOBALS, Symbol


def plain_fix(rewriter: Rewriter, use: Finding) -> Fix | None:
    """None where it stays for the sake of another use."""
    occurrence = use.occurrence
    if use.role is Role.DERIVED and not (rewriter.rule.renamed or use.doubt):
        raise Unfixable("it names a private member of the old class")
    if use.role is Role.TABLE and use.reads:
        return _in_table(rewriter, occurrence, use.reads)
    if use.reads is None:
        return _binder(rewriter, occurrence, use.binds) if use.binds else rewriter.guess(use)
    if use.assigned_to and use.role.is_entry:
        return _entry(rewriter, occurrence, use.reads, use.assigned_to)
    if use.role is Role.LISTING:
        return _listing(rewriter, occurrence, use.reads)
    if use.assigned_to is None or use.assigned_to in rewriter.rule.homes:
        return rewriter.reader(use)
    # `login = old` is like an import, whose two ends are separate tokens.
    action = rewriter.plan.action(use.assigned_to)
    if action is ImportAction.KEEP:
        return None
    if action is ImportAction.KEEP_AND_ADD and occurrence.entry:
        return rewriter.reader(use) + _repeated(rewriter, occurrence, occurrence.entry)
    return rewriter.reader(use)


def _repeated(rewriter: Rewriter, occurrence: Occurrence, entry: Node) -> Fix:
    """An unedited copy of a list item or a statement, after it."""
    grammar = rewriter.editor.GRAMMAR
    is_statement = entry == grammar.statement_of(entry) and entry.parent and entry.parent.type not in grammar.lists
    add = layout.statement_after if is_statement else layout.item_after
    return editing(add(occurrence.file, entry, span_of(occurrence.file, entry, verbatim=True)))


def _binder(rewriter: Rewriter, occurrence: Occurrence, symbol: Symbol) -> Fix | None:
    plan, file = rewriter.plan, occurrence.file
    name = plan.name(symbol)
    if name is None or plan.action(symbol) is ImportAction.KEEP:
        return None
    entries = plan.liveness.entries.get(symbol, ())
    if occurrence.role is Role.ALIAS and any(other.entry == occurrence.entry for other in entries):
        return Fix()  # its entry is rewritten as a whole
    introduced = Fix(introduced=((file.path, name),))
    # A fallback, `except ImportError: from compat import old`, imports something else, which keeps its name.
    pieces = rewriter.editor.entry_text(occurrence, symbol.name, name) if occurrence.role.is_entry else None
    if pieces and occurrence.entry:
        return editing(replace(file, occurrence.entry, *pieces)) + introduced
    return rewriter.token(occurrence, name) + introduced


def _listing(rewriter: Rewriter, occurrence: Occurrence, symbol: Symbol) -> Fix | None:
    plan, file, entry = rewriter.plan, occurrence.file, occurrence.entry
    assert entry is not None
    # A member's alias takes no slot, and no place among the arguments of a pattern.
    name, is_needed = plan.name(symbol), symbol in plan.liveness.needs_old and len(symbol.path) == 1
    if name is None:
        if is_needed or symbol in plan.liveness.skipped:
            return None
        raise Unfixable("the module will have no such name to export")
    is_listed_already = any(other.role is Role.LISTING for other in rewriter.resolver.occurrences(file, name))
    if name != symbol.name and is_listed_already:
        return None if is_needed else Fix(drops=((file, entry),))
    fix = rewriter.token(occurrence, name)
    return fix + _repeated(rewriter, occurrence, entry) if is_needed and name != symbol.name else fix


def _in_table(rewriter: Rewriter, occurrence: Occurrence, symbol: Symbol) -> Fix:
    """Only the name in an entry can be changed, since it is not known what the module makes of the rest."""
    plan = rewriter.plan
    name = plan.name(symbol)
    is_only_renamed = rewriter.rule.renamed and name == rewriter.rule.new_name
    if name is None or not is_only_renamed or symbol in plan.liveness.needs_old:
        raise Unfixable("the module offers it through a table, whose entry for NEW has to be written by hand")
    return rewriter.token(occurrence, name)


def _entry(rewriter: Rewriter, occurrence: Occurrence, reads: Symbol, symbol: Symbol) -> Fix | None:
    plan, file, entry = rewriter.plan, occurrence.file, occurrence.entry
    assert entry is not None
    action, local, source = plan.action(symbol), plan.name(symbol), plan.name(reads)
    if action is ImportAction.KEEP:
        return None
    if action is ImportAction.DROP:
        return Fix(drops=((file, entry),)) + released(occurrence)
    if local is None:
        raise Unfixable("NEW is not a name that could be exported in its place")
    fix = _notes(rewriter, occurrence, symbol, local)
    if source is None and occurrence.variable:  # `export { old }`, of a name in this file
        source, imported = reach(rewriter.resolver, occurrence, rewriter.importable())
        fix += imported
    if (source, local) == (reads.name, symbol.name):
        return fix
    if source and (pieces := rewriter.editor.entry_text(occurrence, source, local)):
        write = layout.item_after if action is ImportAction.KEEP_AND_ADD else replace
        return fix + editing(write(file, entry, *pieces))
    what = Importable(reads.parent, source) if source and reads.is_editable else rewriter.importable()
    dropped = Fix() if action is ImportAction.KEEP_AND_ADD else Fix(drops=((file, entry),))
    is_imported_builtin = local != what.name and rewriter.resolver.registration.globals_module
    if what.module == file.module or (what.module == GLOBALS and not is_imported_builtin):
        if local != what.name or occurrence.role is Role.EXPORT:
            raise Unfixable(f"{what.name} needs no import here, so it cannot be given the name {local}")
        return dropped
    require_importable(rewriter.resolver, file, what.module, entry)
    return fix + Fix(requests=((file, ImportRequest(what, local, entry)),)) + dropped + released(occurrence)


def _notes(rewriter: Rewriter, occurrence: Occurrence, symbol: Symbol, local: str) -> Fix:
    """What the rest of the pass has to know of the name that an entry is going to bind."""
    liveness, binding = rewriter.plan.liveness, ((occurrence.file.path, local),)
    # Other rules for the same API may take all of this import's readers elsewhere.
    is_private = all(reader.file.path == occurrence.file.path for reader in liveness.readers.get(symbol, ()))
    may_go_unread = len(rewriter.rule.variants) > 1 and symbol in liveness.read and is_private
    return Fix(released=binding if may_go_unread else (), introduced=binding if local != symbol.name else ())
