"""The way of an options object, or of a tag's attributes."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.javascript import grammar, members, react, scopes
from discover.javascript.calls import call_at
from discover.javascript.declarations import PARAMETERS, declared_by
from discover.javascript.documented_keys import documented
from discover.javascript.embedded.markup import pascal
from discover.javascript.expressions import expression
from discover.javascript.narrowing import is_no_object
from discover.javascript.owners import PASS_THROUGH, TAGS
from discover.javascript.patterns import annotated, received
from discover.javascript.typings import returned_type, type_of
from discover.model.bags import Bag, Declared, Fate, Filled, Given, Held, Key, Place, Step, ending
from discover.model.bindings import Binding
from discover.model.expressions import Expr, Vague, attribute_path
from discover.model.occurrences import Occurrence
from discover.regexes import regex
from discover.syntax.nodes import climb, descendants, enclosing, field, items
from discover.syntax.parsed_file import Form, ParsedFile

__all__ = [
    "HAS_KEYWORDS",
    "bag_of",
    "documented",
    "expression",
    "given",
    "made_of",
    "onward",
    "parameter",
    "props_owner",
    "receiving",
]

HAS_KEYWORDS = False

_SHOWING = ("console.", "JSON.stringify", "Object.keys")
_BLIND = ("Object.values", "Array.isArray", "Boolean")
_TESTING = ("expression_statement", "unary_expression", "if_statement", "while_statement", "type_query")
_ELEMENT_MAKERS = regex(r"(?:React\.)?createElement|h|_?jsxs?")
# These give back a function that takes what their first argument takes.
_WRAPPERS = regex(r"(?:[\w$]+\.)?(?:memo|forwardRef|observer|useCallback|memoize|debounce|throttle|once)")
_EXTENDS_COMPONENT = regex(r"extends\s+(?:\w+\.)?(?:Pure)?Component\b")
_PROP_TABLES = ("defaultProps", "propTypes")
_HAS_KEY = regex(r"Object\.hasOwn|Reflect\.(?:has|get)|.*(?:hasOwnProperty|has|hasOwn)\.call")
_OPEN_TAG = regex(rb"<([A-Za-z][\w.-]*)\s")
_SPREAD = regex(rb"""(?:v-bind=["']|\{\s*\.\.\.)\s*\Z""")


def bag_of(occurrence: Occurrence) -> Bag | None:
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
    if parent is None or parent.type in _TESTING or bag == field(parent, "condition") or is_no_object(file, bag):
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
            return [*_bound(file, field(parent, "left") or parent, name), *onward(file, parent, name)]
        case "variable_declarator" | "required_parameter" | "optional_parameter" | "assignment_pattern":
            target = field(parent, "name") or field(parent, "pattern") or items(parent)[0]
            return [Declared(annotated(file, parent)), *_bound(file, target, name)]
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
    if access.type == "member_expression":
        call = call_at(file, access) if file.spelling(key) == "hasOwnProperty" else None
        return _by_key(file, call.arguments[0].value, name) if call and call.arguments else _key(file, key, name)
    is_written = access.parent is not None and access.parent.type == "assignment_expression"
    if is_written and access == field(access.parent, "left") and grammar.literal(file, key) is None:
        return [Filled(file, None)]
    return _by_key(file, key, name)


def _is_copy(file: ParsedFile, call: Node) -> bool:
    called = grammar.callee(file, call)
    return called in ("Object.assign", "structuredClone") or PASS_THROUGH.fullmatch(called) is not None


def _argument(file: ParsedFile, call: Node, position: int, name: str) -> list[Step]:
    called, arguments = grammar.callee(file, call), grammar.arguments(call)
    if called.startswith((*_SHOWING, *_BLIND)):
        return ending(Fate.SHOWN, file, call) if called.startswith(_SHOWING) else []
    if called == "super" and react.extends_react(file, call):
        return []  # it comes back as `this.props`
    if _HAS_KEY.fullmatch(called) and len(arguments) > 1:
        return _by_key(file, arguments[1], name)
    if _is_copy(file, call):
        filled: list[Step] = [] if position else [Filled(file, source) for source in arguments[1:]]
        into = _bound(file, arguments[0], name) if position and arguments[0].type != "object" else []
        return [*filled, *into, *onward(file, call, name)]
    callee, skipped = _callee_of(file, call)
    return [Given(file, callee, position - skipped)] if position >= skipped else ending(Fate.LOST, file, call)


def _callee_of(file: ParsedFile, call: Node) -> tuple[Node, int]:
    """What gets the arguments in the end, and how many of them it does not get."""
    function = field(call, "function") or field(call, "constructor") or call
    function = grammar.unwrapped(function) or function
    if file.spelling(field(function, "property")) in ("call", "bind"):
        return items(function)[0], 1
    if _ELEMENT_MAKERS.fullmatch(grammar.callee(file, call)) and len(grammar.arguments(call)) > 1:
        return grammar.arguments(call)[0], 1
    return function, 0


def _bound(file: ParsedFile, target: Node, name: str) -> list[Step]:
    if target.type == "member_expression" and file.spelling(field(target, "property")) in _PROP_TABLES:
        return [Given(file, items(target)[0], 0, is_own=True)]
    if target.type != "object_pattern":
        return [Held(scopes.declared_symbol(file, target) or expression(file, target))]
    steps: list[Step] = []
    for entry in items(target):
        key = field(entry, "key") or field(entry, "left") or entry
        if entry.type == "rest_pattern":
            is_taken = any(isinstance(step, Key) for step in steps)
            steps += [] if is_taken else _bound(file, items(entry)[0], name)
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
    return [Held(_named(file, function), is_result=True)]


def _named(file: ParsedFile, function: Node) -> Expr:
    """What others call the function."""
    while (call := grammar.call_taking(function)) and _WRAPPERS.fullmatch(grammar.callee(file, call)):
        function = call
    holder = function if function.type.endswith(("_declaration", "_definition")) else function.parent
    key = field(holder, "name") or field(holder, "key") or field(field(holder, "left"), "property")
    if key is not None and (member := members.declared_member(file, key)):
        return member.owner.child(grammar.key_name(file, key))
    return scopes.declared_symbol(file, key) or Vague.UNKNOWN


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
    while function is not None and _WRAPPERS.fullmatch(grammar.callee(file, function)):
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
    return [Declared(received(file, target)), *_bound(file, target, name), *([Held(member)] if member else [])]


def _heritage(file: ParsedFile, cls: Node) -> Node | None:
    """Its `extends` clause, if that names React's base class."""
    clauses = (part for part in items(cls) if part.type == "class_heritage")
    return next((clause for clause in clauses if _EXTENDS_COMPONENT.match(file.spelling(clause))), None)


def _as_component(file: ParsedFile, cls: Node, name: str) -> list[Step] | None:
    """React's base class puts its argument in `this.props`."""
    heritage = _heritage(file, cls)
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


def parameter(binding: Binding) -> tuple[Expr, Place] | None:
    for child, parent in climb(binding.node):
        function = parent.parent if parent.type == "formal_parameters" else parent
        if function is not None and child in grammar.parameters(function):
            return _named(binding.file, function), grammar.parameters(function).index(child)
        if not (parent.type.endswith("pattern") or parent.type in PARAMETERS):
            break
    return None


def props_owner(file: ParsedFile, bag: Node) -> Expr | None:
    cls = enclosing(bag, grammar.CLASSES) if file.spelling(bag) == "this.props" else None
    return scopes.declared_symbol(file, field(cls, "name")) if cls and _heritage(file, cls) else None


def given(file: ParsedFile, callee: Node) -> list[tuple[Place, Node]] | None:
    for call in [parent for _, parent in climb(callee)][:3]:
        if call.type in TAGS:
            return [(0, call)] if callee == field(call, "name") else None
        if call.type in ("call_expression", "new_expression"):
            function, skipped = _callee_of(file, call)
            return list(enumerate(grammar.arguments(call)[skipped:])) if function == callee else None
    return None


def made_of(file: ParsedFile, bag: Node) -> list[Node] | None:
    match bag.type:
        case "object" | "jsx_opening_element" | "jsx_self_closing_element":
            entries = [node for entry in items(bag) for node in (entry, *items(entry)[:1])]
            is_computed = any(entry.type == "computed_property_name" for entry in entries)
            return None if is_computed else [items(entry)[0] for entry in entries if entry.type == "spread_element"]
        case kind if kind in grammar.WRAPPERS:
            return items(bag)[:1]
        case "ternary_expression" | "binary_expression":
            return items(bag)[1 if file.spelling(field(bag, "operator")) in ("", "&&") else 0 :]
        case "variable_declarator" | "assignment_expression" | "field_definition" | "public_field_definition":
            return list(filter(None, [field(bag, "value") or field(bag, "right")]))
        case "call_expression" if _is_copy(file, bag):
            return grammar.arguments(bag)
        case kind if kind in (*grammar.STRINGS, *grammar.FUNCTIONS, "number", "null", "undefined", "true", "false"):
            return []
    return None
