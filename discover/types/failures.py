"""The type errors in a file that would also fail at run time."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from discover.memo import memoized
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import enclosing
from discover.syntax.parsed_file import ParsedFile
from discover.types.lsp import Json
from discover.types.session import Session, session_of


class Failure(NamedTuple):
    file: ParsedFile
    start: int
    end: int
    code: str
    message: str
    checker: str


def may_tell(resolver: Resolver, news: Collection[Symbol]) -> bool:
    """Whether it is worth starting a checker for code that now uses these."""
    session = session_of(resolver)
    return session is not None and (not news or any(session.checker.knows_result(resolver, new) for new in news))


def failures_in(resolver: Resolver, files: Sequence[ParsedFile]) -> list[Failure] | None:
    """None if there is no checker to tell."""
    session, known = session_of(resolver), _known(resolver)
    files = [file for file in files if session and session.reads(file)]
    if session is None or not files:
        return None
    is_untyped = all(file.path.endswith(session.checker.UNTYPED) for file in files)
    if is_untyped and not session.is_installed(resolver.project):
        return None
    unasked = [file for file in files if file not in known]
    for file, diagnostics in zip(unasked, session.diagnostics(resolver.snapshot, unasked), strict=True):
        if diagnostics is None:
            return None
        known[file] = list(_fatal(session, file, diagnostics))
    return [failure for file in files for failure in known[file]]


@memoized
def _known(resolver: Resolver) -> dict[ParsedFile, list[Failure]]:
    """Each attempt at a pass is compared with the same snapshot."""
    return {}


def _fatal(session: Session, file: ParsedFile, diagnostics: list[Json]) -> Iterator[Failure]:
    for diagnostic in diagnostics:
        code, message = str(diagnostic.get("code")), diagnostic["message"]
        if session.checker.fails_at_run_time(code, message):
            start, end = session.span(file, diagnostic)
            # In plain JS, what a checker takes `this` for in a literal's method is a guess.
            is_in_literal = enclosing(file.at(start, end), ("object",)) is not None and "on type '{" in message
            if is_in_literal and file.path.endswith(session.checker.UNTYPED):
                continue
            yield Failure(file, start, end, code, message.partition("\n")[0], session.checker.TITLE)
