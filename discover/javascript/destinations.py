"""Where the value of a JavaScript expression goes next."""

from __future__ import annotations

from tree_sitter import Node

from discover.javascript import grammar, members, scopes
from discover.javascript.assertions import compared_with
from discover.javascript.declarations import PARAMETERS
from discover.javascript.expressions import expression
from discover.javascript.narrowing import narrowed_to
from discover.javascript.owners import PASS_THROUGH
from discover.javascript.patterns import annotated, received
from discover.javascript.roles import TAGS
from discover.javascript.typings import returned_type, same_members, type_of
from discover.model.destinations import ANYWHERE, USED_UP, Destination, held_by
from discover.model.expressions import Passed, Typed, Vague
from discover.syntax.nodes import descendants, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_PASSING_ON = ("parenthesized_expression", "non_null_expression", "await_expression", "sequence_expression")
_USING_UP = frozenset(
    {"expression_statement", "member_expression", "subscript_expression", "unary_expression"}
    | {"if_statement", "while_statement", "do_statement", "for_in_statement", "template_substitution"}
)
_FIELDS = ("field_definition", "public_field_definition")
_WITH_INITIAL_VALUE = ("variable_declarator", "required_parameter", "optional_parameter", *_FIELDS)
_STYLES = ("style", "css")
_AROUND_TYPES = ("parenthesized_type", "union_type", "intersection_type")
# These look at an object, and expect nothing of it.
_INSPECTORS = ("console.", "JSON.stringify", "Object.keys", "Object.values", "Object.entries")


def destinations(file: ParsedFile, value: Node) -> list[Destination]:
    """For a type, those of the values that are declared with it. For a class, those of its `this`."""
    parent = value.parent
    if parent is None:
        return [ANYWHERE]
    if value.type in TAGS:
        component = expression(file, field(value, "name"))
        return [USED_UP if members.is_intrinsic(file, value) else Destination(Passed(component, 0))]
    if value.type in grammar.CLASSES:
        return _of_this(file, value)
    if value.type.endswith(("_type", "type_identifier", "_declaration")):
        return _of_type(file, value, parent)
    if narrowed_to(file, value) in ("string", "number", "boolean"):
        return [USED_UP]
    match parent.type:
        case kind if kind in _PASSING_ON:
            return destinations(file, parent)
        case "member_expression" if grammar.callee(file, value) == "import":
            return [ANYWHERE]  # import("./auth").then(use)
        case kind if kind in _USING_UP:
            return [USED_UP]
        case "type_query":
            return _of_type(file, parent, parent.parent or parent)
        case "ternary_expression" if value == field(parent, "condition"):
            return [USED_UP]
        case "binary_expression" if file.spelling(field(parent, "operator")) not in ("||", "??", "&&"):
            return _compared(file, value, field(parent, "right" if value == field(parent, "left") else "left"))
        case "switch_case" if parent.parent is not None:
            return _compared(file, value, field(parent.parent.parent, "value"))
        case "ternary_expression" | "binary_expression":
            return destinations(file, parent)
        case "as_expression" | "satisfies_expression" | "type_assertion":
            return _cast(file, parent)
        case "arguments":
            return _argument(file, value, parent)
        case "return_statement" | "arrow_function":
            return _returned(file, enclosing(value, grammar.FUNCTIONS))
        case "array":
            return [outer.inside(None) for outer in destinations(file, parent)]
        case "spread_element":
            return _spread(file, parent)
        case "object" | "pair" | "jsx_expression" | "jsx_attribute":
            return _entry(file, value if parent.type == "object" else parent)
        case "assignment_expression" | "augmented_assignment_expression":
            return [*_assigned(file, field(parent, "left")), *destinations(file, parent)]
        case "assignment_pattern" | "object_assignment_pattern" if target := field(parent, "left"):
            return [Destination(received(file, target))]
        case kind if kind in _WITH_INITIAL_VALUE:
            return _initial_value(file, parent)
    return [ANYWHERE]


def _of_this(file: ParsedFile, cls: Node) -> list[Destination]:
    words = (node for node in descendants(cls) if node.type == "this")
    own = [step for this in words for step in destinations(file, this)]
    return [*own, ANYWHERE] if cls.type == "class" and not field(cls.parent, "name") else own


def _of_type(file: ParsedFile, node: Node, parent: Node) -> list[Destination]:
    if node.type.endswith("_declaration"):
        return []
    if parent.type == "index_type_query":
        return [USED_UP]
    if parent.type == "generic_type" or parent.type in _AROUND_TYPES:
        return _of_type(file, parent, parent.parent or parent)
    if parent.type == "type_arguments" and parent.parent and same_members(file, parent.parent):
        return _of_type(file, parent.parent, parent.parent.parent or parent)
    declaration = parent.parent if parent.type == "type_annotation" else parent
    match declaration and declaration.type:
        case "type_alias_declaration" | "interface_declaration":
            return _stored(file, field(declaration, "name"))
        case "extends_type_clause" | "implements_clause":
            return []  # what derives from it has its own members
        case "variable_declarator":
            return _stored(file, field(declaration, "name"))
        case kind if kind in PARAMETERS:
            return _stored(file, field(declaration, "pattern"))
        case kind if kind in grammar.FUNCTIONS:
            return _held_by_function(file, declaration)
    return [ANYWHERE]


def _compared(file: ParsedFile, value: Node, other: Node | None) -> list[Destination]:
    """In `key === "email"`, the string has to be one of the values that `key` may have."""
    return [Destination(expression(file, other))] if value.type in grammar.STRINGS else [USED_UP]


def _cast(file: ParsedFile, cast: Node) -> list[Destination]:
    """`as const` and `as any` ask for nothing themselves."""
    parts = items(cast)
    written = parts[0] if cast.type == "type_assertion" else parts[-1]
    promised = type_of(file, written) if len(parts) > 1 else Vague.UNKNOWN
    onward = destinations(file, cast)
    return onward if promised is Vague.UNKNOWN else [Destination(promised), *onward]


def _argument(file: ParsedFile, value: Node, brackets: Node) -> list[Destination]:
    call, arguments = brackets.parent, items(brackets)
    assert call is not None
    name, position = grammar.callee(file, call), arguments.index(value)
    if name.startswith(_INSPECTORS) and "(" not in name:
        return [USED_UP]
    if actual := compared_with(file, value):
        return [Destination(Typed(expression(file, actual))), ANYWHERE]
    if name == "expect.objectContaining":
        return destinations(file, call)
    if name == "withDefaults" and position:  # Vue's, whose keys are those of the props before it
        return [Destination(expression(file, arguments[0]))]
    if (PASS_THROUGH.fullmatch(name) or name == "Promise.resolve") and not position:
        return destinations(file, call)
    if value.type in grammar.STRINGS and name.endswith((".includes", ".indexOf")):
        return [Destination(expression(file, field(field(call, "function"), "object"))).inside(None)]
    if name.endswith((".push", ".unshift")):
        array = field(field(call, "function"), "object")
        return [step.inside(None) for step in (Destination(expression(file, array)), *_stored(file, array))]
    if name == "Object.assign":
        return [Destination(expression(file, arguments[0])), *_stored(file, arguments[0]), *destinations(file, call)]
    if any(earlier.type == "spread_element" for earlier in arguments[:position]):
        return [ANYWHERE]
    return [Destination(Passed(expression(file, field(call, "function") or field(call, "constructor")), position))]


def _returned(file: ParsedFile, function: Node | None) -> list[Destination]:
    promised = returned_type(file, function)
    return _held_by_function(file, function) if promised is Vague.UNKNOWN else [Destination(promised)]


def _held_by_function(file: ParsedFile, function: Node | None) -> list[Destination]:
    if function is None or function.parent is None:
        return [ANYWHERE]
    if function.type == "method_definition":
        return _held_by_member(file, function)
    declaration = function if function.type.endswith("_declaration") else function.parent
    is_named = declaration == function or declaration.type == "variable_declarator"
    if not is_named or field(declaration, "type") or grammar.has_token(function, "*"):
        return [ANYWHERE]
    return _stored(file, field(declaration, "name"))


def _held_by_member(file: ParsedFile, declaration: Node) -> list[Destination]:
    key = field(declaration, "name") or field(declaration, "property")
    member = members.declared_member(file, key) if key else None
    return [held_by(member.owner.child(grammar.key_name(file, key))) if member else ANYWHERE]


def _spread(file: ParsedFile, spread: Node) -> list[Destination]:
    entry = spread.parent if spread.parent and spread.parent.type == "jsx_expression" else spread
    container = entry.parent
    if container is None or container.type not in ("object", "array", *TAGS):
        return [ANYWHERE]
    # In `{ ...draft, pending: 1 }` the draft's own `pending` gets no further.
    later = (other for other in items(container) if other.start_byte > entry.start_byte)
    replaced = frozenset(members.name_of(file, other) for other in later)
    onward = [*destinations(file, container), *_merged_with(file, entry, container)]
    return [outer._replace(omits=outer.omits | replaced) for outer in onward]


def _merged_with(file: ParsedFile, entry: Node, container: Node) -> list[Destination]:
    """In `{ ...DEFAULTS, ...options }` one takes the other's place, key by key."""
    others = (other for other in items(container) if other != entry and container.type != "array")
    parts = (part for other in others for part in (items(other) if other.type == "jsx_expression" else [other]))
    return [Destination(Typed(expression(file, items(part)[0]))) for part in parts if part.type == "spread_element"]


def _entry(file: ParsedFile, entry: Node) -> list[Destination]:
    """The value of a key or of a JSX attribute."""
    if entry.type == "jsx_expression" and entry.parent is not None:
        entry = entry.parent
    if entry.parent is None or entry.parent.type not in ("object", *TAGS):
        return [ANYWHERE]
    is_style = entry.parent.type in TAGS and members.name_of(file, entry) in _STYLES
    if is_style and members.is_intrinsic(file, entry.parent):
        return [USED_UP]
    return [outer.inside(members.name_of(file, entry)) for outer in destinations(file, entry.parent)]


def _initial_value(file: ParsedFile, declaration: Node) -> list[Destination]:
    promised = annotated(file, declaration)
    if promised is not Vague.UNKNOWN:
        return [Destination(promised)]
    if declaration.type in _FIELDS:
        return _held_by_member(file, declaration)
    return _stored(file, field(declaration, "name")) if declaration.type == "variable_declarator" else [ANYWHERE]


def _assigned(file: ParsedFile, target: Node | None) -> list[Destination]:
    """After `home.pet = cat`, the cat meets the code that was written for what the class itself puts there."""
    is_field = target is not None and target.type == "member_expression"
    is_foreign = is_field and members.declared_member(file, field(target, "property") or file.root) is None
    return [*_stored(file, target), *([Destination(expression(file, target))] if is_foreign else [])]


def _stored(file: ParsedFile, target: Node | None) -> list[Destination]:
    if target is None:
        return [ANYWHERE]
    if target.type != "object_pattern":
        return [held_by(scopes.declared_symbol(file, target) or expression(file, target))]
    # `const { pending, ...rest } = draft` hands on all but `pending`.
    rests = [items(entry)[0] for entry in items(target) if entry.type == "rest_pattern"]
    taken = frozenset(members.name_of(file, entry) for entry in items(target))
    return [USED_UP, *(step._replace(omits=taken) for rest in rests for step in _stored(file, rest))]
