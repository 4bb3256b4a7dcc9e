"""The type errors in a file that would also fail at run time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from discover.resolve.resolver import Resolver
from discover.syntax.parsed_file import ParsedFile
from discover.types.session import session_of


class Failure(NamedTuple):
    file: ParsedFile
    start: int
    end: int
    code: str
    message: str
    checker: str


def failures_in(resolver: Resolver, files: Sequence[ParsedFile]) -> list[Failure] | None:
    """None if there is no checker to tell."""
    session = session_of(resolver)
    files = [file for file in files if session and session.reads(file)]
    if session is None or not files:
        return None
    checker = session.checker
    if all(file.path.endswith(checker.UNTYPED) for file in files) and not session.is_installed(resolver.project):
        return None
    failures = []
    for file, diagnostics in zip(files, session.diagnostics(resolver.snapshot, files), strict=True):
        if diagnostics is None:
            return None
        for diagnostic in diagnostics:
            code, message = str(diagnostic.get("code")), diagnostic["message"]
            if checker.fails_at_run_time(code, message):
                start, end = session.span(file, diagnostic)
                failures.append(Failure(file, start, end, code, message.partition("\n")[0], checker.TITLE))
    return failures
