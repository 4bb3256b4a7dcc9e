"""The file that a definition moves to."""

from __future__ import annotations

import posixpath
import re

from tree_sitter import Node

from codemods.moving import Passage
from discover.javascript import modules
from discover.javascript.resolution import packages
from discover.javascript.resolution.manifests import manifests_above
from discover.javascript.resolution.paths import CODE, DECLARATION_FILES, is_relative, split_package
from discover.javascript.resolution.spellings import package_keys
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.project import Project

_ENDING = regex(r"\.([cm]?)[jt]sx?$")
_SETS_EXPORT = regex(rb"(?:module\.)?exports\.[\w$]+\s*=")
_ENTRIES = ("index", "main", "app", "cli", "server", "worker")


def new_files(resolver: Resolver, typed: str, source: ParsedFile, kept_name: str) -> list[str]:
    """It has to look like a path: `lodash/fp` and `chart.js` are packages."""
    project, path = resolver.project, posixpath.normpath(typed)
    if any(module.is_readable for module in modules.modules_named(project, typed)) or not re.fullmatch(
        r"[\w.][^:]*", typed
    ):
        return []
    folder, slash, _ = path.partition("/")
    is_in_folder = bool(slash) and any(file.startswith(f"{folder}/") for file in project.files)
    is_package = packages.is_known(project, typed) or split_package(typed)[0] in packages.BUILTINS
    is_file = path.endswith(CODE) and (bool(slash) or "/" not in source.path)
    if not is_relative(typed) and (is_package or not (is_in_folder or is_file)):
        return []
    return [path if path.endswith(CODE) else path + posixpath.splitext(source.path)[1]]


def is_stub(path: str) -> bool:
    return path.endswith(DECLARATION_FILES)


def stub_of(path: str) -> str:
    return path if is_stub(path) else _ENDING.sub(r".d.\1ts", path)


def last_place(passage: Passage) -> Node | None:
    """`exports.old = ...` would be undone by a `module.exports = ...` below it."""
    return None if export_heads(passage) else replacing_exports(passage.destination)


def export_heads(passage: Passage) -> list[re.Match[bytes]]:
    return [head for node in passage.statements if (head := _SETS_EXPORT.match(passage.source.text, node.start_byte))]


def replacing_exports(file: ParsedFile) -> Node | None:
    return next((statement for statement in items(file.root) if whole_export(file, statement)), None)


def whole_export(file: ParsedFile, statement: Node) -> Node | None:
    """What the statement assigns to `module.exports`."""
    assignment = items(statement)[0] if statement.type == "expression_statement" else None
    return field(assignment, "right") if file.spelling(field(assignment, "left")) == "module.exports" else None


def packages_above(project: Project, module: Symbol) -> list[Symbol]:
    return []


def is_published(file: ParsedFile) -> bool:
    project, path = file.project, file.path
    public = (own for own in manifests_above(project, path) if own.name and not own.fields.get("private"))
    return any(is_relative(key) for own in public for key in package_keys(project, own, path).by_file.get(path, ()))


def may_be_entry(file: ParsedFile) -> bool:
    project, path = file.project, file.path
    is_offered = any(package_keys(project, own, path).leading_to(path) for own in manifests_above(project, path))
    return is_offered or bool(file.source.shebang) or path.rpartition("/")[2].partition(".")[0] in _ENTRIES
