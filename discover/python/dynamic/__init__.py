"""Names that reach a Python API through a string.

A family of keyed forms is a module with `MARKERS`, the words that show where to look, and `access`,
which recognises one construct. To add a family, write its module and list it in `FAMILIES`.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Protocol

from tree_sitter import Node

from discover.access import Access
from discover.code import Code, climb, enclosing
from discover.language import Occurrence
from discover.python import grammar
from discover.python.dynamic import attributes, namespaces, patches
from discover.python.expressions import called_name, expression
from discover.values import Attr, Text


class Family(Protocol):
    MARKERS: tuple[str, ...]

    def access(self, code: Code, construct: Node) -> Access | None: ...


FAMILIES: tuple[Family, ...] = (attributes, namespaces, patches)
_CONSTRUCTS = ("call", "subscript", "comparison_operator")


def _access(code: Code, construct: Node) -> Access | None:
    return next(filter(None, (family.access(code, construct) for family in FAMILIES)), None)


def _is_literal(code: Code, key: Node) -> bool:
    return key.type == "string" and isinstance(expression(code, key), Text)


def keyed(here: Occurrence, string: Node) -> Occurrence | None:
    """The lookup whose whole key is this string."""
    construct = enclosing(string, _CONSTRUCTS)
    found = _access(here.code, construct) if construct else None
    name = here.code.text[here.start : here.end].decode()
    if found is None or found.key != string or expression(here.code, string) != Text(name):
        return None
    return here._replace(kind=found.kind, reads=Attr(found.target, name), receiver=found.receiver, whole=found.whole)


def keyword(here: Occurrence) -> Occurrence | None:
    """A keyword of `patch.multiple`, which names an attribute."""
    call = enclosing(here.node, ("call",))
    if call is None or not called_name(here.code, call).endswith("patch.multiple"):
        return None
    target = patches.target_of(here.code, grammar.argument(here.code, call, 0, "target"))
    return here._replace(kind="patch", reads=Attr(target, here.code.spelling(here.node)))


def computed(code: Code) -> Iterator[Occurrence]:
    """Each lookup whose key is not one plain string."""
    seen = set()
    for marker in (marker for family in FAMILIES for marker in family.MARKERS):
        for at in code.offsets(marker):
            node = code.at(at, at + len(marker))
            steps = climb(node) if node.type == "identifier" else ()
            for construct in [parent for _, parent in steps if parent.type in _CONSTRUCTS][:2]:
                found = None if construct.id in seen else _access(code, construct)
                seen.add(construct.id)
                if found and not _is_literal(code, found.key):
                    key = found.key
                    quote = (
                        "'" if code.spelling(key).lstrip("fFrR(")[:1] == "'" or _in_double_quotes(code, key) else '"'
                    )
                    yield Occurrence(
                        *(code, key, key.start_byte, key.end_byte, found.kind, found.target),
                        receiver=found.receiver,
                        whole=found.whole,
                        key=expression(code, key),
                        spell=f"{quote}{{}}{quote}",
                    )


def _in_double_quotes(code: Code, key: Node) -> bool:
    outer = enclosing(key, ("string",))
    return outer is not None and code.spelling(outer).endswith('"')
