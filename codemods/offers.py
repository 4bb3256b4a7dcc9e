"""What becomes of each import and re-export between OLD and its uses.

A use that stays needs the place that it reads, and so every place behind that. A use that moves asks
the place that it reads under which name it will offer NEW.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import TypeVar

from codemods.clashes import stand_in_names
from codemods.editor import Editor, Importable
from codemods.holds import DEFINITION, Holds
from codemods.importer import fresh_name, is_bare, is_nested, names_another, unused_name
from codemods.moves import Move, new_places
from codemods.sites import Outcome
from discover import code
from discover.errors import Refusal
from discover.families import family
from discover.language import Occurrence
from discover.search import Finding
from discover.values import DEFAULT, PUBLIC, Symbol

T = TypeVar("T")


class Fate(Enum):
    MOVE = "rewritten to NEW"
    BOTH = "kept, with NEW beside it"
    KEEP = "left as it is"
    DROP = "removed, since NEW is there already or nothing needs it"


def _grouped(pairs: Iterable[tuple[Symbol | None, T]]) -> dict[Symbol, list[T]]:
    groups: dict[Symbol, list[T]] = {}
    for place, value in pairs:
        if place is not None:
            groups.setdefault(place, []).append(value)
    return groups


def _name_of_new(move: Move, what: Importable | None) -> str | None:
    """None where NEW is more than a name, such as a member of what has to be imported."""
    if move.new is None:
        return None
    is_whole = not what.members if what else len(move.new.path) == 1
    return move.new.name if is_whole or move.target.is_member or move.renames_definitions else None


class Offers:
    def __init__(
        self,
        editor: Editor,
        holds: Holds,
        what: Importable | None,
        moving: Sequence[Finding],
        held: Sequence[tuple[Finding, Outcome]],
        blind: bool,
    ) -> None:
        """`blind`: there are uses of which nothing is known, so every export has to stay."""
        self.editor, self.holds, self.homes = editor, holds, holds.homes
        self.resolver, self.move = holds.resolver, holds.move
        self.stand_ins = stand_in_names(self.resolver, self.move)
        self.news = new_places(self.move) | {place.renamed(name) for place, name in self.stand_ins.items()}
        if self.move.target.is_member and self.move.new and not self.move.renames_definitions:
            self.news |= family(self.resolver, self.move.new)  # a call may reach an override of NEW
        self.new_name = _name_of_new(self.move, what)
        uses = [*moving, *(use for use, _ in held)]
        self.links = _grouped((use.feeds, use) for use in uses)
        self.binders = _grouped((use.binds, use.occurrence) for use in uses if not use.feeds)
        self.readers = _grouped((use.reads, use.occurrence) for use in moving)
        self.read = {use.reads for use in uses}
        self.frozen = {place for use, _ in held for place in (use.feeds, use.binds)}
        used_at_home = {use.reads for use in uses if use.is_at_home}
        self.re_exports = [place for place in self.links if place.scope == PUBLIC and place not in used_at_home]
        self._follows: dict[Symbol, bool] = {}
        self._offers: dict[Symbol, tuple[str | None, Fate]] = {}
        staying = [use for use, outcome in held if outcome is not DEFINITION]
        self.needed = self._behind(self._demands(staying, blind), stop_at_aliases=self.move.renames_definitions)
        read_by_movers = [use.reads for use in moving if use.reads and not use.feeds]
        self.wanted_by_uses = self._behind(read_by_movers, stop_at_aliases=False)
        self.wanted = self.wanted_by_uses | self._behind(set(self.re_exports) - self.frozen, stop_at_aliases=False)

    def _demands(self, staying: Sequence[Finding], blind: bool) -> list[Symbol]:
        places = [place for use in staying if (place := use.reads or use.binds)]
        unknown = {use.occurrence.code.path for use in staying if not (use.reads or use.binds)}
        # A package that is searched by name at run time is a public face, and its parts have to agree.
        own = {place.module for place in self.homes}
        is_searched = any(use.occurrence.key and use.reads and use.reads.module not in own for use in staying)
        if blind or unknown or is_searched:
            nearby = (place for place, links in self.links.items() if links[0].occurrence.code.path in unknown)
            places += sorted(self.move.target.symbols) if blind or unknown else []
            places += [] if self.move.target.is_member else [*self.re_exports, *nearby]
        return places

    def _behind(self, places: Iterable[Symbol], stop_at_aliases: bool) -> set[Symbol]:
        found: set[Symbol] = set()
        queue = list(places)
        for place in queue:
            # In a rename an alias goes on working, whatever is behind it.
            if place in found or (stop_at_aliases and not self.follows(place)):
                continue
            found.add(place)
            if place not in self.homes:
                queue += self._sources(place)
        return found | self.homes if self.move.target.is_member and found & self.homes else found

    def _sources(self, place: Symbol) -> list[Symbol]:
        return [link for link in self.resolver.links(place) if self.resolver.reaches(link, self.move.target.symbols)]

    def follows(self, place: Symbol) -> bool:
        """Whether the place has its name from OLD, and so changes it along with OLD."""
        if place not in self._follows:
            kinds = {binding.kind for binding in self.resolver.bindings(place)}
            is_own_choice = place.is_local and ("import" not in kinds or "parameter" in kinds)
            named_after = place in self.homes or any(
                link.name in (place.name, self.resolver.default) for link in self._sources(place)
            )
            self._follows[place] = (
                place.name == self.move.target.name
                and not self.move.target.is_default
                and named_after
                and not is_own_choice
            )
        return self._follows[place]

    def name(self, place: Symbol) -> str | None:
        """The name under which the place's namespace will have NEW."""
        return self._decided(place)[0]

    def fate(self, place: Symbol) -> Fate:
        return self._decided(place)[1]

    def _decided(self, place: Symbol) -> tuple[str | None, Fate]:
        if place not in self._offers:
            self._offers[place] = (None, Fate.KEEP)
            self._offers[place] = self._at_home(place) if place in self.homes else self._elsewhere(place)
        return self._offers[place]

    def _has_new(self, place: Symbol) -> bool:
        """Whether the place's namespace has NEW already, or is getting it, in time for the place's readers."""
        if self.new_name is None:
            return False
        twin = place.renamed(self.new_name)
        for link in self.links.get(place, ()):  # a local place is known only once its name has been looked up
            self.resolver.occurrences(link.occurrence.code, self.new_name)
        is_getting_it = twin != place and twin in self.links and twin not in self.frozen and twin not in self.needed
        is_yet_to_be = self.move.renames_definitions and twin in self.news
        if not is_getting_it and (is_yet_to_be or not self.resolver.reaches(twin, self.news)):
            return False
        bindings = self.resolver.bindings(twin)
        return not (bindings and place in self.links) or all(
            any(one.code is not binding.code or self.editor.serves(binding, one.node) for binding in bindings)
            for one in self.readers.get(place, ())
        )

    def _at_home(self, place: Symbol) -> tuple[str | None, Fate]:
        new = self.move.new
        if self.move.renames_definitions and new is not None:
            if place.path == (self.resolver.default,) and place.in_repository:
                return place.name, Fate.MOVE
            name = self.stand_ins.get(place, new.name)
            return name, Fate.DROP if place in self.links and self._has_new(place) else Fate.MOVE
        if new is not None and self.move.target.is_member:
            related = new.parent in self.resolver.ancestors(place.parent) or self.resolver.bindings(
                place.renamed(new.name)
            )
            return new.name if related else None, Fate.KEEP
        return self.new_name if self._has_new(place) else None, Fate.KEEP

    def _elsewhere(self, place: Symbol) -> tuple[str | None, Fate]:
        links = self.links.get(place)
        if not links:
            return self._inherited(place), Fate.MOVE
        needed, follows = place in self.needed, self.follows(place)
        is_listed = all(link.occurrence.kind in ("import", "export") for link in links)
        is_shared = self.is_shared(place)
        if (
            follows
            and self._has_new(place)
            and not any(self._is_hidden(one, place) for one in self.readers.get(place, ()))
        ):
            if needed or place in self.frozen:
                return self.new_name, Fate.KEEP
            if is_listed and not is_shared:
                return self.new_name, Fate.DROP
        if place in self.frozen or (needed and (is_shared or not follows or place not in self.wanted)):
            return None, Fate.KEEP
        if self.new_name is None:
            is_import = all(link.occurrence.kind == "import" for link in links) and not is_shared
            return None, Fate.KEEP if needed else Fate.DROP if is_import else Fate.MOVE
        keeps_name = not follows or (self.new_name == place.name and not needed)
        name = place.name if keeps_name else self._free_name(place, links[0].occurrence)
        if needed and name != self.new_name and place not in self.wanted_by_uses:
            return None, Fate.KEEP  # nobody would ask for NEW under a made-up name
        return name, Fate.BOTH if needed else Fate.MOVE

    def is_shared(self, place: Symbol) -> bool:
        """Whether something besides the links to OLD also gives the place a value."""
        entries = [link.occurrence.entry for link in self.links.get(place, ())]
        others = [
            one for one in self.binders.get(place, ()) if not any(code.holds(entry, one.node) for entry in entries)
        ]
        return bool(entries) and any(one.kind != "redirection" for one in others)

    def _inherited(self, place: Symbol) -> str | None:
        """A place with no import of its own: it comes by a star, or by being declared with `export`."""
        source = next(iter(self._sources(place)), None)
        if source is None or self.new_name is None:
            return None
        if self.follows(place) and source in self.homes and not self.move.renames_definitions and not place.is_local:
            return self.new_name if self._has_new(place) else None
        offered = self.name(source)
        if not self.follows(place):
            return place.name if offered else None
        twin = place.renamed(offered or place.name)
        is_hidden = self._is_another(twin)
        if is_hidden and offered and self.editor.star_would_clash(self.resolver, place, twin):
            raise Refusal(
                f"{place.module} takes {place.name} by a star, and has another {offered} that it would then clash"
                " with. Choose another name, or list the names there instead of the star."
            )
        is_listed = any(one.kind == "listing" for one in self.readers.get(source, ()))
        is_skipped = not is_listed and (offered or "").startswith(self.resolver.language.HIDDEN_FROM_STARS)
        return None if is_hidden or is_skipped or offered == self.resolver.default else offered

    def _is_another(self, place: Symbol) -> bool:
        """Whether the place holds, by itself or through a star, something of the repository's that is not the API."""
        is_filled = any(self.resolver.bindings(step) for step in self.resolver.chain(place))
        return is_filled and not self.resolver.reaches(place, self.news | self.move.target.symbols)

    def _is_hidden(self, found: Occurrence, place: Symbol) -> bool:
        """Whether, at this reader, something nearer than the place has NEW's name."""
        if self.new_name is None or not is_bare(found):
            return False
        seen = self.resolver.language.lookup(found.code, found.node, self.new_name)
        return is_nested(seen) and seen != place.renamed(self.new_name)

    def _free_name(self, place: Symbol, link: Occurrence) -> str:
        assert self.new_name is not None and self.move.new is not None
        if self.new_name == DEFAULT:  # importers have to name it for themselves
            chosen = self.editor.module_local(self.resolver, link.code, self.move.new.parent, None)
            return place.name if place.scope == PUBLIC else unused_name(self.resolver, link.code, chosen)
        readers = self.readers.get(place, ())
        taken = (
            self._is_another(place.renamed(self.new_name))
            or names_another(self.resolver, link.code, self.new_name, place)
            or any(self._is_hidden(one, place) for one in readers)
        )
        return fresh_name(link.code, self.new_name) if taken else self.new_name
