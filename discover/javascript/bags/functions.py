"""Which function gets an object, and what others call a function."""

from __future__ import annotations

from tree_sitter import Node

from discover.javascript import grammar, members, scopes
from discover.javascript.owners import PASS_THROUGH
from discover.model.expressions import Expr, Vague
from discover.regexes import regex
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile

_ELEMENT_MAKERS = regex(r"(?:React\.)?createElement|h|_?jsxs?")
# These give back a function that takes what their first argument takes.
WRAPPERS = regex(r"(?:[\w$]+\.)?(?:memo|forwardRef|observer|useCallback|memoize|debounce|throttle|once)")
_EXTENDS_COMPONENT = regex(r"extends\s+(?:\w+\.)?(?:Pure)?Component\b")


def is_copy(file: ParsedFile, call: Node) -> bool:
    called = grammar.callee(file, call)
    return called in ("Object.assign", "structuredClone") or PASS_THROUGH.fullmatch(called) is not None


def callee_of(file: ParsedFile, call: Node) -> tuple[Node, int]:
    """What gets the arguments in the end, and how many of them it does not get."""
    function = field(call, "function") or field(call, "constructor") or call
    function = grammar.unwrapped(function) or function
    if file.spelling(field(function, "property")) in ("call", "bind"):
        return items(function)[0], 1
    if _ELEMENT_MAKERS.fullmatch(grammar.callee(file, call)) and len(grammar.arguments(call)) > 1:
        return grammar.arguments(call)[0], 1
    return function, 0


def name_of_function(file: ParsedFile, function: Node) -> Expr:
    """What others call the function."""
    while (call := grammar.call_taking(function)) and WRAPPERS.fullmatch(grammar.callee(file, call)):
        function = call
    is_declared = function.type.endswith(("_declaration", "_definition", "_signature"))
    holder = function if is_declared else grammar.wrapped(function).parent
    key = field(holder, "name") or field(holder, "key") or field(field(holder, "left"), "property")
    if key is not None and (member := members.declared_member(file, key)):
        return member.owner.child(grammar.key_name(file, key))
    return scopes.declared_symbol(file, key) or Vague.UNKNOWN


def react_heritage(file: ParsedFile, cls: Node) -> Node | None:
    """Its `extends` clause, if that names React's base class."""
    clauses = (part for part in items(cls) if part.type == "class_heritage")
    return next((clause for clause in clauses if _EXTENDS_COMPONENT.match(file.spelling(clause))), None)
