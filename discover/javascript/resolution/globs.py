"""The globs of `workspaces`, and of a tsconfig's `include` and `exclude`."""

from __future__ import annotations

import re
from collections.abc import Iterable

from discover.javascript.resolution.paths import below, join

_WILDCARDS = {"/**": "(?:/[^/]+)*", "*": "[^/]*", "?": "[^/]", "{": "(?:", ",": "|", "}": ")"}


def selects_folder(patterns: Iterable[str], folder: str) -> bool:
    """One that starts with `!` takes folders out again."""
    matching = [pattern for pattern in patterns if _matches(join(pattern.removeprefix("!")), folder)]
    return bool(matching) and not any(pattern.startswith("!") for pattern in matching)


def covers(patterns: Iterable[str], path: str) -> bool:
    """Whether one names the file, or a folder that holds it."""
    return any(_covers(pattern, path) for pattern in patterns)


def _covers(pattern: str, path: str) -> bool:
    fixed, *wild = re.split(r"[*?]", pattern, maxsplit=1)
    if not wild:
        return below(pattern, path) is not None
    return path.startswith(fixed) and _matches(join(pattern, "**"), path)


def _matches(pattern: str, path: str) -> bool:
    has_options = re.fullmatch(r"[^{},]*(?:\{[^{}]*\}[^{},]*)+", pattern) is not None
    pieces = re.split(r"(/\*\*|[*?{,}])" if has_options else r"(/\*\*|[*?])", f"/{pattern}")
    expression = "".join(_WILDCARDS[piece] if index % 2 else re.escape(piece) for index, piece in enumerate(pieces))
    return re.fullmatch(expression, f"/{path}") is not None
