"""`import pillow_avif  # noqa` is read nowhere, and the moved code may need it all the same."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from codemods.fix import Edit
from codemods.imports.cycles import loaded_by, loads_any
from codemods.moving import Passage
from codemods.python.imports import add_lines
from codemods.python.specifiers import spelled_like
from discover.python import folders, modules
from discover.python.imports import imported_module, imports_of, written_module
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import descendants, items
from discover.syntax.parsed_file import ParsedFile

_SETS_UP = regex(rb"\w+[.(\[]")
_RUNNING = ("call", "attribute", "subscript")


def bare_import_edits(resolver: Resolver, file: ParsedFile, passage: Passage) -> list[Edit]:
    """A module runs once, so repeating its import only keeps it loaded for whoever uses the definition."""
    source = passage.source
    if folders.is_package(source.module.module):
        return []  # these are its public names
    imported = {name for load in imports_of(source) for name in load.names}
    nodes = (node for statement in passage.statements for node in descendants(statement))
    if not any(node.type in _RUNNING or source.spelling(node) in imported for node in nodes):
        return []
    present = {*loaded_by(resolver, file.module), file.module}
    lines = [
        line
        for module, line in _excused_imports(source, file)
        if module not in present
        and line.encode() not in file.text
        and not loads_any(resolver, module, (source.module, file.module))
    ]
    return add_lines(file, None, lines, ()) if lines else []


def _excused_imports(source: ParsedFile, destination: ParsedFile) -> Iterator[tuple[Symbol, str]]:
    """Of one module that nothing reads, with a comment beside it. Each with its line for the destination."""
    # One below `sys.path.insert(...)` may not load without that.
    early = takewhile(lambda statement: not _SETS_UP.match(source.text, statement.start_byte), items(source.root))
    for statement in (node for node in early if node.type.startswith("import_")):
        comment, name = statement.next_sibling, source.spelling(items(statement)[-1])
        if comment is None or comment.type != "comment" or comment.start_point.row != statement.end_point.row:
            continue
        if len(source.offsets(name)) > 1 or " " in name or b"," in source.bytes_of(statement):
            continue
        if statement.type == "import_statement":
            yield modules.resolve(source.project, name, source.path), f"import {name}  {source.spelling(comment)}"
        elif statement.type == "import_from_statement" and (package := imported_module(source, statement)).is_editable:
            written = spelled_like(destination, package, written_module(source, statement))
            if module := modules.submodule(source.project, package.module, name):
                yield module, f"from {written} import {name}  {source.spelling(comment)}"
