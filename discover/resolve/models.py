"""An ORM, or a library of schemas, knows a model's members by name: `order_by("-title")`, `filter(title__in=...)`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from discover.memo import memoized
from discover.model.findings import Target
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.regexes import regex
from discover.resolve.fields import is_field
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import contains, enclosing, field, items

_MODEL = regex(r"\w*(?:Model|Document)|Schema|DeclarativeBase|Abstract\w*User")
_DUMPERS = ("asdict", "model_dump", "model_dump_json", "TypeAdapter", "unstructure")
_OPENS_PATH = regex(rb"""["'][-^=]?(?:\w+\.)*\Z""")  # a sign for the order or the search, and the way to the model


def about_string(resolver: Resolver, target: Target, string: Occurrence) -> Doubt | None:
    """For one that nothing else explains, in a file that names the model."""
    base = _base(resolver, target)
    if base is None or not string.file.offsets(target.root.parent.name):
        return None
    # A method is named only in the declarations of a class, such as an admin's columns or a serializer's fields.
    if not is_field(resolver, target) and enclosing(string.node, ("function_definition",)):
        return None
    text = string.file.text
    is_closed = text.startswith((b'"', b"'", b"."), string.end)
    return _doubt(base) if is_closed and _OPENS_PATH.search(text, max(string.start - 80, 0), string.start) else None


def about_key(resolver: Resolver, target: Target, string: Occurrence) -> Doubt | None:
    """`{"id": 1, "title": "a"}` is what a record with just such fields is dumped as, wherever that happens."""
    pair = enclosing(string.node, ("pair",))
    if not is_field(resolver, target) or pair is None or not contains(field(pair, "key"), string.node):
        return None
    owner, file = target.root.parent, string.file
    if not any(shape.takes_fields for shape in resolver.shapes(owner)):
        return None
    keys = (file.spelling(field(entry, "key")).strip("\"'") for entry in items(pair.parent))
    if not all(any(resolver.bindings(cls.child(key)) for cls in resolver.ancestors(owner)) for key in keys):
        return None
    dumping = next(iter(resolver.files_holding(_DUMPERS, code_only=True)), None)
    return Doubt(Cause.STRING, f"it may be the field's key in a dump, as in {dumping.path}") if dumping else None


def in_lookups(resolver: Resolver, target: Target) -> Iterator[Occurrence]:
    """The `title` of `title__icontains` and of `book__title`. No query takes a method or a property."""
    base, name = _base(resolver, target), re.escape(target.name)
    if base is None or not is_field(resolver, target):
        return
    part = re.compile(rf"\b{name}(?=__[a-z])|(?<=[a-z\d]__){name}(?=\b|__[a-z])".encode())
    for file in resolver.files_holding([f"{target.name}__", f"__{target.name}"], code_only=True):
        for match in part.finditer(file.text):
            if (node := file.at(*match.span())).type != "comment":
                yield Occurrence(file, node, *match.span(), Role.DERIVED, doubt=_doubt(base))


@memoized
def _base(resolver: Resolver, target: Target) -> Symbol | None:
    ancestors = resolver.ancestors(target.root.parent) if target.is_member and target.root.is_editable else []
    return next((base for base in ancestors if not base.is_editable and _MODEL.fullmatch(base.name)), None)


def _doubt(base: Symbol) -> Doubt:
    return Doubt(Cause.SPELLING, f"the base {base.name} may look the member up by this name")
