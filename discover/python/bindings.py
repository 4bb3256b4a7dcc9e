"""What binds a Python symbol; and where one that nothing binds comes from."""

from __future__ import annotations

from tree_sitter import Node

from discover.languages import parsed_file
from discover.memo import memoized
from discover.model.bindings import Binding, Installed, Shape
from discover.model.expressions import Attr
from discover.python import classes, lazy, modules, scopes, stars
from discover.python.binders import Declaration
from discover.python.calls import signature
from discover.python.embedded.annotations import quoted
from discover.python.embedded.doctests import doctest_in
from discover.python.imports import imports_of
from discover.python.installed import implementation, module_named
from discover.python.values import binding_of
from discover.regexes import regex
from discover.symbols import GLOBALS, Kind, Symbol
from discover.syntax.nodes import enclosing
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import Source, word_offsets

_HAS_CODE = regex(rb"(?m)^[^#\s]")
_MAKES_NAMES = (
    *(b"\ndef __getattr__", b"sys.modules[__name__]"),
    *(namespace + write for namespace in (b"globals()", b"locals()", b"vars()") for write in (b"[", b".update")),
)


def bindings(snapshot: Snapshot, symbol: Symbol) -> list[Binding]:
    if not symbol.is_readable:
        return []
    if len(symbol.path) > 1:
        owners = (binding for binding in bindings(snapshot, symbol.parent) if binding.kind is Kind.CLASS)
        return [member for cls in owners for member in classes.members(cls.file, cls.declaration, symbol.name)]
    if symbol.is_local:
        file = parsed_file(snapshot, symbol.module)
        return list(map(binding_of, local_declarations(file, symbol))) if file else []
    files = [file for file in stars.files_of(snapshot, symbol.module) if symbol.name.encode() in file.text]
    declared = [binding_of(declaration) for file in files for declaration in scopes.module_level(file, symbol.name)]
    return declared or [binding for file in files for binding in lazy.served(file, symbol.name)]


def local_declarations(file: ParsedFile, symbol: Symbol) -> list[Declaration]:
    """A local's region is in the file itself, or in one of its doctests or quoted annotations."""
    for host in (file, *_embedded_at(file, symbol.region[0])):
        if declarations := scopes.locals_named(host, symbol.name).get(symbol):
            return declarations
    return []


def _embedded_at(file: ParsedFile, offset: int) -> list[ParsedFile]:
    at = file.injection.offset_of(offset) if file.injection else offset
    string = None if at is None else enclosing(file.at(at, at + 1), ("string",))
    return list(filter(None, (doctest_in(file, string), quoted(file, string)))) if string else []


def inherited(snapshot: Snapshot, symbol: Symbol) -> list[Symbol]:
    if not symbol.is_readable or symbol.is_local:
        return []
    starred = stars.bringing(snapshot, symbol.module, symbol.name)
    submodule = modules.submodule(snapshot.project, symbol.module, symbol.name)
    if submodule and not any(star.is_proved and not _takes_it_back(snapshot, star, symbol) for star in starred):
        return [submodule]
    if starred:
        return [star.source for star in starred]
    files = stars.files_of(snapshot, symbol.module)
    if served := [source for file in files if (source := lazy.source(snapshot, file, symbol.name))]:
        return served
    has_stars = any(scopes.star_imports(file) for file in files)
    return [GLOBALS.child(symbol.name)] if has_stars else []


def _takes_it_back(snapshot: Snapshot, star: stars.Star, symbol: Symbol) -> bool:
    """The starred module has the name by `from . import name`, and so only passes the submodule on."""
    loads = (load for file in stars.files_of(snapshot, star.source.module) for load in imports_of(file))
    return any(load.module == symbol.whole_module and symbol.name in load.names for load in loads)


def installed(snapshot: Snapshot, outside: Symbol) -> Installed | None:
    project, name = snapshot.project, outside.name
    dotted = modules.name_of(project, outside.parent)
    module = module_named(project, dotted)
    if module is None or module.module.endswith("/"):
        return None
    symbol = module.child(name)
    if module_named(project, f"{dotted}.{name}") and not any(map(_hides_submodule, bindings(snapshot, symbol))):
        return None
    return Installed(symbol, is_closed=not _may_have_unseen(snapshot, symbol))


def _may_have_unseen(snapshot: Snapshot, symbol: Symbol) -> bool:
    """A module may make names at run time, and a stub may leave out what its code has."""
    module, code = symbol.whole_module, implementation(snapshot.project, symbol.whole_module)
    own = snapshot.source(module.module)
    if own is None or _makes_names(own):
        return True
    if any(not source.is_global for source in inherited(snapshot, symbol)):
        return True  # a star of a module that cannot be read
    behind = snapshot.source(code.module) if code and code != module else None
    is_made = behind is not None and _makes_names(behind) and word_offsets(behind.text, symbol.name.encode())
    if behind and not _HAS_CODE.search(own.text):
        return True
    is_bound = code is not None and code != module and bindings(snapshot, code.child(symbol.name))
    return bool(is_made or is_bound) or (code != module and symbol.name.startswith("_"))


@memoized
def _makes_names(module: Source) -> bool:
    text = b"\n" + module.text
    return any(sign in text for sign in _MAKES_NAMES)


def _hides_submodule(binding: Binding) -> bool:
    """`from .send import send` does, and `from . import send` does not."""
    submodule = Attr(binding.file.module, binding.file.spelling(binding.node))
    return not isinstance(binding.value, Symbol) and binding.value != submodule


def shape(binding: Binding) -> Shape:
    return _shape(binding.file, binding.declaration)


@memoized
def _shape(file: ParsedFile, definition: Node) -> Shape:
    if definition.type == "function_definition":
        return Shape(signature(file, definition))
    return classes.class_shape(file, definition)
