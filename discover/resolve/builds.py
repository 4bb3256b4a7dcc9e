"""A build that is checked in has its own copy of the callee, and so is no caller of the one in the source."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from functools import partial

from discover.graphs import reachable
from discover.memo import memoized
from discover.model.findings import Target
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.generated import BUNDLER_MARK

_COMPILED = regex(
    rb"""(?m)^\s*(?:Object\.defineProperty\(exports, ["']__esModule|exports\.__esModule =|//# sourceMappingURL=)"""
    rb"|\b__webpack_require__\(|\bfunction _interopRequireDefault\(|\bbabelHelpers\.|\b_classCallCheck\(this"
)


def copies(resolver: Resolver, target: Target, files: Sequence[ParsedFile]) -> set[ParsedFile]:
    """The compiled ones that have or load a copy of the callee and not its source, and what they load."""
    homes = {root.module for root in target.roots if root.is_editable}
    if not homes or not resolver.registration.has_export_table:
        return set()
    found: set[ParsedFile] = set()
    for file in (file for file in files if _COMPILED.search(file.text)):
        build = list(reachable([file], partial(_loaded, resolver)))
        compiled = [part for part in build if _COMPILED.search(part.text)]
        has_copy = any(_defines(resolver, part, own_name(target)) for part in compiled)
        if has_copy and homes.isdisjoint(part.path for part in build):
            found.update(compiled)
    return found


def own_name(target: Target) -> str:
    """Of it or of its class. A default export goes by its file's."""
    return posixpath.basename(target.root.module).partition(".")[0] if target.is_default else target.root.path[0]


@memoized
def is_foreign_bundle(resolver: Resolver, target: Target, file: ParsedFile) -> bool:
    """A library that is checked in as one file, and knows no more of the callee than an installed one would."""
    if not target.root.is_editable or not BUNDLER_MARK.search(file.text) or file.offsets(target.root.path[0]):
        return False
    return all(BUNDLER_MARK.search(other.text) for other in _loaded(resolver, file))


def _loaded(resolver: Resolver, file: ParsedFile) -> list[ParsedFile]:
    modules = (load.module for load in resolver.language.imports_of(file) if load.module)
    return list(filter(None, (resolver.file(module.module) for module in modules if module.is_editable)))


def is_built_from(resolver: Resolver, target: Target, function: Symbol) -> bool:
    """It is in a compiled file, and has the callee's name or is the default export of a file of the same name."""
    file = resolver.file(function.module) if function.is_editable and function.module != target.root.module else None
    stems = {posixpath.basename(module).partition(".")[0] for module in (function.module, target.root.module)}
    is_namesake = function.name == target.name or (resolver.is_default(function) and len(stems) == 1)
    return file is not None and is_namesake and _COMPILED.search(file.text) is not None


def _defines(resolver: Resolver, file: ParsedFile, name: str) -> bool:
    bound = filter(None, (occurrence.binds for occurrence in resolver.occurrences(file, name)))
    is_made = re.search(rb"\b%b = [^;\n(]*createClass\(" % re.escape(name.encode()), file.text) is not None
    return is_made or any(resolver.kind(symbol) in (Kind.FUNCTION, Kind.CLASS) for symbol in bound)
