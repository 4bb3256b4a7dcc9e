"""The strings of `__all__`, and of the lists in which a class names its members."""

from __future__ import annotations

from tree_sitter import Node

from discover.model.expressions import Attr, Vague
from discover.model.occurrences import Occurrence, Role
from discover.python import classes, grammar, scopes
from discover.python.expressions import literal
from discover.syntax.nodes import climb, field
from discover.syntax.parsed_file import ParsedFile

_MEMBER_LISTS = ("__slots__", "__match_args__")
_HOLDERS = {
    *grammar.SEQUENCES,
    "binary_operator",
    "parenthesized_expression",
    "argument_list",
    "list_splat",
    "dictionary",
}


def in_string(here: Occurrence, string: Node) -> Occurrence | None:
    file = here.file
    # `"old new".split()` and the keys of `__slots__ = {"old": "doc"}` list names too.
    is_split = grammar.last_name(file, string.parent) == "split" and grammar.is_field(string, "attribute", "object")
    item = grammar.parent_of(grammar.parent_of(string)) if is_split else string
    if not is_split and literal(file, string) != here.word:
        return None
    filler = next(parent for child, parent in climb(item) if not _only_holds(file, parent, child))
    listing = _filled_by(file, filler)
    if listing in _MEMBER_LISTS and (cls := grammar.class_around(string)):
        return _member(here, cls)._replace(entry=string)
    if listing == "__all__" and not is_split:
        entry = string if grammar.parent_of(string).type in grammar.SEQUENCES else filler.parent
        return here._replace(role=Role.LISTING, reads=file.module.child(here.word), entry=entry)
    if listing == "__all__" or _goes_into_all(file, listing):
        return here._replace(role=Role.TABLE, reads=file.module.child(here.word))
    return None


def _filled_by(file: ParsedFile, filler: Node) -> str:
    """`__all__` for `__all__ = [...]`, `__all__ += [...]` and `__all__.extend([...])`."""
    return file.spelling(field(filler, "left") or grammar.callee_object(filler))


def _member(here: Occurrence, cls: Node) -> Occurrence:
    if classes.members(here.file, cls, here.word):
        return here._replace(role=Role.LISTING, reads=scopes.defined(here.file, cls).child(here.word))
    return here._replace(role=Role.DERIVED, reads=Attr(Vague.UNKNOWN, here.word))  # some subclass sets it


def _goes_into_all(file: ParsedFile, variable: str) -> bool:
    """`PUBLIC`, in a module that has `__all__ = PUBLIC + [...]`."""
    reads = scopes.identifiers(file, variable) if variable.isidentifier() and b"__all__" in file.text else []
    fillers = (next(parent for child, parent in climb(read) if not _only_holds(file, parent, child)) for read in reads)
    return any(_filled_by(file, filler) == "__all__" for filler in fillers)


def _only_holds(file: ParsedFile, node: Node, child: Node) -> bool:
    if node.type in _HOLDERS or grammar.is_field(child, "pair", "key"):
        return True
    return file.spelling(field(node, "function")) in ("sorted", "list", "tuple")
