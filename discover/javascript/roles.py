"""What the code around a read does with it: calls it, extends it, passes it on, or gives it another name."""

from __future__ import annotations

from tree_sitter import Node

from discover.javascript import exports, grammar, members, owners, scopes
from discover.javascript.calls import is_callee
from discover.model.occurrences import Occurrence, Role
from discover.regexes import regex
from discover.symbols import DEFAULT, Symbol
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile

TAGS = (*owners.TAGS, "jsx_closing_element")

_ROLES = {
    **dict.fromkeys(TAGS, Role.TAG),
    **dict.fromkeys(("class_heritage", "extends_clause"), Role.BASE),
    "type_query": Role.ANNOTATION,
    "arguments": Role.ARGUMENT,
    "decorator": Role.DECORATOR,
}
# `expect(f).toThrow(Old)` has the class first, and `assert.throws(f, Old)` has it second.
_MATCHERS = regex(r"toThrow(?:Error)?|toBeInstanceOf|instance[oO]f|throw|rejectedWith")
_ASSERTIONS = regex(r"throws|rejects|doesNotThrow|doesNotReject|instanceOf|notInstanceOf|isRejected")
_EQUALITY = ("===", "!==", "==", "!=")


def read(here: Occurrence, whole: Node) -> Occurrence:
    """`whole` is the expression that the name ends."""
    file, value = here.file, grammar.wrapped(whole)
    outer = value.parent
    assert outer is not None
    here = here._replace(whole=whole)
    if is_callee(value):
        return here._replace(role=Role.CALL)
    if here.node.type == "type_identifier":
        return here._replace(role=Role.ANNOTATION)
    if outer.type == "assignment_expression" and value == field(outer, "left"):
        return here._replace(role=Role.ASSIGNMENT, whole=None)
    if outer.type == "unary_expression" and grammar.has_token(outer, "typeof"):
        return here._replace(role=Role.PROBE)
    if _is_class_test(file, value, outer):
        return here._replace(role=Role.CLASS_TEST)
    here = here._replace(role=_ROLES.get(outer.type, Role.REFERENCE))
    if entry := exports.default_entry(file, whole):
        return here._replace(assigned_to=file.module.child(DEFAULT), entry=entry)
    alias, entry = _receiving(file, outer)
    if alias is not None and len(alias.path) == 1:
        return here._replace(assigned_to=alias, entry=entry)
    return here


def _is_class_test(file: ParsedFile, value: Node, outer: Node) -> bool:
    if outer.type == "binary_expression":
        operator, left, right = file.spelling(field(outer, "operator")), field(outer, "left"), field(outer, "right")
        if operator in _EQUALITY:
            return _is_constructor(file, right if value == left else left)
        return operator == "instanceof" and value == right
    if outer.type == "switch_case" and outer.parent is not None:
        return _is_constructor(file, field(outer.parent.parent, "value"))
    if outer.type == "pair":  # t.throws(f, { instanceOf: Old })
        return file.spelling(field(outer, "key")) == "instanceOf"
    call = grammar.call_taking(value)
    return call is not None and value == _asserted_class(file, call)


def _asserted_class(file: ParsedFile, call: Node) -> Node | None:
    function, arguments = field(call, "function"), grammar.arguments(call)
    name = file.spelling(field(function, "property") or function)
    if len(arguments) > 1 and _ASSERTIONS.fullmatch(name):
        return arguments[1]
    is_matcher = _MATCHERS.fullmatch(name) or grammar.callee(file, call) == "expect.any"
    return arguments[0] if is_matcher else None


def _is_constructor(file: ParsedFile, node: Node | None) -> bool:
    return file.spelling(field(grammar.unwrapped(node), "property")) == "constructor"


def _receiving(file: ParsedFile, outer: Node) -> tuple[Symbol | None, Node | None]:
    """The symbol that a declarator, an assignment or a pair gives its value to, and the entry that does so."""
    match outer.type:
        case "variable_declarator" | "import_alias":
            return scopes.declared_symbol(file, items(outer)[0]), outer
        case "pair":
            return _member(file, field(outer, "key")), outer
        case "assignment_expression":
            target = field(outer, "left")
            return _member(file, field(target, "property") or field(target, "index")), outer.parent
    return None, None


def _member(file: ParsedFile, key: Node | None) -> Symbol | None:
    member = members.declared_member(file, key) if key is not None else None
    return member and member.owner.child(grammar.key_name(file, key))
