"""The part that one appearance of a name plays in Python code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain

from tree_sitter import Node

from discover.model.expressions import Attr, Typed, attribute_path
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.python import dynamic, grammar, scopes
from discover.python.doctests import doctest_in
from discover.python.dynamic import exports, patches, paths
from discover.python.expressions import expression, imported, quoted
from discover.python.names import called_name
from discover.python.roles import role_of
from discover.symbols import Symbol
from discover.syntax.nodes import climb, contains, enclosing, field, items
from discover.syntax.parsed_file import Form, ParsedFile

_TYPE_PARTS = frozenset({"subscript", "list", "tuple", "binary_operator", "parenthesized_expression"})
_TAKES_TYPE = {"cast": 0, "assert_type": 1, "ForwardRef": 0, "NewType": 1}
_GENERIC_WORDS = frozenset({"list", "dict", "set", "tuple", "type", "frozenset"})


def occurrence(file: ParsedFile, start: int, end: int) -> Occurrence:
    node = file.at(start, end)
    here = Occurrence(file, node, start, end, Role.REFERENCE)
    if file.form is Form.SETTINGS:
        return paths.in_settings(here)
    if node.type == "identifier":
        return _identifier(here) if node.end_byte - node.start_byte == end - start else here._replace(role=Role.UNKNOWN)
    if node.type == "comment":
        return _comment(here)
    string = node if node.type == "string" else enclosing(node, ("string",))
    return _in_string(here, string) if string else here._replace(role=Role.UNKNOWN)


def unnamed(file: ParsedFile) -> Iterator[Occurrence]:
    return chain(dynamic.computed(file), patches.whole_modules(file)) if file.form is not Form.SETTINGS else iter(())


def subclass_at(occurrence: Occurrence) -> Symbol | None:
    cls = enclosing(occurrence.node, ("class_definition",))
    return (
        scopes.defined(occurrence.file, cls) if cls and contains(field(cls, "superclasses"), occurrence.node) else None
    )


def _identifier(here: Occurrence) -> Occurrence:
    file, node = here.file, here.node
    name, parent = file.spelling(node), node.parent
    assert parent is not None
    kind = parent.type
    if kind == "attribute" and node == field(parent, "attribute"):
        receiver = field(parent, "object")
        return _read(here._replace(reads=Attr(expression(file, receiver), name), receiver=receiver), parent)
    if kind == "member_type" and node != parent.named_child(0):
        return here._replace(reads=Attr(expression(file, parent.named_child(0)), name))
    if kind in ("keyword_argument", "keyword_pattern") and node == parent.named_child(0):
        return dynamic.keyword(here) or _keyword(here, parent)
    if kind in ("dotted_name", "aliased_import") and (statement := enclosing(node, grammar.IMPORTS)):
        return _in_import(here, statement)
    if construct := scopes.binder(node):
        place = scopes.lookup(file, node, name, construct)
        if construct.type in ("augmented_assignment", "delete_statement"):
            return here._replace(role=Role.BINDING, binds=place)
        if "fixture" in grammar.decorators(file, construct):
            here = here._replace(
                doubt=Doubt(Cause.CONVENTION, "it is a pytest fixture, which tests ask for by a parameter's name")
            )
        return here._replace(role=Role.PARAMETER if scopes.is_parameter(construct) else Role.DEFINITION, binds=place)
    if kind in ("global_statement", "nonlocal_statement"):
        return here._replace(role=Role.REDIRECTION, binds=scopes.lookup(file, node, name))
    if kind == "dotted_name":
        head, *rest = [part for part in items(parent) if part.start_byte <= node.start_byte]
        reads = attribute_path(expression(file, head), [file.spelling(part) for part in rest])
        if node != items(parent)[-1]:
            return here._replace(reads=reads)
        return here._replace(role=role_of(file, parent), reads=reads, whole=parent)
    return _read(here._replace(reads=scopes.lookup(file, node, name)), node)


def _keyword(here: Occurrence, argument: Node) -> Occurrence:
    """A keyword names a field in a class pattern, and in a call of a class such as a dataclass."""
    file, name = here.file, here.file.spelling(here.node)
    holder = enclosing(argument, ("call", "class_pattern", "class_definition"))
    if holder is not None and holder.type == "class_pattern":
        head, *rest = items(items(holder)[0])
        return here._replace(
            reads=Attr(Typed(attribute_path(expression(file, head), [*map(file.spelling, rest)])), name)
        )
    callee = field(holder, "function")
    return here._replace(role=Role.KEYWORD, reads=Attr(expression(file, callee), name))


def _read(here: Occurrence, whole: Node) -> Occurrence:
    file, outer = here.file, whole.parent
    assert outer is not None
    if outer.type == "assignment":
        left = field(outer, "left")
        if whole == left:
            return here._replace(role=Role.ASSIGNMENT)
        if left is not None and left.type == "identifier" and outer.parent and outer.parent.type != "assignment":
            place = scopes.lookup(file, left, file.spelling(left), outer)
            if len(place.path) == 1:
                return here._replace(whole=whole, assigned_to=place, entry=outer.parent)
    return here._replace(role=role_of(file, whole), whole=whole)


def _in_import(here: Occurrence, statement: Node) -> Occurrence:
    file, node = here.file, here.node
    entry = next(child for child, parent in climb(node) if parent == statement)
    alias = field(entry, "alias")
    if entry == field(statement, "module_name"):
        return here._replace(role=Role.MODULE)
    if statement.type == "import_statement":
        if node != (alias or entry.named_child(0)):
            return here._replace(role=Role.MODULE)
        return here._replace(role=Role.MODULE, binds=scopes.lookup(file, node, file.spelling(node), statement))
    bound = alias or node
    place = scopes.lookup(file, bound, file.spelling(bound), statement)
    if node == alias:
        return here._replace(role=Role.ALIAS, binds=place, entry=entry)
    reads = imported(file, bound)
    return here._replace(role=Role.IMPORT, reads=reads, binds=None if alias else place, assigned_to=place, entry=entry)


def _comment(here: Occurrence) -> Occurrence:
    """A type comment is code; any other comment is a mention."""
    file = here.file
    before = file.text[here.node.start_byte : here.start]
    if re.fullmatch(rb"#\s*type:\s*(?!\s|ignore)[^#]*", before):
        path = re.search(rb"(?:\w+\.)*$", before)
        head, *rest = ((path[0] if path else b"") + file.text[here.start : here.end]).decode().split(".")
        return here._replace(role=Role.ANNOTATION, reads=attribute_path(scopes.lookup(file, here.node, head), rest))
    return here._replace(role=Role.COMMENT)


def _in_string(here: Occurrence, string: Node) -> Occurrence:
    file = here.file
    inner = doctest_in(file, string) or (quoted(file, string) if _is_annotation(file, string) else None)
    start = inner.injection.offset_of(here.start) if inner and inner.injection else None
    if inner and start is not None:
        found = occurrence(inner, start, start + here.end - here.start)
        is_free = isinstance(found.reads, Symbol) and not found.reads.is_readable
        # A doctest may get its globals from anywhere, so a free name in one proves nothing.
        return here._replace(role=Role.TEXT) if is_free and inner.form is Form.DOCTEST else found
    own = file.module
    return dynamic.keyed(here, string) or exports.entry(here, string, own) or paths.in_string(here, string)


def _is_annotation(file: ParsedFile, string: Node) -> bool:
    subscripted = False
    for child, parent in climb(string):
        if parent.type in ("subscript", "generic_type"):
            head = file.spelling(parent.named_child(0)).rpartition(".")[2]
            arguments = items(child) if parent.type == "generic_type" else items(parent)[1:]
            if head == "Literal" or (head == "Annotated" and arguments[0].end_byte <= string.start_byte):
                return False
            subscripted = subscripted or head in _GENERIC_WORDS or _is_from_typing(file, parent.named_child(0))
        elif parent.type == "type":
            subscripted = True
        elif parent.type == "argument_list" and parent.parent and parent.parent.type == "call":
            name = called_name(file, parent.parent).rpartition(".")[2]
            position = items(parent).index(child)
            if name == "TypeVar":
                return position > 0
            return _TAKES_TYPE.get(name) == position or subscripted
        elif parent.type == "assignment" and file.spelling(field(parent, "type")).endswith("TypeAlias"):
            return True
        elif parent.type not in _TYPE_PARTS | {"type_parameter", "union_type", "keyword_argument"}:
            break
    return subscripted or file.form is Form.ANNOTATION


def _is_from_typing(file: ParsedFile, head: Node | None) -> bool:
    first = file.spelling(head).partition(".")[0]
    declared = scopes.module_level(file.outermost, first) if first.isidentifier() else []
    return any(re.match(r"(from|import) (typing|collections\.abc)", d.file.spelling(d.construct)) for d in declared)
