"""What a function or a component does with the object that it gets."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.javascript import grammar, members, react
from discover.javascript.bags.functions import WRAPPERS, react_heritage
from discover.javascript.bags.ways import bound, onward
from discover.javascript.declarations import declared_by
from discover.javascript.patterns import received
from discover.javascript.typings import type_of
from discover.model.bags import Declared, Fate, Given, Held, Place, Step, ending
from discover.model.bindings import Binding
from discover.syntax.nodes import descendants, field, items
from discover.syntax.parsed_file import ParsedFile


def receiving(binding: Binding, place: Place, name: str) -> list[Step] | None:
    file, declaration = binding.file, binding.declaration
    if not isinstance(place, int):
        return None
    if declaration.type in grammar.CLASSES:
        return _as_component(file, declaration, name)
    function = grammar.unwrapped(field(declaration, "value") or field(declaration, "right") or declaration)
    if function is not None and react.makes_class(file, function):
        return [] if place else _reading_props(file, function, name)
    steps: list[Step] = []
    while function is not None and WRAPPERS.fullmatch(grammar.callee(file, function)):
        steps += [Declared(type_of(file, props)) for props in items(field(function, "type_arguments"))[-1:]]
        function = next(iter(grammar.arguments(function)), None)
        if function is not None and function.type in ("identifier", "member_expression"):
            return [*steps, Given(file, function, place)]
    if function is None or function.type not in grammar.FUNCTIONS | grammar.SIGNATURES:
        return None
    return [*steps, *_in_function(file, function, place, name)]


def _targets(function: Node) -> list[Node]:
    targets = (field(node, "pattern") or field(node, "left") or node for node in grammar.parameters(function))
    return [target for target in targets if target.type != "this"]


def _in_function(file: ParsedFile, function: Node, position: int, name: str) -> list[Step]:
    targets = _targets(function)
    takes_all = re.search(r"\barguments\s*[\[),;]", file.spelling(field(function, "body"))) is not None
    if takes_all or any(target.type == "rest_pattern" for target in targets[: position + 1]):
        return ending(Fate.LOST, file, function)
    if position >= len(targets):
        return []
    target = targets[position]
    declaration = declared_by(file, target) if target.type == "identifier" else None
    member = members.parameter_property(declaration) if declaration else None
    return [Declared(received(file, target)), *bound(file, target, name), *([Held(member)] if member else [])]


def _as_component(file: ParsedFile, cls: Node, name: str) -> list[Step] | None:
    """React's base class puts its argument in `this.props`."""
    heritage = react_heritage(file, cls)
    if heritage is None:
        return None
    types = (node for node in descendants(heritage, stop=("type_arguments",)) if node.type == "type_arguments")
    return [*(Declared(type_of(file, arguments)) for arguments in types), *_reading_props(file, cls, name)]


def _reading_props(file: ParsedFile, component: Node, name: str) -> list[Step]:
    steps: list[Step] = []
    for node in descendants(component):
        if node.type == "member_expression" and file.spelling(node) == "this.props":
            steps += onward(file, node, name)
        elif react.hides_props(file, node):
            steps += ending(Fate.LOST, file, node)
        elif node.type in ("method_definition", "pair") and react.takes_props(file, node):
            steps += _in_function(file, field(node, "value") or node, 0, name)
    return steps
