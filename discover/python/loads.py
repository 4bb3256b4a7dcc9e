"""Where Python code loads a module or spells its full name: the uses of a whole module."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from discover.model.expressions import Text
from discover.model.occurrences import Occurrence, Role
from discover.python import folders, grammar, modules, scopes, search_path
from discover.python.bindings import local_declarations
from discover.python.dynamic import paths
from discover.python.embedded.annotations import is_annotation, quoted
from discover.python.embedded.doctests import doctest_in
from discover.python.expressions import expression, literal
from discover.python.folders import stem_of
from discover.python.grammar import parent_of
from discover.python.imports import imported_module, written_module
from discover.python.moves import Move
from discover.python.names import called_name, called_word
from discover.python.occurrences import occurrence
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import enclosing, field
from discover.syntax.parsed_file import Form, ParsedFile

_OF_TOOLS = ("importorskip", "register_assert_rewrite", "import_string", "PackageLoader")
_LOADERS = ("import_module", "__import__", "find_spec", "run_module", *_OF_TOOLS)
_DATA_LOADERS = regex(
    r"(?:\w+\.)*(?:\w*resources\.\w+|pkgutil\.get_data)|files|get_data|resource_\w+|(?:read|open)_(?:text|binary)"
)


class _Wanted(NamedTuple):
    dotted: str
    modules: list[Symbol]
    move: Move | None = None  # if the module has been moved, an import counts by what it loaded before


def module_uses(resolver: Resolver, typed: str) -> Iterator[Occurrence]:
    """Each occurrence spans the part of an import, path or string that names the module."""
    project = resolver.project
    dotted = modules.dotted_name(project, typed) if typed.endswith(".py") and typed in project.files else typed
    return _uses(resolver, _Wanted(dotted, modules.modules_named(project, typed)))


def moved_module_uses(resolver: Resolver, move: Move) -> Iterator[Occurrence]:
    uses = _uses(resolver, _Wanted(move.old_name, [], move))
    return (use for use in uses if not _is_package_own_name(resolver, move, use))


def _is_package_own_name(resolver: Resolver, move: Move, use: Occurrence) -> bool:
    """After `from .render import render` in its `__init__.py`, `from shop import render` takes the function.

    So does `shop.render`.
    """
    package = resolver.file(posixpath.join(posixpath.dirname(move.old), "__init__.py"))
    if package is None or use.file is package or not (is_taken_from_package(use) or use.role is Role.REFERENCE):
        return False
    binders = (by for _, _, by in scopes.module_level(package, posixpath.basename(move.old)))
    sources = (imported_module(package, by) if by.type == "import_from_statement" else None for by in binders)
    return any(source != package.module for source in sources)


def is_taken_from_package(use: Occurrence) -> bool:
    """`from app import auth`."""
    source = field(use.entry.parent, "module_name") if use.entry else None
    return source is not None and source != use.entry


def _uses(resolver: Resolver, wanted: _Wanted) -> Iterator[Occurrence]:
    last = wanted.dotted.rpartition(".")[2]
    for file in resolver.files_holding([last]):
        if file.form is not Form.SETTINGS:
            yield from filter(None, (_use(file, at, at + len(last.encode()), wanted) for at in file.offsets(last)))


def _use(file: ParsedFile, start: int, end: int, wanted: _Wanted) -> Occurrence | None:
    node = file.at(start, end)
    here = Occurrence(file, node, start, end, Role.IMPORT)
    if node.type != "identifier":
        string = enclosing(node, ("string",))
        return _in_string(here, string, wanted) if string else None
    if statement := enclosing(node, grammar.IMPORTS):
        return _in_import(here, statement, wanted)
    return _in_path(here, wanted.dotted) or _through_package(here, wanted)


def _in_import(here: Occurrence, statement: Node, wanted: _Wanted) -> Occurrence | None:
    file = here.file
    entry = grammar.child_holding(statement, here.node)
    if here.node == field(entry, "alias"):
        return None
    written = re.sub(r"[\s\\]", "", file.text[entry.start_byte : here.end].decode())
    is_name = statement.type == "import_from_statement" and entry != field(statement, "module_name")
    if wanted.move:
        source = written_module(file, statement) if is_name else ""
        specifier = f"{source}.{written}" if source.strip(".") else source + written
        return here._replace(start=entry.start_byte, entry=entry) if _is_broken(wanted.move, specifier, file) else None
    if is_name:
        loaded = _below(file, imported_module(file, statement), written)
    else:
        loaded = modules.resolve(file.project, written, file.path)
    # After `git mv` the module has no file, and is known only by its name.
    is_by_name = not loaded.is_readable and modules.name_of(file.project, loaded) == wanted.dotted
    return here._replace(start=entry.start_byte, entry=entry) if is_by_name or loaded in wanted.modules else None


def _is_broken(move: Move, specifier: str, file: ParsedFile) -> bool:
    """`from ..billing import tax` inside a package that keeps its name is still right."""
    if not move.is_old(move.meant(specifier, file.path)):
        return False
    project, now = file.project, modules.resolve(file.project, specifier, file.path)
    if not now.is_editable or stem_of(now.module) != move.new:
        return True
    # The resolver finds tools/helper.py for `import helper` if there is no other. Python may well not.
    root = modules.import_root(project, specifier, file.path)
    if root is None or folders.is_project_root(project, root) or search_path.added_root(project, now.module, file.path):
        return False
    return root != modules.import_root(move.earlier, specifier, move.origins.get(file.path, file.path))


def is_imported_path(file: ParsedFile, name: Node, dotted: str) -> bool:
    return _in_path(Occurrence(file, name, *name.byte_range, Role.IMPORT), dotted) is not None


def _below(file: ParsedFile, package: Symbol, name: str) -> Symbol:
    """What `from package import name` would load, if the name is a module's."""
    if not package.is_readable:
        return package.child(name)
    if submodule := modules.submodule(file.project, package.module, name):
        return submodule
    return modules.missing(f"{modules.name_of(file.project, package)}.{name}".lstrip("."))


def _in_path(here: Occurrence, dotted: str) -> Occurrence | None:
    """A module reached by its full path, as `import a.b` requires."""
    file, whole = here.file, grammar.path_ending_in(here.node)
    if file.spelling(whole) != dotted or grammar.is_field(whole, "keyword_argument", "name"):
        return None
    head = dotted.partition(".")[0]
    symbol = scopes.lookup(file, whole, head)
    # After a plain `import mock` the name stays bound, so its readers need no change.
    if all(written == head == dotted for written in _plain_imports(file.outermost, symbol)):
        return None
    return here._replace(role=Role.REFERENCE, start=whole.start_byte, whole=whole, reads=symbol)


def _through_package(here: Occurrence, wanted: _Wanted) -> Occurrence | None:
    """`moves.queue` after `from six import moves`, or `s.moves.queue` after `import six as s`."""
    file, whole = here.file, grammar.path_ending_in(here.node)
    head, _, rest = file.spelling(whole).partition(".")
    if wanted.move or not head.isidentifier() or not wanted.dotted.endswith(f".{rest}"):
        return None
    symbol = scopes.lookup(file, whole, head)
    if wanted.dotted.removesuffix(f".{rest}") not in _imported_as(file.outermost, symbol):
        return None
    return here._replace(role=Role.REFERENCE, start=whole.start_byte, whole=whole, reads=symbol)


def _imported_as(file: ParsedFile, symbol: Symbol) -> Iterator[str]:
    """The full name of what each import gives the symbol."""
    declarations = local_declarations(file, symbol) if symbol.is_local else scopes.module_level(file, symbol.name)
    for host, name, statement in declarations:
        if statement.type in ("import_statement", "import_from_statement"):
            entry = grammar.child_holding(statement, name)
            parts = (field(statement, "module_name"), field(entry, "name") or entry)
            yield ".".join(host.spelling(part) for part in parts if part)


def _plain_imports(file: ParsedFile, symbol: Symbol) -> list[str]:
    """The `a.b` of each `import a.b` that binds the symbol."""
    declarations = local_declarations(file, symbol) if symbol.is_local else scopes.module_level(file, symbol.name)
    entries = ((host, parent_of(name)) for host, name, by in declarations if by.type == "import_statement")
    return [host.spelling(entry) for host, entry in entries if entry.type == "dotted_name"]


def _in_string(here: Occurrence, string: Node, wanted: _Wanted) -> Occurrence | None:
    file = here.file
    code = quoted(file, string) if is_annotation(file, string) else doctest_in(file, string)
    if code and code.injection and (start := code.injection.offset_of(here.start)) is not None:
        return _use(code, start, start + here.end - here.start, wanted)
    opening = grammar.inside_quotes(string)[0]
    if _loads_relatively(file, string, wanted):
        return here._replace(role=Role.STRING, start=opening)
    if _is_listed_submodule(here, wanted):
        return here._replace(role=Role.LISTING)
    is_whole_name = file.text[opening : here.end] == wanted.dotted.encode() and file.text[here.end] in b".:\"'"
    return here._replace(role=Role.STRING, start=opening) if is_whole_name and is_loaded(file, string) else None


def is_loaded(file: ParsedFile, string: Node) -> bool:
    if grammar.is_field(string, "subscript", "subscript"):
        return file.spelling(field(string.parent, "value")) == "sys.modules"
    if (test := parent_of(string)).type == "comparison_operator":
        return file.spelling(test).endswith(" in sys.modules")
    call = enclosing(string, ("call",))
    if call is None:
        return False
    function, first = called_name(file, call), grammar.argument(file, call, 0, "name")
    if function.startswith("sys.modules."):
        return string == first
    if function.endswith("patch.dict") and grammar.is_field(string, "pair", "key"):
        return "sys.modules" in file.spelling(first)
    is_loader = function.rpartition(".")[2] in _LOADERS or _DATA_LOADERS.fullmatch(function) is not None
    is_name = string == first or function.endswith("register_assert_rewrite")
    return paths.is_patch_target(file, string) or (is_name and is_loader)


def _loads_relatively(file: ParsedFile, string: Node, wanted: _Wanted) -> bool:
    """`import_module(".auth", __package__)`, which works as well with a full name."""
    call = grammar.call_given(string)
    if call is None or called_word(file, call) != "import_module":
        return False
    package = expression(file, grammar.argument(file, call, 1, "package"))
    return isinstance(package, Text) and package.text + (literal(file, string) or "") == wanted.dotted


def _is_listed_submodule(here: Occurrence, wanted: _Wanted) -> bool:
    """`__all__ = ["auth"]` makes a star load the submodule, where nothing else binds that name."""
    file = here.file
    if f"{modules.dotted_name(file.project, file.path)}.{here.word}" != wanted.dotted:
        return False
    is_listed = occurrence(file, here.start, here.end).role is Role.LISTING
    return is_listed and not scopes.module_level(file, here.word)
