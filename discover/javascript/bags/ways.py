"""Where an object goes next, and where its key is read."""

from __future__ import annotations

from tree_sitter import Node

from discover.javascript import grammar, members, react, scopes
from discover.javascript.bags.functions import callee_of, is_copy, name_of_function
from discover.javascript.calls import call_at
from discover.javascript.embedded.markup import pascal
from discover.javascript.expressions import expression
from discover.javascript.narrowing import narrowed_to
from discover.javascript.owners import TAGS
from discover.javascript.patterns import annotated
from discover.javascript.typings import returned_type, type_of
from discover.model.bags import Bag, Declared, Fate, Filled, Given, Held, Key, Step, Wrapped, ending
from discover.model.expressions import Vague, attribute_path
from discover.model.occurrences import Occurrence, Role
from discover.regexes import regex
from discover.syntax.nodes import climb, descendants, enclosing, field, items
from discover.syntax.parsed_file import Form, ParsedFile

_SHOWING = ("console.", "JSON.stringify", "Object.keys")
_BLIND = ("Array.isArray", "Boolean")
_TESTING = ("expression_statement", "unary_expression", "if_statement", "while_statement", "type_query")
_OF_PROMISE = ("then", "catch", "finally")  # a promise counts as its value
_PROP_TABLES = ("defaultProps", "propTypes")
_SHAPE = regex(r"(?:\w+\.)*PropTypes\.(?:shape|exact)")
_HAS_KEY = regex(r"Object\.hasOwn|Reflect\.(?:has|get)|.*(?:hasOwnProperty|has|hasOwn)\.call")
_COMPARES = regex(r"shallow(?:Compare|Equal)")  # the old props with the new
_OPEN_TAG = regex(rb"<([A-Za-z][\w.-]*)\s")
_SPREAD = regex(rb"""(?:v-bind=["']|\{\s*\.\.\.)\s*\Z""")


def bag_of(occurrence: Occurrence) -> Bag | None:
    if occurrence.role is Role.LABEL:
        return None  # the `label` of `aria-label`
    node = occurrence.node.parent if occurrence.is_quoted else occurrence.node
    entry = node if node is None or node.type.startswith("shorthand") else node.parent
    if node is None or entry is None or entry.parent is None or node.type == "identifier":
        return None
    if entry.type in ("member_expression", "subscript_expression"):
        return Bag(items(entry)[0], False)
    if entry.type == "computed_property_name" or entry.type == "object_assignment_pattern":
        node, entry = entry, entry.parent if entry.type == "computed_property_name" else entry
    holder = entry.parent
    if holder is None or (entry != node and node != (members.key_of(entry) or field(entry, "key"))):
        return None
    if holder.type == "object_pattern":
        source = field(holder.parent, "value") or field(holder.parent, "right")
        return Bag(source, False) if source and source != holder else None
    return Bag(holder, True, holder.type in TAGS) if holder.type in ("object", *TAGS) else None


def onward(file: ParsedFile, bag: Node, name: str) -> list[Step]:
    parent = bag.parent
    if bag.type in TAGS and (component := field(bag, "name")):
        return ending(Fate.SHOWN, file, bag) if members.is_intrinsic(file, bag) else [Given(file, component, 0)]
    if file.form is Form.COMPONENT and (steps := _in_markup(file, bag)):
        return steps
    if parent is None or parent.type in _TESTING or bag == field(parent, "condition") or narrowed_to(file, bag):
        return []
    if bag.type == "object" and (owner := react.owner_of_table(file, bag)):
        return [Given(file, owner, 0, component=scopes.declared_symbol(file, owner), is_own=True)]
    match parent.type:
        case "as_expression" | "satisfies_expression":
            return [Declared(type_of(file, items(parent)[-1])), *onward(file, parent, name)]
        case kind if kind in grammar.WRAPPERS or kind == "ternary_expression":
            return onward(file, parent, name)
        case "binary_expression":
            return _operand(file, bag, parent, name)
        case "member_expression" | "subscript_expression":
            return _looked_into(file, parent, name)
        case "spread_element" if container := enclosing(parent, ("object", "array", "arguments", *TAGS)):
            if container.type in ("object", *TAGS):
                return onward(file, container, name)
        case "arguments" if parent.parent and not any(node.type == "spread_element" for node in items(parent)):
            return _argument(file, parent.parent, items(parent).index(bag), name)
        case "assignment_expression" | "augmented_assignment_expression":
            return [*bound(file, field(parent, "left") or parent, name), *onward(file, parent, name)]
        case "variable_declarator" | "required_parameter" | "optional_parameter" | "assignment_pattern":
            target = field(parent, "name") or field(parent, "pattern") or items(parent)[0]
            return [Declared(annotated(file, parent)), *bound(file, target, name)]
        case "object_assignment_pattern":
            return bound(file, items(parent)[0], name)
        case "object" | "pair":
            return _as_entry(file, bag if parent.type == "object" else parent)
        case "jsx_expression" if parent.parent is not None and parent.parent.type == "jsx_attribute":
            return _as_entry(file, parent.parent)
        case "field_definition" | "public_field_definition":
            return _in_field(file, parent)
        case "return_statement" | "arrow_function" if function := enclosing(bag, grammar.FUNCTIONS):
            return [Declared(returned_type(file, function)), *_returned(file, function, name)]
    return ending(Fate.LOST, file, bag)


def _in_markup(file: ParsedFile, bag: Node) -> list[Step]:
    """An attribute of a Vue or Svelte tag is parsed as a thrown object, and any other expression in parentheses."""
    holder, text = bag.parent, file.source.text
    is_attribute = holder is not None and holder.type == "throw_statement" and bag.type == "object" and items(bag)
    at = file.span_of(items(bag)[0] if is_attribute else bag)[0]
    is_whole = holder is not None and holder.type == "parenthesized_expression"
    if not is_attribute and not (is_whole and _SPREAD.search(text, max(at - 20, 0), at)):
        is_statement = is_whole and holder and holder.parent and holder.parent.type == "expression_statement"
        return ending(Fate.LOST, file, bag) if is_statement else []
    for tag in _OPEN_TAG.findall(text, 0, at)[-1:]:
        head, *rest = (tag if b"." in tag else pascal(tag)).decode().split(".")
        return [Given(file, bag, 0, component=attribute_path(scopes.lookup(file, bag, head), rest))]
    return []


def _key(file: ParsedFile, token: Node | None, name: str) -> list[Step]:
    if token is None or grammar.key_name(file, token) != name:
        return []
    return [Key(file, token.start_byte + (token.type in grammar.STRINGS))]


def _by_key(file: ParsedFile, key: Node, name: str) -> list[Step]:
    return ending(Fate.LOST, file, key) if grammar.literal(file, key) is None else _key(file, key, name)


def _operand(file: ParsedFile, bag: Node, operation: Node, name: str) -> list[Step]:
    operator, left = file.spelling(field(operation, "operator")), items(operation)[0]
    if operator in ("||", "??") or (operator == "&&" and bag != left):
        return onward(file, operation, name)
    return _by_key(file, left, name) if operator == "in" else []


def _looked_into(file: ParsedFile, access: Node, name: str) -> list[Step]:
    key = items(access)[-1]
    if access.type == "member_expression" and file.spelling(key) in _OF_PROMISE:
        return ending(Fate.LOST, file, access)
    if access.type == "member_expression":
        call = call_at(file, access) if file.spelling(key) == "hasOwnProperty" else None
        return _by_key(file, call.arguments[0].value, name) if call and call.arguments else _key(file, key, name)
    is_written = access.parent is not None and access.parent.type == "assignment_expression"
    if is_written and access == field(access.parent, "left") and grammar.literal(file, key) is None:
        return [Filled(file, None)]
    return _by_key(file, key, name)


def _argument(file: ParsedFile, call: Node, position: int, name: str) -> list[Step]:
    called, arguments = grammar.callee(file, call), grammar.arguments(call)
    if called == "Object.values" or (called == "Object.keys" and _member_around(file, call) == "length"):
        return ending(Fate.SPILLED, file, call)
    if _SHAPE.fullmatch(called) or called == "expect.objectContaining":
        return onward(file, call.parent if call.parent and _member_around(file, call) == "isRequired" else call, name)
    if called.startswith((*_SHOWING, *_BLIND)):
        return ending(Fate.SHOWN, file, call) if called.startswith(_SHOWING) else []
    if _COMPARES.fullmatch(called) and not any(argument.type == "object" for argument in arguments):
        return []
    if called == "super" and react.extends_react(file, call):
        return []  # it comes back as `this.props`
    if _HAS_KEY.fullmatch(called) and len(arguments) > 1:
        return _by_key(file, arguments[1], name)
    if is_copy(file, call):
        filled: list[Step] = [] if position else [Filled(file, source) for source in arguments[1:]]
        into = bound(file, arguments[0], name) if position and arguments[0].type != "object" else []
        return [*filled, *into, *onward(file, call, name)]
    callee, skipped = callee_of(file, call)
    return [Given(file, callee, position - skipped)] if position >= skipped else ending(Fate.LOST, file, call)


def _member_around(file: ParsedFile, value: Node) -> str:
    return file.spelling(field(value.parent, "property"))


def bound(file: ParsedFile, target: Node, name: str) -> list[Step]:
    if target.type == "member_expression" and file.spelling(field(target, "property")) in _PROP_TABLES:
        return [Given(file, items(target)[0], 0, is_own=True)]
    if target.type != "object_pattern":
        return [Held(scopes.declared_symbol(file, target) or expression(file, target))]
    steps: list[Step] = []
    for entry in items(target):
        key = field(entry, "key") or field(entry, "left") or entry
        if entry.type == "rest_pattern":
            is_taken = any(isinstance(step, Key) for step in steps)
            steps += [] if is_taken else bound(file, items(entry)[0], name)
        else:
            steps += _by_key(file, items(key)[0], name) if key.type.startswith("computed") else _key(file, key, name)
    return steps


def _in_field(file: ParsedFile, definition: Node) -> list[Step]:
    key, cls = members.key_of(definition), field(enclosing(definition, grammar.CLASSES), "name")
    if cls is not None and file.spelling(key) in _PROP_TABLES:
        return [Given(file, cls, 0, is_own=True)]
    member = members.declared_member(file, key) if key else None
    return [Held(member.owner.child(file.spelling(key)) if member else Vague.UNKNOWN)]


def _returned(file: ParsedFile, function: Node, name: str) -> list[Step]:
    call = grammar.call_taking(function)
    if call is not None and grammar.callee(file, call).rpartition(".")[2] == "useMemo":
        return onward(file, call, name)
    if grammar.has_token(function, "get"):
        return _in_field(file, function)
    return [Held(name_of_function(file, function), is_result=True)]


def _as_entry(file: ParsedFile, entry: Node) -> list[Step]:
    """The object is the value of a key or an attribute. A method beside it could read it through `this`."""
    outer, key = entry.parent, members.name_of(file, entry)
    if outer is None or outer.type not in ("object", *TAGS) or not key:
        return ending(Fate.LOST, file, entry)
    values = (field(other, "value") or other for other in items(outer))
    methods = (value for value in values if value.type in ("method_definition", "function_expression"))
    has_this = any(node.type == "this" for method in methods for node in descendants(method))
    return ending(Fate.LOST, file, entry) if has_this else [Wrapped(file, outer, key)]


def taken(key: Key, name: str) -> list[Step]:
    file, entry = key.file, _entry_at(key)
    match entry.type:
        case "member_expression" | "subscript_expression":
            return [] if assigned(key) else onward(file, entry, name)
        case "pair_pattern" if target := field(entry, "value"):
            return bound(file, field(target, "left") or target, name)
        case "object_pattern" | "object_assignment_pattern":
            return bound(file, file.at(key.start, key.start + 1), name)
        case "binary_expression":  # "options" in it
            return []
    return ending(Fate.LOST, file, entry)


def assigned(key: Key) -> Node | None:
    access = _entry_at(key)
    write = access.parent
    is_written = write is not None and write.type == "assignment_expression" and access == field(write, "left")
    return field(write, "right") if is_written else None


def _entry_at(key: Key) -> Node:
    token = key.file.at(key.start, key.start + 1)
    return next(parent for _, parent in climb(token) if parent.type not in grammar.STRINGS)
