"""The strings of `__all__`, and of the lists in which a class names its members."""

from __future__ import annotations

from itertools import takewhile

from tree_sitter import Node

from discover.model.expressions import Attr
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.python import grammar, scopes
from discover.python.expressions import literal
from discover.syntax.nodes import climb, enclosing, field
from discover.syntax.parsed_file import ParsedFile

_MEMBER_LISTS = ("__slots__", "__match_args__")
_IN_SETTINGS = Doubt(Cause.STRING, "the class lists this string, which may name its member")
_HOLDERS = grammar.SEQUENCES | {"binary_operator", "parenthesized_expression", "argument_list", "list_splat"}


def in_string(here: Occurrence, string: Node) -> Occurrence | None:
    file = here.file
    filler = next(parent for _, parent in climb(string) if not _only_holds(file, parent))
    # `__all__ = [...]`, `__all__ += [...]` or `__all__.extend([...])`
    listing = file.spelling(field(filler, "left") or grammar.callee_object(filler))
    cls = grammar.class_around(string) if listing in _MEMBER_LISTS else None
    if literal(file, string) != here.word:
        return None
    if cls is None and listing != "__all__":
        return _in_class_settings(here, string)
    owner = scopes.defined(file, cls) if cls else file.module
    entry = string if grammar.parent_of(string).type in grammar.SEQUENCES else filler.parent
    return here._replace(role=Role.LISTING, reads=owner.child(here.word), entry=entry)


def _in_class_settings(here: Occurrence, string: Node) -> Occurrence | None:
    """`fields = ["name"]` or `@validator("name")` in a class, or in its `Meta`, may name one of its members."""
    file = here.file
    is_listed = grammar.parent_of(string).type in grammar.SEQUENCES or enclosing(string, ("decorator",))
    around = list(scopes.scopes_around(file, string))[:-1]
    owners = [scopes.defined(file, cls) for cls in takewhile(lambda scope: scope.type == "class_definition", around)]
    if not (is_listed and owners):
        return None
    return here._replace(role=Role.STRING, reads=Attr(owners[-1], here.word), doubt=_IN_SETTINGS)


def _only_holds(file: ParsedFile, node: Node) -> bool:
    return node.type in _HOLDERS or file.spelling(field(node, "function")) in ("sorted", "list", "tuple")
