"""How a use that moves spells NEW: by the name that its place offers, or else through an import of its own."""

from __future__ import annotations

from codemods.editor import Editor, Importable
from codemods.edits import Piece, Reference, Span, replace, splice
from codemods.importer import Fix, Importer, Unreachable, combined, fresh_name, is_bare, is_nested
from codemods.moves import Variant
from codemods.offers import Fate, Offers
from discover.language import Occurrence
from discover.search import Finding
from discover.values import DEFAULT, Attr, Instance, Super, Symbol

Pieces = list[Piece | str]
_NOT_EXPORTED = "NEW is not exported by its module"


def released(found: Occurrence) -> tuple[tuple[str, str], ...]:
    """The name that loses a reader when this use goes another way."""
    holder = found.receiver or found.whole
    if holder is None and (declarator := found.entry and found.entry.parent and found.entry.parent.parent):
        holder = declarator.named_children[-1]  # the object that is destructured
    return ((found.code.path, found.code.spelling(holder)),) if holder is not None else ()


class Rewriter:
    def __init__(self, editor: Editor, offers: Offers, what: Importable | None) -> None:
        self.editor, self.offers, self._what = editor, offers, what
        self.resolver, self.move = offers.resolver, offers.move
        self.importer = Importer(self.resolver, editor)

    def importable(self) -> Importable:
        if self._what is None:
            raise Unreachable(_NOT_EXPORTED if self.move.new else "the template does not apply to it")
        return self._what

    def token(self, found: Occurrence, name: str) -> Fix:
        if self._is_spelled(found, name):
            return Fix()
        return Fix((splice(found.code, found.start, found.end, *self._named(found, name)),))

    def guess(self, found: Occurrence) -> Fix:
        """An unsure use, rewritten on the user's word. Where it leads cannot be checked."""
        name = self.offers.name(self.move.target.roots[0])
        if name is None:
            raise Unreachable("it is not known what to import here")
        return Fix((splice(found.code, found.start, found.end, found.spell.format(name)),))

    def reader(self, use: Finding) -> Fix:
        found, code = use.occurrence, use.occurrence.code
        if (name := self._offered(use)) is not None:
            return self.token(found, name)
        if use.reads and self.offers.is_shared(use.reads):
            raise Unreachable("its name is also bound to something else, and another use keeps it")
        if found.path_start is not None:
            path = self.editor.full_path(
                self.resolver, self.importable(), code.text[found.path_start : found.end].decode()
            )
            return Fix((splice(code, found.path_start, found.end, path),))
        self._check_receiver(found)
        is_keyed = found.kind != "call" and (found.whole is None or found.whole.end_byte != found.end)
        is_member_of_module = self.importable().name != self.resolver.default
        is_inline = found.receiver and self.editor.respecify(self.resolver, found, self.importable().module)
        if found.receiver and is_member_of_module and (is_keyed or is_inline):
            return self._on_other_object(found)
        if found.whole is None:
            raise Unreachable("it can name only something in the old module, and NEW is not there")
        pieces, fix = self._direct(use, self.move.variants[0], self.importable())
        before, _, after = found.spell.partition("{}") if found.whole == found.node else ("", "", "")
        return combined(fix, Fix((replace(code, found.whole, before, *pieces, after),)))

    def callee(self, use: Finding, variant: Variant) -> tuple[Pieces, Fix, bool]:
        """A template's head at this use, and whether it carries the old callee's receiver along."""
        found, new, target = use.occurrence, variant.new, self.move.target
        assert new is not None and found.whole is not None and use.reads is not None
        start, end = found.code.file_span(found.whole.start_byte, found.whole.end_byte)
        for old in target.symbols:
            if Symbol(new.module, new.path[: len(old.path)], new.scope) == old:
                return [Span(start, end), "".join(f".{name}" for name in new.path[len(old.path) :])], Fix(), True
        is_sibling = target.is_member and new.parent in self.resolver.ancestors(use.reads.parent)
        name = new.name if is_sibling else self._offered(use) if new == self.move.new else None
        if name is not None:
            token = found.span
            renamed: Pieces = [Span(*token)] if self._is_spelled(found, name) else self._named(found, name)
            return [Span(start, token[0]), *renamed, Span(token[1], end)], Fix(), True
        what = self.editor.importable(self.resolver, new, variant.rule.new)
        if what is None:
            raise Unreachable(_NOT_EXPORTED)
        return *self._direct(use, variant, what), False

    def _is_spelled(self, found: Occurrence, name: str) -> bool:
        """A call of a module's whole export has no name to change."""
        return found.code.text[found.start : found.end] == name.encode() or (
            name == self.resolver.default and found.node.child_count > 0 and found.key is None
        )

    def _named(self, found: Occurrence, name: str) -> Pieces:
        """The name as this token has to spell it, marked for the check that follows the edit."""
        before, _, after = found.spell.partition("{}")
        is_checkable = found.code.escaped(name.encode(), found.start) == name.encode() and not found.doubt
        return [before, Reference(name.encode(), self.offers.news) if is_checkable else name, after]

    def _offered(self, use: Finding) -> str | None:
        """The name that can simply take the token's place."""
        found, place = use.occurrence, use.reads
        name = self.offers.name(place) if place else None
        if name is None or place is None or not is_bare(found) or name == place.name:
            return name
        seen = self.resolver.language.lookup(found.code, found.node, name)
        if is_nested(seen) and seen != place.renamed(name):
            return None
        first = next((one for one in self.resolver.bindings(seen) if one.code is found.code), None)
        return name if self.move.renames_definitions or first is None or self.editor.serves(first, found.node) else None

    def _check_receiver(self, found: Occurrence) -> None:
        values = self.resolver.values(found.reads.base) if isinstance(found.reads, Attr) else []
        if any(isinstance(value, Instance | Super) for value in values):
            raise Unreachable("NEW is not a method of its receiver; a template with $SELF can say where that goes")

    def _on_other_object(self, found: Occurrence) -> Fix:
        """A keyed lookup: the key becomes NEW's name, and the object NEW's owner."""
        what = self.importable()
        assert found.receiver is not None
        *owners, name = [what.name or "", *what.members]
        if (specifier := self.editor.respecify(self.resolver, found, what.module)) and not owners:
            return combined(self.token(found, name), Fix((specifier,)))
        holder, fix = self.importer.reach(found, Importable(what.module, owners[0] if owners else None))
        moved = replace(found.code, found.receiver, ".".join([holder, *owners[1:]]))
        return combined(fix, self.token(found, name), Fix((moved,), released=released(found)))

    def _direct(self, use: Finding, variant: Variant, what: Importable) -> tuple[Pieces, Fix]:
        """An expression for NEW that does not go through the place that the use reads."""
        found, place, members = use.occurrence, use.reads, what.members
        is_beside_definition = self.move.renames_definitions and place in self.offers.homes and is_bare(found)
        rewritten = None if self.move.target.is_member else self._rewritten_import(found, what)
        if rewritten and self._serves(rewritten, found):
            name, fix = self.offers.name(rewritten) or "", Fix()
        elif is_beside_definition and place is not None and place.in_repository:
            name, fix = self.importer.second_name(found, place, self.offers.new_name or "")
        elif self._prefers_module(found, what):
            name, fix = self.importer.reach(found, Importable(what.module, None))
            members = (what.name or "", *members)
        else:
            local = self._default_name(found, variant, what)
            local = fresh_name(found.code, local or what.name or "") if rewritten else local
            name, fix = self.importer.reach(found, what, local)
        head, dot, last = ".".join([name, *members]).rpartition(".")
        goal = self.offers.news | {what.module.child(last)}
        return [head + dot, Reference(last.encode(), goal)], combined(fix, Fix(released=released(found)))

    def _default_name(self, found: Occurrence, variant: Variant, what: Importable) -> str | None:
        """What to call a default export: its own name, or else its module's."""
        if what.name != self.resolver.default:
            return None
        own = variant.new.path[0] if variant.new else DEFAULT
        return own if own != DEFAULT else self.editor.module_local(self.resolver, found.code, what.module, None)

    def _prefers_module(self, found: Occurrence, what: Importable) -> bool:
        is_qualified = found.receiver is not None and not self.move.target.is_member
        # A package may have its functions only as named exports. The repository's own modules are known.
        is_namespace = self.editor.KEEPS_QUALIFIED or (what.module.in_repository and self.importer.origin(found))
        if not (is_qualified and is_namespace and what.module.module) or what.name == self.resolver.default:
            return False
        place = self.resolver.language.lookup(found.code, found.node, what.name or "")
        is_at_hand = self.resolver.reaches(place, {what.module.child(what.name or "")})
        return not is_at_hand and what.module != self.resolver.language.module_of(found.code)

    def _rewritten_import(self, found: Occurrence, what: Importable) -> Symbol | None:
        """Another import of this file that is being rewritten to NEW."""
        place = self.resolver.language.lookup(found.code, found.code.root, self.move.target.name)
        is_moving = place in self.offers.links and self.offers.fate(place) in (Fate.MOVE, Fate.BOTH)
        return place if is_moving and what == self._what and self.offers.name(place) else None

    def _serves(self, place: Symbol, found: Occurrence) -> bool:
        is_hidden = is_nested(self.resolver.language.lookup(found.code, found.node, self.offers.name(place) or ""))
        own = [one for one in self.resolver.bindings(place) if one.code is found.code]
        return not is_hidden and all(self.editor.serves(binding, found.node) for binding in own)
