"""Getting at a symbol from one spot in a file: by a name that is there, or by a new import."""

from __future__ import annotations

from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from codemods.editor import Editor, Importable, Want
from codemods.edits import Edit
from discover.code import Code
from discover.language import Binding, Occurrence
from discover.resolver import Resolver
from discover.values import DEFAULT, GLOBALS, PRIVATE, PUBLIC, Symbol

if TYPE_CHECKING:
    from tree_sitter import Node


class Fix(NamedTuple):
    """Edits and import changes that stand or fall together."""

    edits: tuple[Edit, ...] = ()
    wants: tuple[tuple[Code, Want], ...] = ()
    drops: tuple[tuple[Code, Node], ...] = ()
    released: tuple[tuple[str, str], ...] = ()  # (path, dotted name) that lost a reader, so may lose its import
    introduced: tuple[tuple[str, str], ...] = ()  # (path, name) that an edit binds


def combined(*fixes: Fix) -> Fix:
    return Fix(*(tuple(item for fix in fixes for item in fix[field]) for field in range(len(Fix._fields))))  # type: ignore[arg-type]


class Unreachable(Exception):
    """The message says why the symbol cannot be named at that spot."""


def is_bare(found: Occurrence) -> bool:
    """Whether the token is looked up in the scopes around it."""
    if not isinstance(found.reads, Symbol) or found.kind in ("listing", "import"):
        return False
    return found.kind != "export" or found.reads.scope != PUBLIC  # not `export { default } from`


def is_nested(place: Symbol) -> bool:
    """Whether the place is inside a function or a class, where it hides a module-level name."""
    return place.is_local or len(place.path) > 1


def names_another(resolver: Resolver, code: Code, name: str, beside: Symbol | None = None) -> bool:
    """Whether binding the name at the top of the code, or next to a place, would collide with something."""
    for host in dict.fromkeys((code, code.outermost)):
        for found in resolver.occurrences(host, name):
            place = found.binds or (found.reads if is_bare(found) and isinstance(found.reads, Symbol) else None)
            if place is None or len(place.path) != 1:
                continue
            if beside is not None and place.scope != beside.scope and {place.scope, beside.scope} == {PUBLIC, PRIVATE}:
                continue  # exports and module-level names are two namespaces
            is_export_list = (
                beside is not None
                and beside.scope == PUBLIC
                and not place.in_repository
                and resolver.language.HAS_PRIVATE
            )
            if not is_export_list and (not place.is_local or (beside is not None and place.scope == beside.scope)):
                return True
    return False


def fresh_name(code: Code, name: str) -> str:
    candidates = (f"{name}_{number}" if number > 1 else f"{name}_" for number in count(1))
    return next(candidate for candidate in candidates if not code.outermost.offsets(candidate))


def unused_name(resolver: Resolver, code: Code, name: str) -> str:
    is_bound = any(found.binds or is_bare(found) for found in resolver.occurrences(code, name))
    return fresh_name(code, name) if is_bound else name


class Importer:
    def __init__(self, resolver: Resolver, editor: Editor) -> None:
        self.resolver, self.editor = resolver, editor

    def origin(self, found: Occurrence) -> Binding | None:
        """The import that the use's first name comes from: NEW's import belongs beside it."""
        head = found.receiver or found.whole or found.node
        while head.child_count and head.named_child_count:
            head = head.named_children[0]
        name = found.code.spelling(head)
        if not self.resolver.language.is_identifier(name):
            return None
        bindings = self.resolver.bindings(self.resolver.language.lookup(found.code, head, name))
        return next(
            (one for one in bindings if one.code.path == found.code.path and self.editor.import_entry(one)), None
        )

    def reach(
        self, found: Occurrence, what: Importable, local: str | None = None, beside_use: bool = True
    ) -> tuple[str, Fix]:
        """How to spell the importable at the use, and what has to be added for that."""
        resolver, code = self.resolver, found.code
        origin = self.origin(found) if beside_use else None
        like = self.editor.import_entry(origin) if origin else None
        host = origin.code if origin else code.outermost
        symbol = what.module.child(what.name) if what.name else what.module
        if local is None:
            local = what.name or self.editor.module_local(resolver, host, what.module, like)
        if existing := self._existing(found, symbol, local, what):
            return existing, Fix()
        if what.module == GLOBALS:
            raise Unreachable(f"the name {local} is taken here")
        if what.name and what.module == self.resolver.language.module_of(code):
            return self.second_name(found, resolver.language.lookup(code, code.root, what.name), what.name)
        self.check_import(host, what.module, like)
        head = local.partition(".")[0]
        seen = resolver.language.lookup(code, found.node, head)
        if (
            head != local
            and seen.in_repository
            and not seen.is_local
            and all(map(self.editor.import_entry, resolver.bindings(seen)))
        ):
            is_free = any(isinstance(one, Symbol) and not one.path for one in resolver.values(seen))
        else:
            is_free = not (is_nested(seen) or names_another(resolver, host, head))
        local = local if is_free else fresh_name(code, local.rpartition(".")[2])
        return local, Fix(wants=((host, Want(what, local, like)),))

    def check_import(self, code: Code, module: Symbol, like: Node | None) -> None:
        if problem := self.editor.import_problem(self.resolver, code, module, like):
            raise Unreachable(f"{self.resolver.describe(module).rstrip(':')} cannot be imported here: {problem}")

    def second_name(self, found: Occurrence, place: Symbol, name: str) -> tuple[str, Fix]:
        """Reach a definition in the same file, whose name is hidden at the use."""
        bindings = [one for one in self.resolver.bindings(place) if one.code.path == found.code.path]
        if not bindings or (found.code is bindings[-1].code and not self.editor.serves(bindings[-1], found.node)):
            raise Unreachable(f"{name} is defined further down, so it does not exist yet when this runs")
        alias = fresh_name(found.code, name)
        return alias, Fix(edits=(self.editor.second_name(bindings[-1], name, alias),))

    def _existing(self, found: Occurrence, symbol: Symbol, local: str, what: Importable) -> str | None:
        resolver, code = self.resolver, found.code
        if what.module == GLOBALS:
            seen = resolver.language.lookup(code, found.node, local)
            return local if symbol in resolver.chain(seen) or seen in resolver.chain(symbol) else None
        word = local.rpartition(".")[2]
        aliases = [
            one.feeds.name for one in resolver.occurrences(code.outermost, word) if one.kind == "import" and one.feeds
        ]
        wanted = {[*resolver.chain(symbol)][-1], symbol}
        for name in dict.fromkeys([word, *aliases]):
            place = resolver.language.lookup(code, found.node, name)
            bindings = [one for one in resolver.bindings(place) if one.code is code]
            if (
                name != DEFAULT
                and resolver.reaches(place, wanted)
                and all(self.editor.serves(one, found.node) for one in bindings[:1])
            ):
                return name
        return None
