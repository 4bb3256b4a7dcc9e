"""How a use that moves spells NEW: by the name that its import will offer, or else through an import of its own."""

from __future__ import annotations

from typing import NamedTuple

from codemods.edits.edit import replace, splice
from codemods.fix import Fix, HeldUp, Importable, Piece, Span, Unfixable, editing
from codemods.imports.importer import Spelling, import_behind, reach, second_name, through_module
from codemods.imports.load_order import has_value_at, is_ready
from codemods.imports.names import fresh_name
from codemods.imports.plan import ImportAction, ImportPlan
from codemods.resolved import Variant
from codemods.templates import leading_name
from discover.model.expressions import Instance, Super
from discover.model.findings import Finding
from discover.model.occurrences import Occurrence, Role
from discover.resolve.doubles import replaces
from discover.symbols import GLOBALS, Symbol
from discover.syntax.nodes import field

_NOT_EXPORTED = "NEW is not exported by its module"


class Callee(NamedTuple):
    """A template's head at one use."""

    pieces: list[Piece]
    fix: Fix = Fix()
    keeps_receiver: bool = True  # the old callee's text comes along, comments and all


def released(use: Occurrence) -> Fix:
    """Notes the name that loses a reader when this use goes another way."""
    holder = use.receiver or use.whole
    if holder is None and use.entry and use.entry.parent and use.entry.parent.parent:
        holder = use.entry.parent.parent.named_children[-1]  # the object that is destructured
    return Fix() if holder is None else Fix(released=((use.file.path, use.file.spelling(holder)),))


class Rewriter:
    def __init__(self, plan: ImportPlan) -> None:
        self.plan = plan
        self.resolver, self.rule, self.editor = plan.resolver, plan.rule, plan.editor

    def importable(self) -> Importable:
        if self.rule.importable is None:
            raise Unfixable(_NOT_EXPORTED if self.rule.new else "the template does not apply to it")
        return self.rule.importable

    def token(self, occurrence: Occurrence, name: str) -> Fix:
        """Put the name in the token's place."""
        if self._is_spelled(occurrence, name):
            return Fix()
        text = self.editor.spelled(occurrence, self.rule.target.root.renamed(name))
        return editing(splice(occurrence.file, occurrence.start, occurrence.end, text))

    def guess(self, use: Finding) -> Fix:
        """An unsure use, rewritten on the user's word."""
        occurrence, what = use.occurrence, self.rule.importable
        if name := self.plan.name(self.rule.target.root):
            self._require_free(occurrence, name)
            return self.token(occurrence, name)
        is_optional = field(occurrence.whole, "optional_chain") is not None
        is_on_variable = (
            occurrence.receiver is not None and occurrence.receiver.type == "identifier" and not is_optional
        )
        if not (what and what.module.is_global and is_on_variable and use.role is Role.CALL and occurrence.whole):
            raise Unfixable("it is not known what to import here")
        text, fix = self._direct(use, self.rule.variants[0], what)
        return fix + editing(replace(occurrence.file, occurrence.whole, text))

    def _require_free(self, guessed: Occurrence, name: str) -> None:
        """No import plan speaks for a variable that the resolver cannot follow."""
        if guessed.variable is None and not (guessed.role.is_entry and guessed.assigned_to):
            return
        if not self.resolver.language.is_name(name, as_member=False):
            raise Unfixable("it is not known what to import here")
        bound = (other.binds for other in self.resolver.occurrences(guessed.file, name) if name != guessed.word)
        if any(symbol and len(symbol.path) == 1 and symbol.is_nested for symbol in bound):
            raise Unfixable(f"the name {name} is taken in this file")

    def reader(self, use: Finding) -> Fix:
        occurrence = use.occurrence
        if use.with_key:
            return self._shorthand(occurrence, self._offered(use) or occurrence.word)
        if (name := self._offered(use)) is not None:
            return self.token(occurrence, name)
        if use.reads and self.plan.liveness.is_shared(use.reads):
            raise HeldUp("its name is also bound to something else, and another use keeps it")
        what = self.importable()
        if name := self._name_at_home(use, what):
            return self.token(occurrence, name)
        respecified = self.editor.respecify(self.resolver, occurrence, what)
        if respecified and occurrence.path_start is not None:
            return editing(respecified)
        self._require_no_instance(occurrence)
        if occurrence.receiver and what.name != self.resolver.default:
            if respecified and not what.members:
                return self.token(occurrence, what.name or "") + editing(respecified)
            if respecified or _is_keyed(occurrence):
                return self._on_other_object(occurrence, what)
        if occurrence.whole is None:
            raise Unfixable("it can name only something in the old module, and NEW is not there")
        text, fix = self._direct(use, self.rule.variants[0], what)
        if occurrence.whole == occurrence.node:
            text = occurrence.spell.format(text)
        return fix + editing(replace(occurrence.file, occurrence.whole, text))

    def _shorthand(self, occurrence: Occurrence, variable: str) -> Fix:
        key = self.rule.new_name or occurrence.word
        text = key if key == variable else f"{key}: {variable}"
        return editing(splice(occurrence.file, occurrence.start, occurrence.end, text))

    def callee(self, use: Finding, variant: Variant) -> Callee:
        occurrence, new = use.occurrence, variant.new
        assert new is not None and occurrence.whole is not None
        start, end = occurrence.file.span_of(occurrence.whole)
        old = self.rule.within_old(new)
        if old and variant.passes_receiver and new.is_global and (typed := leading_name(variant.rule.new_text or "")):
            return Callee([typed[0].rpartition(":")[2]], keeps_receiver=False)  # `Array.prototype.slice.call`
        if old and not variant.passes_receiver:
            return Callee([Span(start, end), *(f".{name}" for name in new.path[len(old.path) :])])
        name = self._offered(use) if new == self.rule.new else None
        if self.rule.receiver_has(self.resolver, use, new):
            name = new.name
        if name is not None and not variant.passes_receiver:
            token = Span(*occurrence.span) if self._is_spelled(occurrence, name) else occurrence.spell.format(name)
            return Callee([Span(start, occurrence.span[0]), token, Span(occurrence.span[1], end)])
        what = variant.importable
        if what is None:
            raise Unfixable(_NOT_EXPORTED)
        respecified = self.editor.respecify(self.resolver, occurrence, what)
        if respecified and what.name and what.name != self.resolver.default:
            # `require("./auth").old()` looks the function up at each call, and has to go on doing so.
            name = ".".join([what.name, *what.members])
            return Callee([Span(start, occurrence.span[0]), name, Span(occurrence.span[1], end)], editing(respecified))
        text, fix = self._direct(use, variant, what)
        return Callee([text], fix, keeps_receiver=False)

    def _name_at_home(self, double: Finding, what: Importable) -> str | None:
        """`patch("clock.old")` catches the calls inside clock.py, so it takes the name that they get there."""
        if not replaces(double.occurrence) or double.reads not in self.rule.homes or self.rule.new_name is None:
            return None
        readers = self.plan.liveness.readers.get(double.reads, ()) if double.reads else ()
        at_home = next((reader for reader in readers if reader.variable), None)
        return reach(self.resolver, at_home, what).text if at_home and not what.members else None

    def _is_spelled(self, occurrence: Occurrence, name: str) -> bool:
        # `require("./auth")(...)` calls the module's whole export, and has no name to change.
        is_nameless = name == self.resolver.default and occurrence.node.child_count > 0 and occurrence.key is None
        return is_nameless or occurrence.word == name

    def _offered(self, use: Finding) -> str | None:
        """The name that can simply take the token's place."""
        occurrence, symbol = use.occurrence, use.reads
        if symbol is None:
            return None
        name = self.plan.name(symbol)
        if name is None or not occurrence.variable or name == symbol.name:
            return name
        seen = self.resolver.visible(occurrence, name)
        if seen.is_nested and seen != symbol.renamed(name):
            return None
        return name if self.rule.renamed or is_ready(self.resolver, seen, occurrence) else None

    def _require_no_instance(self, occurrence: Occurrence) -> None:
        receivers = self.resolver.values(occurrence.base) if occurrence.base else []
        if any(isinstance(receiver, Instance | Super) for receiver in receivers):
            raise Unfixable("NEW is not a method of its receiver; a template with $SELF can say where that goes")

    def _on_other_object(self, occurrence: Occurrence, what: Importable) -> Fix:
        """`getattr(auth, "old")` becomes `getattr(security, "new")`."""
        assert occurrence.receiver is not None
        *owners, name = [what.name or "", *what.members]
        holder = reach(self.resolver, occurrence, Importable(what.module, owners[0] if owners else None))
        receiver = replace(occurrence.file, occurrence.receiver, ".".join([holder.text, *owners[1:]]))
        return holder.fix + self.token(occurrence, name) + editing(receiver) + released(occurrence)

    def _direct(self, use: Finding, variant: Variant, what: Importable) -> Spelling:
        """An expression for NEW that does not go through the symbol that the use reads."""
        occurrence, members = use.occurrence, what.members
        rewritten = self._rewritten_import(occurrence, what)
        is_dotted = occurrence.receiver or (use.reads and self.plan.goes_through_module(use.reads))
        is_hidden = bool(what.name) and self.resolver.visible(occurrence, what.name or "").is_nested
        is_builtin = self.rule.target.root.is_global  # it has no import whose style NEW's could take
        if rewritten and self._serves(rewritten, occurrence):
            head = Spelling(self.plan.name(rewritten) or "")
        elif use.reads and use.reads in self.rule.renamed and use.reads.is_editable and occurrence.variable:
            head = second_name(self.resolver, occurrence, use.reads, self.rule.new_name or "")
        elif (is_dotted or is_hidden or is_builtin) and (path := through_module(self.resolver, occurrence, what)):
            return Spelling(path, released(occurrence))
        elif self._prefers_module(occurrence, what):
            head = reach(self.resolver, occurrence, Importable(what.module, None))
            members = (what.name or "", *members)
        else:
            local = self._local_name(occurrence, variant, what)
            local = fresh_name(occurrence.file, local) if rewritten else local
            head = reach(self.resolver, occurrence, what, local, vacated=self.rule.vacated | self._vacated_global(use))
        return Spelling(".".join([head.text, *members]), head.fix + released(occurrence))

    def _vacated_global(self, use: Finding) -> set[Symbol]:
        """An import may take the name of the global that it replaces, in a file where no use needs that."""
        occurrence, staying = use.occurrence, self.plan.liveness.staying_in
        if not self.rule.target.root.is_global or occurrence.variable is None or occurrence.file.path in staying:
            return set()
        return set() if self.resolver.bindings(occurrence.variable) else {occurrence.variable}

    def _local_name(self, occurrence: Occurrence, variant: Variant, what: Importable) -> str:
        """A default export is called by its own name, or else by its module's."""
        own = variant.new.path[0] if variant.new and not (variant.new.is_outside and what.members) else None
        name = next((name for name in (what.name, own) if name and name != self.resolver.default), None)
        return name or self.editor.module_local(occurrence.file, what.module, None)

    def _prefers_module(self, occurrence: Occurrence, what: Importable) -> bool:
        """Whether `auth.old()` should become `security.new()` rather than `new()`."""
        resolver = self.resolver
        if occurrence.receiver is None or self.rule.target.is_member:
            return False
        if what.module in (GLOBALS, occurrence.file.module) or what.name == resolver.default:
            return False
        # A package with an export table may have its functions only as named exports.
        is_namespace = what.module.is_editable and import_behind(resolver, occurrence) is not None
        if resolver.registration.has_export_table and not is_namespace:
            return False
        return not resolver.reaches(resolver.visible(occurrence, what.name or ""), {what.imported})

    def _rewritten_import(self, occurrence: Occurrence, what: Importable) -> Symbol | None:
        """Another import of this file that is being rewritten to NEW."""
        if what != self.rule.importable or self.rule.target.is_member:
            return None
        symbol = self.resolver.language.lookup(occurrence.file, occurrence.file.root, self.rule.target.name)
        if symbol not in self.plan.liveness.entries or self.plan.name(symbol) is None:
            return None
        return symbol if self.plan.action(symbol) in (ImportAction.REWRITE, ImportAction.KEEP_AND_ADD) else None

    def _serves(self, symbol: Symbol, occurrence: Occurrence) -> bool:
        is_hidden = self.resolver.visible(occurrence, self.plan.name(symbol) or "").is_nested
        own = [binding for binding in self.resolver.bindings(symbol) if binding.file is occurrence.file]
        return not is_hidden and all(has_value_at(self.resolver, binding, occurrence) for binding in own)


def _is_keyed(occurrence: Occurrence) -> bool:
    """Whether the name is not the end of an expression that a reference could replace."""
    ends_whole = occurrence.whole is not None and occurrence.whole.end_byte == occurrence.end
    return occurrence.role is not Role.CALL and not ends_whole
