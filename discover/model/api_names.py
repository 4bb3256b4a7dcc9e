"""The forms in which a user names an API."""

from __future__ import annotations

import re
from typing import NamedTuple

from discover.errors import Refusal

_FORMS = "Write a name (legacyAuth), module:name, Class.method, function(argument=), or module: for a whole module."


class ApiName(NamedTuple):
    module: str | None  # what stood before the colon
    path: tuple[str, ...]  # empty for a whole module
    argument: str = ""  # in `send_file(attachment_filename=)`, where the rest names the callee

    @property
    def callee(self) -> ApiName:
        return self._replace(argument="")

    @property
    def word(self) -> str:
        """What a use spells, as a rule."""
        return self.argument or self.name or self.module_word

    @property
    def name(self) -> str:
        return self.path[-1] if self.path else ""

    @property
    def is_bare(self) -> bool:
        return self.module is None and len(self.path) == 1

    @property
    def module_word(self) -> str:
        """The last part of the module's name, which an import of it is likely to hold."""
        module = ".".join(self.path[:-1]) if self.module is None else self.module
        parts = re.findall(r"[\w$-]+", re.sub(r"\.(?:pyi?|[cm]?[jt]sx?|vue|svelte)$", "", module))
        named = [part for part in parts if part != "__init__"]
        return named[-1] if named else ""

    def __str__(self) -> str:
        name = ".".join(self.path) + (f"({self.argument}=)" if self.argument else "")
        return name if self.module is None else f"{self.module}:{name}"


def parse_name(text: str) -> ApiName:
    module, colon, rest = text.strip().rpartition(":")
    if colon and (not module.strip() or not module.isprintable()):
        raise Refusal(f"{text!r} has no module before its colon. {_FORMS}")
    path = tuple(rest.split(".")) if rest or not colon else ()
    for part in path:
        if not part.replace("$", "_").isidentifier():
            where = "" if part == text else f" in {text!r}"
            raise Refusal(f"{part!r}{where} is not an identifier. {_FORMS}")
    if "prototype" in path[1:-1]:  # `Array.prototype.slice` is how JavaScript writes `Class.method`
        path = tuple(part for part in path if part != "prototype")
    return ApiName(module.replace("\\", "/") if colon else None, path)
