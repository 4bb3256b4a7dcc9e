"""A library's bundle may be a global, as in `ReactVirtualized.Grid`. No import leads from there to the source."""

from __future__ import annotations

import posixpath

from discover.memo import memoized
from discover.model.findings import Target
from discover.model.occurrences import Cause, Doubt
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol

_BUILD_SETTINGS = regex(r"(?i)(?:webpack|rollup|vite|tsup|esbuild|gruntfile|gulpfile|makefile|package\.json)[\w.-]*")
_NAMED = regex(
    rb"""(?:\b(?:library|globalName|moduleName|standalone)["']?: *["']|--(?:standalone|global-name)[ =]"""
    rb"""|\blib(?:rary)?: *\{[^}]*\bname: *["']|\bbrowserify [^\n]*-s )([A-Za-z_$][\w$]*)"""
)
_NAMED_OUTPUT = regex(rb"""\bname: *["']([A-Za-z_$][\w$]*)["']""")
_FOR_PAGES = regex(rb"""["'](?:umd|iife)["']""")


def names(resolver: Resolver, target: Target) -> frozenset[str]:
    is_own = resolver.registration.has_export_table and target.root.is_editable
    return _in_build_settings(resolver) if is_own else frozenset()


@memoized
def _in_build_settings(resolver: Resolver) -> frozenset[str]:
    project, found = resolver.project, []
    paths = (path for path in project.files if _BUILD_SETTINGS.fullmatch(posixpath.basename(path)))
    for source in filter(None, map(project.source, paths)):
        found += _NAMED.findall(source.text)
        found += _NAMED_OUTPUT.findall(source.text) if _FOR_PAGES.search(source.text) else []
    return frozenset(name.decode() for name in found)


def doubt_about(resolver: Resolver, target: Target, read: Symbol) -> Doubt | None:
    if not (read.is_global and read.path):
        return None
    head = read.path[1] if read.path[0] in ("window", "self") and len(read.path) > 1 else read.path[0]
    is_bundle = head not in resolver.language.BUILTINS and head in names(resolver, target)
    return Doubt(Cause.MODULE, f"{head} may be the global of the library's own bundle") if is_bundle else None
