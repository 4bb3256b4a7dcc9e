"""A framework copies the constants of a module that it is told by name into an object: `settings.OLD`."""

from __future__ import annotations

from discover.memo import memoized
from discover.model.expressions import Instance, Vague
from discover.model.findings import Target
from discover.model.occurrences import Occurrence, Role
from discover.regexes import regex
from discover.resolve.import_graph import behind_stars
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.workspace.source import word_offsets

_NAME_AFTER = regex(rb"""[^\n\w]{1,8}(?:default[^\n\w]+)?(\w[\w./]*)""")


@memoized
def loaded_at(resolver: Resolver, target: Target) -> str | None:
    """If OLD is a constant, where its module is named as the settings, in code or in any other file."""
    modules = {root.whole_module for root in target.roots if root.is_editable}
    is_constant = bool(modules) and target.name.isupper() and not target.is_member
    markers = resolver.registration.settings_loaders if is_constant else ()
    for source in resolver.snapshot.holding(markers) if markers else ():
        ends = (at + len(marker) for marker in markers for at in word_offsets(source.text, marker.encode()))
        for name in filter(None, (_NAME_AFTER.match(source.text, end) for end in ends)):
            named = resolver.language.modules_named(resolver.project, name[1].decode())
            if any(module in modules for own in named for module in behind_stars(resolver, own)):
                return source.where(name.start(1))
    return None


def may_name_setting(resolver: Resolver, occurrence: Occurrence) -> bool:
    """`settings.OLD`, `config["OLD"]` or `override_settings(OLD=1)`, but not `logging.OLD` or `Limits.OLD`."""
    if occurrence.role is Role.KEYWORD or occurrence.is_quoted:
        return True
    if occurrence.base is None or any(map(resolver.bindings, resolver.symbols(occurrence.reads))):
        return False
    return any(
        resolver.kind(receiver) is Kind.UNKNOWN
        if isinstance(receiver, Symbol)
        else isinstance(receiver, Instance | Vague)
        for receiver in resolver.values(occurrence.base)
    )
