"""Whether a decorator keeps a note of what it is given, where its code can be read."""

from __future__ import annotations

from tree_sitter import Node

from codemods.calls.compatibility import definitions
from codemods.calls.variables import read_by
from codemods.language import Grammar, editor_for
from discover.regexes import regex
from discover.resolve.registration import decorators_of, is_known_wrapper
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import descendants, field, items
from discover.syntax.parsed_file import ParsedFile

_COPIES_NAME = regex(r"@?(?:functools\.)?(?:wraps|update_wrapper)\(")
_CALLS = ("call", "call_expression", "new_expression", "decorator", "class_definition", "class_declaration", "class")
_STORES = ("assignment_expression", "augmented_assignment", "augmented_assignment_expression", "global_statement")


def may_register(resolver: Resolver, symbol: Symbol) -> bool:
    decorators = ((own.file, node) for own in resolver.bindings(symbol) for node in decorators_of(own))
    return not all(is_known_wrapper(file, node) or only_wraps(resolver, file, node) for file, node in decorators)


def only_wraps(resolver: Resolver, file: ParsedFile, decorator: Node) -> bool:
    """As it is applied, it defines functions and returns one, and does no more."""
    written, grammar = items(decorator)[0], editor_for(resolver).GRAMMAR
    factory = field(written, "function")
    symbols = resolver.symbols(read_by(resolver, file, factory or written))
    functions = [own for symbol in symbols for own in definitions(resolver, symbol)]
    if len(functions) != 1 or functions[0].kind is not Kind.FUNCTION or decorators_of(functions[0]):
        return False
    home, run = functions[0].file, _run_by(grammar, functions[0].declaration)
    if factory:
        applied = [node for node in run if node.type in grammar.functions]
        own = {home.spelling(field(function, "name")) for function in applied}
        returned = [value for node in run if node.type == "return_statement" for value in items(node)]
        if not applied or not all(value in applied or home.spelling(value) in own for value in returned):
            return False
        run += (node for function in applied for node in _run_by(grammar, function))
    return bool(run) and not any(_has_effect(grammar, home, node) for node in run)


def _run_by(grammar: Grammar, function: Node) -> list[Node]:
    body = field(function, "body")
    return list(descendants(body, stop=grammar.functions)) if body else []


def _has_effect(grammar: Grammar, file: ParsedFile, node: Node) -> bool:
    if node.type in _CALLS:
        return not _COPIES_NAME.match(file.spelling(node))
    target = field(node, "left") if node.type == "assignment" else None
    return node.type in _STORES or (target is not None and target.type not in grammar.variables)
