"""Several requests at a time. Threads only wait for replies, because resolvers are not made to be shared."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from queue import SimpleQueue
from typing import Generic, TypeVar

from runner.model.exchange import Failure, FailureKind, Question

Item = TypeVar("Item")
Reply = TypeVar("Reply")


class Requests(Generic[Item]):
    def __init__(self, concurrency: int, items: Iterable[Item]) -> None:
        self._concurrency, self._waiting = concurrency, deque(items)

    def repeat(self, item: Item) -> None:
        self._waiting.appendleft(item)

    def replies(
        self, question_for: Callable[[Item], Question], ask: Callable[[Question], Reply | Failure]
    ) -> Iterator[tuple[Item, Reply | Failure]]:
        """In the order in which they come. Only `ask` runs on another thread."""
        replies: SimpleQueue[tuple[Item, Reply | Failure]] = SimpleQueue()

        def wait_for(item: Item, question: Question) -> None:
            reply: Reply | Failure = Failure(FailureKind.TRANSPORT, "the request ended unexpectedly")
            try:
                reply = ask(question)
            finally:
                replies.put((item, reply))

        in_flight = 0
        while self._waiting or in_flight:
            while self._waiting and in_flight < self._concurrency:
                item = self._waiting.popleft()
                # As a daemon, so that Ctrl-C does not have to wait for a slow model.
                threading.Thread(target=wait_for, args=(item, question_for(item)), daemon=True).start()
                in_flight += 1
            yield replies.get()
            in_flight -= 1
