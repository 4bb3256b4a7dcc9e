"""Remembering a fact for as long as the thing that it is about lives, and no longer."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Protocol, TypeVar, TypeVarTuple


class HasMemo(Protocol):
    @property
    def memo(self) -> dict[Hashable, Any]: ...


Owner = TypeVar("Owner", bound=HasMemo)
Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")
_UNKNOWN: Any = object()


def memoized(function: Callable[[Owner, *Arguments], Result]) -> Callable[[Owner, *Arguments], Result]:
    """Keep a pure function's results in the `memo` of its first argument."""

    @wraps(function)
    def remembered(owner: Owner, *arguments: *Arguments) -> Result:
        key = (function, arguments)
        result: Result = owner.memo.get(key, _UNKNOWN)
        if result is _UNKNOWN:
            result = owner.memo[key] = function(owner, *arguments)
        return result

    return remembered
