"""What pytest passes to a test: for each parameter, the value of the nearest fixture of that name."""

from __future__ import annotations

import posixpath
import re

from tree_sitter import Node

from discover.model.expressions import Called, Expr, Item, Vague
from discover.python import folders, grammar
from discover.regexes import regex
from discover.symbols import Symbol
from discover.syntax.nodes import contains, enclosing, field
from discover.syntax.parsed_file import ParsedFile

_TEST_FILE = regex(r"(?:^|/)(?:test_\w+|\w+_test)\.py$")
# The group is its body. One with `name=` is asked for under another name.
_FIXTURE = (
    rb"(?m)^@(?:\w+\.)*fixture(?:\((?![^)]*\bname=)[^)]*\))?\s*\n"
    rb"(?:async )?def NAME\((.*(?:\r?\n(?:[ \t)#].*)?)*)"
)
_MAY_SUPPLY = (
    rb"""(?m)\bdef NAME\(|^NAME\b|\bimport\b(?:[^\n]*|\s*\([^)]*)\bNAME\b|["'](?:[\w, ]*\W)?NAME(?:,[\w, ]*)?["']"""
)
_MAY_SUPPLY_ANY = regex(rb"import \*|\bpytest_generate_tests\b|parametrize\(\s*(?:argnames=)?[\w*]")


def given_to_test(file: ParsedFile, parameter: Node) -> Expr:
    """UNKNOWN unless nothing else can supply it, as `parametrize` or another fixture of that name would."""
    test, name = enclosing(parameter, grammar.FUNCTIONS), file.bytes_of(parameter)
    if test is None or file is not file.outermost or not _TEST_FILE.search(file.path) or not _is_plain_test(file, test):
        return Vague.UNKNOWN
    conftests = (posixpath.join(folder, "conftest.py") for folder in folders.upwards(posixpath.dirname(file.path)))
    sources = (file.project.source(path) for path in conftests if path in file.project.files)
    for source in filter(None, (file.source, *sources)):
        text = _seen_by(file, test) if source is file.source else source.text
        suppliers = re.findall(_MAY_SUPPLY.replace(b"NAME", name), text)
        fixture = re.search(_FIXTURE.replace(b"NAME", name), text)
        if _MAY_SUPPLY_ANY.search(text) or len(suppliers) > bool(fixture):
            break
        if fixture:
            result = Called(Symbol(source.path, (name.decode(),)))
            return Item(result) if re.search(rb"(?m)^\s+yield\b", fixture[1]) else result
    return Vague.UNKNOWN


def _seen_by(file: ParsedFile, test: Node) -> bytes:
    """The file without its other classes of tests, whose fixtures and parameters are their own."""

    def is_apart(statement: Node) -> bool:
        definition = field(statement, "definition") or statement
        is_class = definition.type == "class_definition" and file.spelling(field(definition, "name")).startswith("Test")
        return is_class and not contains(statement, test)

    return b"\n".join(file.bytes_of(statement) for statement in file.root.children if not is_apart(statement))


def _is_plain_test(file: ParsedFile, function: Node) -> bool:
    """Another decorator may pass arguments itself, and a base class may have fixtures."""
    cls = enclosing(function, ("class_definition", *grammar.FUNCTIONS))
    is_collected = cls is None or (file.spelling(field(cls, "name")).startswith("Test") and not grammar.bases(cls))
    decorators = [decorator for own in (function, cls) if own for decorator in grammar.decorator_expressions(own)]
    is_plain = all(file.spelling(decorator).startswith("pytest.mark.") for decorator in decorators)
    return is_collected and is_plain and file.spelling(field(function, "name")).startswith("test")
