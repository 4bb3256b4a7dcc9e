"""The tests of a warning itself, which have to go on using the old API."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from discover.deprecations.python.tracing import is_category
from discover.graphs import reachable
from discover.memo import memoized
from discover.model.occurrences import Occurrence
from discover.python import grammar
from discover.python.expressions import expression
from discover.resolve.resolver import Resolver
from discover.resolve.targets import is_test
from discover.symbols import Symbol
from discover.syntax.nodes import climb, descendants, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_EXPECTS = re.compile(r"warns|assertWarns\w*|assert_warns\w*|assert_produces_warning")
_EXPECTS_ERROR = re.compile(r"raises|assertRaises\w*")  # after `simplefilter("error")`
_EXPECTS_DEPRECATION = re.compile(r"(?i)deprecated_call|(?:assert|expect)_?\w*deprecat\w*")
_RECORDS = re.compile(r"""\brecwarn\b|(?:patch|setattr|spy)[.\w]*\([^()]*warnings(?:\.|, *["'])warn["']""")
_HOLDERS = ("function_definition", "assignment")


def expects_warning(resolver: Resolver, use: Occurrence) -> bool:
    """In a test, also by way of the file's own helpers and variables."""
    if not _mentions_warnings(resolver, use.file):
        return False
    is_followed = is_test(use.file.path) or b"unittest" in use.file.text
    places = reachable([use.node], lambda node: _readers(resolver, use.file, node) if is_followed else ())
    return any(_is_watched(resolver, use.file, node) for node in places)


def _readers(resolver: Resolver, file: ParsedFile, node: Node) -> Iterator[Node]:
    """Where the file reads the function that the node is in, or the variable that is given it uncalled."""
    holder = next((parent for _, parent in climb(node) if parent.type in _HOLDERS), None)
    if holder and holder.type == "assignment" and _is_run_at_once(holder):
        holder = enclosing(holder, ("function_definition",))
    name = field(holder, "name") or field(holder, "left")
    defined = resolver.occurrence_at(file, name).binds if name and name.type == "identifier" else None
    for read in resolver.occurrences(file, defined.name) if defined else ():
        yield from [read.node] if defined in resolver.symbols(read.reads) else []


def _is_run_at_once(assignment: Node) -> bool:
    value = field(assignment, "right")
    return value is None or value.type not in ("identifier", "attribute", "lambda")


@memoized
def _mentions_warnings(resolver: Resolver, file: ParsedFile) -> bool:
    return re.search(rb"(?i)warn|deprecat", file.text) is not None


def _is_watched(resolver: Resolver, file: ParsedFile, node: Node) -> bool:
    return (
        any(_expects(resolver, file, call) for call in _calls_around(node))
        or any(is_category(resolver, expression(file, cls)) for cls in _caught_around(node))
        or _is_recorded(file, node)
    )


def _caught_around(node: Node) -> Iterator[Node]:
    tries = (parent for child, parent in climb(node) if parent.type == "try_statement" and child.type == "block")
    heads = (items(clause)[0] for own in tries for clause in items(own) if clause.type == "except_clause")
    return (items(head)[0] if head.type == "as_pattern" else head for head in heads if head.type != "block")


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
    """By pytest's fixture, or by a mock in the place of `warnings.warn`."""
    function = enclosing(node, ("function_definition",))
    is_decorated = function and function.parent and function.parent.type == "decorated_definition"
    return _RECORDS.search(file.spelling(function.parent if function and is_decorated else function)) is not None
