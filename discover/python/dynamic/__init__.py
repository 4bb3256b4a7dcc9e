"""Names that reach a Python API through a string or a keyword.

A family of keyed forms is a module with `MARKERS`, the words that show where to look, and `access`,
which recognises one construct. To add a family, write its module and list it in `FAMILIES`.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Protocol

from tree_sitter import Node

from discover.graphs import unique
from discover.model.expressions import Attr
from discover.model.occurrences import Access, Occurrence, Role
from discover.python import grammar, lazy, scopes
from discover.python.dynamic import (
    attributes,
    declared,
    evaluated,
    exports,
    fields,
    guessed,
    namespaces,
    patches,
    paths,
    templates,
    walks,
)
from discover.python.expressions import expression, literal
from discover.python.names import called_name
from discover.syntax.nodes import climb, enclosing
from discover.syntax.parsed_file import ParsedFile


class Family(Protocol):
    MARKERS: tuple[str, ...]

    def access(self, file: ParsedFile, construct: Node) -> Access | None: ...


FAMILIES: tuple[Family, ...] = (attributes, namespaces, fields, declared, patches)
_CONSTRUCTS = ("call", "subscript", "comparison_operator")


def _access(file: ParsedFile, construct: Node) -> Access | None:
    return next(filter(None, (family.access(file, construct) for family in FAMILIES)), None)


def in_string(here: Occurrence, string: Node) -> Occurrence:
    """The first form that knows the string decides. One that none knows is text."""
    modules = (attributes, declared, exports, lazy, fields, templates, paths, namespaces, evaluated, guessed)
    forms = (_keyed, *(module.in_string for module in modules))
    return next(filter(None, (form(here, string) for form in forms)), here._replace(role=Role.TEXT))


def _keyed(here: Occurrence, string: Node) -> Occurrence | None:
    """The lookup whose whole key is this string."""
    construct = enclosing(string, _CONSTRUCTS)
    access = _access(here.file, construct) if construct else None
    if access is None or access.key != string or literal(here.file, string) != here.word:
        return None
    reads = Attr(access.target, here.word)
    return here._replace(role=access.role, reads=reads, receiver=access.receiver, whole=access.whole)


def keyword(here: Occurrence) -> Occurrence:
    """A keyword names an attribute in `patch.multiple`, and a field in a call of a class such as a dataclass."""
    file = here.file
    call = grammar.parent_of(grammar.parent_of(grammar.parent_of(here.node)))
    if called_name(file, call).endswith(("patch.multiple", "flexmock")) and _has_target(file, call):
        target = patches.target_of(file, grammar.argument(file, call, 0, "target"))
        doubt = patches.hands_over_by_name(file, here.node)
        return here._replace(role=Role.PATCH, reads=Attr(target, here.word), doubt=doubt)
    return namespaces.written(here, call) or fields.keyword(here, call)


def _has_target(file: ParsedFile, call: Node) -> bool:
    return grammar.argument(file, call, 0, "target") is not None


def computed(file: ParsedFile) -> Iterator[Occurrence]:
    """Each lookup whose key is not one plain string."""
    markers = (node for family in FAMILIES for marker in family.MARKERS for node in scopes.identifiers(file, marker))
    marked = (construct for marker in markers for construct in _constructs_around(marker))
    for construct in unique([*marked, *declared.enum_lookups(file)]):
        access = _access(file, construct)
        if access and not (access.key.type == "string" and literal(file, access.key) is not None):
            yield _by_key(file, access)
    yield from walks.walks(file)


def _constructs_around(marker: Node) -> Iterator[Node]:
    """Two, since in `vars(auth)[key]` the nearest is only the call."""
    return islice((parent for _, parent in climb(marker) if parent.type in _CONSTRUCTS), 2)


def _by_key(file: ParsedFile, access: Access) -> Occurrence:
    key, quote = access.key, _quote_for(file, access.key)
    here = Occurrence(file, key, key.start_byte, key.end_byte, access.role, access.target)
    return here._replace(
        receiver=access.receiver, whole=access.whole, key=expression(file, key), spell=f"{quote}{{}}{quote}"
    )


def _quote_for(file: ParsedFile, key: Node) -> str:
    """The key's own, unless it stands inside an f-string that has those."""
    is_in_double_quotes = file.spelling(enclosing(key, ("string",))).endswith('"')
    return "'" if is_in_double_quotes or file.spelling(key).lstrip("fFrR(").startswith("'") else '"'
