"""How a new name is written where the compiler's mangling of `__private` names matters."""

from __future__ import annotations

from codemods.fix import Unfixable
from discover.model.occurrences import Occurrence, Role
from discover.python import grammar
from discover.python.mangling import is_private, prefix_for
from discover.regexes import regex
from discover.symbols import Symbol
from discover.syntax.nodes import field

_MANGLED = regex(rb"_[^\W_]\w*__\w")


def spelled(occurrence: Occurrence, new: Symbol) -> str:
    if occurrence.role is Role.DERIVED and _is_mangled(occurrence):
        if occurrence.file.text.startswith(b"__", occurrence.end):
            return prefix_for(new.name)
        return prefix_for(new.parent.name) + new.name if is_private(new.name) else new.name
    is_keyword = grammar.is_field(occurrence.node, "keyword_argument", "name")
    if occurrence.role is Role.DERIVED and is_keyword and occurrence.word == occurrence.file.spelling(occurrence.node):
        return new.name.lstrip("_")  # as attrs makes it of a field's name
    if new.is_readable and len(new.path) > 1 and is_private(new.name) and not _is_mangled_for(occurrence, new.parent):
        raise Unfixable(f"{new.name} is private, and only the code of {new.parent.name} itself can spell it so")
    return occurrence.spell.format(new.name)


def _is_mangled(occurrence: Occurrence) -> bool:
    return _MANGLED.match(occurrence.file.text, occurrence.start) is not None


def _is_mangled_for(occurrence: Occurrence, cls: Symbol) -> bool:
    """A string is never mangled, except in `__slots__`."""
    is_code = occurrence.node.type == "identifier" or occurrence.role is Role.LISTING
    return is_code and occurrence.file.spelling(field(grammar.class_around(occurrence.node), "name")) == cls.name
