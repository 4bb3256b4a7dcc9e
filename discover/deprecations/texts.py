"""The text of installed packages. It is only searched, so none of it is kept."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

_NO_API = frozenset({"tests", "test", "node_modules", "__pycache__", "locale", "static", "templates", "_vendor"})
_MOST_NAMED = 5


def files_below(folder: str, suffixes: tuple[str, ...]) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        # `django.test` is an API, and `pandas.tests` is none.
        folders[:] = sorted(name for name in folders if name not in _NO_API or (name == "test" and parent == folder))
        yield from (f"{parent}/{name}" for name in sorted(names) if name.endswith(suffixes))


def texts_of(paths: Iterable[str]) -> dict[str, bytes]:
    """A link may lead to a pipe, where reading never ends."""
    texts = {}
    for path in filter(os.path.isfile, paths):
        try:
            with open(path, "rb") as file:
                texts[path] = file.read()
        except OSError:
            continue
    return texts


def some_of(names: Iterable[str]) -> str:
    names = sorted(set(names))
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
