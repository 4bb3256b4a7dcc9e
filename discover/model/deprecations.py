"""An API that its own code marks as deprecated."""

from __future__ import annotations

from typing import NamedTuple

from discover.symbols import Symbol


class Deprecation(NamedTuple):
    language: str
    package: str  # empty for the repository's own code
    name: str  # the same, by whichever path it is imported
    message: str  # the library's
    symbol: Symbol  # as the repository's code reaches it
    is_member: bool = False
    is_partial: bool = False  # only some of its overloads are marked
    obstacle: str = ""  # why its code proves no replacement
    exception: str = ""  # a subclass in the library for which the replacement does not hold
