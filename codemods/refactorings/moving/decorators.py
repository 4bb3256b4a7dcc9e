"""Whether a decorator keeps a note of what it is given, where its code can be read."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from codemods.calls.compatibility import definitions
from codemods.calls.variables import read_by
from codemods.language import editor_for
from discover.model.bindings import Binding
from discover.model.occurrences import Occurrence, Role
from discover.regexes import regex
from discover.resolve.registration import decorators_of, is_known_wrapper
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import contains, descendants, field, items
from discover.syntax.parsed_file import ParsedFile

_COPIES_NAME = regex(rb"\b(?:wraps|update_wrapper)\((?:\w+, *)?\Z")


def may_register(resolver: Resolver, symbol: Symbol) -> bool:
    decorators = ((own.file, node) for own in resolver.bindings(symbol) for node in decorators_of(own))
    return not all(is_known_wrapper(file, node) or _only_wraps(resolver, file, node) for file, node in decorators)


def _only_wraps(resolver: Resolver, file: ParsedFile, decorator: Node) -> bool:
    """It calls and returns the function and its own inner ones, and does no more with them."""
    written = items(decorator)[0]
    factory = field(written, "function")
    symbols = resolver.symbols(read_by(resolver, file, factory or written))
    functions = [own for symbol in symbols for own in definitions(resolver, symbol)]
    if len(functions) != 1 or functions[0].kind is not Kind.FUNCTION or decorators_of(functions[0]):
        return False
    reads = list(_reads_of_functions(resolver, functions[0], is_factory=factory is not None))
    return bool(reads) and all(map(_is_harmless, reads))


def _reads_of_functions(resolver: Resolver, outer: Binding, is_factory: bool) -> Iterator[Occurrence]:
    """Of the inner functions, and of the parameter that takes the decorated one."""
    file, types = outer.file, editor_for(resolver).GRAMMAR.functions
    body = field(outer.declaration, "body") or outer.declaration
    inner = [node for node in descendants(body) if node.type in types]
    nearest = [node for node in descendants(body, stop=types) if node.type in types]
    takers = nearest if is_factory else [outer.declaration]
    parameters = (first for taker in takers for first in items(field(taker, "parameters"))[:1])
    names = (*(field(node, "name") for node in inner), *((items(node) or [node])[0] for node in parameters))
    for name in {file.spelling(node) for node in names if node}:
        yield from (read for read in resolver.occurrences(file, name) if read.variable and contains(body, read.node))


def _is_harmless(read: Occurrence) -> bool:
    text, parent = read.file.text, read.node.parent
    is_returned = parent is not None and parent.type == "return_statement"
    is_copied = _COPIES_NAME.search(text, max(read.start - 60, 0), read.start) is not None
    return read.role is Role.CALL or is_returned or is_copied
