"""Which files a run may edit."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import cache

from discover.errors import Refusal


def relative_paths(root: str, base: str, paths: Sequence[str], flag: str = "--path") -> tuple[str, ...]:
    """Paths typed from `base`, as paths from the repository's root. The root itself is the empty path."""
    relative = []
    for path in paths:
        absolute = os.path.realpath(os.path.join(base, path))
        if not os.path.exists(absolute):
            raise Refusal(f"{flag} {path} does not exist. Give a file or a folder, relative to {base}.")
        if absolute != root and not absolute.startswith(os.path.join(root, "")):
            raise Refusal(f"{flag} {path} is outside {root}. Run migrate from inside the repository that holds it.")
        relative.append("" if absolute == root else os.path.relpath(absolute, root).replace(os.sep, "/"))
    return tuple(relative)


def scope_of(paths: Sequence[str], exclude: Sequence[str]) -> Callable[[str], bool]:
    """`exclude` holds patterns as in .gitignore, from the repository's root."""
    exact, folders = frozenset(paths), tuple(f"{path}/" if path else "" for path in paths)
    excluded: Callable[[str], bool] | None = None
    if exclude:
        from pathspec import GitIgnoreSpec

        try:
            excluded = GitIgnoreSpec.from_lines(pattern.removeprefix("./") for pattern in exclude).match_file
        except ValueError as error:
            raise Refusal(f"--exclude: {error}. Write the pattern as in .gitignore.") from None

    @cache
    def in_scope(path: str) -> bool:
        return (path in exact or path.startswith(folders)) and not (excluded and excluded(path))

    return in_scope
