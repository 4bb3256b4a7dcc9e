"""Which parameter takes an argument."""

from __future__ import annotations

from tree_sitter import Node

from discover.model.bags import KEYWORDS, Fate, Given, Key, Place, Step, ending
from discover.model.bindings import Binding
from discover.model.expressions import Expr, Vague
from discover.python import grammar, scopes
from discover.python.bags.ways import behind_partial, held_by_parameter
from discover.syntax.nodes import enclosing, field, items
from discover.syntax.parsed_file import ParsedFile


def receiving(binding: Binding, place: Place, name: str) -> list[Step] | None:
    file = binding.file
    function = field(binding.declaration, "right") or binding.declaration
    if function != behind_partial(file, function):
        return [Given(file, behind_partial(file, function), place)] if isinstance(place, str) else None
    if function.type not in grammar.FUNCTIONS:
        return None
    places = _places(file, function)
    if place == KEYWORDS and name in places:
        return [Key(file, places[name].start_byte)]
    if place in places:
        return [held_by_parameter(file, places[place])]
    return [] if place == KEYWORDS else ending(Fate.LOST, file, function)


def parameter(binding: Binding) -> tuple[Expr, Place] | None:
    file, function = binding.file, enclosing(binding.node, grammar.FUNCTIONS)
    places = [place for place, name in _places(file, function).items() if name == binding.node] if function else []
    if function is None or not places:
        return None
    return scopes.defined(file, function) if function.type != "lambda" else Vague.UNKNOWN, places[-1]


def _places(file: ParsedFile, function: Node) -> dict[Place, Node]:
    """The name of the parameter that takes each argument."""
    places: dict[Place, Node] = {}
    is_bound = scopes.scope_of(file, function).type == "class_definition"
    is_bound = is_bound and "staticmethod" not in grammar.decorators(file, function)
    by_position = True
    for position, node in enumerate(items(field(function, "parameters")), -is_bound):
        target = items(node)[0] if node.type == "typed_parameter" else field(node, "name") or node
        if target.type == "dictionary_splat_pattern":
            places[KEYWORDS] = items(target)[0]
        elif target.type == "identifier":
            places |= {file.spelling(target): target} | ({position: target} if by_position else {})
        elif target.type != "positional_separator":
            by_position = False
        elif any(b"**" in file.bytes_of(later)[:2] for later in items(node.parent)):
            places = {place: name for place, name in places.items() if isinstance(place, int)}
    return places
