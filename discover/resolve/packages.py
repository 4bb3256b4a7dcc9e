"""Whether a name that a user typed is a package's."""

from __future__ import annotations

import re

from discover.errors import Refusal
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol, outside_module
from discover.workspace.source import word_offsets

_LISTS_DEPENDENCIES = regex(r"(?:package\.json|pyproject\.toml|setup\.cfg|requirements[^/]*\.txt)$")
_SHORTEST_SLIP = 4  # `pg` is no slip for `pug`


def is_package(resolver: Resolver, name: str) -> bool:
    """Whether the language has it, or the repository declares it, has it installed or imports it."""
    lists = (source for source in resolver.snapshot.holding([name]) if _LISTS_DEPENDENCIES.search(source.path))
    if name.lower() in resolver.language.package_names(resolver.project):
        return True
    if any(word_offsets(source.text, name.encode()) for source in lists):  # in a form that is not read
        return True
    if resolver.installed(outside_module(name).child("any")):
        return True
    files = resolver.files_holding([name], code_only=True)
    specifiers = (load.specifier for file in files for load in resolver.language.imports_of(file))
    return any(_top_of(specifier) == name for specifier in specifiers)


def refuse_slip(resolver: Resolver, new: Symbol) -> None:
    name = _top_of(new.module) if new.is_outside and not new.is_global else ""
    if len(name) >= _SHORTEST_SLIP and (meant := _meant_by(resolver, name)):
        raise Refusal(f"{name} is not known here. Did you mean {meant}? If not, add it to the dependencies first.")


def _meant_by(resolver: Resolver, name: str) -> str | None:
    """What an unknown name is a slip for. Real packages differ by a first or a last letter: `json`, `ujson`."""
    language, project = resolver.language, resolver.project
    own = {part.partition(".")[0] for path in project.files for part in path.split("/")}
    known = (*language.package_names(project), *language.BUILTINS)
    near = [other for other in known if _is_slip(name, other)]
    near += (
        other
        for other in own
        if _is_slip(name, other) and any(module.is_editable for module in language.modules_named(project, other))
    )
    return min(near) if near and not is_package(resolver, name) else None


def _top_of(specifier: str) -> str:
    return re.split(r"[./]", specifier)[0]


def _is_slip(typed: str, meant: str) -> bool:
    """Two letters changed places, or an inner one is missing."""
    if len(meant) - len(typed) not in (0, 1) or typed == meant:
        return False
    swapped = (meant[:at] + meant[at + 1] + meant[at] + meant[at + 2 :] for at in range(len(meant) - 1))
    shortened = (meant[:at] + meant[at + 1 :] for at in range(1, len(meant) - 1))
    return typed in (*swapped, *shortened)
