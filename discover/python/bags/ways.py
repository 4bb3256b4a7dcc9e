"""Where keywords go next, and the dictionaries that are spread into them."""

from __future__ import annotations

from tree_sitter import Node

from discover.model.bags import KEYWORDS, Bag, Fate, Filled, Given, Held, Key, Place, Step, ending
from discover.model.expressions import Attr, Super
from discover.model.occurrences import Occurrence
from discover.python import grammar, scopes
from discover.python.dynamic.namespaces import table_and_key
from discover.python.expressions import expression, literal
from discover.python.grammar import parent_of
from discover.python.names import called_word
from discover.syntax.nodes import enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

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
PASSING_ON = ("parenthesized_expression", "await", "boolean_operator")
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
        case kind if kind in (*PASSING_ON, "conditional_expression", "dictionary_splat") or is_union(file, parent):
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


def is_union(file: ParsedFile, node: Node) -> bool:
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
            return [Filled(file, source) for source in spread_into(call)]
        case "clear" | "values":
            return []
    return ending(Fate.LOST, file, bag)


def _argument(file: ParsedFile, brackets: Node, place: Place, name: str) -> list[Step]:
    call = parent_of(brackets)
    function, word = field(call, "function"), called_word(file, call)
    if function is None:
        return _to_bases(file, call, place)
    if is_copy(file, call) and (place == KEYWORDS or isinstance(place, int)):
        return onward(file, call, name)
    if isinstance(place, int) and word in (*_SHOWING, *_BLIND):
        return ending(Fate.SHOWN, file, call) if word in _SHOWING else []
    if target := forwarded_to(file, call):
        return [Given(file, target, place - _FORWARDERS[word] - 1 if isinstance(place, int) else place)]
    if word == "update" and place in (0, KEYWORDS):
        return [Given(file, function, place, expression(file, grammar.callee_object(call)))]
    return [Given(file, behind_partial(file, function), place)]


def _to_bases(file: ParsedFile, cls: Node, place: Place) -> list[Step]:
    """The keywords in a class's header go to `__init_subclass__`, unless a metaclass takes them."""
    header = field(cls, "superclasses")
    if place != KEYWORDS or "metaclass" in file.spelling(header) or not grammar.bases(cls):
        return ending(Fate.LOST, file, header or cls)
    hook = Attr(Super(scopes.defined(file, cls)), "__init_subclass__")
    return [Given(file, grammar.bases(cls)[0], place, component=hook)]


def is_copy(file: ParsedFile, call: Node) -> bool:
    """`dict(...)` and `copy.deepcopy(...)`, and not `model.copy(deep=True)`."""
    owner = file.spelling(grammar.callee_object(call))
    word = called_word(file, call)
    is_function = word not in ("copy", "deepcopy") or len(items(field(call, "arguments"))) == 1
    return word in _COPIERS and is_function and owner in ("", "copy", "collections", "types")


def forwarded_to(file: ParsedFile, call: Node) -> Node | None:
    word = called_word(file, call)
    return grammar.argument(file, call, _FORWARDERS[word]) if word in _FORWARDERS else None


def behind_partial(file: ParsedFile, callee: Node) -> Node:
    is_partial = callee.type == "call" and called_word(file, callee) in _PARTIALS
    return (grammar.argument(file, callee, 0) if is_partial else None) or callee


def _stored(file: ParsedFile, construct: Node, name: str) -> list[Step]:
    target = field(construct, "left") or field(construct, "name")
    if target is None or target.type not in ("identifier", "attribute"):
        return ending(Fate.LOST, file, construct)
    if construct.type.endswith("parameter"):
        return [held_by_parameter(file, target)]
    chained = onward(file, construct, name) if construct.type == "assignment" else []
    return [Held(expression(file, target)), *chained]


def held_by_parameter(file: ParsedFile, name: Node) -> Held:
    body = field(enclosing(name, grammar.FUNCTIONS), "body")
    return Held(scopes.lookup(file, body or name, file.spelling(name)))


def spread_into(call: Node) -> list[Node]:
    nodes = (node for node in items(field(call, "arguments")) if node.type != "keyword_argument")
    return [items(node)[0] if node.type == "dictionary_splat" else node for node in nodes]


# A dictionary inside another is not followed.


def taken(key: Key, name: str) -> list[Step]:
    return ending(Fate.LOST, key.file, key.file.at(key.start, key.start + 1))


def assigned(key: Key) -> Node | None:
    return None
