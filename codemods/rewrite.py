"""The fix for one use that moves."""

from __future__ import annotations

from collections.abc import Sequence

from codemods import layout
from codemods.editor import Editor, Importable, Want
from codemods.edits import Piece, Reference, Span, replace, splice
from codemods.importer import Fix, Importer, Unreachable, combined, is_bare
from codemods.moves import Variant
from codemods.offers import Fate, Offers
from discover.language import Occurrence
from discover.search import Finding
from discover.values import DEFAULT, Attr, Instance, Super, Symbol

Pieces = list[Piece | str]


class Rewriter:
    def __init__(self, editor: Editor, offers: Offers, what: Importable | None) -> None:
        self.editor, self.offers, self.what = editor, offers, what
        self.resolver, self.move = offers.resolver, offers.move
        self.importer = Importer(self.resolver, editor)

    def fix(self, use: Finding) -> Fix | None:
        """None where the use stays for the sake of another one."""
        found, offers = use.occurrence, self.offers
        if use.feeds and found.kind in ("import", "export"):
            return self._link(use, use.feeds)
        if use.reads is None and use.binds:
            return self._binder(found, use.binds)
        if use.reads is None:  # an unsure use, rewritten on the user's word
            name = offers.name(self.move.target.roots[0])
            if name is None:
                raise Unreachable("it is not known what to import here")
            return Fix((splice(found.code, found.start, found.end, found.spell.format(name)),))
        if found.kind == "listing":
            return self._listing(found, use.reads)
        fate = offers.fate(use.feeds) if use.feeds and use.feeds not in offers.homes else Fate.MOVE
        if fate is Fate.KEEP:
            return None
        copy = (self.editor.repeat(found.code, found.entry),) if fate is Fate.BOTH and found.entry else ()
        return combined(self._reader(use), Fix(copy))

    def _named(self, found: Occurrence, name: str, symbols: frozenset[Symbol] | None = None) -> Pieces:
        """The name as this token has to spell it, marked for the check that follows the edit."""
        before, _, after = found.spell.partition("{}")
        if found.code.escaped(name.encode(), found.start) != name.encode() or found.doubt:
            return [before, name, after]
        return [before, Reference(name.encode(), symbols or self.offers.news), after]

    def _token(self, found: Occurrence, name: str) -> Fix:
        if found.code.text[found.start : found.end] == name.encode() or (name == DEFAULT and found.kind == "call"):
            return Fix()
        return Fix((splice(found.code, found.start, found.end, *self._named(found, name)),))

    def _binder(self, found: Occurrence, place: Symbol) -> Fix | None:
        name = self.offers.name(place)
        if name is None or self.offers.fate(place) is Fate.KEEP:
            return None
        is_part_of_link = found.kind == "alias" and any(
            link.occurrence.entry == found.entry for link in self.offers.links.get(place, ())
        )
        if is_part_of_link:
            return Fix()
        fix = self._token(found, name)
        if found.kind in ("import", "export") and found.entry:  # it imports something else, which keeps its name
            pieces = self.editor.entry_text(found, place.name.encode(), place.name, name)
            fix = Fix((replace(found.code, found.entry, *pieces),)) if pieces else fix
        return fix._replace(introduced=((found.code.path, name),))

    def _listing(self, found: Occurrence, place: Symbol) -> Fix | None:
        name, needed = self.offers.name(place), place in self.offers.needed
        if name is None:
            if needed or place in self.offers.frozen:
                return None
            raise Unreachable("the module will have no such name to export")
        is_listed = name != place.name and any(
            one.kind == "listing" for one in self.resolver.occurrences(found.code, name)
        )
        assert found.entry is not None
        if is_listed:
            return None if needed else Fix(drops=((found.code, found.entry),))
        return combined(self._token(found, name), Fix((self.editor.repeat(found.code, found.entry),) if needed else ()))

    def _link(self, use: Finding, place: Symbol) -> Fix | None:
        found, offers = use.occurrence, self.offers
        code, entry, fate = found.code, found.entry, offers.fate(place)
        assert entry is not None and use.reads is not None
        if fate is Fate.KEEP:
            return None
        released = self._released(found)
        if fate is Fate.DROP:
            return Fix(drops=((code, entry),), released=released)
        local, source, extra = offers.name(place), offers.name(use.reads), Fix()
        if local is None:
            raise Unreachable("NEW is not a name that could be exported in its place")
        if source is None and is_bare(found):
            source, extra = self.importer.reach(found, self._what())
        # An import that a template's call no longer reads goes, unless other modules take the name from here.
        unread = ((code.path, local),) if self._may_go_unread(place) else ()
        extra = combined(extra, Fix(released=unread, introduced=((code.path, local),) if local != place.name else ()))
        if source is not None and (
            pieces := self.editor.entry_text(found, Reference(source.encode(), offers.news), source, local)
        ):
            if (source, local) == (use.reads.name, place.name):
                return extra
            return combined(
                extra,
                Fix((layout.item_after(code, entry, *pieces) if fate is Fate.BOTH else replace(code, entry, *pieces),)),
            )
        what = Importable(use.reads.parent, source) if source and use.reads.in_repository else self._what()
        dropped = () if fate is Fate.BOTH else ((code, entry),)
        if what.module == self.resolver.language.module_of(code) or not what.module.module:
            if local != what.name or found.kind == "export":
                raise Unreachable(f"{what.name} needs no import here, so it cannot be given the name {local}")
            return Fix(drops=dropped)
        self.importer.check_import(code, what.module, entry)
        return combined(extra, Fix(wants=((code, Want(what, local, entry)),), drops=dropped, released=released))

    def _may_go_unread(self, place: Symbol) -> bool:
        if place not in self.offers.read or len(self.move.variants) == 1:
            return False
        path = self.offers.links[place][0].occurrence.code.path
        return all(one.code.path == path for one in self.offers.readers.get(place, ()))

    def _released(self, found: Occurrence) -> tuple[tuple[str, str], ...]:
        holder = found.receiver or found.whole
        if holder is None and (origin := found.entry and found.entry.parent and found.entry.parent.parent):
            holder = origin.named_children[-1]  # the object that is destructured
        return ((found.code.path, found.code.spelling(holder)),) if holder is not None else ()

    def _what(self) -> Importable:
        if self.what is None:
            raise Unreachable(
                "NEW is not exported by its module" if self.move.new else "the template does not apply to it"
            )
        return self.what

    def offered(self, use: Finding) -> str | None:
        """The name that can simply take the token's place."""
        found, place = use.occurrence, use.reads
        name = self.offers.name(place) if place else None
        if name is None or place is None or not is_bare(found) or name == place.name:
            return name
        seen = self.resolver.language.lookup(found.code, found.node, name)
        if (seen.is_local or len(seen.path) > 1) and seen != place.renamed(name):
            return None
        bindings = [
            one for one in self.resolver.bindings(seen) if one.code is found.code and not self.move.renames_definitions
        ]
        return name if all(self.editor.serves(one, found.node) for one in bindings[:1]) else None

    def _reader(self, use: Finding) -> Fix:
        found = use.occurrence
        if (name := self.offered(use)) is not None:
            return self._token(found, name)
        if use.reads and self.offers.is_shared(use.reads):
            raise Unreachable("its name is also bound to something else, and another use keeps it")
        if found.path_start is not None:
            like = found.code.text[found.path_start : found.end].decode()
            return Fix(
                (
                    splice(
                        found.code,
                        found.path_start,
                        found.end,
                        self.editor.full_path(self.resolver, self._what(), like),
                    ),
                )
            )
        is_keyed = found.whole is None or found.whole.end_byte != found.end
        is_inline = self.what is not None and self.editor.respecify(self.resolver, found, self.what.module)
        if found.receiver is not None and (is_inline or (is_keyed and found.kind != "call")):
            return self._on_other_object(found)
        if found.whole is None:
            raise Unreachable("it can name only something in the old module, and NEW is not there")
        pieces, fix = self.direct(use, self.move.variants[0], self._what())
        before, _, after = found.spell.partition("{}") if found.whole == found.node else ("", "", "")
        return combined(fix, Fix((replace(found.code, found.whole, before, *pieces, after),)))

    def _on_other_object(self, found: Occurrence) -> Fix:
        """A keyed lookup: the key becomes NEW's name and the object NEW's owner."""
        what, receiver = self._what(), found.receiver
        assert receiver is not None
        self._check_receiver(found)
        *owners, name = [what.name or "", *what.members]
        if (specifier := self.editor.respecify(self.resolver, found, what.module)) and not owners:
            return combined(self._token(found, name), Fix((specifier,)))
        holder, fix = self.importer.reach(found, Importable(what.module, owners[0] if owners else None))
        moved = replace(found.code, receiver, ".".join([holder, *owners[1:]]))
        return combined(fix, self._token(found, name), Fix((moved,), released=self._released(found)))

    def _check_receiver(self, found: Occurrence) -> None:
        values = self.resolver.values(found.reads.base) if isinstance(found.reads, Attr) else []
        if any(isinstance(value, Instance | Super) for value in values):
            raise Unreachable(
                "NEW is not a method of its receiver; a template with $SELF can say where the receiver goes"
            )

    def direct(self, use: Finding, variant: Variant, what: Importable) -> tuple[Pieces, Fix]:
        """An expression for NEW that does not go through the place that the use reads."""
        found = use.occurrence
        if variant.parsed is None:
            self._check_receiver(found)
        members: Sequence[str] = what.members
        name = self._provided(found, what)
        if name is not None:
            fix = Fix()
        elif (
            self.move.renames_definitions
            and use.reads in self.offers.homes
            and is_bare(found)
            and use.reads
            and use.reads.in_repository
        ):
            name, fix = self.importer.second_name(found, use.reads, self.offers.new_name or "")
        elif self._prefers_module(found, what):
            name, fix = self.importer.reach(found, Importable(what.module, None))
            members = (what.name or "", *members)
        else:
            name, fix = self.importer.reach(found, what, self._default_name(found, variant, what))
        head, dot, last = ".".join([name, *members]).rpartition(".")
        goal = self.offers.news | {variant.new, what.module.child(last)} if variant.new else self.offers.news
        return [head + dot, Reference(last.encode(), goal)], combined(fix, Fix(released=self._released(found)))

    def _default_name(self, found: Occurrence, variant: Variant, what: Importable) -> str | None:
        """What to call a default export: its own name, or else its module's."""
        if what.name != DEFAULT:
            return None
        own = variant.new.path[0] if variant.new else DEFAULT
        return own if own != DEFAULT else self.editor.module_local(self.resolver, found.code, what.module, None)

    def _prefers_module(self, found: Occurrence, what: Importable) -> bool:
        if (
            not self.editor.KEEPS_QUALIFIED
            or found.receiver is None
            or self.move.target.is_member
            or not what.module.module
        ):
            return False
        place = self.resolver.language.lookup(found.code, found.node, what.name or "")
        is_at_hand = self.resolver.reaches(place, {what.module.child(what.name or "")})
        return not is_at_hand and what.module != self.resolver.language.module_of(found.code)

    def _provided(self, found: Occurrence, what: Importable) -> str | None:
        """NEW's name, where another import of this file is being rewritten to it."""
        name = self.offers.new_name
        if name is None or what != self.what or self.move.target.is_member:
            return None
        place = self.resolver.language.lookup(found.code, found.code.root, self.move.target.name)
        if place not in self.offers.links or self.offers.name(place) != name or self.offers.fate(place) is Fate.DROP:
            return None
        seen = self.resolver.language.lookup(found.code, found.node, name)
        return None if seen.is_local or len(seen.path) > 1 else name

    def callee(self, use: Finding, variant: Variant) -> tuple[Pieces, Fix, bool]:
        """A template's head at this use, and whether it carries the old callee's receiver along."""
        found, new = use.occurrence, variant.new
        assert new is not None and found.whole is not None
        start, end = found.code.file_span(found.whole.start_byte, found.whole.end_byte)
        token = found.span
        for old in self.move.target.symbols:
            if Symbol(new.module, new.path[: len(old.path)], new.scope) == old:
                return [Span(start, end), "".join(f".{name}" for name in new.path[len(old.path) :])], Fix(), True
        name = self.offered(use) if new == self.move.new else None
        if (
            name is None
            and self.move.target.is_member
            and use.reads
            and new.parent in self.resolver.ancestors(use.reads.parent)
        ):
            name = new.name
        if name is not None:
            same = name == DEFAULT or found.code.text[found.start : found.end] == name.encode()
            renamed = [Span(*token)] if same else self._named(found, name, self.offers.news)
            return [Span(start, token[0]), *renamed, Span(token[1], end)], Fix(), True
        what = self.editor.importable(self.resolver, new, variant.rule.new)
        if what is None:
            raise Unreachable("NEW is not exported by its module")
        return *self.direct(use, variant, what), False
