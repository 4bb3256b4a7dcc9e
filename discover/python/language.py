"""Python, as the `Language` protocol wants it."""

from __future__ import annotations

import keyword

from discover.model.expressions import Expr, Manner
from discover.python import grammar, modules
from discover.python.bindings import bindings, inherited, shape
from discover.python.calls import call_at
from discover.python.doctests import examples
from discover.python.imports import imports_of, module_words
from discover.python.modules import describe, modules_named
from discover.python.notebooks import cells
from discover.python.occurrences import occurrence, subclass_at, unnamed
from discover.python.scopes import BUILTINS, lookup
from discover.syntax.parsed_file import Form, Parse, ParsedFile
from discover.workspace.project import Project
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import Source

__all__ = [
    "BUILTINS",
    "bindings",
    "call_at",
    "describe",
    "imports_of",
    "inherited",
    "is_name",
    "load",
    "lookup",
    "module_words",
    "modules_named",
    "occurrence",
    "parse_file",
    "shape",
    "subclass_at",
    "unnamed",
]


def load(snapshot: Snapshot, specifier: str, importer: str, manner: Manner) -> Expr:
    return modules.resolve(snapshot.project, specifier, importer)


def is_name(text: str, as_member: bool) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)


def parse_file(source: Source, project: Project) -> ParsedFile:
    path, text = source.path.lower(), source.text
    module = modules.module_of(project, source.path)
    if path.endswith(".ipynb"):
        return ParsedFile(source, project, module, grammar.parse, Form.NOTEBOOK, cells(text))
    if path.endswith((".toml", ".cfg")):
        return ParsedFile(source, project, module, lambda _: Parse(grammar.parser().parse(b"")), Form.SETTINGS)
    if path.endswith((".txt", ".rst", ".md", ".doctest")):
        return ParsedFile(source, project, module, grammar.parse, Form.DOCTEST, examples(text, 0, len(text)))
    return ParsedFile(source, project, module, grammar.parse)
