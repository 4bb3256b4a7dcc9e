"""What becomes of each import and re-export between OLD and its uses, and under which name it will offer NEW."""

from __future__ import annotations

from collections.abc import Hashable
from enum import Enum
from typing import Any, NamedTuple

from codemods.imports.importer import through_module
from codemods.imports.liveness import Liveness
from codemods.imports.load_order import has_value_at
from codemods.imports.names import fresh_name, names_another, unused_name
from codemods.language import editor_for
from discover.errors import Refusal
from discover.memo import memoized
from discover.model.occurrences import Role
from discover.symbols import Symbol


class ImportAction(Enum):
    REWRITE = "rewritten to NEW"
    KEEP_AND_ADD = "kept, with NEW beside it"
    KEEP = "left as it is"
    DROP = "removed, since NEW is there already or nothing needs it"


class ImportEntry(NamedTuple):
    """The facts that decide about one name that leads to OLD."""

    is_skipped: bool = False  # it is out of scope, ignored, or the like
    old_is_needed: bool = False
    new_is_wanted: bool = True  # under a name of its own, beside the old one
    new_is_there: bool = False  # the same scope has NEW already
    new_is_a_name: bool = True  # not so `Session.get`, or a template's expression
    is_shared: bool = False  # something else gives the name a value too
    is_statement: bool = True  # an import or export, and not `login = auth.old`
    is_export: bool = False


def action_for(entry: ImportEntry) -> ImportAction:
    """`from auth import old`, where one use stays and one moves, becomes `from auth import old, new`."""
    if entry.is_skipped:
        return ImportAction.KEEP
    if entry.old_is_needed:
        can_add = entry.new_is_wanted and entry.new_is_a_name and not entry.new_is_there and not entry.is_shared
        return ImportAction.KEEP_AND_ADD if can_add else ImportAction.KEEP
    if entry.is_shared or not entry.is_statement:
        return ImportAction.REWRITE
    if entry.new_is_there or not (entry.new_is_a_name or entry.is_export):
        return ImportAction.DROP
    return ImportAction.REWRITE


class Decision(NamedTuple):
    action: ImportAction
    name: str | None  # under which the symbol's scope will have NEW; None if it will not


class ImportPlan:
    def __init__(self, liveness: Liveness) -> None:
        self.liveness = liveness
        self.resolver, self.rule = liveness.resolver, liveness.rule
        self.editor = editor_for(self.resolver)
        self.memo: dict[Hashable, Any] = {}

    def name(self, symbol: Symbol) -> str | None:
        return self._decision(symbol).name

    def action(self, symbol: Symbol) -> ImportAction:
        return self._decision(symbol).action

    @memoized
    def _decision(self, symbol: Symbol) -> Decision:
        if symbol in self.rule.homes:
            return self._for_home(symbol)
        if symbol in self.liveness.entries:
            return self._for_entry(symbol)
        return Decision(ImportAction.REWRITE, self._inherited_name(symbol))

    def _for_home(self, home: Symbol) -> Decision:
        rule = self.rule
        if home in rule.renamed:
            # `export { old, old as new }` needs only one entry afterwards.
            is_doubled = home in self.liveness.entries and home.name != rule.renamed[home] and self._has_new(home)
            return Decision(ImportAction.DROP if is_doubled else ImportAction.REWRITE, rule.renamed[home])
        if home in rule.siblings:
            return Decision(ImportAction.KEEP, rule.siblings[home])
        return Decision(ImportAction.KEEP, rule.new_name if len(home.path) == 1 and self._offers_new(home) else None)

    def _offers_new(self, home: Symbol) -> bool:
        """A wrapper's module imports NEW for the wrapper's sake, which makes it no place to take NEW from."""
        if self.rule.new_name is None or not self._has_new(home):
            return False
        twin = home.renamed(self.rule.new_name)
        file = self.resolver.file(twin.module) if twin.is_readable else None
        if file is None or twin in self.rule.arrivals or self.resolver.registration.has_export_table:
            return True
        reads = [occurrence for occurrence in self.resolver.occurrences(file, twin.name) if occurrence.reads == twin]
        return not reads or any(read.role is Role.LISTING for read in reads)

    def _for_entry(self, symbol: Symbol) -> Decision:
        liveness, new_name = self.liveness, self.rule.new_name
        occurrences, follows = liveness.entries[symbol], liveness.follows(symbol)
        is_needed = symbol in liveness.needs_old
        name = self._local_name(symbol, is_needed) if new_name else None
        # Nobody outside the repository would ask for NEW under a made-up name.
        is_wanted = symbol in liveness.read_for_new or (symbol in liveness.exported_for_new and name == new_name)
        entry = ImportEntry(
            is_skipped=symbol in liveness.skipped,
            old_is_needed=is_needed,
            new_is_wanted=follows and is_wanted,
            new_is_there=follows and self._has_new(symbol) and not self._is_hidden(symbol),
            new_is_a_name=new_name is not None and not self.goes_through_module(symbol),
            is_shared=liveness.is_shared(symbol),
            is_statement=all(occurrence.role.is_entry for occurrence in occurrences),
            is_export=any(occurrence.role is Role.EXPORT for occurrence in occurrences),
        )
        action = action_for(entry)
        if action in (ImportAction.KEEP, ImportAction.DROP):
            return Decision(action, new_name if entry.new_is_there else None)
        return Decision(action, name)

    @memoized
    def goes_through_module(self, symbol: Symbol) -> bool:
        """Whether its readers are to say `pytest.raises`, since their file takes nothing from there by name."""
        liveness, what = self.liveness, self.rule.importable
        entries, readers = liveness.entries.get(symbol, []), liveness.readers.get(symbol, [])
        if what is None or not entries or not readers or any(entry.role is not Role.IMPORT for entry in entries):
            return False
        if symbol in liveness.exported_for_new or liveness.is_shared(symbol) or not liveness.follows(symbol):
            return False
        loads = self.resolver.language.imports_of(entries[0].file)
        if any(load.module == what.module and load.names for load in loads):
            return False
        return all(reader.variable and through_module(self.resolver, reader, what) for reader in readers)

    def _local_name(self, symbol: Symbol, old_is_needed: bool) -> str:
        new, new_name = self.rule.new, self.rule.new_name
        assert new is not None and new_name is not None
        if not self.liveness.follows(symbol) or (new_name == symbol.name and not old_is_needed):
            return symbol.name
        is_tag = any(reader.role is Role.TAG and reader.variable for reader in self.liveness.readers.get(symbol, ()))
        if is_tag and new_name[:1].islower() and new_name != self.resolver.default:
            return symbol.name  # `<icon />` would be an element of HTML
        file = self.liveness.entries[symbol][0].file
        if new_name == self.resolver.default:  # importers have to name it for themselves
            chosen = self.editor.module_local(file, new.parent, None)
            sources = (source for source in self.liveness.sources(symbol) if source not in self.rule.homes)
            is_passed_on = any(self.name(source) == symbol.name for source in sources)
            is_kept = symbol.is_export or (not old_is_needed and (is_passed_on or chosen == symbol.name))
            return symbol.name if is_kept else unused_name(self.resolver, file, chosen)
        twin = symbol.renamed(new_name)
        is_builtin_here = new.is_global and not self.resolver.bindings(twin)  # the file's other reads of it are NEW too
        is_named = not is_builtin_here and names_another(self.resolver, file, new_name, symbol)
        is_taken = self._is_another(twin) or is_named
        return fresh_name(file, new_name) if is_taken or self._is_hidden(symbol) else new_name

    def _has_new(self, symbol: Symbol) -> bool:
        """Whether the symbol's scope has NEW already, or is getting it, in time for the symbol's readers."""
        liveness, rule = self.liveness, self.rule
        if rule.new_name is None:
            return False
        twin = symbol.renamed(rule.new_name)
        if twin == symbol and any(self.resolver.reaches(home, rule.arrivals) for home in rule.homes):
            return False  # it has NEW only by way of what a move has left in the old module
        is_free_to_move = twin not in liveness.skipped and twin not in liveness.needs_old
        is_getting_it = twin != symbol and twin in liveness.entries and is_free_to_move  # `import old as new`
        is_yet_to_be = bool(rule.renamed or rule.relocates) and twin in rule.arrivals
        if not is_getting_it and (is_yet_to_be or not self.resolver.reaches(twin, rule.arrivals)):
            return False
        bindings = self.resolver.bindings(twin)
        if not bindings or symbol not in liveness.entries:
            return True
        return all(
            any(reader.file is not binding.file or has_value_at(self.resolver, binding, reader) for binding in bindings)
            for reader in liveness.readers.get(symbol, ())
        )

    def _inherited_name(self, symbol: Symbol) -> str | None:
        """A symbol with no import of its own: it comes by a star, or by being declared with `export`."""
        rule = self.rule
        source = next(iter(self.liveness.sources(symbol)), None)
        if source is None or rule.new_name is None:
            return None
        if not self.liveness.follows(symbol):
            return symbol.name if self.name(source) else None
        if symbol.whole_module in rule.starred and not symbol.is_local:
            return rule.new_name
        if source in rule.homes and source not in rule.renamed and not symbol.is_local:
            return rule.new_name if self._has_new(symbol) else None
        offered = self.name(source)
        if offered is None or offered == self.resolver.default:
            return None
        if self._is_another(symbol.renamed(offered)):
            self._refuse_clash(symbol, offered)
            return None
        # Without an export table, a star takes a name with an underscore only if `__all__` lists it.
        is_listed = any(reader.role is Role.LISTING for reader in self.liveness.readers.get(source, ()))
        is_left_out = offered.startswith("_") and not is_listed and not self.resolver.registration.has_export_table
        return None if is_left_out else offered

    def _refuse_clash(self, symbol: Symbol, name: str) -> None:
        if self.editor.star_would_clash(self.resolver, symbol, symbol.renamed(name)):
            raise Refusal(
                f"{symbol.module} takes {symbol.name} by a star, and has another {name} that it would then clash"
                " with. Choose another name, or list the names there instead of the star."
            )

    def _is_another(self, symbol: Symbol) -> bool:
        """Whether it holds, by itself or through a star, something of the repository's that is not the API."""
        is_filled = any(self.resolver.bindings(step) for step in self.resolver.chain(symbol))
        return is_filled and not self.resolver.reaches(symbol, self.rule.arrivals | self.rule.target.symbols)

    def _is_hidden(self, symbol: Symbol) -> bool:
        """Whether, at one of its readers, something nearer than the symbol has NEW's name."""
        name = self.rule.new_name
        if name is None:
            return False
        readers = (reader for reader in self.liveness.readers.get(symbol, ()) if reader.variable)
        seen = (self.resolver.visible(reader, name) for reader in readers)
        return any(other.is_nested and other != symbol.renamed(name) for other in seen)
