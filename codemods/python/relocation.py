"""Which files a move of a Python module takes along, and what depends on where they are."""

from __future__ import annotations

import keyword
import posixpath
import re
from collections.abc import Iterator

from codemods.fix import PlaceBound, Relocation
from codemods.imports.cycles import would_cycle
from codemods.python.syntax import GRAMMAR
from discover.errors import Refusal
from discover.python import folders, modules, moves
from discover.python.folders import stem_of
from discover.python.imports import imports_of, packages_above
from discover.python.loads import is_loaded
from discover.regexes import regex
from discover.resolve import import_graph
from discover.resolve.resolver import Resolver
from discover.resolve.targets import is_test
from discover.symbols import Symbol
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.project import Project

_FOUND_BY_NAME = ("conftest", "__main__", "setup", "manage")
_STEP_UP = regex(r"""\.parent\b|parents\[(\d)|(?:dirname|with_name|path\.split)\(|pardir|["'/]\.\.(?=["'/])""")
# These stand for the module's folder, as `Path(__file__).parent` does.
_OWN_PACKAGE = regex(rb"\b__package__\b|(?:(?<=get_data\()|(?<=files\())__name__|\b__name__(?=\.r(?:split|part))")
_COMPUTED_START = rb"""\s*f?["'](?:%s|\{__name__\}|\{__package__\})?\.(?:\{|%%|["'])"""
_GUESSING_BACKEND = regex(rb"build-backend.*(?:flit|hatchling|poetry|uv_build)")
_NAMES_PACKAGES = regex(rb"(?m)^(?:packages|only-include|module-name) *=")
_BUILD_FILES = ("setup.py", "setup.cfg", "pyproject.toml")
_SELECTS_PACKAGES = regex(rb"\b(?:packages|py.modules) *=")
_FIXTURE = regex(rb"(?m)^@[\w.]*fixture\b[^@]*?^(?:async )?def (\w+)")
_LISTS_MODULES = regex(rb"\b(?:iter_modules|walk_packages)\(")


def relocation(resolver: Resolver, old: str, new: str) -> Relocation | None:
    project = resolver.project
    stems = moves.stems_named(project, old)
    if not stems or not _is_free(resolver, old, new) or not _is_python(project, stems[0], old):
        return None
    if len(stems) > 1:
        raise Refusal(f"{old} may be {' or '.join(stems)}. Name it and NEW by their paths.")
    before, after = stems[0], moves.stem_like(project, new, old, stems[0])
    files = {path: after + path[len(before) :] for path in moves.files_at(project, before)}
    if not files:
        return None
    if after == before or after.startswith(f"{before}/"):
        raise Refusal(f"{old} cannot move into itself. Move it to a third name first.")
    ending = next((ending for ending in (".py", ".pyi") if before + ending in files), "")
    is_imported = ending or folders.has_init(project, before)
    if is_imported and _is_name(posixpath.basename(before)) and not _is_name(posixpath.basename(after)):
        raise Refusal(f"Python cannot import {new}. Give it a name that is an identifier.")
    needs_packages = not moves.is_path(new) or folders.has_init(project, posixpath.dirname(before))
    created = _new_packages(project, before, after) if needs_packages or folders.has_init(project, before) else ()
    return Relocation(before + ending, after + ending, files, created)


def _is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)


def _is_python(project: Project, stem: str, typed: str) -> bool:
    """A folder with a script somewhere below it is no Python package."""
    is_beside = (posixpath.dirname(path) == stem or stem_of(path) == stem for path in project.files if ".py" in path)
    return "." in typed or any(is_beside)


def _is_free(resolver: Resolver, old: str, new: str) -> bool:
    """`app.vendor.six: six:` is a switch to an outside module, installed or not."""
    project, top = resolver.project, new.partition(".")[0]
    if moves.stems_named(project, new):
        return False
    if moves.is_path(new):
        return not any(path.startswith(f"{moves.stem_typed(new)}/") for path in project.files)
    if not all(map(str.isidentifier, new.split("."))):
        return False
    if moves.stems_named(project, top):
        return True
    return not (may_be_package(resolver, top) or old.endswith(f".{new}"))


def may_be_package(resolver: Resolver, top: str) -> bool:
    """Whether the repository imports, declares or has installed something of this name."""
    loads = (load for file in resolver.files_holding([top], code_only=True) for load in imports_of(file))
    return any(load.specifier.partition(".")[0] == top for load in loads) or moves.is_outside(resolver.project, top)


def _new_packages(project: Project, before: str, after: str) -> tuple[str, ...]:
    """Where a project does without `__init__.py`, the new folders do too."""
    parent = posixpath.dirname(before)
    if "." in modules.dotted_name(project, f"{before}.py") and not folders.has_init(project, parent):
        return ()
    above = (folder for folder in folders.upwards(posixpath.dirname(after)) if not folders.module_at(project, folder))
    packages = (folder for folder in above if _is_name(posixpath.basename(folder)))
    return tuple(f"{folder}/__init__.py" for folder in packages if not folders.is_project_root(project, folder))


def tied_to_place(resolver: Resolver, relocation: Relocation) -> Iterator[PlaceBound]:
    files = [file for path in relocation.files if path.endswith(".py") and (file := resolver.file(path))]
    for file in files:
        yield from _own_place(file, relocation)
        yield from _neighbours(file, relocation)
        yield from _lost_fixtures(file, relocation)
    if files:
        yield from _found_by_name(files, relocation)
        yield from _found_by_the_build(resolver.project, relocation)
        yield from _unlisted_packages(resolver.project, relocation)
        yield from _leaves_its_root(resolver.project, relocation)
        yield from _found_by_listing(resolver, relocation)
        yield from _new_cycles(resolver, files, relocation)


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
    name = file.spelling(field(next(iter(items(statement)), None), "left"))
    if not name.isidentifier() or name in seen:
        return steps
    later = (read for read in file.offsets(name) if read >= statement.end_byte)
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
        if b"autouse" in conftest.text or any(file.offsets(name.decode()) for name in _FIXTURE.findall(conftest.text)):
            yield PlaceBound(file.source, 0, f"it would lose the fixtures of {conftest.path}")


def _found_by_name(files: list[ParsedFile], relocation: Relocation) -> Iterator[PlaceBound]:
    name, new_name = (posixpath.basename(stem_of(path)) for path in (relocation.old, relocation.new))
    if name in _FOUND_BY_NAME and not relocation.is_folder:
        yield PlaceBound(files[0].source, 0, "a tool finds this file by its name and its place")
    for file in files if name != new_name else ():
        if (at := file.text.find(b"migrations.Migration")) >= 0:
            yield PlaceBound(file.source, at, "Django names an app's tables after its package")
            return


def _found_by_the_build(project: Project, relocation: Relocation) -> Iterator[PlaceBound]:
    """Unless they are told otherwise, these backends pack the module that has the distribution's name."""
    name = modules.dotted_name(project, f"{stem_of(relocation.old)}.py")
    own_name = re.compile(rb"""(?mi)^name *= *["']%s["']""" % re.escape(name.encode()).replace(b"_", b"[-_.]"))
    if "." in name or name == modules.dotted_name(project, f"{stem_of(relocation.new)}.py"):
        return
    for folder in folders.upwards(posixpath.dirname(relocation.old)):
        source = project.source(posixpath.join(folder, "pyproject.toml"))
        if source is None or not _GUESSING_BACKEND.search(source.text) or _NAMES_PACKAGES.search(source.text):
            continue
        if setting := own_name.search(source.text):
            yield PlaceBound(source, setting.start(), f"the build finds {name} by the distribution's name")


def _unlisted_packages(project: Project, relocation: Relocation) -> Iterator[PlaceBound]:
    """setuptools packs the packages in its list, and none below them."""
    folder = posixpath.dirname(relocation.old)
    paths = (posixpath.join(above, name) for above in folders.upwards(folder) for name in _BUILD_FILES)
    name = modules.dotted_name(project, f"{stem_of(relocation.old)}.py")
    own_top = re.compile(rb"""\bpackages *= *\[[^\]]*["']%s["']""" % re.escape(name.partition(".")[0].encode()))
    for source in filter(None, map(project.source, paths)) if relocation.created else ():
        if b"setup" in source.text and (setting := own_top.search(source.text)):
            added = posixpath.dirname(relocation.created[0])
            yield PlaceBound(source, setting.start(), f"the build's list of packages has to name {added}/")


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
        if lists_it and _LISTS_MODULES.search(file.text) and not _is_listed_as_before(resolver, relocation):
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


def _leaves_its_root(project: Project, relocation: Relocation) -> Iterator[PlaceBound]:
    """After `shop/: src/shop/:` every import is as it was, and the build has to look in another folder."""
    before, after = map(posixpath.dirname, (relocation.old, relocation.new))
    if not folders.has_init(project, relocation.old):
        return
    if before == after or relocation.created or folders.has_init(project, before) or folders.has_init(project, after):
        return
    for source in filter(None, (project.source(posixpath.join(before, name)) for name in _BUILD_FILES)):
        if (setting := _SELECTS_PACKAGES.search(source.text)) and b"package_dir" not in source.text.replace(b"-", b"_"):
            yield PlaceBound(source, setting.start(), f"the build has to be told to look in {after or '.'}/")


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
