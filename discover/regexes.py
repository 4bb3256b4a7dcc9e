"""Patterns that are compiled when first used. A run needs a third of them, and compiling all would slow its start."""

from __future__ import annotations

import re
from typing import Any, AnyStr, cast


class Uncompiled:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self._source: tuple[Any, int] = (pattern, flags)

    def __getattr__(self, name: str) -> Any:
        member = getattr(re.compile(*self._source), name)
        setattr(self, name, member)
        return member


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """For a module's constants. Call its methods: the functions of `re` do not take it."""
    return cast("re.Pattern[AnyStr]", Uncompiled(pattern, flags))
