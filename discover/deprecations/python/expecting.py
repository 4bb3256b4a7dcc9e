"""The tests of a warning itself, which have to go on using the old API."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from discover.deprecations.python.tracing import is_category
from discover.model.occurrences import Occurrence
from discover.python import grammar
from discover.python.expressions import expression
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import climb, descendants, field, items
from discover.syntax.parsed_file import ParsedFile

_EXPECTS = re.compile(r"warns|assertWarns\w*|assert_warns\w*|assert_produces_warning")
_EXPECTS_ERROR = re.compile(r"raises|assertRaises\w*")  # after `simplefilter("error")`
_EXPECTS_DEPRECATION = re.compile(r"(?i)deprecated_call|(?:assert|expect)_?\w*deprecat\w*")


def expects_warning(resolver: Resolver, use: Occurrence) -> bool:
    file = use.file
    if not re.search(rb"(?i)warn|deprecat", file.text):
        return False
    return any(_expects(resolver, file, call) for call in _calls_around(use.node)) or _is_recorded(file, use.node)


def _calls_around(node: Node) -> Iterator[Node]:
    """Those that it is an argument of, and those of each `with` and decorator that it stands under."""
    for child, parent in climb(node):
        if parent.type == "call" and child == field(parent, "arguments"):
            yield parent
        elif parent.type in ("with_statement", "decorated_definition"):
            heads = (part for head in items(parent)[:-1] for part in descendants(head, stop=("call",)))
            yield from (part for part in heads if part.type == "call")


def _expects(resolver: Resolver, file: ParsedFile, call: Node) -> bool:
    name = grammar.last_name(file, field(call, "function"))
    if name == "catch_warnings":
        return file.spelling(grammar.keyword_value(file, call, "record")) == "True"
    first = grammar.argument(file, call, 0, "expected_warning")
    classes = [
        expression(file, node) for node in (items(first) if first and first.type == "tuple" else [first]) if node
    ]
    if _EXPECTS_ERROR.fullmatch(name):
        return any(is_category(resolver, cls) for cls in classes)
    if not _EXPECTS.fullmatch(name):
        return _EXPECTS_DEPRECATION.fullmatch(name) is not None
    values = [value for cls in classes for value in resolver.values(cls)]
    others = [value for value in values if isinstance(value, Symbol) and _is_another_kind(resolver, value)]
    return not values or len(others) < len(values)


def _is_another_kind(resolver: Resolver, cls: Symbol) -> bool:
    is_known = any(base.is_global and base.name != "Warning" for base in resolver.ancestors(cls))
    return is_known and not is_category(resolver, cls)


def _is_recorded(file: ParsedFile, node: Node) -> bool:
    functions = (parent for _, parent in climb(node) if parent.type == "function_definition")
    return any(re.search(r"\brecwarn\b", file.spelling(field(function, "parameters"))) for function in functions)
