"""The fix for an import, a re-export, an entry of an export list, or a name that one of those binds."""

from __future__ import annotations

from codemods import layout
from codemods.editor import Importable, Want
from codemods.edits import Reference, replace
from codemods.importer import Fix, Unreachable, combined, is_bare
from codemods.offers import Fate
from codemods.rewrite import Rewriter, released
from discover.language import Occurrence
from discover.search import Finding
from discover.values import Symbol


def plain_fix(rewriter: Rewriter, use: Finding) -> Fix | None:
    """The fix for a use that a new name is enough for. None where it stays for the sake of another use."""
    found, offers = use.occurrence, rewriter.offers
    if use.reads is None:
        return _binder(rewriter, found, use.binds) if use.binds else rewriter.guess(found)
    if use.feeds and found.kind in ("import", "export"):
        return _link(rewriter, found, use.reads, use.feeds)
    if found.kind == "listing":
        return _listing(rewriter, found, use.reads)
    # `name = old` is a link too, whose two ends are separate tokens.
    fate = offers.fate(use.feeds) if use.feeds and use.feeds not in offers.homes else Fate.MOVE
    if fate is Fate.KEEP:
        return None
    copy = (rewriter.editor.repeat(found.code, found.entry),) if fate is Fate.BOTH and found.entry else ()
    return combined(rewriter.reader(use), Fix(copy))


def _binder(rewriter: Rewriter, found: Occurrence, place: Symbol) -> Fix | None:
    offers = rewriter.offers
    name = offers.name(place)
    if name is None or offers.fate(place) is Fate.KEEP:
        return None
    if found.kind == "alias" and any(link.occurrence.entry == found.entry for link in offers.links.get(place, ())):
        return Fix()  # its entry is rewritten as a whole
    fix = rewriter.token(found, name)
    if found.kind in ("import", "export") and found.entry:  # it imports something else, which keeps its name
        pieces = rewriter.editor.entry_text(found, place.name.encode(), place.name, name)
        fix = Fix((replace(found.code, found.entry, *pieces),)) if pieces else fix
    return fix._replace(introduced=((found.code.path, name),))


def _listing(rewriter: Rewriter, found: Occurrence, place: Symbol) -> Fix | None:
    offers, code, entry = rewriter.offers, found.code, found.entry
    assert entry is not None
    name, needed = offers.name(place), place in offers.needed
    if name is None:
        if needed or place in offers.frozen:
            return None
        raise Unreachable("the module will have no such name to export")
    if name != place.name and any(one.kind == "listing" for one in rewriter.resolver.occurrences(code, name)):
        return None if needed else Fix(drops=((code, entry),))
    return combined(rewriter.token(found, name), Fix((rewriter.editor.repeat(code, entry),) if needed else ()))


def _link(rewriter: Rewriter, found: Occurrence, reads: Symbol, place: Symbol) -> Fix | None:
    offers, code, entry = rewriter.offers, found.code, found.entry
    assert entry is not None
    fate, local, source = offers.fate(place), offers.name(place), offers.name(reads)
    if fate is Fate.KEEP:
        return None
    if fate is Fate.DROP:
        return Fix(drops=((code, entry),), released=released(found))
    if local is None:
        raise Unreachable("NEW is not a name that could be exported in its place")
    binding = ((code.path, local),)
    fix = Fix(released=binding if _may_go_unread(rewriter, place) else (), introduced=binding * (local != place.name))
    if source is None and is_bare(found):  # an export of a name of this file
        source, imported = rewriter.importer.reach(found, rewriter.importable())
        fix = combined(fix, imported)
    if (source, local) == (reads.name, place.name):
        return fix
    pieces = source and rewriter.editor.entry_text(found, Reference(source.encode(), offers.news), source, local)
    if pieces:
        write = layout.item_after if fate is Fate.BOTH else replace
        return combined(fix, Fix((write(code, entry, *pieces),)))
    what = Importable(reads.parent, source) if source and reads.in_repository else rewriter.importable()
    dropped = () if fate is Fate.BOTH else ((code, entry),)
    if what.module == rewriter.resolver.language.module_of(code) or not what.module.module:
        if local != what.name or found.kind == "export":
            raise Unreachable(f"{what.name} needs no import here, so it cannot be given the name {local}")
        return Fix(drops=dropped)
    rewriter.importer.check_import(code, what.module, entry)
    return combined(fix, Fix(wants=((code, Want(what, local, entry)),), drops=dropped, released=released(found)))


def _may_go_unread(rewriter: Rewriter, place: Symbol) -> bool:
    """Whether other rules for the same API may take all of this import's readers elsewhere."""
    offers = rewriter.offers
    if place not in offers.read or len(rewriter.move.variants) == 1:
        return False
    path = offers.links[place][0].occurrence.code.path
    return all(one.code.path == path for one in offers.readers.get(place, ()))
