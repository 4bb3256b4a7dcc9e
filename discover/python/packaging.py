"""What a project's settings say about its imports: where they start, and which packages are installed."""

from __future__ import annotations

import posixpath
import sys
from collections.abc import Iterator

from discover.memo import memoized
from discover.regexes import regex
from discover.symbols import Symbol
from discover.workspace.project import Project

_SETTINGS = regex(r"(?:^|/)(?:pyproject\.toml|setup\.(?:py|cfg)|pytest\.ini|tox\.ini)$")
_REQUIREMENTS = regex(r"(?:^|/)(?:requirements[^/]*\.txt|pyproject\.toml|setup\.(?:py|cfg)|Pipfile)$")
_REQUIREMENT = regex(rb"""(?m)(?:^\s*|["'])([\w.-]+)(?:\[[\w,-]*\])?\s*(?:[<>~!=]=|[<>]|$)""")
_IN_TABLE = r"\[(?:project|metadata|tool\.poetry)\].*(?:\n(?!\[).*)*?\n"
_IN_SETUP = r"\bsetup\([^()]*?\b|(?m:^)(?=(?s:.*)\bsetup\()"  # as its argument, or in a variable above it
_OWN_NAME = regex(rf"""(?:{_IN_TABLE}|{_IN_SETUP})(?i:name) *= *["']?([\w.-]+)""")

# A value in brackets, or else the rest of the line with the indented lines below it.
_VALUE = r"""[ \t]*[=:][ \t]*(\[[^\]]*\]|\{[^}]*\}|["'][^"'\n]*["']|.*(?:\n[ \t]+\S.*)*)"""
_ROOTS = regex(r"\b(?:pythonpath|python_paths|PYTHONPATH|where|from|python-source|sources|mypy_path)" + _VALUE)
_PACKAGE_DIRS = regex(r"\bpackage[-_]dir" + _VALUE + r"|\.package-dir\]((?:\n[^\[\n].*)*)")
_PACKAGE_DIR = regex(r"""["']?([\w.]*)["']?[ \t]*[=:][ \t]*["']?([\w./-]+)""")
_PATH = regex(r"[\w.][\w./-]*")


@memoized
def _settings_paths(project: Project) -> list[str]:
    return sorted(path for path in project.files if path.endswith(("txt", "toml", "cfg", "ini", "setup.py", "file")))


def _settings(project: Project) -> Iterator[tuple[str, str]]:
    """Each settings file's folder and text."""
    for path in filter(_SETTINGS.search, _settings_paths(project)):
        if source := project.source(path):
            yield posixpath.dirname(path), source.text.decode(errors="replace").replace("\r", "")


def _below(folder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, path))
    return "" if joined == "." else joined


def _package_dirs(project: Project) -> Iterator[tuple[str, str, str]]:
    """Each entry of a `package_dir`: the folder of the settings, the package's name, and the package's folder."""
    for folder, text in _settings(project):
        for inline, table in _PACKAGE_DIRS.findall(text):
            yield from ((folder, name, _below(folder, path)) for name, path in _PACKAGE_DIR.findall(inline or table))


@memoized
def declared_roots(project: Project) -> frozenset[str]:
    """pytest's `pythonpath = ["lib"]`, setuptools' `package_dir={"": "lib"}`, and their kin."""
    values = ((folder, value) for folder, text in _settings(project) for value in _ROOTS.findall(text))
    listed = {_below(folder, path) for folder, value in values for path in _PATH.findall(value)}
    return frozenset(listed | {path for _, name, path in _package_dirs(project) if not name})


@memoized
def renamed_packages(project: Project) -> dict[str, str]:
    """`package_dir={"shop": "lib"}` makes the folder `lib` importable as if it were `shop`."""
    entries = _package_dirs(project)
    return {posixpath.join(folder, *name.split(".")): path for folder, name, path in entries if name}


@memoized
def dependencies(project: Project) -> frozenset[str]:
    sources = map(project.source, filter(_REQUIREMENTS.search, _settings_paths(project)))
    names = (name for source in sources if source for name in _REQUIREMENT.findall(source.text))
    return frozenset(name.decode().lower().replace("-", "_") for name in names)


@memoized
def distributions(project: Project) -> frozenset[str]:
    """Those that are made of the repository, without what joins their words: `cfn-lint` may hold `cfnlint`."""
    names = (name for _, text in _settings(project) for name in _OWN_NAME.findall(text))
    return frozenset(name.lower().replace("-", "").replace("_", "") for name in names)


def package_names(project: Project) -> set[str]:
    return {*sys.stdlib_module_names, *dependencies(project)}


def lacking_sibling(project: Project, importer: str, specifier: str) -> str | None:
    return None  # a module's name does not tell its distribution


def is_undeclared(project: Project, module: Symbol) -> bool:
    top, declared = module.module.partition(".")[0], dependencies(project)
    is_named = any(top.lower() in name for name in declared)  # PyYAML has `yaml`
    return bool(declared) and top not in sys.stdlib_module_names and not is_named
