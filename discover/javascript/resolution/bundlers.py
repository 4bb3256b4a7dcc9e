"""The aliases that the settings of bundlers and test runners spell out. Those that are code are read, never run."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from discover.javascript.resolution.manifests import nearest_manifest
from discover.javascript.resolution.paths import below, join
from discover.javascript.resolution.settings import files_named, read_text
from discover.memo import memoized
from discover.regexes import regex
from discover.syntax.nodes import descendants, field, items
from discover.syntax.parser import parser_for
from discover.workspace.project import Project

_NAMES = r"(?:[^/\n]*\.conf(?:ig)?|webpack|\.babelrc|package|deno)(?:\.[\w-]+)*\.(?:[cm]?[jt]s|json)|\.babelrc"
_TABLES = regex(r"\b(?:alias|_moduleAliases|moduleNameMapper)\b")
_DENO_TABLE = regex(r"\bimports\b")
_FOR_TESTS = regex(r"jest|vitest|karma|cypress|storybook|test")
ANY = ""  # the key of a table that only a run would tell


class BundlerAlias(NamedTuple):
    key: str  # with a `*` for the rest of the specifier, as in `paths`
    targets: list[str]  # empty where only a run would tell
    scope: str  # the folder of the package in which it holds
    is_for_tests: bool


@memoized
def bundler_aliases(project: Project) -> list[BundlerAlias]:
    paths = (path for paths in files_named(project, _NAMES).values() for path in paths)
    return [alias for path in paths for alias in _aliases_in(project, path)]


def aliases_for(project: Project, folder: str, with_tests: bool) -> dict[str, list[str]]:
    """A table like `paths`, in which the nearest package has the last word."""
    aliases = (alias for alias in bundler_aliases(project) if below(alias.scope, folder) is not None)
    wanted = (alias for alias in aliases if with_tests or not alias.is_for_tests)
    return {alias.key: alias.targets for alias in sorted(wanted, key=lambda alias: len(alias.scope))}


def _aliases_in(project: Project, path: str) -> Iterator[BundlerAlias]:
    text, folder = read_text(project, path) or "", posixpath.dirname(path)
    titles = _DENO_TABLE if path.endswith("deno.json") else _TABLES
    if not titles.search(text):
        return
    manifest = nearest_manifest(project, path)
    scope = manifest.folder if manifest else folder
    code = f"({text})" if text.lstrip().startswith("{") else text
    root = parser_for("tree_sitter_typescript", "language_typescript").parse(code.encode()).root_node
    for node in descendants(root):
        title = _text(field(node, "key") or field(node, "name") or field(node, "left"))
        if not titles.fullmatch(title.rpartition(".")[2]):
            continue
        is_for_tests = title == "moduleNameMapper" or _FOR_TESTS.search(below(scope, path) or "") is not None
        if node.type == "pair" and _is_computed(items(node)[-1]):
            yield BundlerAlias(ANY, [], scope, is_for_tests)
        for name, value in _entries(items(node)[-1]):
            for key, target in _patterns(name, _path_in(value)):
                targets = [join(base, target) for base in dict.fromkeys([folder, scope])] if target else []
                yield BundlerAlias(key, targets, scope, is_for_tests)


def _is_computed(table: Node) -> bool:
    """`alias: loadAliases()` or `alias: { ...shared }`"""
    is_spread = any(entry.type == "spread_element" for entry in items(table))
    return is_spread or table.type in ("call_expression", "identifier", "member_expression", "await_expression")


def _text(node: Node | None) -> str:
    """A name, or what stands between a string's quotes or a regular expression's slashes."""
    text = (node.text or b"").decode(errors="replace") if node else ""
    is_quoted = node is not None and node.type in ("string", "template_string", "regex")
    return text[1:-1] if is_quoted else text


def _entries(table: Node) -> Iterator[tuple[str, Node]]:
    """Of `{ "@core": target }`, and of Vite's `[{ find: "@core", replacement: target }]`."""
    for literal in (node for node in descendants(table, stop=("object",)) if node.type == "object"):
        pairs = {_text(field(pair, "key")): items(pair)[-1] for pair in items(literal) if pair.type == "pair"}
        if "find" in pairs and "replacement" in pairs:
            yield _text(pairs["find"]), pairs["replacement"]
        else:
            yield from pairs.items()


def _path_in(value: Node) -> str:
    """`./src/core` for `path.resolve(__dirname, "src", "core")`. Empty for a package, and for what is computed."""
    if value.type == "array" and items(value):
        value = items(value)[0]
    nodes = list(descendants(value))
    parts = [_text(node).replace("<rootDir>", ".") for node in nodes if node.type == "string_fragment"]
    is_package = value.type == "string" and not _text(value).startswith((".", "/", "<rootDir>", "src"))
    if not parts or is_package or any(node.type == "ternary_expression" for node in nodes):
        return ""
    return "/".join([".", *parts])


def _patterns(name: str, target: str) -> list[tuple[str, str]]:
    """`@core` is that name and all below it. Of regular expressions, only the likes of `^@core/(.*)$` are read."""
    name = name.replace("\\", "")
    key = re.sub(r"\(\.[*+]\)", "*", name).removeprefix("^").removesuffix("$")
    if not key or key.startswith((".", "*")) or re.search(r"[()\[|?+]", key):
        return []
    if "*" in key or name.endswith("$"):
        return [(key, target.replace("$1", "*"))]
    key = key.removesuffix("/")
    return [(key, target), (f"{key}/*", target and f"{target}/*")]
