"""Which construct binds an identifier, told from the syntax alone."""

from __future__ import annotations

import keyword
from typing import NamedTuple

from tree_sitter import Node

from discover.memo import memoized
from discover.python.grammar import IMPORTS, is_field, parent_of
from discover.regexes import regex
from discover.syntax.nodes import climb, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_LONGEST_LEAD = 400
_PROSE_BEFORE = regex(rb"""[^\r\n"']*#[ \t]*\n| ([A-Za-z]++)(?!\w)""")  # backwards: a comment's line, or a word
_KEYWORDS = {*keyword.kwlist, "case", "type"} - {"from"}

# These only put targets side by side: `a, (b, *c) = ...`, `with x as (a, b)`, `del a, b`.
_TARGET_GROUPS = frozenset(
    {"pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "dictionary_splat_pattern"}
    | {"tuple", "list", "list_splat", "expression_list", "parenthesized_expression"}
)
# The field in which each construct has its target.
_TARGET_FIELDS = {
    **dict.fromkeys(("assignment", "augmented_assignment", "for_statement", "for_in_clause"), "left"),
    **dict.fromkeys(("function_definition", "class_definition", "named_expression"), "name"),
    **dict.fromkeys(("default_parameter", "typed_default_parameter"), "name"),
}
_ONLY_TARGETS = ("parameters", "lambda_parameters", "as_pattern_target", "delete_statement", "splat_pattern")
_PARAMETERS = ("parameters", "lambda_parameters", "default_parameter", "typed_default_parameter", "typed_parameter")
_TYPE_WRAPPERS = ("type", "splat_type", "constrained_type")
_GENERICS = ("function_definition", "class_definition", "type_alias_statement")


class Declaration(NamedTuple):
    file: ParsedFile
    node: Node  # the name
    construct: Node  # what does the binding

    @property
    def gives_value(self) -> bool:
        """`x: int` and `del x` make the name local, and leave it with no value."""
        is_bare_annotation = self.construct.type == "assignment" and field(self.construct, "right") is None
        return not is_bare_annotation and not self.is_deletion

    @property
    def is_deletion(self) -> bool:
        return self.construct.type == "delete_statement"

    @property
    def done_at(self) -> int:
        """The offset from which it has taken effect. A loop's target is bound before the loop's body."""
        iterable = field(self.construct, "right") if self.construct.type == "for_statement" else None
        return (iterable or self.construct).end_byte


@memoized
def binding_offsets(file: ParsedFile, name: str) -> list[int]:
    """Where the name may be bound or listed, by the text around it. A file with no such place need not be parsed."""
    width = len(name.encode())
    return [at for at in file.offsets(name) if _may_be_bound(file.text, at, at + width)]


def _may_be_bound(text: bytes, start: int, end: int) -> bool:
    """Not so in `app.auth`, `from auth`, `the auth` or `# auth`; nor in `auth.login`, unless after an `import`."""
    lead = text[max(start - _LONGEST_LEAD, 0) : start]
    if lead.endswith(b".") or (text.startswith(b".", end) and b"import" not in lead):
        return False
    prose = _PROSE_BEFORE.match(lead[::-1])
    return prose is None or (prose[1] or b"")[::-1].decode() in _KEYWORDS


def binder(target: Node) -> Node | None:
    """The construct that binds or deletes this identifier or attribute; None if it is only read."""
    child, parent = next(step for step in climb(target) if step[1].type not in _TARGET_GROUPS)
    if parent.type in _TARGET_FIELDS:
        return parent if child == field(parent, _TARGET_FIELDS[parent.type]) else None
    if parent.type in _ONLY_TARGETS:
        return parent
    is_first = child == parent.named_child(0)
    match parent.type:
        case "typed_parameter" if is_first:
            return parent
        case "as_pattern" if not is_first:  # case [x] as whole
            return parent
        case "aliased_import":
            return parent.parent
        case "dotted_name" if is_first:
            return _dotted_binder(parent)
        case "type" | "splat_type" | "generic_type" if is_first and child.type == "identifier":
            return _type_binder(parent)
    return None


def _dotted_binder(dotted: Node) -> Node | None:
    """`import a.b` binds `a`. `case a` binds it too, and `case a.b` reads it."""
    outer = parent_of(dotted)
    if outer.type in IMPORTS:
        return None if dotted == field(outer, "module_name") else outer
    is_pattern = outer.type in ("case_pattern", "keyword_pattern", "union_pattern")
    return outer if is_pattern and dotted.named_child_count == 1 else None


def _type_binder(wrapper: Node) -> Node | None:
    """`X` and `T` in `type X[T: int] = ...`, and neither in `x: X[T]`."""
    child, parent = next(step for step in climb(wrapper) if not _is_head_of_type(*step))
    if is_field(child, "type_alias_statement", "left"):
        return parent
    owner = enclosing(parent, _GENERICS)
    return parent if owner and type_parameters(owner) == parent else None


def _is_head_of_type(child: Node, parent: Node) -> bool:
    return parent.type in _TYPE_WRAPPERS and child == parent.named_child(0)


def type_parameters(definition: Node) -> Node | None:
    if definition.type != "type_alias_statement":
        return field(definition, "type_parameters")
    (name,) = items(field(definition, "left"))
    return items(name)[-1] if name.type == "generic_type" else None


def is_parameter(construct: Node) -> bool:
    return construct.type in _PARAMETERS
