"""The part that one appearance of a name plays in Python code."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from discover.code import Code, climb, enclosing, field, holds, items
from discover.language import Occurrence
from discover.python import dynamic, grammar, modules, scopes
from discover.python.doctests import doctest_in
from discover.python.dynamic import exports, paths
from discover.python.expressions import called_name, expression, imported, quoted
from discover.values import Attr, Symbol, Typed, attribute_path

_TYPE_PARTS = frozenset({"subscript", "list", "tuple", "binary_operator", "parenthesized_expression"})
_TAKES_TYPE = {"cast": 0, "assert_type": 1, "ForwardRef": 0, "NewType": 1}
_GENERIC_WORDS = frozenset({"list", "dict", "set", "tuple", "type", "frozenset"})


def occurrence(code: Code, start: int, end: int) -> Occurrence:
    node = code.at(start, end)
    here = Occurrence(code, node, start, end, "reference")
    if code.role == "settings":
        return paths.in_settings(here)
    if node.type == "identifier":
        return _identifier(here) if node.end_byte - node.start_byte == end - start else here._replace(kind="other")
    if node.type == "comment":
        return _comment(here)
    string = node if node.type == "string" else enclosing(node, ("string",))
    return _in_string(here, string) if string else here._replace(kind="other")


def unnamed(code: Code) -> Iterator[Occurrence]:
    return dynamic.computed(code) if code.role != "settings" else iter(())


def subclass_at(found: Occurrence) -> Symbol | None:
    cls = enclosing(found.node, ("class_definition",))
    return scopes.defined(found.code, cls) if cls and holds(field(cls, "superclasses"), found.node) else None


def _identifier(here: Occurrence) -> Occurrence:
    code, node = here.code, here.node
    name, parent = code.spelling(node), node.parent
    assert parent is not None
    kind = parent.type
    if kind == "attribute" and node == field(parent, "attribute"):
        receiver = field(parent, "object")
        return _read(here._replace(reads=Attr(expression(code, receiver), name), receiver=receiver), parent)
    if kind == "member_type" and node != parent.named_child(0):
        return here._replace(reads=Attr(expression(code, parent.named_child(0)), name))
    if kind in ("keyword_argument", "keyword_pattern") and node == parent.named_child(0):
        return dynamic.keyword(here) or _keyword(here, parent)
    if kind in ("dotted_name", "aliased_import") and (statement := enclosing(node, grammar.IMPORTS)):
        return _in_import(here, statement)
    if construct := scopes.binder(node):
        place = scopes.lookup(code, node, name, construct)
        if construct.type in ("augmented_assignment", "delete_statement"):
            return here._replace(kind="binding", binds=place)
        if "fixture" in grammar.decorators(code, construct):
            here = here._replace(doubt="it is a pytest fixture, which tests ask for by a parameter's name")
        return here._replace(kind="parameter" if scopes.is_parameter(construct) else "definition", binds=place)
    if kind in ("global_statement", "nonlocal_statement"):
        return here._replace(kind="redirection", binds=scopes.lookup(code, node, name))
    if kind == "dotted_name":
        head, *rest = [part for part in items(parent) if part.start_byte <= node.start_byte]
        reads = attribute_path(expression(code, head), [code.spelling(part) for part in rest])
        return here._replace(reads=reads, whole=parent if node == items(parent)[-1] else None)
    return _read(here._replace(reads=scopes.lookup(code, node, name)), node)


def _keyword(here: Occurrence, argument: Node) -> Occurrence:
    """A keyword names a field in a class pattern, and in a call of a class such as a dataclass."""
    code, name = here.code, here.code.spelling(here.node)
    holder = enclosing(argument, ("call", "class_pattern", "class_definition"))
    if holder is not None and holder.type == "class_pattern":
        head, *rest = items(items(holder)[0])
        return here._replace(
            reads=Attr(Typed(attribute_path(expression(code, head), [*map(code.spelling, rest)])), name)
        )
    callee = field(holder, "function")
    is_class = code.spelling(callee).rpartition(".")[2][:1].isupper()
    return here._replace(kind="keyword", reads=Attr(expression(code, callee), name) if is_class else None)


def _read(here: Occurrence, whole: Node) -> Occurrence:
    code, outer = here.code, whole.parent
    assert outer is not None
    if outer.type == "call" and whole == field(outer, "function"):
        return here._replace(kind="call", whole=whole)
    if outer.type == "decorator":
        return here._replace(kind="decorator", whole=whole)
    if outer.type == "assignment":
        left = field(outer, "left")
        if whole == left:
            return here._replace(kind="assignment")
        if left is not None and left.type == "identifier" and outer.parent and outer.parent.type != "assignment":
            place = scopes.lookup(code, left, code.spelling(left), outer)
            if len(place.path) == 1:
                return here._replace(whole=whole, feeds=place, entry=outer.parent)
    if outer.type == "type" or code.role == "annotation":
        return here._replace(kind="annotation", whole=whole)
    return here._replace(
        kind="argument" if outer.type in ("argument_list", "keyword_argument") else "reference", whole=whole
    )


def _in_import(here: Occurrence, statement: Node) -> Occurrence:
    code, node = here.code, here.node
    entry = next(child for child, parent in climb(node) if parent == statement)
    alias = field(entry, "alias")
    if entry == field(statement, "module_name"):
        return here._replace(kind="module")
    if statement.type == "import_statement":
        if node != (alias or entry.named_child(0)):
            return here._replace(kind="module")
        return here._replace(kind="module", binds=scopes.lookup(code, node, code.spelling(node), statement))
    bound = alias or node
    place = scopes.lookup(code, bound, code.spelling(bound), statement)
    if node == alias:
        return here._replace(kind="alias", binds=place, entry=entry)
    reads = imported(code, bound)
    return here._replace(kind="import", reads=reads, binds=None if alias else place, feeds=place, entry=entry)


def _comment(here: Occurrence) -> Occurrence:
    """A type comment is code; any other comment is a mention."""
    code = here.code
    before = code.text[here.node.start_byte : here.start]
    if re.fullmatch(rb"#\s*type:\s*(?!\s|ignore)[^#]*", before):
        path = re.search(rb"(?:\w+\.)*$", before)
        head, *rest = ((path[0] if path else b"") + code.text[here.start : here.end]).decode().split(".")
        return here._replace(kind="annotation", reads=attribute_path(scopes.lookup(code, here.node, head), rest))
    return here._replace(kind="comment")


def _in_string(here: Occurrence, string: Node) -> Occurrence:
    code = here.code
    inner = doctest_in(code, string) or (quoted(code, string) if _is_annotation(code, string) else None)
    start = inner.view_offset(here.start) if inner else None
    if inner and start is not None:
        found = occurrence(inner, start, start + here.end - here.start)
        is_free = isinstance(found.reads, Symbol) and not found.reads.in_repository
        # A doctest may get its globals from anywhere, so a free name in one proves nothing.
        return here._replace(kind="text") if is_free and inner.role == "doctest" else found
    own = modules.module_of(code.repository, code.path)
    return dynamic.keyed(here, string) or exports.entry(here, string, own) or paths.in_string(here, string)


def _is_annotation(code: Code, string: Node) -> bool:
    subscripted = False
    for child, parent in climb(string):
        if parent.type in ("subscript", "generic_type"):
            head = code.spelling(parent.named_child(0)).rpartition(".")[2]
            arguments = items(child) if parent.type == "generic_type" else items(parent)[1:]
            if head == "Literal" or (head == "Annotated" and arguments[0].end_byte <= string.start_byte):
                return False
            subscripted = subscripted or head in _GENERIC_WORDS or _is_from_typing(code, parent.named_child(0))
        elif parent.type == "type":
            subscripted = True
        elif parent.type == "argument_list" and parent.parent and parent.parent.type == "call":
            name = called_name(code, parent.parent).rpartition(".")[2]
            position = items(parent).index(child)
            if name == "TypeVar":
                return position > 0
            return _TAKES_TYPE.get(name) == position or subscripted
        elif parent.type == "assignment" and code.spelling(field(parent, "type")).endswith("TypeAlias"):
            return True
        elif parent.type not in _TYPE_PARTS | {"type_parameter", "union_type", "keyword_argument"}:
            break
    return subscripted or code.role == "annotation"


def _is_from_typing(code: Code, head: Node | None) -> bool:
    first = code.spelling(head).partition(".")[0]
    declared = scopes.module_level(code.outermost, first) if first.isidentifier() else []
    return any(re.match(r"(from|import) (typing|collections\.abc)", d.code.spelling(d.construct)) for d in declared)
