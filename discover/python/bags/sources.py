"""Where the keywords of a call come from. A dictionary inside another is not followed."""

from __future__ import annotations

from tree_sitter import Node

from discover.model.bags import KEYWORDS, Place, Typing
from discover.model.bindings import Binding
from discover.model.expressions import Expr
from discover.python import grammar
from discover.python.bags.ways import PASSING_ON, forwarded_to, is_copy, is_union, spread_into
from discover.python.expressions import literal
from discover.python.names import called_word
from discover.syntax.nodes import climb, descendants, field, items
from discover.syntax.parsed_file import ParsedFile


def props_owner(file: ParsedFile, bag: Node) -> Expr | None:
    return None


def given(file: ParsedFile, callee: Node) -> list[tuple[Place, Node]] | None:
    call = next((parent for _, parent in climb(callee) if parent.type != "argument_list"), None)
    if call is None or call.type != "call" or callee not in (field(call, "function"), forwarded_to(file, call)):
        return None
    bags: list[tuple[Place, Node]] = []
    for position, node in enumerate(items(field(call, "arguments"))):
        if node.type == "dictionary_splat":
            bags.append((KEYWORDS, items(node)[0]))
        elif node.type == "keyword_argument":
            bags.append((file.spelling(field(node, "name")), items(node)[-1]))
        else:
            bags.append((position, node))
    return bags


def made_of(file: ParsedFile, bag: Node) -> list[Node] | None:
    match bag.type:
        case "none":
            return []
        case "dictionary" if all(literal(file, field(pair, "key")) for pair in items(bag) if pair.type == "pair"):
            return [items(splat)[0] for splat in items(bag) if splat.type == "dictionary_splat"]
        case kind if kind in (*PASSING_ON, "conditional_expression") or is_union(file, bag):
            return [items(bag)[0], items(bag)[-1]]
        case "assignment" | "augmented_assignment":
            return list(filter(None, [field(bag, "right")]))
        case "attribute" if grammar.last_name(file, bag) == "__dict__":
            return items(bag)[:1]
        case "call" if is_copy(file, bag) or (called_word(file, bag) in ("asdict", "vars") and spread_into(bag)):
            return spread_into(bag)
        case "call" if called_word(file, bag) in ("copy", "_asdict", "model_dump", "dict"):
            return list(filter(None, [grammar.callee_object(bag)]))
    return None


def defaults(binding: Binding) -> list[tuple[Node, tuple[str, ...]]]:
    value = field(binding.declaration, "value") if binding.declaration.type.endswith("parameter") else None
    return [(value, ())] if value else []


def results(binding: Binding) -> list[Node] | None:
    function = binding.declaration
    if function.type != "function_definition" or grammar.decorator_expressions(function):
        return None
    parts = list(descendants(items(function)[-1], stop=(*grammar.FUNCTIONS, "class_definition")))
    if any(part.type == "yield" for part in parts):
        return None
    return [value for part in parts if part.type == "return_statement" for value in items(part)]


def typed_by(file: ParsedFile, written: Node) -> list[Typing] | None:
    return None  # nothing holds a value to its annotation


def values_in(file: ParsedFile, outer: Node, key: str) -> list[Node]:
    return []


def taken_from(file: ParsedFile, access: Node) -> tuple[Node, str] | None:
    return None


def keys_to(binding: Binding) -> tuple[str, ...] | None:
    return ()
