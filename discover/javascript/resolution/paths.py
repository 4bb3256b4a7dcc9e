"""Paths and specifiers as text. A path starts at the repository's root, which is the empty string."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator

from discover.memo import memoized
from discover.regexes import regex
from discover.workspace.project import Project
from discover.workspace.repository import Repository

COMPONENTS = (".vue", ".svelte")
TYPED = (".ts", ".tsx", ".mts", ".cts")
TYPINGS = (".d.ts", ".d.mts", ".d.cts")
DECLARATION_FILES = (*TYPINGS, ".js.flow")
CODE = (".js", ".jsx", ".mjs", ".cjs", ".es6", ".js.flow", *TYPED, *COMPONENTS)
NEVER_ADDED = (".mjs", ".cjs", ".mts", ".cts")  # neither Node nor TypeScript tries these
BUILT_ENDINGS = {".ts": ".js", ".tsx": ".js", ".mts": ".mjs", ".cts": ".cjs"}

_ENDING = regex(r"(?:\.d)?\.[cm]?[jt]sx?(?:\.flow)?$")


def join(*parts: str) -> str:
    joined = posixpath.normpath(posixpath.join(*parts))
    return "" if joined == "." else joined


def without_ending(path: str) -> str:
    return _ENDING.sub("", path)


def ending_of(path: str) -> str:
    """Empty for a component or an asset, whose ending is always written."""
    return path[len(without_ending(path)) :]


def with_built_ending(path: str) -> str:
    ending = ending_of(path).removeprefix(".d").removesuffix(".flow")
    return without_ending(path) + BUILT_ENDINGS.get(ending, ending)


def is_typescript_source(path: str) -> bool:
    return path.endswith(TYPED) and not path.endswith(DECLARATION_FILES)


def folders_above(path: str) -> Iterator[str]:
    """The folder that holds the path, and so on up to the root."""
    while path.strip("/"):
        path = posixpath.dirname(path)
        yield path


def below(folder: str, path: str) -> str | None:
    """The rest of the path, if it is the folder or is in it."""
    if not folder:
        return path
    if path == folder or path.startswith(f"{folder}/"):
        return path[len(folder) + 1 :]
    return None


def is_relative(specifier: str) -> bool:
    return specifier.startswith(("./", "../")) or specifier in (".", "..")


def relative_specifier(importer: str, target: str) -> str:
    path = posixpath.relpath(target, posixpath.dirname(importer) or ".")
    return path if is_relative(path) else f"./{path}"


def names_folder(specifier: str) -> bool:
    """`./auth/` and `..` never mean the file beside the folder."""
    return specifier.rpartition("/")[2] in ("", ".", "..")


def split_package(specifier: str) -> tuple[str, str]:
    """`@acme/auth/token` is the package `@acme/auth` and the subpath `token`."""
    parts = specifier.split("/")
    size = 2 if specifier.startswith("@") else 1
    return "/".join(parts[:size]), "/".join(parts[size:])


def real_path(project: Project, path: str) -> str:
    """With its symbolic links followed. It starts with `..` if they lead out of the repository."""
    return _on_disk(project.repository, path.replace("\0", ""))


@memoized
def _on_disk(repository: Repository, path: str) -> str:
    folder, _, name = path.rpartition("/")
    if name.strip(".") and not path.startswith("/") and not os.path.islink(repository.absolute(path)):
        return posixpath.join(_on_disk(repository, folder), name)
    target = os.path.realpath(repository.absolute(path))
    return join(os.path.relpath(target, _real_root(repository)).replace(os.sep, "/"))


@memoized
def _real_root(repository: Repository) -> str:
    return os.path.realpath(repository.root)
