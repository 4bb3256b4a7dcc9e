"""The strings of `__all__`, and of the lists in which a class names its members."""

from __future__ import annotations

from tree_sitter import Node

from discover.model.occurrences import Occurrence, Role
from discover.python import grammar, scopes
from discover.python.expressions import literal
from discover.syntax.nodes import climb, field
from discover.syntax.parsed_file import ParsedFile

_MEMBER_LISTS = ("__slots__", "__match_args__")
_HOLDERS = grammar.SEQUENCES | {"binary_operator", "parenthesized_expression", "argument_list", "list_splat"}


def in_string(here: Occurrence, string: Node) -> Occurrence | None:
    file = here.file
    filler = next(parent for _, parent in climb(string) if not _only_holds(file, parent))
    # `__all__ = [...]`, `__all__ += [...]` or `__all__.extend([...])`
    listing = file.spelling(field(filler, "left") or grammar.callee_object(filler))
    cls = grammar.class_around(string) if listing in _MEMBER_LISTS else None
    if (cls is None and listing != "__all__") or literal(file, string) != here.word:
        return None
    owner = scopes.defined(file, cls) if cls else file.module
    entry = string if grammar.parent_of(string).type in grammar.SEQUENCES else filler.parent
    return here._replace(role=Role.LISTING, reads=owner.child(here.word), entry=entry)


def _only_holds(file: ParsedFile, node: Node) -> bool:
    return node.type in _HOLDERS or file.spelling(field(node, "function")) in ("sorted", "list", "tuple")
