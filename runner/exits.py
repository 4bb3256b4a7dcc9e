"""Exit 2 says that nothing was written, so a failure after a write needs a code of its own."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

REFUSED = 2
FAILED_AFTER_WRITING = 74  # EX_IOERR
INTERRUPTED = 130
BROKEN_PIPE = 141


class FailedAfterWriting(Exception):
    def __init__(self, error: Exception, state: str) -> None:
        self.error = error
        self.state = state  # of the files, for the user


@contextmanager
def after_writing(state: str) -> Iterator[None]:
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except Exception as error:
        raise FailedAfterWriting(error, state) from error
