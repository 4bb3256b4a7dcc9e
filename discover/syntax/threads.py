"""Parsing files on other cores, while the caller is at work on the first of them. The parser lets go of the GIL."""

from __future__ import annotations

import os
import resource
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from discover.graphs import unique
from discover.syntax.parsed_file import ParsedFile

_WORTH_THREADS = 100_000  # bytes. Less is parsed in about the time that the pool takes to start
_MOST_THREADS = 4  # more would only wait for the one that resolves


@contextmanager
def parsing_ahead(files: Iterable[ParsedFile]) -> Iterator[None]:
    unparsed = [file for file in unique(files) if not file.is_parsed and file.ahead is None]
    threads = min(unparsed[0].project.repository.jobs or os.cpu_count() or 1, _MOST_THREADS) if unparsed else 0
    if threads < 2 or sum(len(file.text) for file in unparsed[1:]) < _WORTH_THREADS or _is_memory_capped():
        yield
        return
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    try:
        for file in unparsed:
            file.ahead = pool.submit(file.parser, file)
        yield
    finally:
        pool.shutdown(cancel_futures=True)


def _is_memory_capped() -> bool:
    """Each parse first makes sure that there is room for its tree, and two at once would count on the same room."""
    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return any(limit != resource.RLIM_INFINITY for limit in limits)
