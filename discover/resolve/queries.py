"""The one guard against cycles: questions that depend on themselves are asked again until their answers settle.

    def retry(self, times):
        return self.retry(times - 1) if times else self

While `self.retry(...)` is being evaluated it comes up again, and is taken to be what is known of it so far. Answers
only grow, so the rounds end at the least fixed point, which is the same whichever question was asked first.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from itertools import islice
from math import inf
from typing import TypeAlias

from discover.graphs import unique
from discover.model.expressions import Vague, Value

Answer: TypeAlias = list[Value]

# `node = node.left or node.right` on something that cannot be read would name ever more members.
_MOST_VALUES = 32


class Queries:
    def __init__(self) -> None:
        self._settled: dict[Hashable, Answer] = {}
        self._open: dict[Hashable, int] = {}  # asked in this round and not settled, in the order of asking
        self._so_far: dict[Hashable, set[Value]] = {}
        self._earliest = inf  # the first open question that the current one has leaned on
        self._has_grown = False

    def answer(self, question: Hashable, compute: Callable[[], Iterable[Value]]) -> Answer:
        if (settled := self._settled.get(question)) is not None:
            return settled
        if question in self._open:
            self._earliest = min(self._earliest, self._open[question])
            return self._provisional(question)
        try:
            return self._work_out(question, compute)
        except BaseException:
            self._open.clear()
            self._so_far.clear()
            raise

    def _provisional(self, question: Hashable) -> Answer:
        # PENDING keeps an answer from looking empty, which would be taken for "unknown".
        return [Vague.PENDING, *sorted(self._so_far.get(question, ()), key=repr)]

    def _work_out(self, question: Hashable, compute: Callable[[], Iterable[Value]]) -> Answer:
        index = self._open[question] = len(self._open)
        outer_earliest, outer_has_grown = self._earliest, self._has_grown
        while True:
            self._earliest, self._has_grown = inf, False
            values = unique(compute())
            if self._earliest == inf:
                self._close(index)
                self._settled[question] = values
                break
            self._grow(question, values)
            if self._earliest < index:  # an earlier question leads this cycle, and will come round again
                self._earliest = min(self._earliest, outer_earliest)
                self._has_grown = self._has_grown or outer_has_grown
                return self._provisional(question)
            if self._settle_cycle(index):
                break
        self._earliest, self._has_grown = outer_earliest, outer_has_grown
        return self._settled[question]

    def _grow(self, question: Hashable, values: Answer) -> None:
        known = self._so_far.setdefault(question, set())
        fresh = set(values) - known - {Vague.PENDING}
        known |= fresh
        self._has_grown = self._has_grown or bool(fresh)

    def _settle_cycle(self, index: int) -> bool:
        """End a round of the cycle that the question at this index leads. Returns whether it was the last."""
        cycle = list(islice(self._open, index, None))
        is_endless = any(len(self._so_far[question]) > _MOST_VALUES for question in cycle)
        if self._has_grown and not is_endless:
            self._close(index + 1)
            return False
        self._close(index)
        for question in cycle:
            values = sorted(self._so_far.pop(question), key=repr)
            self._settled[question] = [Vague.UNKNOWN] if is_endless else values
        return True

    def _close(self, index: int) -> None:
        while len(self._open) > index:
            self._open.popitem()
