"""Where a value goes next. A language tells one step, and `discover.resolve.flows` follows them."""

from __future__ import annotations

from typing import NamedTuple

from discover.model.expressions import Expr, Vague


class Destination(NamedTuple):
    target: Expr  # the type that is expected there, or else the variable or function that holds the value
    is_holder: bool = False  # the value goes on to wherever the target is read, or called
    keys: tuple[str | None, ...] = ()  # how deep it lies in what goes there, outermost first; None for an element
    omits: frozenset[str] = frozenset()  # only a copy goes there, without these members

    def inside(self, key: str | None) -> Destination:
        """The destination of one entry of the object or the list that has this one."""
        return self._replace(keys=(*self.keys, key), omits=frozenset())


def held_by(holder: Expr) -> Destination:
    return Destination(holder, is_holder=True)


ANYWHERE = Destination(Vague.UNKNOWN)
# It is tested or taken apart. So it goes no further itself, but what is inside it may go anywhere.
USED_UP = Destination(Vague.OPAQUE)
