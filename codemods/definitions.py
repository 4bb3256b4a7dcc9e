"""What happens beside OLD's definition: forwarding aliases in a rename, and removal after a switch."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from codemods.editor import editor_for
from codemods.edits import Edit
from codemods.holds import Holds
from codemods.importer import Fix
from codemods.offers import Fate, Offers
from discover.code import descendants
from discover.language import Binding
from discover.search import Finding
from discover.values import PRIVATE, Symbol


def aliases(offers: Offers, moving: Sequence[Finding]) -> Fix:
    move, editor = offers.move, offers.editor
    if not (move.renames_definitions and move.new and moving):
        return Fix()
    new = move.new.name
    edits: list[Edit | None] = [
        editor.forward(binding, place, offers.stand_ins.get(place._replace(scope=PRIVATE), new))
        for binding, place in _needing_aliases(offers, moving)
    ]
    for place, local in offers.stand_ins.items():
        edits += editor.export_as(offers.resolver.bindings(place), local, new)
    return Fix(tuple(filter(None, edits)))


def _needing_aliases(offers: Offers, moving: Sequence[Finding]) -> Iterator[tuple[Binding, Symbol]]:
    for place in sorted(offers.needed & offers.homes):
        if offers.holds.is_renamed(place) and offers.fate(place) is not Fate.KEEP:
            # Overloads and the like stand together, and need one alias after the last.
            bindings = offers.resolver.bindings(place)
            last = {(one.code, offers.editor.statement_of(one.node).parent): one for one in bindings}
            yield from ((binding, place) for binding in last.values())
    for use in moving:  # the key of an object literal that implements the interface
        found = use.occurrence
        is_key = found.kind in ("key", "definition") and not use.binds
        if is_key and found.entry and use.reads and use.reads in offers.needed:
            yield Binding(found.code, found.node, "function", found.entry), use.reads


def removal(holds: Holds, uses: Sequence[Finding]) -> Fix | None:
    """Delete OLD's definition, with its exports and the imports that only it used."""
    resolver, editor = holds.resolver, editor_for(holds.resolver.name)
    occurrences = [use.occurrence for use in uses]
    if any(holds.policy.hold(found.code.source, found.span[0]) for found in occurrences):
        return None
    places = [place for place in sorted(holds.homes) if resolver.reaches(place, holds.move.target.symbols)]
    bindings = [binding for place in places for binding in resolver.bindings(place)]
    edits: list[Edit] = []
    for code in dict.fromkeys(binding.code for binding in bindings):
        edits += editor.remove_definitions(code, [binding for binding in bindings if binding.code is code])
    listings = tuple((found.code, found.entry) for found in occurrences if found.kind == "listing" and found.entry)
    released = {
        (binding.code.path, binding.code.spelling(node))
        for binding in bindings
        for node in descendants(editor.statement_of(binding.node))
        if node.child_count == 0 and resolver.language.is_identifier(binding.code.spelling(node))
    }
    return Fix(tuple(edits), drops=listings, released=tuple(sorted(released))) if edits else None
