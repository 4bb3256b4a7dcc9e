"""What `where` can ask of Python besides a value's sort."""

from __future__ import annotations

from tree_sitter import Node

from codemods.python.syntax import GRAMMAR
from codemods.templates import Trait
from discover.python import grammar
from discover.resolve.resolver import Resolver
from discover.syntax.nodes import contains, field, items
from discover.syntax.parsed_file import ParsedFile

# These take any iterable as their first argument, and treat an iterator and a collection alike.
_CONSUMERS = (
    *("all", "any", "dict", "enumerate", "frozenset", "iter", "list", "max", "min", "set", "sorted", "sum", "tuple"),
    *("OrderedDict", "extend", "join", "update"),
)
_COMBINERS = ("chain", "filter", "map", "zip")  # and these as any argument


def has_trait(resolver: Resolver, file: ParsedFile, node: Node, trait: Trait) -> bool | None:
    if trait is Trait.ON_ONE_VALUE:
        return _is_on_one_value(node)
    return _is_iterated(file, node) if trait is Trait.ITERATED else None


def _is_on_one_value(node: Node) -> bool:
    """Whether it is the only decorator, but for `@classmethod`, of a method that takes `cls` and one value."""
    decorated = node.parent.parent if node.parent and node.parent.type == "decorator" else None
    parameters = items(field(field(decorated, "definition"), "parameters"))
    names = [items(own)[0] if own.type == "typed_parameter" else own for own in parameters]
    others = (items(own)[0] for own in items(decorated)[:-1] if own != node.parent)
    is_alone = all(other.text == b"classmethod" and other.start_byte > node.start_byte for other in others)
    return [name.type for name in names] == ["identifier"] * 2 and names[0].text == b"cls" and is_alone


def _is_iterated(file: ParsedFile, node: Node) -> bool:
    holder = GRAMMAR.holder_of(node)
    if holder is None:
        return False
    if holder.type in ("for_statement", "for_in_clause"):
        return contains(field(holder, "right"), node)
    if holder.type == "assignment":  # `first, second = ...`
        return items(holder)[0].type in ("pattern_list", "tuple_pattern") and items(holder)[-1] == node
    if holder.type == "yield":
        return any(child.type == "from" for child in holder.children)
    if holder.type != "argument_list":
        return holder.type == "list_splat"
    name = file.spelling(field(grammar.parent_of(holder), "function")).rpartition(".")[2]
    return name in _COMBINERS or (name in _CONSUMERS and contains(items(holder)[0], node))
