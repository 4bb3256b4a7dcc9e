"""The way of keywords, and of the dictionaries that are spread into them."""

from __future__ import annotations

from tree_sitter import Node

from discover.model.bags import KEYWORDS, Bag, Fate, Filled, Given, Held, Key, Place, Step, Typing, ending
from discover.model.bindings import Binding
from discover.model.expressions import Attr, Expr, Super, Vague
from discover.model.occurrences import Occurrence
from discover.python import grammar, scopes
from discover.python.assertions import expectation, is_subject, mock_made_for
from discover.python.docstrings import documented, documented_in_type, documented_types
from discover.python.dynamic.namespaces import table_and_key
from discover.python.expressions import expression, literal
from discover.python.grammar import parent_of
from discover.python.names import called_word
from discover.syntax.nodes import climb, descendants, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

__all__ = [
    "HAS_KEYWORDS",
    "assigned",
    "bag_of",
    "defaults",
    "documented",
    "documented_in_type",
    "documented_types",
    "expectation",
    "expression",
    "given",
    "is_subject",
    "keys_to",
    "made_of",
    "mock_made_for",
    "onward",
    "parameter",
    "props_owner",
    "receiving",
    "results",
    "taken",
    "taken_from",
    "typed_by",
    "values_in",
]

HAS_KEYWORDS = True

_COPIERS = ("dict", "OrderedDict", "MappingProxyType", "ChainMap", "copy", "deepcopy")
_PARTIALS = ("partial", "partialmethod")
# These hand their further arguments to the one at this position.
_FORWARDERS = {
    **dict.fromkeys((*_PARTIALS, "addCleanup", "to_thread"), 0),
    **dict.fromkeys(("assertRaises", "assertWarns", "raises"), 1),
    **dict.fromkeys(("assertRaisesRegex", "assertWarnsRegex"), 2),
}
_SHOWING = ("print", "repr", "str", "dumps", "dump", "safe_dump", "pprint", "format", "urlencode")
_BLIND = ("len", "bool", "isinstance", "id", "type")
_PASSING_ON = ("parenthesized_expression", "await", "boolean_operator")
_TESTING = ("expression_statement", "if_statement", "elif_clause", "while_statement", "not_operator")


def bag_of(occurrence: Occurrence) -> Bag | None:
    file, node = occurrence.file, occurrence.node
    if node.parent is not None and grammar.is_field(node, "keyword_argument", "name"):
        return Bag(node.parent, True, called_word(file, parent_of(parent_of(node.parent))) not in (*_COPIERS, "update"))
    string = enclosing(node, ("string",)) if occurrence.is_quoted else None
    if string is None:
        return None
    if grammar.is_field(string, "pair", "key"):
        return Bag(parent_of(parent_of(string)), True)
    construct = enclosing(string, ("subscript", "comparison_operator", "call"))
    table, key = table_and_key(file, construct) if construct else (None, None)
    return Bag(table, False) if table and key == string else None


def onward(file: ParsedFile, bag: Node, name: str) -> list[Step]:
    parent = parent_of(bag)
    if bag.type in ("keyword_argument", "dictionary_splat"):
        return onward(file, parent, name) if parent.type == "dictionary" else _argument(file, parent, KEYWORDS, name)
    match parent.type:
        case kind if kind in _TESTING or (kind == "conditional_expression" and bag == items(parent)[1]):
            return []
        case kind if kind in (*_PASSING_ON, "conditional_expression", "dictionary_splat") or _is_union(file, parent):
            return onward(file, parent, name)
        case "subscript" | "comparison_operator":
            return _looked_into(file, bag, parent, name)
        case "attribute":
            return _method(file, bag, parent, name)
        case "argument_list" if not any(node.type == "list_splat" for node in items(parent)):
            return _argument(file, parent, items(parent).index(bag), name)
        case "keyword_argument":
            return _argument(file, parent_of(parent), file.spelling(field(parent, "name")), name)
        case "assignment" | "augmented_assignment" | "default_parameter" | "typed_default_parameter":
            return _stored(file, parent, name)
        case "return_statement" if function := enclosing(bag, ("function_definition",)):
            return _returned(file, function, bag)
        case "interpolation":
            return ending(Fate.SHOWN, file, bag)
    return ending(Fate.LOST, file, bag)


def _returned(file: ParsedFile, function: Node, bag: Node) -> list[Step]:
    match grammar.decorators(file, function):
        case [] | ["staticmethod" | "classmethod"]:
            return [Held(scopes.defined(file, function), is_result=True)]
        case ["property" | "cached_property"]:
            return [Held(scopes.defined(file, function))]
    return ending(Fate.LOST, file, bag)


def _is_union(file: ParsedFile, node: Node) -> bool:
    return node.type == "binary_operator" and file.spelling(field(node, "operator")) == "|"


def _looked_into(file: ParsedFile, bag: Node, construct: Node, name: str) -> list[Step]:
    table, key = table_and_key(file, construct)
    if table != bag or key is None:
        return [] if items(construct)[-1].type == "none" else ending(Fate.SHOWN, file, bag)
    if (text := literal(file, key)) is not None:
        return [Key(file, grammar.inside_quotes(key)[0])] if text == name else []
    is_written = grammar.is_field(construct, "assignment", "left") or called_word(file, construct) == "setdefault"
    return [Filled(file, None)] if is_written else ending(Fate.LOST, file, bag)


def _method(file: ParsedFile, bag: Node, method: Node, name: str) -> list[Step]:
    call = parent_of(method)
    match file.spelling(field(method, "attribute")) if grammar.is_field(method, "call", "function") else "":
        case "get" | "pop" | "setdefault":
            return _looked_into(file, bag, call, name)
        case "copy":
            return onward(file, call, name)
        case "update":
            return [Filled(file, source) for source in _spread_into(call)]
        case "clear" | "values":
            return []
    return ending(Fate.LOST, file, bag)


def _argument(file: ParsedFile, brackets: Node, place: Place, name: str) -> list[Step]:
    call = parent_of(brackets)
    function, word = field(call, "function"), called_word(file, call)
    if function is None:
        return _to_bases(file, call, place)
    if _is_copy(file, call) and (place == KEYWORDS or isinstance(place, int)):
        return onward(file, call, name)
    if isinstance(place, int) and word in (*_SHOWING, *_BLIND):
        return ending(Fate.SHOWN, file, call) if word in _SHOWING else []
    if target := _forwarded_to(file, call):
        return [Given(file, target, place - _FORWARDERS[word] - 1 if isinstance(place, int) else place)]
    if word == "update" and place in (0, KEYWORDS):
        return [Given(file, function, place, expression(file, grammar.callee_object(call)))]
    return [Given(file, _behind_partial(file, function), place)]


def _to_bases(file: ParsedFile, cls: Node, place: Place) -> list[Step]:
    """The keywords in a class's header go to `__init_subclass__`, unless a metaclass takes them."""
    header = field(cls, "superclasses")
    if place != KEYWORDS or "metaclass" in file.spelling(header) or not grammar.bases(cls):
        return ending(Fate.LOST, file, header or cls)
    hook = Attr(Super(scopes.defined(file, cls)), "__init_subclass__")
    return [Given(file, grammar.bases(cls)[0], place, component=hook)]


def _is_copy(file: ParsedFile, call: Node) -> bool:
    """`dict(...)` and `copy.deepcopy(...)`, and not `model.copy(deep=True)`."""
    owner = file.spelling(grammar.callee_object(call))
    word = called_word(file, call)
    is_function = word not in ("copy", "deepcopy") or len(items(field(call, "arguments"))) == 1
    return word in _COPIERS and is_function and owner in ("", "copy", "collections", "types")


def _forwarded_to(file: ParsedFile, call: Node) -> Node | None:
    word = called_word(file, call)
    return grammar.argument(file, call, _FORWARDERS[word]) if word in _FORWARDERS else None


def _behind_partial(file: ParsedFile, callee: Node) -> Node:
    is_partial = callee.type == "call" and called_word(file, callee) in _PARTIALS
    return (grammar.argument(file, callee, 0) if is_partial else None) or callee


def _stored(file: ParsedFile, construct: Node, name: str) -> list[Step]:
    target = field(construct, "left") or field(construct, "name")
    if target is None or target.type not in ("identifier", "attribute"):
        return ending(Fate.LOST, file, construct)
    if construct.type.endswith("parameter"):
        return [_held_by_parameter(file, target)]
    chained = onward(file, construct, name) if construct.type == "assignment" else []
    return [Held(expression(file, target)), *chained]


def _held_by_parameter(file: ParsedFile, name: Node) -> Held:
    body = field(enclosing(name, grammar.FUNCTIONS), "body")
    return Held(scopes.lookup(file, body or name, file.spelling(name)))


def receiving(binding: Binding, place: Place, name: str) -> list[Step] | None:
    file = binding.file
    function = field(binding.declaration, "right") or binding.declaration
    if function != _behind_partial(file, function):
        return [Given(file, _behind_partial(file, function), place)] if isinstance(place, str) else None
    if function.type not in grammar.FUNCTIONS:
        return None
    places = _places(file, function)
    if place == KEYWORDS and name in places:
        return [Key(file, places[name].start_byte)]
    if place in places:
        return [_held_by_parameter(file, places[place])]
    return [] if place == KEYWORDS else ending(Fate.LOST, file, function)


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


def parameter(binding: Binding) -> tuple[Expr, Place] | None:
    file, function = binding.file, enclosing(binding.node, grammar.FUNCTIONS)
    places = [place for place, name in _places(file, function).items() if name == binding.node] if function else []
    if function is None or not places:
        return None
    return scopes.defined(file, function) if function.type != "lambda" else Vague.UNKNOWN, places[-1]


def props_owner(file: ParsedFile, bag: Node) -> Expr | None:
    return None


def given(file: ParsedFile, callee: Node) -> list[tuple[Place, Node]] | None:
    call = next((parent for _, parent in climb(callee) if parent.type != "argument_list"), None)
    if call is None or call.type != "call" or callee not in (field(call, "function"), _forwarded_to(file, call)):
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
        case kind if kind in (*_PASSING_ON, "conditional_expression") or _is_union(file, bag):
            return [items(bag)[0], items(bag)[-1]]
        case "assignment" | "augmented_assignment":
            return list(filter(None, [field(bag, "right")]))
        case "attribute" if grammar.last_name(file, bag) == "__dict__":
            return items(bag)[:1]
        case "call" if _is_copy(file, bag) or (called_word(file, bag) in ("asdict", "vars") and _spread_into(bag)):
            return _spread_into(bag)
        case "call" if called_word(file, bag) in ("copy", "_asdict", "model_dump", "dict"):
            return list(filter(None, [grammar.callee_object(bag)]))
    return None


def _spread_into(call: Node) -> list[Node]:
    nodes = (node for node in items(field(call, "arguments")) if node.type != "keyword_argument")
    return [items(node)[0] if node.type == "dictionary_splat" else node for node in nodes]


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


# A dictionary inside another is not followed.


def taken(key: Key, name: str) -> list[Step]:
    return ending(Fate.LOST, key.file, key.file.at(key.start, key.start + 1))


def assigned(key: Key) -> Node | None:
    return None


def values_in(file: ParsedFile, outer: Node, key: str) -> list[Node]:
    return []


def taken_from(file: ParsedFile, access: Node) -> tuple[Node, str] | None:
    return None


def keys_to(binding: Binding) -> tuple[str, ...] | None:
    return ()
