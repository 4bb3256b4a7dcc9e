"""Python, as the `Language` protocol wants it."""

from __future__ import annotations

import keyword

from discover.code import Code
from discover.python import grammar, modules, outline
from discover.python.bindings import bindings, inherited, shape
from discover.python.doctests import examples
from discover.python.loads import importers, may_import, module_uses
from discover.python.modules import describe, modules_named
from discover.python.occurrences import occurrence, subclass_at, unnamed
from discover.python.scopes import BUILTINS, lookup
from discover.repository import Repository
from discover.source import Source
from discover.values import Symbol

__all__ = [
    "BUILTINS",
    "bindings",
    "describe",
    "importers",
    "inherited",
    "lookup",
    "may_import",
    "module_uses",
    "modules_named",
    "occurrence",
    "shape",
    "subclass_at",
    "unnamed",
]

TITLE = "Python"
KEYWORDS_NAME_MEMBERS = False
HIDDEN_FROM_STARS = ("_",)
DEFAULT_EXPORT = None
HAS_PRIVATE = False
RESERVED = frozenset(keyword.kwlist)
is_identifier = str.isidentifier
load = modules.resolve


def module_of(code: Code) -> Symbol:
    return modules.module_of(code.repository, code.path)


def code_of(source: Source, repository: Repository) -> Code:
    path = source.path.lower()
    if path.endswith(".ipynb"):
        from discover.python.notebooks import cells

        return Code(source, repository, grammar.parse, cells(source.text), role="notebook")
    if path.endswith((".toml", ".cfg")):
        return Code(source, repository, lambda _: grammar.parser().parse(b""), role="settings")
    if path.endswith((".txt", ".rst", ".md", ".doctest")):
        return Code(source, repository, grammar.parse, examples(source.text, 0, len(source.text)), role="doctest")
    return Code(source, repository, outline.parse)
