"""Mocks of whole modules, and the object that their factory returns, whose keys are the module's exports."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from tree_sitter import Node

from discover.javascript import grammar, modules
from discover.javascript.imports import imports_of
from discover.javascript.loaders import MOCKERS
from discover.model.occurrences import Occurrence, Role
from discover.symbols import Symbol
from discover.syntax.nodes import climb, contains, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_RETURNS_IT = grammar.WRAPPERS | {"return_statement", "statement_block", "arrow_function", "function_expression"}
_HANDS_ON = (
    "arguments",
    "arrow_function",
    "return_statement",
    "pair",
    "array",
    "ternary_expression",
    "yield_expression",
)


def factory_module(file: ParsedFile, literal: Node) -> tuple[Symbol, Node | None] | None:
    """The mocked module, and its specifier if the factory has just this one key."""
    pair = literal.parent if literal.parent is not None and literal.parent.type == "pair" else None
    if pair is not None and (stubbed := _proxyquired(file, pair)):
        return stubbed, None
    is_named_exports = pair is not None and file.spelling(field(pair, "key")) == "namedExports"  # of node:test
    call = _returned_to(file, pair.parent if pair and pair.parent and is_named_exports else literal)
    specifier = _mocked_specifier(file, call)
    module = _module_at(file, specifier)
    if module is None:
        return None
    keys = [entry for entry in items(literal) if not file.spelling(entry).startswith("__esModule")]
    return module, specifier if len(keys) == 1 else None


def _returned_to(file: ParsedFile, value: Node) -> Node | None:
    """The call that gets the value, as an argument or as what an argument returns."""
    holder = next((parent for _, parent in climb(value) if parent.type not in _RETURNS_IT), None)
    call = holder.parent if holder is not None and holder.type == "arguments" else None
    return _returned_to(file, call) if call and grammar.callee(file, call) == "Object.assign" else call


def _mocked_specifier(file: ParsedFile, call: Node | None) -> Node | None:
    given = grammar.arguments(call)
    if not given or not MOCKERS.fullmatch(grammar.callee(file, call)):
        return None
    return grammar.arguments(given[0])[0] if grammar.callee(file, given[0]) == "import" else given[0]


def _module_at(file: ParsedFile, specifier: Node | None, importer: str | None = None) -> Symbol | None:
    text = grammar.literal(file, specifier)
    return None if text is None else modules.resolve(file.project, text, importer or file.path)


def _proxyquired(file: ParsedFile, pair: Node) -> Symbol | None:
    """In `proxyquire("./views", { "./auth": fake })` the key is a specifier as views.js has it."""
    call = enclosing(pair, ("call_expression",))
    if not grammar.callee(file, call).startswith("proxyquire"):
        return None
    subject = _module_at(file, grammar.arguments(call)[0])
    return subject and _module_at(file, field(pair, "key"), subject.module)


def whole_modules(file: ParsedFile) -> Iterator[Occurrence]:
    """Each mock of a module, and each `import()` or `require()` whose result goes where it cannot be followed."""
    for load in imports_of(file):
        calls = (parent for _, parent in islice(climb(file.at(*load.span)), 3) if parent.type == "call_expression")
        call = next(calls, None) if load.holds_module and load.module else None
        if call is None:
            continue
        outer = _returned_to(file, call)
        mock = call if _mocked_specifier(file, call) else outer
        if contains(_mocked_specifier(file, mock), file.at(*load.span)):
            yield Occurrence(file, file.at(*load.span), *load.span, Role.PATCH, load.module, whole=mock)
        elif _is_handed_on(call) and not _mocked_specifier(file, outer):
            yield Occurrence(file, call, *call.byte_range, Role.REFERENCE, load.module)
    for call in (file.at(at, at).parent for at in file.offsets("proxyquire")):
        stubs = grammar.arguments(call)[1:2] if call and call.type == "call_expression" else []
        for pair in (entry for literal in stubs for entry in items(literal) if entry.type == "pair"):
            if module := _proxyquired(file, pair):
                yield Occurrence(file, pair, *pair.byte_range, Role.PATCH, module, whole=pair)


def _is_handed_on(load: Node) -> bool:
    """`retry(() => import("./auth"))`, but not `const auth = await import("./auth")`."""
    holder = grammar.wrapped(load).parent
    return holder is not None and holder.type in _HANDS_ON
