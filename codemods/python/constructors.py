"""The signature of a class that has no `__init__` written out."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from discover.model.bindings import Binding
from discover.model.signatures import Parameter, Signature
from discover.python import classes, grammar
from discover.regexes import regex
from discover.syntax.nodes import field, items

_PLAIN_BASES = frozenset({"object", "Generic", "ABC", "NamedTuple"})
_PLAIN_DECORATORS = frozenset({"dataclass", "final", "total_ordering"})
_CHANGES_SIGNATURE = regex(r"\bkw_only\b|\bKW_ONLY\b|\binit\s*=|\bmetaclass\s*=|\b__new__\b")


def made_constructor(lineage: Sequence[Binding]) -> Signature | None:
    """`lineage`: the class and its bases in the repository. None if it has an `__init__`, or may get one elsewhere."""
    known = _PLAIN_BASES.union(cls.file.spelling(cls.node) for cls in lineage)
    if not all(_is_plain(cls, known) for cls in lineage):
        return None
    for index, cls in enumerate(lineage):
        if classes.members(cls.file, cls.declaration, "__init__"):
            return None
        if _is_record(cls):
            records = filter(_is_record, reversed(lineage[index:]))
            fields = {parameter.name: parameter for record in records for parameter in _fields(record)}
            return Signature(tuple(fields.values()), is_class=True)
    return Signature((), is_class=True)


def _is_plain(cls: Binding, known_bases: frozenset[str]) -> bool:
    file, declaration = cls.file, cls.declaration
    return (
        known_bases.issuperset(grammar.base_names(file, declaration))
        and _PLAIN_DECORATORS.issuperset(grammar.decorators(file, declaration))
        and not _CHANGES_SIGNATURE.search(file.spelling(_with_decorators(declaration)))
    )


def _with_decorators(declaration: Node) -> Node:
    outer = declaration.parent
    return outer if outer is not None and outer.type == "decorated_definition" else declaration


def _is_record(cls: Binding) -> bool:
    file, declaration = cls.file, cls.declaration
    return "dataclass" in grammar.decorators(file, declaration) or "NamedTuple" in grammar.base_names(file, declaration)


def _fields(cls: Binding) -> list[Parameter]:
    fields = []
    for statement in items(field(cls.declaration, "body")):
        assignment = next(iter(items(statement)), None)
        name, annotation, value = (cls.file.spelling(field(assignment, part)) for part in ("left", "type", "right"))
        if annotation and name.isidentifier() and "ClassVar" not in annotation:
            is_required = not value or (re.match(r"(?:\w+\.)?field\(", value) and "default" not in value)
            fields.append(Parameter(name, None if is_required else value, by_keyword=True))
    return fields
