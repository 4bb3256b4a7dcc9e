"""Tables from specifiers to targets: `exports` and `imports`, and `paths` with its kin."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from discover.javascript.resolution.settings import strings_in

IMPORT, REQUIRE = "import", "require"


def star_in(pattern: str, text: str) -> str | None:
    """What the pattern's `*` stands for in the text, if it matches."""
    before, star, after = pattern.partition("*")
    if star and text.startswith(before) and text[len(before) :].endswith(after):
        return text[len(before) : len(text) - len(after)]
    return None


def path_targets(table: Mapping[str, Any], specifier: str) -> list[str]:
    """TypeScript's rule: the longest start wins, and of equals the first."""
    if specifier in table:
        return strings_in(table[specifier])
    patterns = (key for key in table if star_in(key, specifier) is not None)
    key = max(patterns, key=lambda key: key.index("*"), default=None)
    return [] if key is None else _filled(strings_in(table[key]), key, specifier)


def export_key(subpath: str) -> str:
    return f"./{subpath}".removesuffix("/")


def package_targets(table: Mapping[str, Any], specifier: str, condition: str) -> list[str]:
    """Node's rule: the longest start wins, and of equals the longer. There is a target for each environment."""
    if specifier in table:
        return _conditional(table[specifier], condition)[0]
    patterns = (key for key in table if "*" in key and star_in(key, specifier))
    key = max(patterns, key=lambda key: (key.index("*"), len(key)), default=None)
    return [] if key is None else _filled(_conditional(table[key], condition)[0], key, specifier)


def _filled(targets: Iterable[str], key: str, specifier: str) -> list[str]:
    return [target.replace("*", star_in(key, specifier) or "") for target in targets]


def _conditional(value: Any, condition: str) -> tuple[list[str], bool]:
    """The targets that some environment gets, and whether every environment gets one.

    Only `import` against `require` is known from the code. So in `{"require": a, "browser": b, "default": c}`,
    a require gets `a`, and an import gets `b` or `c`.
    """
    if isinstance(value, list):
        branches = [("default", fallback) for fallback in value]
    elif isinstance(value, dict):
        opposite = REQUIRE if condition == IMPORT else IMPORT
        branches = [(name, branch) for name, branch in value.items() if name != opposite]
    else:
        return strings_in(value), True  # null hides the subpath
    targets = []
    for name, branch in branches:
        own, is_complete = _conditional(branch, condition)
        targets += own
        if is_complete and name in (condition, "default"):
            return targets, True
    return targets, False


def every_target(value: Any) -> list[str]:
    return [*_conditional(value, IMPORT)[0], *_conditional(value, REQUIRE)[0]]
