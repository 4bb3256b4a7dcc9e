"""Names that reach a Python API through a string.

A family of keyed forms is a module with `MARKERS`, the words that show where to look, and `access`,
which recognises one construct. To add a family, write its module and list it in `FAMILIES`.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Protocol

from tree_sitter import Node

from discover.model.expressions import Attr, Text
from discover.model.occurrences import Access, Occurrence, Role
from discover.python import grammar
from discover.python.dynamic import attributes, namespaces, patches
from discover.python.expressions import expression
from discover.python.names import called_name
from discover.syntax.nodes import climb, enclosing
from discover.syntax.parsed_file import ParsedFile


class Family(Protocol):
    MARKERS: tuple[str, ...]

    def access(self, file: ParsedFile, construct: Node) -> Access | None: ...


FAMILIES: tuple[Family, ...] = (attributes, namespaces, patches)
_CONSTRUCTS = ("call", "subscript", "comparison_operator")


def _access(file: ParsedFile, construct: Node) -> Access | None:
    return next(filter(None, (family.access(file, construct) for family in FAMILIES)), None)


def _is_literal(file: ParsedFile, key: Node) -> bool:
    return key.type == "string" and isinstance(expression(file, key), Text)


def keyed(here: Occurrence, string: Node) -> Occurrence | None:
    """The lookup whose whole key is this string."""
    construct = enclosing(string, _CONSTRUCTS)
    found = _access(here.file, construct) if construct else None
    name = here.file.text[here.start : here.end].decode()
    if found is None or found.key != string or expression(here.file, string) != Text(name):
        return None
    return here._replace(role=found.role, reads=Attr(found.target, name), receiver=found.receiver, whole=found.whole)


def keyword(here: Occurrence) -> Occurrence | None:
    """A keyword of `patch.multiple`, which names an attribute."""
    call = enclosing(here.node, ("call",))
    if call is None or not called_name(here.file, call).endswith("patch.multiple"):
        return None
    target = patches.target_of(here.file, grammar.argument(here.file, call, 0, "target"))
    return here._replace(
        role=Role.PATCH,
        reads=Attr(target, here.file.spelling(here.node)),
        doubt=patches.hands_over_by_name(here.file, here.node),
    )


def computed(file: ParsedFile) -> Iterator[Occurrence]:
    """Each lookup whose key is not one plain string."""
    seen = set()
    for marker in (marker for family in FAMILIES for marker in family.MARKERS):
        for at in file.offsets(marker):
            node = file.at(at, at + len(marker))
            steps = climb(node) if node.type == "identifier" else ()
            for construct in [parent for _, parent in steps if parent.type in _CONSTRUCTS][:2]:
                found = None if construct.id in seen else _access(file, construct)
                seen.add(construct.id)
                if found and not _is_literal(file, found.key):
                    key = found.key
                    quote = (
                        "'" if file.spelling(key).lstrip("fFrR(")[:1] == "'" or _in_double_quotes(file, key) else '"'
                    )
                    yield Occurrence(
                        *(file, key, key.start_byte, key.end_byte, found.role, found.target),
                        receiver=found.receiver,
                        whole=found.whole,
                        key=expression(file, key),
                        spell=f"{quote}{{}}{quote}",
                    )


def _in_double_quotes(file: ParsedFile, key: Node) -> bool:
    outer = enclosing(key, ("string",))
    return outer is not None and file.spelling(outer).endswith('"')
