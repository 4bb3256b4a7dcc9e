"""The languages, and which files are theirs. A language's code is imported only when one of its files has a hit."""

from __future__ import annotations

import re
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, cast

from discover.source import Source

if TYPE_CHECKING:
    from discover.language import Language


class Entry(NamedTuple):
    suffixes: tuple[str, ...]
    interpreters: str
    layout_files: tuple[str, ...]  # how the names begin of files that decide where imports lead
    hosts: tuple[tuple[tuple[str, ...], bytes], ...] = ()  # other files, and the bytes that show code in them


LANGUAGES = {
    "python": Entry(
        (".py", ".pyi", ".pyw", ".ipynb"),
        r"python|pypy|uv run",
        ("__init__.", "pyproject.toml", "setup.", "manage.py", "requirements", "Pipfile", ".gitattributes"),
        ((("pyproject.toml", "setup.cfg"), b""), ((".txt", ".rst", ".md", ".doctest"), b">>> ")),
    ),
    "javascript": Entry(
        (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".js.flow"),
        r"\b(node|nodejs|deno|bun|tsx|ts-node|zx)\b",
        ("index.", "package.json", "tsconfig", "jsconfig", ".gitattributes"),
    ),
}

_UNSUPPORTED = """
.java .kt .kts .scala .groovy .go .rs .c .h .cc .cpp .cxx .hpp .m .mm .cs .fs .swift .rb .php .pl .pm .lua .r .jl .dart
.ex .exs .erl .hs .clj .cljs .elm .zig .nim .sh .bash .zsh .ps1 .pyx .pxd .pxi .coffee .astro .mdx .res .marko .gjs .gts
"""


def commonest_language(index: bytes) -> str:
    """The language with the most files in a list of paths that each end in a NUL."""
    return max(LANGUAGES, key=lambda name: sum(index.count(f"{end}\0".encode()) for end in LANGUAGES[name].suffixes))


def language_named(name: str) -> Language:
    return cast("Language", import_module(f"discover.{name}.language"))


@cache
def language_of(source: Source) -> str | None:
    path = source.path.lower()
    for name, entry in LANGUAGES.items():
        if path.endswith(entry.suffixes):
            return name
    shebang = source.text.partition(b"\n")[0].decode(errors="replace") if source.text.startswith(b"#!") else ""
    for name, entry in LANGUAGES.items():
        if shebang and re.search(entry.interpreters, shebang):
            return name
        if any(path.endswith(endings) and sign in source.text for endings, sign in entry.hosts):
            return name
    return None


def is_unsupported_code(source: Source) -> bool:
    return source.path.lower().endswith(tuple(_UNSUPPORTED.split())) or source.text.startswith(b"#!")
