"""Rules about what the subclasses of a Python class declare: a setting, a field, or a nested class of settings."""

from __future__ import annotations

import re
from typing import NamedTuple

from codemods.templates import find_placeholders, is_rest, placeholders
from discover.errors import Refusal
from discover.model.api_names import ApiName, parse_name
from discover.regexes import regex

_OWNER = r"(?P<module>[\w.]+):(?P<base>\w+)"
_PARTS = r"(?P<name>\$?\w+)(?:: (?P<annotation>.+?))?(?: = (?P<value>.+))?"
_ASSIGNMENT = regex(rf"{_OWNER}(?:\.(?P<nested>\w+))?\.(?=\$?\w+(?:: | = )){_PARTS}")
_CLASS = re.compile(rf"class {_OWNER}\.(?P<name>\w+): (?P<value>\$\$\$[A-Z]\w*)")


class Parts(NamedTuple):
    """`name: annotation = value`, as text with placeholders."""

    name: str
    annotation: str | None
    value: str | None


class Declaration(NamedTuple):
    base: ApiName
    nested: str  # the class inside the subclass that holds it, such as Meta
    old: Parts  # of a whole nested class, the value is its body
    new: Parts | None
    is_class: bool

    @property
    def name(self) -> str:
        """Empty where any name will do."""
        return "" if placeholders(self.old.name) else self.old.name

    @property
    def api(self) -> ApiName:
        return self.base._replace(path=(*self.base.path, *filter(None, (self.nested, self.name))))


def parse_declaration(old: str, new: str | None) -> Declaration | None:
    """`lib:Model.Meta.ordered = $VALUE`, `lib:Model.$FIELD: $TYPE` or `class lib:Model.Meta: $$$SETTINGS`."""
    found = _CLASS.fullmatch(old) or _ASSIGNMENT.fullmatch(old)
    if found is None:
        return None
    written, is_class = re.fullmatch(_PARTS, new or ""), found.re is _CLASS
    parts, value = found.groupdict(), (written and written["value"]) or ""
    if new is not None and not value:
        raise Refusal(f"OLD is a declaration in a class, so NEW has to be one too, as in 'name = $VALUE', not {new!r}.")
    if new is not None and is_class and not re.fullmatch(rf"[\w.:]+\({re.escape(found['value'])}\)", value):
        raise Refusal(f"A class of settings can only become a call of them, as in 'name = make({found['value']})'.")
    if unknown := [name for name in placeholders(new or "") if name not in placeholders(old)]:
        raise Refusal(f"{unknown[0]} in {new!r} is not one of OLD's placeholders.")
    return Declaration(
        parse_name(f"{found['module']}:{found['base']}"),
        parts.get("nested") or "",
        Parts(found["name"], parts.get("annotation"), found["value"]),
        Parts(*written.groups()) if written else None,
        is_class,
    )


def as_regex(part: str) -> re.Pattern[bytes]:
    """A group for each placeholder, and any spacing."""
    pieces: list[str] = []
    at = 0
    for placeholder in find_placeholders(part):
        before, name = part[at : placeholder.start()], placeholder[0].lstrip("$")
        pieces += map(re.escape, before.split())
        if is_rest(placeholder[0]) and before.endswith(", "):
            pieces[-1] += "?"  # the comma goes with the items
        pieces.append(f"(?P<{name}>.*)" if is_rest(placeholder[0]) else f"(?P<{name}>.+?)")
        at = placeholder.end()
    return re.compile(r"\s*".join([*pieces, *map(re.escape, part[at:].split())]).encode(), re.DOTALL)
