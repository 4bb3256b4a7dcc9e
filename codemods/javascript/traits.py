"""What `where` can ask of JavaScript besides a value's sort: about a function, or the module that a string names."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from codemods.javascript.syntax import GRAMMAR
from codemods.templates import Trait
from discover.graphs import reachable
from discover.javascript import grammar, modules
from discover.javascript.imports import imports_of
from discover.javascript.module_systems import has_module_syntax
from discover.model.bindings import Binding, Import
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import contains, descendants, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_CALLBACK_NAME = regex(r"_?(?:done|cb|callback|next|finish(?:ed)?|end|resolve)\w*", re.IGNORECASE)
_REQUIRE_BEFORE = regex(rb"(?<![\w$.])require\s*\(\s*['\"`]$")
_DEEPEST = 4


def has_trait(resolver: Resolver, file: ParsedFile, node: Node, trait: Trait) -> bool | None:
    node = GRAMMAR.unwrapped(node)
    match trait:
        case Trait.CALLING_BACK:
            return _calls_back(resolver, file, node, _DEEPEST)
        case Trait.CLOSURE:
            return _is_closure(resolver, file, node)
        case Trait.REQUIRED:
            return any(is_require(*load) for load in _other_loads(resolver, file, node))
        case Trait.DEFAULT_IMPORTED:
            return any(_takes_default(load) for _, load in _other_loads(resolver, file, node))
        case Trait.ES_MODULE:
            loaded = _file_of(resolver, _module_at(file, node))
            return loaded is not None and has_module_syntax(loaded)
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
        definitions = [(host, result) for host, function in definitions for result in _results(function)]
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


def _results(function: Node) -> list[Node]:
    body = field(function, "body")
    if body is None or body.type != "statement_block":
        return [GRAMMAR.unwrapped(body or function)]
    returns = (node for node in descendants(body, stop=grammar.FUNCTIONS) if node.type == "return_statement")
    return [GRAMMAR.unwrapped(value) for statement in returns for value in items(statement)]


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


# Modules


def _module_at(file: ParsedFile, string: Node) -> Symbol | None:
    specifier = grammar.literal(file, string)
    return modules.resolve(file.project, specifier, file.path) if specifier else None


def _file_of(resolver: Resolver, module: Symbol | None) -> ParsedFile | None:
    return resolver.file(module.module) if module and module.is_editable else None


def _other_loads(resolver: Resolver, file: ParsedFile, string: Node) -> Iterator[tuple[ParsedFile, Import]]:
    """Where the file, or what it loads in the repository, loads the module that the string names."""
    module = _module_at(file, string)

    def loaded_by(host: ParsedFile) -> Iterator[ParsedFile]:
        return filter(None, (_file_of(resolver, load.module) for load in imports_of(host) if load.module != module))

    for host in reachable([file], loaded_by) if module else ():
        yield from ((host, load) for load in imports_of(host) if load.module == module)


def is_require(file: ParsedFile, load: Import) -> bool:
    return _REQUIRE_BEFORE.search(file.text, max(load.span[0] - 40, 0), load.span[0]) is not None


def _takes_default(load: Import) -> bool:
    return not load.is_eager and load.holds_module and not (load.namespace or load.is_star)
