"""Where a package's name is in its code, and by which specifier others are meant to import it."""

from __future__ import annotations

import json
import re
from functools import partial

from discover.deprecations.javascript.tags import doc_comment, tagged
from discover.graphs import reachable, unique
from discover.javascript.module_systems import is_declaration_file
from discover.javascript.resolution import installed
from discover.javascript.resolution.manifests import all_manifests
from discover.javascript.resolution.paths import split_package
from discover.model.bindings import Binding
from discover.model.expressions import Attr, Instance
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol, outside_module

_PRIVATE = re.compile(r"/(?:_|(?:internal|private|unstable|experimental)s?\b)")


def package_of(resolver: Resolver, symbol: Symbol) -> str:
    return installed.package_of(symbol.module) if symbol.is_library else "node"


def code_of(resolver: Resolver, symbol: Symbol) -> Symbol | None:
    """A type has no code, so its declaration is all there is to it."""
    file = resolver.file(symbol.module) if symbol.is_library else None
    if file is None or not is_declaration_file(file) or _is_type(resolver, symbol):
        return symbol
    beside = installed.implementation(resolver.project, symbol.whole_module)
    entry = installed.entry_code(resolver.project, package_of(resolver, symbol))
    for module in filter(None, (beside, entry)):
        top = module.child(symbol.path[0])
        if not resolver.exists(top):
            continue
        top = list(reachable([top], partial(_passed_on, resolver)))[-1]
        if len(symbol.path) == 1:
            return top
        is_static = any(binding.is_static for binding in resolver.bindings(symbol))
        owners = (own if is_static else Instance(own) for own in resolver.values(top) if isinstance(own, Symbol))
        members = (member for owner in owners for member in resolver.symbols(Attr(owner, symbol.name)))
        return next((member for member in members if len(symbol.path) == 2 and resolver.bindings(member)), None)
    return None


def _passed_on(resolver: Resolver, export: Symbol) -> list[Symbol]:
    """The code in another file from which a barrel has the name. Its imports lead to declarations, if there are any."""
    values = [own.value for own in resolver.bindings(export) if not is_placeholder(own)]
    sources = resolver.symbols(values[0]) if len(values) == 1 else []
    steps = (step for start in (export, *sources) for step in resolver.chain(start) if step.name == export.name)
    source = next((step for step in steps if step.is_library and step.module != export.module), None)
    code = source and installed.implementation(resolver.project, source.whole_module)
    return [code.child(export.name)] if code and resolver.exists(code.child(export.name)) else []


def is_placeholder(binding: Binding) -> bool:
    """A compiler begins with `exports.old = void 0`."""
    return binding.file.spelling(binding.declaration).rstrip(";").endswith("= void 0")


def _is_type(resolver: Resolver, symbol: Symbol) -> bool:
    bindings = [
        own for step in resolver.chain(symbol) for own in resolver.bindings(step) if own.kind is not Kind.IMPORT
    ]
    kinds = {binding.declaration.type for binding in bindings}
    return bool(kinds) and kinds <= {"type_alias_declaration", "interface_declaration"}


def is_public_member(resolver: Resolver, member: Symbol) -> bool:
    entries = ((binding.file, part) for binding in resolver.bindings(member) for part in binding.declaration.children)
    is_hidden = any(part.type == "accessibility_modifier" and file.spelling(part) != "public" for file, part in entries)
    return not (is_hidden or member.name.startswith(("_", "#")) or _is_internal(resolver, member))


def public_path(resolver: Resolver, symbol: Symbol, near: Symbol | None) -> Symbol | None:
    if symbol.name.startswith(("_", "#")) or symbol.is_local or _is_internal(resolver, symbol):
        return None
    if symbol.is_editable:
        return symbol if symbol in resolver.chain(symbol.as_export()) or symbol.is_export else None
    if not symbol.is_library:
        return symbol if symbol.is_global else None
    beside = [near.module, split_package(near.module)[0]] if near and near.is_outside else []
    package = package_of(resolver, symbol)
    # Another package may be in node_modules only because this one needs it.
    manifests = (json.dumps(manifest.fields) for manifest in all_manifests(resolver.project))
    is_known = near is None or package == installed.package_of(near.module)
    own = [package] if is_known or any(f'"{package}"' in manifest for manifest in manifests) else []
    subpaths = installed.subpaths(resolver.project, symbol.module) if own else []
    subpaths = [specifier for specifier in subpaths if not _PRIVATE.search(specifier)]
    for specifier in unique([*beside, *own, *subpaths]):
        public = outside_module(specifier).child(symbol.name)
        declared = resolver.chain(public)[1:]
        entry = installed.entry_code(resolver.project, specifier)
        run = resolver.chain(entry.child(symbol.name)) if entry else []
        code = code_of(resolver, declared[-1]) if declared else None
        is_offered = declared and symbol in (*declared, *run, *(resolver.chain(code) if code else ()))
        if is_offered and not any(_is_internal(resolver, step) for step in declared):
            return public
    return None


def _is_internal(resolver: Resolver, symbol: Symbol) -> bool:
    comments = map(doc_comment, resolver.bindings(symbol))
    return any(tagged(comment, "(?:internal|private)") is not None for comment in comments)
