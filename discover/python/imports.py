"""What a Python file loads, from a scan of its text."""

from __future__ import annotations

import re
from collections.abc import Iterator

from discover.memo import memoized
from discover.model.bindings import Import
from discover.python import modules
from discover.symbols import Symbol
from discover.syntax.parsed_file import Form, ParsedFile
from discover.workspace.project import Project

_GAP = rb"(?:[ \t]|\\\r?\n)"
_STATEMENT = re.compile(
    rb"\b(?:from" + _GAP + rb"*(?P<source>[\w.\x80-\xff]+)" + _GAP + rb"*)?\bimport\b" + _GAP + rb"*"
    rb"(?P<entries>\((?:#[^\r\n]*|[^)])*\)|(?:\\\r?\n|[^\r\n#;])*)"
)
_ENTRY = re.compile(rb"#[^\r\n]*|(?P<name>[\w.\x80-\xff]+|\*)(?:[\s\\]+as[\s\\]+(?P<alias>\w+))?")
_LOADER = re.compile(
    rb"(?:import_module\(|__import__\(|importorskip\(|sys\.modules(?:\[|\.get\()|patch\.multiple\()\s*"
    rb"""(?:["'](?P<name>\w[\w.]*)["']\s*[,)\]])?"""
)


@memoized
def imports_of(file: ParsedFile) -> list[Import]:
    statements = _STATEMENT.finditer(file.text)
    return [*(load for statement in statements for load in _statement(file, statement)), *_by_string(file)]


def _statement(file: ParsedFile, statement: re.Match[bytes]) -> Iterator[Import]:
    start = statement.start()
    at_load = file.form is Form.MODULE and file.text[start - 1 : start] in (b"", b"\n", b"\r")
    entries = [entry for entry in _ENTRY.finditer(file.text, *statement.span("entries")) if entry["name"]]
    if statement["source"] is None:
        yield from (_whole(file, _text(entry["name"]), entry, at_load) for entry in entries)
        return
    specifier = _text(statement["source"])
    module = modules.resolve(file.project, specifier, file.path)
    names = tuple(_text(entry["name"]) for entry in entries)
    # `from app import auth` loads the submodule, and of `app` only what is loaded already.
    submodules = [_submodule(file.project, module, name) for name in names]
    needs_module = at_load and not all(submodules)
    yield Import(module, specifier, statement.span("source"), names, is_star="*" in names, at_load=needs_module)
    for entry, submodule in zip(entries, submodules, strict=True):
        if submodule:
            yield _whole(file, specifier, entry, at_load, submodule)


def _whole(
    file: ParsedFile, specifier: str, entry: re.Match[bytes], at_load: bool, module: Symbol | None = None
) -> Import:
    module = module or modules.resolve(file.project, specifier, file.path)
    alias = _text(entry["alias"] or b"")
    return Import(module, specifier, entry.span("name"), holds_module=True, exported_as=alias, at_load=at_load)


def _submodule(project: Project, package: Symbol, name: str) -> Symbol | None:
    return modules.submodule(project, package.module, name) if package.is_readable else None


def _by_string(file: ParsedFile) -> Iterator[Import]:
    for call in _LOADER.finditer(file.text):
        if call["name"] is None:
            yield Import(None, "", call.span(), holds_module=True)
        else:
            name = _text(call["name"])
            yield Import(modules.resolve(file.project, name, file.path), name, call.span("name"), holds_module=True)


def _text(data: bytes) -> str:
    return data.decode(errors="replace")


def module_words(project: Project, module: Symbol) -> set[str]:
    stem = modules.stem_of(module.module).rpartition("/")[2] if module.is_readable else module.name or module.module
    return {stem} - {""}
