"""Dotted names: what they read, and which well-known function they are."""

from __future__ import annotations

from tree_sitter import Node

from discover.model.expressions import Attr, Either, Expr, Vague, attribute_path
from discover.python import grammar, scopes
from discover.python.mangling import mangling_class
from discover.regexes import regex
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile

_COPIERS = ("dataclasses.replace", "copy.replace", "attr.evolve", "attrs.evolve", "msgspec.structs.replace")
_PATH_SO_FAR = regex(rb"(?:\w+\.)*$")


def named(file: ParsedFile, path: Node) -> Expr:
    """What a name, or a dotted path of names, reads."""
    match path.type:
        case "identifier":
            return scopes.lookup(file, path, file.spelling(path))
        case "type":
            return named(file, items(path)[0])
        case "attribute" | "member_type":
            return attribute(file, named(file, items(path)[0]), items(path)[-1])
        case "dotted_name":
            return named_up_to(file, items(path)[-1])
    return Vague.UNKNOWN


def named_up_to(file: ParsedFile, name: Node) -> Expr:
    """What a dotted name in a pattern reads as far as this one of its names."""
    head, *rest = (part for part in items(name.parent) if part.start_byte <= name.start_byte)
    return attribute_path(named(file, head), map(file.spelling, rest))


def named_in_text(file: ParsedFile, node: Node, start: int, end: int) -> Expr:
    """What the word at these bytes of a comment or a string would read as code, with the dotted names before it."""
    lead = _PATH_SO_FAR.search(file.text[max(node.start_byte, start - 200) : start])
    assert lead is not None
    head, *rest = (lead[0] + file.text[start:end]).decode().split(".")
    return attribute_path(scopes.lookup(file, node, head), rest)


def attribute(file: ParsedFile, owner: Expr, name: Node) -> Expr:
    """`other.__token` inside a class is that class's own member, whatever `other` is."""
    word = file.spelling(name)
    if cls := mangling_class(name, word):
        return Either((scopes.defined(file, cls).child(word),))
    return Attr(owner, word)


def called_name(file: ParsedFile, call: Node) -> str:
    """The callee's dotted name, with an import's alias undone: `mock.patch` after `from unittest import mock as m`."""
    function = field(call, "function")
    if function is None or function.type not in ("identifier", "attribute"):
        return ""
    head, dot, rest = file.spelling(function).partition(".")
    return _unaliased(file.outermost, head) + dot + rest


def called_word(file: ParsedFile, call: Node) -> str:
    """The last name of the callee: `raises` for `pytest.raises(...)`."""
    return called_name(file, call).rpartition(".")[2]


def _unaliased(file: ParsedFile, name: str) -> str:
    if not file.spells(b" as ") or not name.isidentifier():
        return name
    for declaration in reversed(scopes.module_level(file, name)):
        entry = grammar.parent_of(declaration.node)
        if entry.type == "aliased_import":
            return file.spelling(field(entry, "name"))
    return name


def imported_name(file: ParsedFile, path: Node | None) -> str:
    """The path as its import spells it: `dataclasses.replace` for `replace`. Empty if it is not imported."""
    head, dot, rest = file.spelling(path).partition(".")
    if path is None or not head.isidentifier():
        return ""
    symbol = scopes.lookup(file, path, head)
    declarations = (own for host in (file, file.outermost) for own in scopes.locals_named(host, head).get(symbol, ()))
    for host, name, statement in declarations:
        if statement.type in grammar.IMPORTS:
            source = host.spelling(field(statement, "module_name"))
            original = host.spelling(field(name.parent, "name") or name)
            return (f"{source}.{original}" if source else original) + dot + rest
    return ""


def copied_by(file: ParsedFile, call: Node) -> Node | None:
    """`user` in `replace(user, name="ada")` and `user._replace(name="ada")`."""
    word = called_word(file, call)
    if word in ("replace", "evolve") and imported_name(file, field(call, "function")) in _COPIERS:
        return grammar.argument(file, call, 0)
    return grammar.callee_object(call) if word in ("_replace", "__replace__") else None
