"""What the moved code reads from its old module, and how it gets at each in the new one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from codemods.calls.variables import initial_value
from codemods.edits.edit import splice
from codemods.fix import Fix, Importable, Unfixable, combined, editing
from codemods.imports.cycles import loads_any
from codemods.imports.liveness import Liveness
from codemods.imports.names import fresh_name, names_another
from codemods.imports.plan import ImportPlan
from codemods.imports.rewriter import Rewriter
from codemods.language import editor_for
from codemods.moving import Need, Passage, mover_for
from codemods.postconditions.loading import is_deferred
from codemods.refactorings.moving import type_imports
from codemods.refactorings.moving.loggers import Swap
from codemods.refactorings.moving.passages import words_in
from codemods.refactorings.planning import Task
from codemods.resolved import ResolvedRule
from discover.graphs import grouped
from discover.model.bindings import Binding
from discover.model.findings import Finding, Match
from discover.model.occurrences import Occurrence, Role
from discover.regexes import regex
from discover.resolve import name_sources
from discover.resolve.doubles import replaces
from discover.resolve.targets import target_of
from discover.symbols import Kind, Symbol

_OFTEN_PATCHED = ("open", "input", "print")
_MEMBER = regex(rb"\.([\w$]++)(?!=[}!:])")  # `f"{util.size=}"` prints its own text


class Supply(NamedTuple):
    """How the new module comes by one name."""

    fix: Fix = Fix()
    need: Need | None = None
    exported: str | None = None  # the name that the old module has to export for that


class Supplier:
    def __init__(self, task: Task, passage: Passage) -> None:
        self.resolver, self.rule, self.policy, self.passage = task.resolver, task.rule, task.policy, passage
        self.editor, self.mover = editor_for(task.resolver), mover_for(task.resolver)
        uses = (use.occurrence for use in task.findings if use.match is Match.USE)
        users = {use.file.module for use in uses if not passage.holds(*use.position)}
        self._loading_new = {passage.destination.module, *users}

    def supplies(self, swaps: Sequence[Swap]) -> list[Supply]:
        source = self.passage.source
        implied = (
            self.resolver.language.lookup(source, source.root, name) for name in self.mover.implied(self.passage)
        )
        readers: dict[Symbol, list[Occurrence]] = {symbol: [] for symbol in implied if self._is_borrowed(symbol)}
        readers |= grouped(self._readers())
        own = {symbol: name for symbol, name in swaps if symbol in readers and not self._patches(symbol)}
        made = [symbol for symbol, name in own.items() if name is None]
        readers = {self._maker_of(logger): [] for logger in made} | readers
        # The imports keep their order.
        in_order = sorted(readers, key=lambda symbol: [own.node.start_byte for own in self._bindings(symbol)])
        swapped = [self._own_logger(symbol, name, readers[symbol]) for symbol, name in own.items()]
        return swapped + [self._supply(symbol, readers[symbol]) for symbol in in_order if symbol not in own]

    def _maker_of(self, logger: Symbol) -> Symbol:
        """`logging`, in `logging.getLogger(__name__)`."""
        source = self.passage.source
        name = re.split(r"[.(]", source.spelling(initial_value(self._bindings(logger)[0])))[0]
        maker = self.resolver.language.lookup(source, source.root, name)
        if not self._name_there(maker, []) and self._free_name(name) != name:
            raise Unfixable(f"it needs a logger of its own, and {name} means something else in its new module")
        return maker

    def _own_logger(self, old: Symbol, name: str | None, readers: list[Occurrence]) -> Supply:
        local = name or self._free_name(old.name)
        need = Need(Importable(old.whole_module, old.name), local, self._bindings(old), is_copy=True)
        return Supply(self._spelled(readers, local), None if name else need)

    def _readers(self) -> Iterator[tuple[Symbol, Occurrence]]:
        """Quoted annotations, doctests and JSDoc types read names too."""
        words = words_in(self.passage)
        occurrences = (found for word in words for found in self.resolver.occurrences(self.passage.source, word))
        for part in (part for found in occurrences if self.passage.holds(*found.position) for part in found.parts):
            symbol = part.variable or part.binds
            if symbol is None or part.role.is_prose:
                continue
            if not self._is_borrowed(symbol):
                self._require_unpatched(symbol)
                continue
            if part.binds == symbol or part.role is Role.REDIRECTION or self.editor.GRAMMAR.is_target(part.node):
                raise Unfixable(f"it sets {symbol.name} at {part.where}, which belongs to its module")
            yield symbol, part

    def _is_borrowed(self, symbol: Symbol) -> bool:
        if symbol.is_nested or symbol in self.rule.homes or symbol.whole_module != self.passage.source.module:
            return False
        own = self.resolver.bindings(symbol)
        if own and all(binding.file is self.passage.source and self.passage.has(binding.node) for binding in own):
            return False  # it comes along
        # A star from a module that cannot be read may bring any name, but hardly a builtin's.
        is_builtin = symbol.name in self.resolver.language.BUILTINS
        return not is_builtin or any(map(self.resolver.bindings, self.resolver.chain(symbol)))

    def _bindings(self, symbol: Symbol) -> list[Binding]:
        bindings = self.resolver.bindings(symbol)
        return [binding for binding in bindings if binding.file is self.passage.source] or bindings

    def _supply(self, symbol: Symbol, readers: list[Occurrence]) -> Supply:
        bindings, afar = self._bindings(symbol), self._patches(symbol)
        is_copy = bool(bindings) and self.mover.can_copy(bindings)
        self._require_settled(symbol, readers)
        is_choice = bool(bindings) and not afar and self.mover.can_repeat_choice(bindings, self.passage.destination)
        if is_choice and self._would_close_circle:
            return self._imported(symbol, readers, is_copy=True)
        follows = is_copy and not self._is_read_at_home(symbol) and all(map(self._may_edit, afar))
        is_unset = self.mover.may_be_unset(bindings)
        if is_unset and self.resolver.registration.has_export_table:
            raise Unfixable(f"it reads {symbol.name}, which its module only declares")
        if is_unset or self._is_set_later(symbol) or (any(map(replaces, afar)) and not follows):
            return self._through_module(symbol, readers)
        supply = self._imported(symbol, readers, is_copy)
        if not is_copy:
            return supply
        local = supply.need.local if supply.need else self._name_there(symbol, readers) or symbol.name
        patches = [self._repointed(patch, symbol, local) for patch in afar if follows]
        paths = {_path_at(reader) for reader in readers} or {symbol.name}
        released = Fix(released=tuple((self.passage.source.path, path) for path in sorted(paths)))
        return supply._replace(fix=combined([supply.fix, released, *patches]))

    @property
    def _would_close_circle(self) -> bool:
        """An import from the old module."""
        return loads_any(self.resolver, self.passage.source.module, self._loading_new)

    def _imported(self, symbol: Symbol, readers: list[Occurrence], is_copy: bool) -> Supply:
        if name := self._name_there(symbol, readers):
            return Supply(self._spelled(readers, name))
        is_destination = self.resolver.chain(symbol)[-1] == self.passage.destination.module
        if is_destination and not self._patches(symbol) and (own := self._unqualified(readers)):
            return Supply(own)
        there = self._there(symbol.name)
        is_there = self._is_there(symbol, there)
        is_same_package = is_there and _imports_submodule(self._bindings(symbol))
        # An import of it for type checkers gives way to one that runs.
        for_types = [self.editor.import_entry(own) for own in self.resolver.bindings(there)] if is_there else []
        drops = tuple((self.passage.destination, entry) for entry in for_types if entry and not is_same_package)
        local = symbol.name if is_same_package or drops else self._free_name(symbol.name)
        what = Importable(symbol.whole_module, symbol.name)
        need = Need(what, local, self._bindings(symbol), is_copy, is_for_types=self._is_for_types(symbol, readers))
        return Supply(
            self._spelled(readers, local) + Fix(drops=drops),
            need,
            symbol.name if symbol.is_private and not is_copy else None,
        )

    def _unqualified(self, readers: list[Occurrence]) -> Fix | None:
        """In util.py, `util.clean` is `clean`. None if a local hides that, or the module is needed as such."""
        edits = []
        for reader in readers:
            member = _MEMBER.match(reader.file.text, reader.end)
            name = member[1].decode() if member else ""
            if member is None or replaces(self.resolver.language.occurrence(reader.file, *member.span(1))):
                return None
            there = self._there(name)
            is_own = there in self.resolver.chain(self.passage.destination.module.child(name))
            if not (is_own and self.resolver.bindings(there)) or self.resolver.visible(reader, name).is_nested:
                return None
            edits.append(splice(reader.file, reader.start, reader.end + 1, ""))
        return editing(*edits) if edits else None

    def _there(self, name: str) -> Symbol:
        destination = self.passage.destination
        return self.resolver.language.lookup(destination, destination.root, name)

    def _is_there(self, symbol: Symbol, there: Symbol) -> bool:
        is_bound = any(binding.file is self.passage.destination for binding in self.resolver.bindings(there))
        return is_bound and self.resolver.chain(there)[-1] == self.resolver.chain(symbol)[-1]

    def _name_there(self, symbol: Symbol, readers: list[Occurrence]) -> str | None:
        """The name under which the new module has it already, as its own or by an import."""
        destination, bindings = self.passage.destination, self._bindings(symbol)
        own = [step.name for step in self.resolver.chain(symbol) if step.path and step.module == destination.path]
        entries = (entry for entry in self.resolver.occurrences(destination, symbol.name) if entry.role is Role.IMPORT)
        certain = (
            entry for entry in entries if self.editor.GRAMMAR.statement_of(entry.node).parent == destination.root
        )
        names = (*own, symbol.name, *(entry.assigned_to.name for entry in certain if entry.assigned_to))
        seen = (name for name in names if not any(self.resolver.visible(own, name).is_nested for own in readers))
        there = next((there for there in map(self._there, seen) if self._is_there(symbol, there)), None)
        if there is None or _imports_submodule(bindings):
            return None
        # An import for type checkers serves only for types.
        is_erased = self.resolver.registration.has_export_table and all(own.role is Role.ANNOTATION for own in readers)
        serves = self._runs(self.resolver.bindings(there)) or self._is_for_types(symbol, readers) or is_erased
        return there.name if serves else None

    def _is_for_types(self, symbol: Symbol, readers: list[Occurrence]) -> bool:
        bindings = self._bindings(symbol)
        if not self._runs(bindings):
            return True
        sources = self.resolver.aliased(symbol) if bindings and self.mover.can_copy(bindings) else [symbol]
        modules = [source.whole_module for source in sources]
        is_spare = type_imports.need_no_value(self.resolver, readers) and all(
            type_imports.does_nothing_at_load(self.resolver, module) for module in modules
        )
        return is_spare and any(loads_any(self.resolver, module, self._loading_new) for module in modules)

    def _runs(self, bindings: Sequence[Binding]) -> bool:
        return not bindings or not all(map(self.mover.is_for_types, bindings))

    def _free_name(self, name: str) -> str:
        destination = self.passage.destination
        is_starred = any(map(self.resolver.bindings, self.resolver.chain(self._there(name))))
        if name != self.rule.new_name and not is_starred and not names_another(self.resolver, destination, name):
            return name
        name = fresh_name(destination, name)
        while self.passage.source.offsets(name):
            name = fresh_name(destination, name)
        return name

    def _spelled(self, readers: Sequence[Occurrence], text: str) -> Fix:
        changing = (reader for reader in readers if reader.word != text)
        return editing(*(splice(read.file, read.start, read.end, read.spell.format(text)) for read in changing))

    # Names whose value changes

    def _require_settled(self, symbol: Symbol, readers: list[Occurrence]) -> None:
        """After `size = 1`, `def old(n=size)` and `size = 2`, an import would give 2."""
        early = [
            read.start for read in readers if read.file.anchor is None and not is_deferred(self.resolver, read.node)
        ]
        for write in self._writes(symbol)[1:] if early else ():
            if write.start > min(early) and not is_deferred(self.resolver, write.node):
                raise Unfixable(f"it reads {symbol.name}, which is set again at {write.where}")

    def _writes(self, symbol: Symbol) -> list[Occurrence]:
        if self.resolver.kind(symbol) in (Kind.IMPORT, Kind.CLASS, Kind.TYPE):
            return []
        occurrences = self.resolver.occurrences(self.passage.source, symbol.name)
        is_target = self.editor.GRAMMAR.is_target
        return [own for own in occurrences if own.binds == symbol or (own.variable == symbol and is_target(own.node))]

    def _is_set_later(self, symbol: Symbol) -> bool:
        is_set = any(is_deferred(self.resolver, write.node) for write in self._writes(symbol))
        return is_set and not self.mover.binds_late(self.passage.source)

    def _through_module(self, symbol: Symbol, readers: list[Occurrence]) -> Supply:
        """`from utils import clean` would keep the first value, and `utils.clean` sees a patch or an assignment."""
        if self.resolver.registration.has_export_table:
            raise Unfixable(f"it reads {symbol.name}, which is set again later, and a `require` would not see that")
        module = symbol.whole_module
        name = self.editor.module_local(self.passage.destination, module, None).rpartition(".")[2]
        occurrences = self.resolver.occurrences(self.passage.source, name)
        is_used = any((own.binds or own.variable) and self.passage.holds(*own.position) for own in occurrences)
        if not is_used and self._is_there(module, self._there(name)):
            return Supply(self._spelled(readers, f"{name}.{symbol.name}"))
        local = self._free_name(f"{name}_" if is_used else name)
        return Supply(self._spelled(readers, f"{local}.{symbol.name}"), Need(Importable(module, None), local))

    # Patches

    def _patches(self, symbol: Symbol) -> list[Occurrence]:
        """`patch("utils.uuid4")`, `utils.uuid4 = fake`, and `patch("utils.requests.get")` for `requests`."""
        files = name_sources.reading(self.resolver, [symbol.whole_module], symbol.name) if symbol.is_export else []
        occurrences = (found for file in files for found in self.resolver.occurrences(file, symbol.name))
        patches = (found for found in occurrences if replaces(found) or found.path_start is not None)
        return [patch for patch in patches if symbol in self.resolver.symbols(patch.reads)]

    def _require_unpatched(self, builtin: Symbol) -> None:
        """`patch("utils.open")` replaces it for that module alone."""
        is_likely = builtin.is_global and builtin.name in _OFTEN_PATCHED
        for patch in self._patches(self.passage.source.module.child(builtin.name)) if is_likely else ():
            raise Unfixable(f"{patch.where} patches {builtin.name} in its module, and would no longer reach it")

    def _is_read_at_home(self, symbol: Symbol) -> bool:
        occurrences = self.resolver.occurrences(self.passage.source, symbol.name)
        return any(found.reads == symbol and not self.passage.holds(*found.position) for found in occurrences)

    def _may_edit(self, occurrence: Occurrence) -> bool:
        return self.policy.skip_reason(occurrence.file.source, occurrence.span[0]) is None

    def _repointed(self, patch: Occurrence, symbol: Symbol, local: str) -> Fix:
        """As a switch from the old module's import to the new one's would do it."""
        what = Importable(self.passage.destination.module, local)
        target, variant = target_of(self.resolver, (symbol,)), self.rule.variants[0]._replace(new=what.imported)
        rule = ResolvedRule(target, (variant,), "switch", target.symbols, importable=what)
        use = Finding(patch, Match.USE, "it patches an import that moves", symbol)
        return Rewriter(ImportPlan(Liveness(self.resolver, rule, [use], [], [], is_blind=False))).reader(use)


def _path_at(reader: Occurrence) -> str:
    """`os.path.join`, which tells which of `import os.path` and `import os` it needs."""
    path = re.compile(rb"[\w$.\x80-\xff]+").match(reader.file.text, reader.start)
    return path[0].decode() if path else reader.word


def _imports_submodule(bindings: Sequence[Binding]) -> bool:
    """`import xml.dom` binds `xml`, and a module that has `xml` may still lack `xml.dom`."""
    imports = (binding for binding in bindings if binding.kind is Kind.IMPORT)
    return any(binding.file.text.startswith(b".", binding.node.end_byte) for binding in imports)
