"""What `where` can ask of JavaScript besides a value's sort: about a function, a module or a place."""

from __future__ import annotations

import re

from tree_sitter import Node

from codemods.javascript import factories, module_traits
from codemods.javascript.syntax import GRAMMAR
from codemods.templates import Trait
from discover.javascript import grammar
from discover.model.bindings import Binding
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Kind
from discover.syntax.nodes import climb, contains, descendants, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_CALLBACK_NAME = regex(r"_?(?:done|cb|callback|next|finish(?:ed)?|end|resolve)\w*", re.IGNORECASE)
_DEEPEST = 4


def has_trait(resolver: Resolver, file: ParsedFile, node: Node, trait: Trait) -> bool | None:
    node = GRAMMAR.unwrapped(node)
    match trait:
        case Trait.CALLING_BACK:
            return _calls_back(resolver, file, node, _DEEPEST)
        case Trait.CLOSURE:
            return _is_closure(resolver, file, node)
        case Trait.WITH_DEFAULT:
            return factories.has_default(file, node)
        case Trait.GIVING_OBJECT:
            return factories.may_give_object(file, node)
        case Trait.INCOMPLETE:
            return factories.is_incomplete(resolver, file, node)
        case Trait.REQUIRED:
            return any(module_traits.is_require(*load) for load in module_traits.loads_of(resolver, file, node))
        case Trait.DEFAULT_IMPORTED:
            loads = module_traits.loads_of(resolver, file, node)
            return any(module_traits.takes_default(resolver, *load) for load in loads)
        case Trait.ES_MODULE:
            return module_traits.is_es_module(resolver, file, node)
        case Trait.COMMONJS:
            return module_traits.is_commonjs(resolver, file, node)
        case Trait.STATEFUL:
            return module_traits.is_stateful(resolver, file, node)
        case Trait.NEEDING_GLOBALS:
            return module_traits.needs_globals(resolver, file, node)
        case Trait.CALLED:
            return _is_called(resolver, file, node)
        case Trait.DISCARDED:
            return _statement_of(node) is not None
        case Trait.NESTED:
            return enclosing(node, ("statement_block", *grammar.FUNCTIONS)) is not None
        case Trait.REPEATED:
            return _is_repeated(file, node)
    return None


# Functions


def _calls_back(resolver: Resolver, file: ParsedFile, node: Node, depth: int) -> bool | None:
    if node.type in grammar.FUNCTIONS:
        return _calls_first_parameter(file, node)
    callee = field(node, "function")
    definitions = _definitions(resolver, file, callee or node)
    if not definitions or not depth:
        # What comes from elsewhere is taken for an ordinary function, unless the file has callbacks to pass it.
        return None if re.search(rb"\bdone\b", file.text) else False
    if callee:
        definitions = [(host, result) for host, function in definitions for result in factories.results(function)]
    answers = {_calls_back(resolver, host, value, depth - 1) for host, value in definitions}
    return any(answers) if len(answers) < 2 and None not in answers else None


def _calls_first_parameter(file: ParsedFile, function: Node) -> bool | None:
    first = next(iter(grammar.parameters(function)), None)
    name = field(first, "pattern") or first
    if name is None or name.type != "identifier":
        return False
    word = file.spelling(name)
    if _CALLBACK_NAME.fullmatch(word):
        return True
    reads = [node for node in descendants(field(function, "body") or name) if file.spelling(node) == word]
    if any(read == field(read.parent, "function") for read in reads):
        return True
    return None if any(GRAMMAR.member_of(file, read) is None for read in reads) else False


def _definitions(resolver: Resolver, file: ParsedFile, node: Node) -> list[tuple[ParsedFile, Node]]:
    """The repository's functions and values that a name stands for."""
    name = field(node, "property") or node
    symbols = resolver.symbols(resolver.occurrence_at(file, name).reads) if not name.child_count else []
    steps = (step for symbol in symbols for step in resolver.chain(symbol) if step.is_editable)
    bindings = (binding for step in steps for binding in resolver.bindings(step) if binding.kind is not Kind.IMPORT)
    values = ((binding.file, field(binding.declaration, "value") or binding.declaration) for binding in bindings)
    return [(host, value) for host, value in values if value.type in (*grammar.FUNCTIONS, "call_expression")]


def _is_closure(resolver: Resolver, file: ParsedFile, function: Node) -> bool:
    """Whether a call of it reads a variable that the file has to set first. One in a nested function is read later."""

    def is_set_outside(binding: Binding) -> bool:
        holder = enclosing(binding.node, ("lexical_declaration", "variable_declaration", "class_declaration"))
        is_hoisted = ".hoisted(" in file.spelling(holder)
        return binding.file is file and holder is not None and not (is_hoisted or contains(function, binding.node))

    body = field(function, "body") or function
    parts = [] if body.type in grammar.FUNCTIONS else descendants(body, stop=grammar.FUNCTIONS)
    variables = (resolver.occurrence_at(file, part).variable for part in parts if part.type in GRAMMAR.variables)
    return any(is_set_outside(binding) for symbol in variables if symbol for binding in resolver.bindings(symbol))


# Places


def _statement_of(node: Node) -> Node | None:
    """The statement that does nothing but go on from the node, as `node.then(...);` does."""
    for child, parent in climb(node):
        if parent.type == "expression_statement":
            return parent
        if child not in (field(parent, "object"), field(parent, "function"), field(parent, "property")):
            break
    return None


def _is_repeated(file: ParsedFile, call: Node) -> bool:
    statement = _statement_of(call)
    earlier = (own for own in items(statement.parent) if own.end_byte <= call.start_byte) if statement else ()
    return grammar.callee(file, call) in (grammar.callee(file, value) for own in earlier for value in items(own)[:1])


def _is_called(resolver: Resolver, file: ParsedFile, value: Node) -> bool:
    """At once, or through the variable that takes it."""
    holder = grammar.wrapped(value).parent
    name = field(holder, "name") if holder and holder.type == "variable_declarator" else None
    reads = [use.node for use in resolver.occurrences(file, file.spelling(name))] if name else [value]
    outers = map(grammar.wrapped, reads)
    return any(own in (field(own.parent, "function"), field(own.parent, "constructor")) for own in outers)
