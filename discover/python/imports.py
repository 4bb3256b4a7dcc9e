"""What a Python file loads, from a scan of its text; and what an import statement in its tree gives."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from tree_sitter import Node

from discover.memo import memoized
from discover.model.bindings import Import
from discover.model.expressions import Attr, Expr
from discover.python import folders, grammar, modules
from discover.python.binders import Declaration
from discover.python.lines import indent_at
from discover.regexes import regex
from discover.symbols import Symbol
from discover.syntax.nodes import field
from discover.syntax.parsed_file import Form, ParsedFile
from discover.workspace.project import Project

_GAP = rb"(?:[ \t]|\\\r?\n)"
# It starts with plain text, which is quick to find. The entries are only looked ahead at, so that an "import (" in a
# comment cannot swallow the lines below.
_STATEMENT = regex(
    rb"import\b(?<!\wimport)" + _GAP + rb"*(?=(?P<entries>\((?:#[^\r\n]*+|[^)])*+\)|(?:\\\r?\n|[^\r\n#;\\]++|\\)*))"
)
_SOURCE = regex(rb"from(?<!\wfrom)" + _GAP + rb"*(?P<source>[\w.\x80-\xff]+)" + _GAP + rb"*\Z")
_STAR = regex(rb"import" + _GAP + rb"*\*")
_LONGEST_SOURCE = 400
_LOADER_WORDS = (b"import_module(", b"__import__(", b"importorskip(", b"from_spec(", b"sys.modules", b"patch.multiple(")
_ENTRY = regex(rb"#[^\r\n]*|(?P<name>[\w.\x80-\xff]+|\*)(?:[\s\\]+as[\s\\]+(?P<alias>\w+))?")
_LOADER = regex(
    rb"(?:import_module\(|__import__\(|importorskip\(|module_from_spec\(|sys\.modules(?:\[|\.get\()|patch\.multiple\()\s*"
    rb"""(?:["'](?P<name>\w[\w.]*)["']\s*[,)\]])?"""
)
_BEGINS_STATEMENT = regex(rb"[ \t]*(?:(?:try|else|except|if|elif|import|from)\b[^#]*[:;][ \t]*)?")
_BLOCK_HEAD = regex(rb"[ \t]*(?:async|def|class|if|elif|else|try|except|finally|with|for|while|match|case)\b")
_RUNS_LATER = regex(rb"[ \t]*(?:(?:async|def)\b|(?:el)?if\b(?!\s+not\b).*(?:TYPE_CHECKING|__main__|MYPY))")


@memoized
def imports_of(file: ParsedFile) -> list[Import]:
    statements = _STATEMENT.finditer(file.text)
    return [*(load for match in statements for load in _statement(file, match.start())), *_by_strings(file)]


@memoized
def imports_spelling(file: ParsedFile, word: str) -> list[Import]:
    text, needle = file.text, word.encode()
    loads = []
    for match in _STATEMENT.finditer(text) if _may_import(file, needle) else ():
        line = text.rfind(b"\n", 0, match.start())
        start = 0 if text.endswith((b"\\", b"\\\r"), 0, max(line, 0)) else line + 1
        if match["entries"].startswith(b"*") or text.find(needle, start, match.end("entries")) >= 0:
            loads += _statement(file, match.start())
    return [*loads, *_by_strings(file)]


def _may_import(file: ParsedFile, word: bytes) -> bool:
    """Mostly a name first comes up far below the last import."""
    end = _end_of_named_imports(file)
    return end is None or file.text.find(word, 0, end) >= 0


@memoized
def _end_of_named_imports(file: ParsedFile) -> int | None:
    """None if a star may bring any name."""
    last = _STATEMENT.match(file.text, max(file.text.rfind(b"import"), 0))
    return None if last is None or _STAR.search(file.text, 0, last.end("entries")) else last.end("entries")


@memoized
def _statement(file: ParsedFile, keyword: int) -> list[Import]:
    """The one whose `import` stands at this offset."""
    text = file.text
    statement = _STATEMENT.match(text, keyword)
    assert statement is not None
    source = _SOURCE.search(text, max(keyword - _LONGEST_SOURCE, 0), keyword)
    extent = (source.start() if source else keyword, statement.end("entries"))
    at_load = file.form is Form.MODULE and _runs_at_load(text, extent[0]) and not _is_in_long_string(file, keyword)
    entries = [entry for entry in _ENTRY.finditer(text, *statement.span("entries")) if entry["name"]]
    loads = _from(file, source, entries, at_load) if source else (_plain(file, entry, at_load) for entry in entries)
    return [load._replace(extent=extent) for load in loads]


def _plain(file: ParsedFile, entry: re.Match[bytes], at_load: bool) -> Import:
    specifier = _text(entry["name"])
    load = _whole(modules.resolve(file.project, specifier, file.path), specifier, entry, at_load)
    if "." not in load.namespace:
        return load
    top = specifier.partition(".")[0]
    return load._replace(namespace=top, namespace_value=modules.resolve(file.project, top, file.path))


def _from(file: ParsedFile, source: re.Match[bytes], entries: list[re.Match[bytes]], at_load: bool) -> Iterator[Import]:
    specifier = _text(source["source"])
    module = modules.resolve(file.project, specifier, file.path)
    names = tuple(_text(entry["name"]) for entry in entries)
    # `from app import auth` loads the submodule, and of `app` only what is loaded already.
    submodules = [_submodule(file.project, module, name) for name in names]
    needs_module = at_load and not all(submodules)
    yield Import(module, specifier, source.span("source"), names, is_star="*" in names, at_load=needs_module)
    for entry, submodule in zip(entries, submodules, strict=True):
        if submodule:
            yield _whole(submodule, specifier, entry, at_load)


def _whole(module: Symbol, specifier: str, entry: re.Match[bytes], at_load: bool) -> Import:
    alias = _text(entry["alias"] or b"")
    load = Import(module, specifier, entry.span("name"), holds_module=True, exported_as=alias, at_load=at_load)
    return load._replace(namespace=alias or _text(entry["name"]))


@memoized
def _by_strings(file: ParsedFile) -> list[Import]:
    has_loader = any(word in file.text for word in _LOADER_WORDS)
    return [_by_string(file, call) for call in _LOADER.finditer(file.text)] if has_loader else []


def _submodule(project: Project, package: Symbol, name: str) -> Symbol | None:
    return modules.submodule(project, package.module, name) if package.is_readable else None


def _by_string(file: ParsedFile, call: re.Match[bytes]) -> Import:
    if call["name"] is None:
        return Import(None, "", call.span(), holds_module=True)
    name = _text(call["name"])
    return Import(modules.resolve(file.project, name, file.path), name, call.span("name"), holds_module=True)


def _text(data: bytes) -> str:
    return data.decode(errors="replace")


def _runs_at_load(text: bytes, start: int) -> bool:
    """An import under a module's `try`, `if` or `class` does. One in a function or for type checkers does not."""
    lines = _lines_upwards(text, start)
    lead = next(lines)
    if not _BEGINS_STATEMENT.fullmatch(lead) or _RUNS_LATER.match(lead):
        return False
    indent = indent_at(lead, 0)
    while indent:
        line = next((line for line in lines if not line.startswith(indent)), None)
        if line is None or line[:1] in (b'"', b"'"):
            return False  # it is an example in a docstring
        if len(indent_at(line, 0)) < len(indent) and _BLOCK_HEAD.match(line):
            if _RUNS_LATER.match(line):
                return False
            indent = indent_at(line, 0)
    return True


def _is_in_long_string(file: ParsedFile, at: int) -> bool:
    """An example in a class's docstring. Counting the quotes spares most files from being parsed."""
    may_be = any(file.text.count(quotes, 0, at) % 2 for quotes in (b'"""', b"'''"))
    return may_be and file.at(at, at + 1).type == "string_content"


def _lines_upwards(text: bytes, end: int) -> Iterator[bytes]:
    """What stands before the offset on its line, and then each line above."""
    while end >= 0:
        feed = text.rfind(b"\n", 0, end)
        yield from reversed(text[feed + 1 : end].split(b"\r"))
        end = feed


def packages_above(project: Project, module: Symbol) -> list[Symbol]:
    """The packages whose `__init__.py` has run, or begun to, when the module is loaded."""
    above = folders.upwards(posixpath.dirname(folders.stem_of(module.module)))
    return [Symbol(f"{folder}/__init__.py") for folder in above if folder and folders.has_init(project, folder)]


# In the tree


def written_module(file: ParsedFile, statement: Node) -> str:
    """What stands between `from` and `import`."""
    return re.sub(r"[\s\\]", "", file.spelling(field(statement, "module_name"))) or "__future__"


def imported_module(file: ParsedFile, statement: Node) -> Symbol:
    """The module of a `from` import."""
    return modules.resolve(file.project, written_module(file, statement), file.path)


def imported(declaration: Declaration) -> Expr:
    """What an import binds to one of its names. `import a.b` binds `a`, and `import a.b as c` binds `a.b`."""
    file, name, statement = declaration
    dotted = file.spelling(field(grammar.parent_of(name), "name") or name)
    if statement.type == "import_statement":
        return modules.resolve(file.project, dotted, file.path)
    module = imported_module(file, statement)
    # In a package's own __init__, `from . import x` can only mean the submodule.
    submodule = modules.submodule(file.project, module.module, dotted) if module == file.module else None
    return submodule or Attr(module, dotted)


def module_bound_by(declaration: Declaration) -> Symbol | None:
    """None unless it is an import of a module."""
    match imported(declaration) if declaration.construct.type in grammar.IMPORTS else None:
        case Symbol() as module:
            return module
        case Attr(Symbol() as package, name):
            return _submodule(declaration.file.project, package, name)
    return None
