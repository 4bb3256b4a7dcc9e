"""What depends on where a Python module is, and so holds up its move."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from codemods.fix import PlaceBound, Relocation
from codemods.imports.cycles import loaded_by, loads_any, would_cycle
from codemods.python.builds import tied_to_build
from codemods.python.syntax import GRAMMAR
from codemods.setups import setups
from discover.graphs import reachable
from discover.python import folders, modules, moves
from discover.python.folders import stem_of
from discover.python.imports import imports_of, packages_above
from discover.python.loads import is_loaded
from discover.regexes import regex
from discover.resolve import import_graph
from discover.resolve.resolver import Resolver
from discover.resolve.targets import is_test
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import contains, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_FOUND_BY_NAME = ("conftest", "__main__", "setup", "manage")
_STEP_UP = regex(r"""\.parent\b|parents\[(\d)|(?:dirname|with_name|path\.split)\(|pardir|["'/]\.\.(?=["'/])""")
# These stand for the module's folder, as `Path(__file__).parent` does.
_OWN_PACKAGE = regex(rb"\b__package__\b|(?:(?<=get_data\()|(?<=files\())__name__|\b__name__(?=\.r(?:split|part))")
_COMPUTED_START = rb"""\s*f?["'](?:%s|\{__name__\}|\{__package__\})?\.(?:\{|%%|["'])"""
_FIXTURE = regex(rb"(?m)^@[\w.]*fixture\b[^@]*?^(?:async )?def (\w+)")
_FOR_EVERY_TEST = regex(rb"autouse(?![^@:]*?\(doctest_namespace\):)")
_SHARES = regex(rb"\b(?:global|nonlocal) ")
_LISTS_MODULES = regex(rb"(?<!def )\b(?:iter_modules|walk_packages)\((?!\):)")


def tied_to_place(resolver: Resolver, relocation: Relocation) -> Iterator[PlaceBound]:
    files = [file for path in relocation.files if path.endswith(".py") and (file := resolver.file(path))]
    for file in files:
        yield from _own_place(file, relocation)
        yield from _neighbours(file, relocation)
        yield from _lost_fixtures(file, relocation)
        yield from _lost_setup(resolver, file, relocation)
    if files:
        yield from _found_by_name(files, relocation)
        yield from tied_to_build(resolver, relocation)
        yield from _found_by_listing(resolver, relocation)
        yield from _new_cycles(resolver, files, relocation)
        yield from _cycles_with_old_package(resolver, files, relocation)
        yield from _in_new_package(resolver, relocation)
        yield from _behind_another_name(resolver, relocation)
        yield from _loaded_by_a_proxy(resolver, relocation)
        yield from _hides_a_library(files[0], relocation)
        yield from _by_way_of_its_place(resolver, relocation)


def _loaded_by_a_proxy(resolver: Resolver, relocation: Relocation) -> Iterator[PlaceBound]:
    """`auth = LazyModule("auth")`, in the package that it leaves."""
    folder, name = posixpath.split(stem_of(relocation.old))
    package = resolver.file(posixpath.join(folder, "__init__.py"))
    proxy = re.compile(rb"""(?m)^\s*(%(name)b) *= *[\w.]+\(\s*["']%(name)b["']""" % {b"name": re.escape(name.encode())})
    if package and (found := proxy.search(package.text)):
        yield PlaceBound(package.source, found.start(1), f"it may load the module {name} of this package, by its name")


def _own_place(file: ParsedFile, relocation: Relocation) -> Iterator[PlaceBound]:
    """`Path(__file__).parent / "rates.json"` holds as long as that folder moves too, or is the same one."""
    places = [(at, "__file__", _steps_up(file, at)) for at in file.offsets("__file__")]
    places += ((match.start(), match[0].decode(), 1) for match in _OWN_PACKAGE.finditer(file.text))
    for at, word, steps in places:
        was, now = _above(file.path, steps), _above(relocation.files[file.path], steps)
        if file.at(at, at + 1).type == "identifier" and relocation.moved(was) != now:
            yield PlaceBound(file.source, at, f"`{word}` would lead to {now or '.'}/, and not to {was or '.'}/")


def _above(path: str, steps: int) -> str:
    """It may lie outside the repository."""
    folder = posixpath.normpath(path + "/.." * steps)
    return "" if folder == "." else folder


def _steps_up(file: ParsedFile, at: int, seen: frozenset[str] = frozenset()) -> int:
    """How far the statement goes up from a path, with the furthest that is done to the variable that it sets."""
    statement = GRAMMAR.statement_of(file.at(at, at + 1))
    text = file.spelling(statement)
    if body := field(statement, "body") or field(statement, "consequence"):
        text = file.text[statement.start_byte : body.start_byte].decode(errors="replace")
    steps = sum(int(step[1] or 0) + 1 for step in _STEP_UP.finditer(text))
    owner, _, name = file.spelling(field(next(iter(items(statement)), None), "left")).rpartition(".")
    if not name.isidentifier() or name in seen:
        return steps
    scope = enclosing(statement, ("function_definition",)) or file.root
    is_shared = bool(owner) or _SHARES.search(file.bytes_of(scope)) is not None

    def may_be_later(read: int) -> bool:
        node = file.at(read, read + 1)
        is_deferred = (enclosing(node, ("function_definition",)) or file.root) != scope
        return is_shared or (contains(scope, node) and (statement.end_byte <= read or is_deferred))

    later = (read for read in file.offsets(name) if may_be_later(read) and read not in range(*statement.byte_range))
    return steps + max((_steps_up(file, read, seen | {name}) for read in later), default=0)


def _neighbours(file: ParsedFile, relocation: Relocation) -> Iterator[PlaceBound]:
    """A script finds `import helper` in its own folder."""
    folder = posixpath.dirname(file.path)
    if relocation.moved(folder) == posixpath.dirname(relocation.files[file.path]):
        return
    if not folders.is_project_root(file.project, folder) or b"__main__" in file.text:
        for load in imports_of(file):
            if load.specifier and modules.import_root(file.project, load.specifier, file.path) == folder:
                yield PlaceBound(file.source, load.span[0], f"{load.specifier} would no longer be beside it")


def _lost_fixtures(file: ParsedFile, relocation: Relocation) -> Iterator[PlaceBound]:
    """A conftest.py serves the tests below its folder."""
    destination = relocation.files[file.path]
    for folder in folders.upwards(posixpath.dirname(file.path)) if b"def test" in file.text else ():
        conftest = file.project.source(posixpath.join(folder, "conftest.py"))
        if conftest is None or folders.is_below(destination, relocation.moved(folder)):
            continue
        is_served = _FOR_EVERY_TEST.search(conftest.text) or (b"autouse" in conftest.text and b">>>" in file.text)
        if is_served or any(file.offsets(name.decode()) for name in _FIXTURE.findall(conftest.text)):
            yield PlaceBound(file.source, 0, f"it would lose the fixtures of {conftest.path}")


def _lost_setup(resolver: Resolver, file: ParsedFile, relocation: Relocation) -> Iterator[PlaceBound]:
    """The `__init__.py` of a package that it leaves no longer runs ahead of it."""
    project, text = resolver.project, file.text.decode(errors="replace")
    staying = packages_above(project, Symbol(relocation.new))
    loaded = (module for module in reachable([file.module], partial(loaded_by, resolver)) if module != file.module)
    left = [package for package in packages_above(project, Symbol(relocation.old)) if package not in staying]
    left = [package for package in left if package.module not in relocation.files]
    if left:
        running = {package for module in loaded for package in (module, *packages_above(project, module))}
        for init in filter(None, (resolver.file(package.module) for package in left if package not in running)):
            for statement, what in setups(resolver, init, text):
                yield PlaceBound(init.source, statement.start_byte, f"it sets up {what} for {file.path}, which leaves")


def _hides_a_library(file: ParsedFile, relocation: Relocation) -> Iterator[PlaceBound]:
    if name := moves.library_hidden_by(file.project, relocation.files[file.path]):
        yield PlaceBound(file.source, 0, f"its new place would take the name of the library {name}")


def _in_new_package(resolver: Resolver, relocation: Relocation) -> Iterator[PlaceBound]:
    """Importing a module sets the package's attribute of that name, and a listing of the package finds it."""
    folder, name = posixpath.split(stem_of(relocation.new))
    init = resolver.file(posixpath.join(folder, "__init__.py"))
    for binding in resolver.bindings(init.module.child(name)) if init else ():
        if binding.kind is not Kind.IMPORT:
            yield PlaceBound(binding.file.source, binding.node.start_byte, f"the module would replace this {name}")
    for file in resolver.files_holding(["pkgutil"], code_only=True) if relocation.changes_parent and folder else ():
        lists_it = file is init or f"{posixpath.basename(folder)}.__path__".encode() in file.text
        if lists_it and (listing := _LISTS_MODULES.search(file.text)):
            yield PlaceBound(file.source, listing.start(), f"it lists the modules of {folder}/, and would find {name}")


def _behind_another_name(resolver: Resolver, relocation: Relocation) -> Iterator[PlaceBound]:
    """`app.api.auth` leads nowhere if the package's `api` is a function."""
    for path in folders.upwards(posixpath.dirname(relocation.new)):
        folder, name = posixpath.split(path)
        init = resolver.file(posixpath.join(folder, "__init__.py"))
        if init and not folders.is_below(relocation.old, path) and resolver.chain(init.module.child(name))[-1].path:
            for binding in resolver.bindings(init.module.child(name)):
                yield PlaceBound(binding.file.source, binding.node.start_byte, f"this {name} hides the way to {path}/")


def _by_way_of_its_place(resolver: Resolver, relocation: Relocation) -> Iterator[PlaceBound]:
    """Other code finds its folder by `db.__file__`, or takes it from the package that `__import__` gives."""
    name = posixpath.basename(stem_of(relocation.old))
    word = re.escape(name.encode())
    beside = re.compile(rb"dirname\((?:\w+\()?[\w.]*\b%b\.__file__|\b%b\.__file__\)[.\w()]*\.parent" % (word, word))
    taken = re.compile(rb"__import__\([^()]*\)[.\w]*\.%b\b" % word)
    is_folder_lost = relocation.changes_parent and not relocation.is_folder
    for file in resolver.files_holding([f"{name}.__file__", "__import__"], code_only=True):
        for found in beside.finditer(file.text) if is_folder_lost else ():
            yield PlaceBound(file.source, found.start(), f"it would lead to the folder of {relocation.new}")
        for found in taken.finditer(file.text):
            yield PlaceBound(file.source, found.start(), f"it takes {name} from the package that it has left")


def _found_by_name(files: list[ParsedFile], relocation: Relocation) -> Iterator[PlaceBound]:
    name, new_name = (posixpath.basename(stem_of(path)) for path in (relocation.old, relocation.new))
    if name in _FOUND_BY_NAME and not relocation.is_folder:
        yield PlaceBound(files[0].source, 0, "a tool finds this file by its name and its place")
    if relocation.new.endswith("/__init__.py") and (at := files[0].text.find(b"__main__")) >= 0:
        yield PlaceBound(files[0].source, at, "`python -m` runs a package only by its __main__.py")
    for file in files if name != new_name else ():
        if (at := file.text.find(b"migrations.Migration")) >= 0:
            yield PlaceBound(file.source, at, "Django names an app's tables after its package")
            return


def _found_by_listing(resolver: Resolver, relocation: Relocation) -> Iterator[PlaceBound]:
    """`import_module(f"shop.plugins.{name}")` may pick any module of that package."""
    parent = posixpath.dirname(relocation.old)
    if not parent:
        return
    package = modules.dotted_name(resolver.project, f"{parent}/__init__.py")
    start = re.compile(_COMPUTED_START % re.escape(package.encode()))
    in_table = re.compile(rb"""(["'])\.%s\1""" % re.escape(posixpath.basename(stem_of(relocation.old)).encode()))
    for file in resolver.files_holding(["import_module", "__import__", "pkgutil"], code_only=True):
        is_inside = posixpath.dirname(file.path) == parent
        computed = (start.match(file.text, load.span[1]) for load in imports_of(file) if load.module is None)
        places = [match.start() for match in computed if match and (is_inside or package.encode() in match[0])]
        if is_inside and any(load.module is None for load in imports_of(file)):
            places += (
                entry.start() for entry in in_table.finditer(file.text) if not is_loaded(file, file.at(*entry.span()))
            )
        lists_it = is_inside or f"{posixpath.basename(parent)}.__path__".encode() in file.text
        is_listing = b"pkgutil" in file.text and _LISTS_MODULES.search(file.text)
        if lists_it and is_listing and not _is_listed_as_before(resolver, relocation):
            places += (listing.start() for listing in _LISTS_MODULES.finditer(file.text))
        for at in places:
            yield PlaceBound(file.source, at, f"it loads modules of {package} by a name that is computed")


def _is_listed_as_before(resolver: Resolver, relocation: Relocation) -> bool:
    """It stays in its package, the program imports it as any module, and nothing picks it from a list by its name."""
    name = posixpath.basename(stem_of(relocation.old))
    word = re.compile(rb"""["']%s["']|[=:-] %s\s*$""" % ((re.escape(name.encode()),) * 2), re.MULTILINE)
    if relocation.changes_parent or any(word.search(source.text) for source in resolver.snapshot.holding([name])):
        return False
    if name.startswith("_") != posixpath.basename(relocation.new).startswith("_"):
        return False  # listings tend to skip the private ones
    importers = import_graph.importers(resolver, [Symbol(path) for path in relocation.files])
    return any(not is_test(file.path) and file.path not in relocation.files for file in importers)


def _new_cycles(resolver: Resolver, files: list[ParsedFile], relocation: Relocation) -> Iterator[PlaceBound]:
    """An import of the moved module is going to run the `__init__.py` of its new package first."""
    project, moved = resolver.project, {file.module for file in files}
    above = packages_above(project, Symbol(relocation.new))
    packages = [package for package in above if package not in packages_above(project, Symbol(relocation.old))]
    for file in import_graph.importers(resolver, moved) if packages else ():
        load = next((load for load in imports_of(file) if load.at_load and load.module in moved), None)
        if load is None or file.module in moved:
            continue
        for package in (package for package in packages if not folders.is_below(file.path, stem_of(package.module))):
            if would_cycle(resolver, file.module, package):
                yield PlaceBound(file.source, load.span[0], f"it would make an import cycle with {package.module}")


def _cycles_with_old_package(
    resolver: Resolver, files: list[ParsedFile], relocation: Relocation
) -> Iterator[PlaceBound]:
    """Its package no longer runs ahead of it, but in the middle of its import of a former sibling."""
    project, moved = resolver.project, {file.module for file in files}
    above = packages_above(project, Symbol(relocation.new))
    left = (own for own in packages_above(project, Symbol(relocation.old)) if own not in above and own not in moved)
    for package in (own for own in left if not any(loads_any(resolver, outer, {own}) for outer in above)):
        loaded = (resolver.file(own.module) for own in reachable([package], partial(loaded_by, resolver)))
        takers = [own for own in loaded if own and own.module not in moved]
        for file in (file for file in files if any(_takes_at_load(taker, file.module) for taker in takers)):
            others = (load for load in imports_of(file) if load.at_load and load.module not in moved)
            for load in islice((load for load in others if _runs(resolver, load.module, package, moved)), 1):
                yield PlaceBound(file.source, load.span[0], f"it would make an import cycle with {package.module}")


def _takes_at_load(file: ParsedFile, module: Symbol) -> bool:
    name = re.escape(posixpath.basename(stem_of(module.module)).encode())
    is_read = re.search(rb"(?m)^(?!from |import )[\w@].*\b%b\.\w" % name, file.text) is not None
    loads = (load for load in imports_of(file) if load.at_load and load.module == module)
    return any(load.names or load.is_star or is_read for load in loads)


def _runs(resolver: Resolver, module: Symbol | None, package: Symbol, moved: set[Symbol]) -> bool:
    """Whether an import of the module runs the package's `__init__.py`, once the moved ones have left."""
    loaded = reachable([module], partial(loaded_by, resolver)) if module and module.is_editable else ()
    return any(package in (own, *packages_above(resolver.project, own)) for own in loaded if own not in moved)
