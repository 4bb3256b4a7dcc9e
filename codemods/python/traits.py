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
    return _is_iterated(file, node) if trait is Trait.ITERATED else None


def _is_iterated(file: ParsedFile, node: Node) -> bool:
    holder = GRAMMAR.holder_of(node)
    if holder is None:
        return False
    if holder.type in ("for_statement", "for_in_clause"):
        return contains(field(holder, "right"), node)
    if holder.type == "yield":
        return any(child.type == "from" for child in holder.children)
    if holder.type != "argument_list":
        return holder.type == "list_splat"
    name = file.spelling(field(grammar.parent_of(holder), "function")).rpartition(".")[2]
    return name in _COMBINERS or (name in _CONSUMERS and contains(items(holder)[0], node))
