"""Moving a Python file's imports of one module to another."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from codemods.edits.edit import replace, splice
from codemods.fix import Fix, Importable, ImportRequest, Unfixable, combined, editing
from codemods.imports.names import names_another
from codemods.python.entries import entries_of
from codemods.python.module_names import readers_to_follow
from codemods.python.specifiers import dotted, is_plain_import, spelled
from discover.graphs import unique
from discover.model.findings import StalePath
from discover.model.occurrences import Occurrence, Role
from discover.python import folders, grammar, lazy, loads, modules, moved, moves, scopes
from discover.python.imports import imported_module
from discover.python.stale_paths import stale_paths_after
from discover.regexes import regex
from discover.resolve.libraries import surely_lacks
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import contains, descendants, enclosing, field
from discover.syntax.parsed_file import ParsedFile

_NEXT_NAME = regex(rb"\.(\w+)")


def module_uses(resolver: Resolver, old: str, new: str | None) -> Iterator[Occurrence]:
    move = moves.move_for(resolver.project, old, new) if new else None
    is_inside = new is not None and new.startswith((f"{old}.", f"{old.removesuffix('.py')}/"))
    if move is None and is_inside and old.endswith(".py"):
        return iter(())  # the file is gone, and its name means the package that it went into
    uses = moved.broken_uses(resolver, move) if move else loads.module_uses(resolver, old)
    is_settled = is_inside and not resolver.project.moves
    package = move.old_name if move else old
    return (use for use in uses if not (is_settled and _takes_only_submodules(resolver, use, package)))


def _takes_only_submodules(resolver: Resolver, use: Occurrence, package: str) -> bool:
    """Those stay where they are, if the package's own names go to one of them."""
    names = _taken(resolver, use)
    return bool(names) and all(moves.stems_named(resolver.project, f"{package}.{name}") for name in names)


def stale_paths(resolver: Resolver, old: str, new: str) -> Sequence[StalePath]:
    move = moves.move_for(resolver.project, old, new)
    return list(stale_paths_after(resolver, move)) if move else []


def repoint_module(resolver: Resolver, uses: Sequence[Occurrence], old: str, new: str) -> Fix:
    move = moves.move_for(resolver.project, old, new)
    if move:
        old, new = move.old_name, modules.dotted_name(resolver.project, f"{move.new}.py")
    module = folders.module_at(resolver.project, move.new) if move else None
    module = module or next(iter(modules.modules_named(resolver.project, new)), None)
    if module is None:
        raise Unfixable(f"{new} is not a Python module's name")
    name = dotted(resolver.project, module) if new.endswith(".py") else new
    if not resolver.project.moves:  # or else NEW is the very file that OLD was
        _require_names(resolver, [use for use in uses if not move or _name_for(use) == name], module, name)
    if module.is_outside and old.startswith(f"{name}."):
        _require_passed_on(resolver, uses, module, name)
    has_paths = any(use.role is Role.REFERENCE for use in uses)  # a.b.f(), after `import a.b`
    if has_paths:
        _require_heads_free(resolver, uses, old.partition(".")[0], name.partition(".")[0])
    if move:
        _require_package_unneeded(uses, old, name)
    followed = {use: _followed(resolver, use, move, module, name) for use in uses if move and not has_paths}
    fix = combined(
        followed.get(use) or _repointed(use, module, _name_for(use) if move else name, has_paths) for use in uses
    )
    is_imported_by_path = any(is_plain_import(use.entry) and not field(use.entry, "alias") for use in uses)
    submodules = [] if move else _submodules_read(resolver, uses, module, name)
    if has_paths and not is_imported_by_path and not submodules:  # OLD came along with its package, and NEW may not
        fix += Fix(requests=((uses[0].file.outermost, ImportRequest(Importable(module, None), name)),))
    # The repository's own package may be imported for what it does as it loads.
    is_own = move or any(own.is_editable for own in modules.modules_named(resolver.project, old))
    paths = tuple((use.file.path, use.file.spelling(use.whole)) for use in uses if use.whole and not is_own)
    return _loading(fix, uses[0].file.outermost, submodules) + Fix(released=paths)


def _submodules_read(resolver: Resolver, uses: Sequence[Occurrence], module: Symbol, new: str) -> list[ImportRequest]:
    """`import urllib` does not load `urllib.parse`, though the old package may have come with all its parts."""
    naming = [use for use in uses if use.entry and _NEXT_NAME.match(use.file.text, use.end)]
    loaded = {name for use in naming if is_plain_import(use.entry) for name in _taken(resolver, use)}
    holding = (use for use in uses if use.role is not Role.STRING and use not in naming and not _is_source(use))
    names = unique(name for use in holding for name in _taken(resolver, use) if name not in loaded)
    submodules = (name for name in names if module.is_outside and _is_module(resolver, module.child(name)))
    return [ImportRequest(Importable(module.child(name), None), f"{new}.{name}") for name in submodules]


def _is_source(use: Occurrence) -> bool:
    return use.entry is not None and grammar.is_field(use.entry, "import_from_statement", "module_name")


def _is_module(resolver: Resolver, outside: Symbol) -> bool:
    if outside.module in sys.stdlib_module_names:  # which is known without an environment
        path = os.path.join(os.path.dirname(os.__file__), outside.module, *outside.path)
        return os.path.isfile(f"{path}.py") or os.path.isdir(path)
    return any(not source.path for source in resolver.aliased(outside))


def _loading(fix: Fix, file: ParsedFile, submodules: list[ImportRequest]) -> Fix:
    """`import urllib.parse` takes the place of `import urllib`."""
    heads = {request.local.partition(".")[0] for request in submodules}
    bare = [own for _, own in fix.requests if own.local in heads and own.what.module.module == own.local]
    others = tuple(pair for pair in fix.requests if pair[1] not in bare)
    likes = [request.like for request in bare] or [None]
    added = tuple((file, request._replace(like=like)) for like in likes for request in submodules)
    return fix._replace(requests=others + added)


def _followed(resolver: Resolver, use: Occurrence, move: moves.Move, module: Symbol, name: str) -> Fix | None:
    file, entry, last = use.file, use.entry, name.rpartition(".")[2]
    is_listed = entry is not None and entry in entries_of(grammar.parent_of(entry))
    readers = readers_to_follow(resolver, use, move, last) if is_listed and _name_for(use) == name else None
    if entry is None or readers is None or (is_plain_import(entry) and last != name):
        return None
    renamed = editing(*(splice(reader.file, reader.start, reader.end, last) for reader in readers))
    if is_plain_import(entry):
        return _spelled_as(use, name) + renamed
    request = ImportRequest(Importable(module, None), last, entry)
    return Fix(requests=((file, request),), drops=((file, entry),)) + renamed


def _repointed(use: Occurrence, module: Symbol, name: str, has_paths: bool) -> Fix:
    file, entry = use.file, use.entry
    if use.role is Role.LISTING:
        raise Unfixable("`__all__` offers the module under its old name, and nothing imports it here")
    if not name:
        raise Unfixable("the module's new place cannot be reached in the same way from here")
    if entry is None:  # a path or a string
        return _spelled_as(use, name)
    if is_plain_import(entry):
        return _plain_import(use, entry, name, has_paths)
    if entry.type == "relative_import":
        return _spelled_as(use, _relative(use, entry, module, name))
    if grammar.is_field(entry, "import_from_statement", "module_name"):
        return _spelled_as(use, name)
    # `from app import auth` becomes `from app import security as auth`.
    request = ImportRequest(Importable(module, None), file.spelling(field(entry, "alias") or entry), entry)
    return Fix(requests=((file, request),), drops=((file, entry),))


def _name_for(use: Occurrence) -> str:
    """After a move, each use reads the name that it is to have."""
    return use.reads.module if isinstance(use.reads, Symbol) else ""


def _relative(use: Occurrence, entry: Node, module: Symbol, name: str) -> str:
    """A moved file's own import means some other module, and that may be one that git ignores."""
    if not isinstance(use.reads, Symbol):
        return spelled(use.file, module, entry)
    meant = modules.resolve(use.file.project, name, use.file.path)
    return spelled(use.file, meant, entry) if meant.is_editable else name


def _spelled_as(use: Occurrence, name: str) -> Fix:
    return editing(splice(use.file, use.start, use.end, name))


def _plain_import(use: Occurrence, entry: Node, new: str, has_paths: bool) -> Fix:
    file, statement = use.file, grammar.parent_of(entry)
    written, alias = file.spelling(field(entry, "name") or entry), file.spelling(field(entry, "alias"))
    if alias == new and written == use.word:  # `import simplejson as json` becomes `import json`
        return editing(replace(file, entry, new))
    if alias or has_paths or "." in written:
        return _spelled_as(use, new)
    # The file goes on calling the module by its old name, so that name stays bound.
    package, _, last = new.rpartition(".")
    if last == written and len(entries_of(statement)) == 1:
        return editing(replace(file, statement, f"from {package} import {last}"))
    return editing(replace(file, entry, f"{new} as {written}"))


def _require_names(resolver: Resolver, uses: Sequence[Occurrence], module: Symbol, new: str) -> None:
    """The backport `mock` has a submodule `mock.mock`, and `unittest.mock` has none."""
    for name in (name for use in uses for name in _taken(resolver, use)):
        if _lacks(resolver, module, name) if module.is_readable else surely_lacks(resolver, module.child(name)):
            raise Unfixable(f"{new} has no {name}")


def _require_passed_on(resolver: Resolver, uses: Sequence[Occurrence], package: Symbol, new: str) -> None:
    """A package has only some names of its submodules, so each has to be seen there."""
    for use in uses:
        needs_module = use.entry is not None and _NEXT_NAME.match(use.file.text, use.end) is not None
        for name in _taken(resolver, use):
            symbol = package.child(name)
            if not (_is_module(resolver, symbol) if needs_module else resolver.aliased(symbol)):
                raise Unfixable(f"no installed {new} shows {name}")


def _lacks(resolver: Resolver, module: Symbol, name: str) -> bool:
    file, symbol = resolver.file(module.module), module.child(name)
    if file is None or lazy.is_lazy(file) or name.startswith("__") or b"globals()" in file.text:
        return False
    return not resolver.exists(symbol) and all(source.path for source in resolver.aliased(symbol))


def _taken(resolver: Resolver, use: Occurrence) -> list[str]:
    """The names that the file takes from the module through this use."""
    file, entry = use.file, use.entry
    if following := _NEXT_NAME.match(file.text, use.end):
        return [following[1].decode()]
    if entry is None:
        return []
    if _is_source(use):
        statement = grammar.parent_of(entry)
        if statement in scopes.star_imports(file):
            return _taken_by_star(resolver, file, imported_module(file, statement))
        return [file.spelling(field(other, "name") or other) for other in entries_of(statement)]
    local = field(entry, "alias") or use.node
    symbol = resolver.occurrence_at(file, local).binds
    readers = (read for read in resolver.occurrences(file, file.spelling(local)) if symbol and read.variable == symbol)
    return [name[1].decode() for read in readers if (name := _NEXT_NAME.match(read.file.text, read.end))]


def _taken_by_star(resolver: Resolver, file: ParsedFile, module: Symbol) -> list[str]:
    words = sorted({file.spelling(node) for node in descendants(file.root) if node.type == "identifier"})
    symbols = map(file.module.child, words if module.is_readable else ())
    starred = (symbol for symbol in symbols if module.child(symbol.name) in resolver.aliased(symbol))
    return [own.name for own in starred if any(read.variable == own for read in resolver.occurrences(file, own.name))]


def _require_heads_free(resolver: Resolver, uses: Sequence[Occurrence], old_head: str, new_head: str) -> None:
    """`import a.b` binds `a`, so moving it must neither unbind that name nor take another."""
    if old_head == new_head:
        return
    file = uses[0].file.outermost
    moved = {use.span[0] for use in uses}
    staying = [occurrence for occurrence in resolver.occurrences(file, old_head) if occurrence.span[0] not in moved]
    if any(occurrence.variable for occurrence in staying) and not any(occurrence.binds for occurrence in staying):
        raise Unfixable(f"other code here relies on this import for the name `{old_head}`")
    # Another `import new_head.x` binds the same package, which is no clash.
    binders = [occurrence for occurrence in resolver.occurrences(file, new_head) if occurrence.binds]
    others = [own for own in binders if not any(contains(use.entry, own.node) for use in uses)]
    # Another scope's own name is in the way only of the paths in that scope.
    is_hidden = any(resolver.visible(use, new_head).is_nested for use in uses if use.role is Role.REFERENCE)
    is_bound = any(own.role is not Role.MODULE and own.binds and not own.binds.is_nested for own in others)
    if is_hidden or is_bound or (not binders and names_another(resolver, file, new_head)):
        raise Unfixable(f"the name `{new_head}` is taken in this file")


def _require_package_unneeded(uses: Sequence[Occurrence], old: str, new: str) -> None:
    """`import shop.finance.billing` also loads `shop.finance`, and `import shop.billing` does not."""
    file, package = uses[0].file, old.rpartition(".")[0]
    if "." not in package or new.startswith(f"{package}.") or not any(is_plain_import(use.entry) for use in uses):
        return
    moved = {use.start for use in uses}
    others = (file.at(at, at + 1) for at in file.offsets(package) if at not in moved)
    is_import = [enclosing(node, grammar.IMPORTS) is not None for node in others if node.type == "identifier"]
    if is_import and not any(is_import):
        raise Unfixable(f"other code here relies on this import to load {package}")
