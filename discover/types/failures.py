"""The type errors in a file, and which of them would also fail at run time."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from discover.memo import memoized
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import enclosing
from discover.syntax.parsed_file import ParsedFile
from discover.types.lsp import Json
from discover.types.session import Session, session_of

_ERROR = 1
_NO_MODULE = ("2307", "2591", "2688", "2792", "7016")
_PRIMITIVE = "'(?:string|number|boolean|bigint)'"
_OTHER_PRIMITIVE = regex(f"Argument of type {_PRIMITIVE} is not assignable to parameter of type {_PRIMITIVE}")
_QUOTED = regex(r"""(?:[Pp]roperty |and |but |[Tt]ype |mean |write )'"?([\w$]+)"?\'""")


class Failure(NamedTuple):
    file: ParsedFile
    start: int
    end: int
    code: str
    message: str
    checker: str
    is_fatal: bool
    quoted: frozenset[str]  # the names in the whole message

    @property
    def lacks_module(self) -> bool:
        return self.code in _NO_MODULE


def may_tell(resolver: Resolver, news: Collection[Symbol]) -> bool:
    """Whether it is worth starting a checker for code that now uses these."""
    session = session_of(resolver)
    return session is not None and (not news or any(session.checker.knows_result(resolver, new) for new in news))


def compiled_among(resolver: Resolver, files: Iterable[ParsedFile]) -> list[ParsedFile]:
    """Those whose compiler is installed. It knows every object's keys, and any error of its stops a build."""
    session = session_of(resolver)
    if session is None:
        return []
    compiled = list(filter(session.checker.stops_a_build, files))
    return compiled if compiled and session.is_installed(resolver.project) else []


def is_built_cleanly(resolver: Resolver, file: ParsedFile) -> bool:
    """Whether a project compiles it, and all that it imports is installed. Only then is a new error sure."""
    session = session_of(resolver)
    if session is None or not session.checker.is_in_project(file):
        return False
    # At offset 0 stands the reference to Node's types, which the checker is given and the file does not have.
    return not any(failure.lacks_module and failure.start for failure in failures_in(resolver, [file]) or ())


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
        known[file] = [_failure(session, file, own) for own in diagnostics if own.get("severity", _ERROR) == _ERROR]
    return [failure for file in files for failure in known[file]]


@memoized
def _known(resolver: Resolver) -> dict[ParsedFile, list[Failure]]:
    """Each attempt at a pass is compared with the same snapshot."""
    return {}


def _failure(session: Session, file: ParsedFile, diagnostic: Json) -> Failure:
    code, message = str(diagnostic.get("code")), diagnostic["message"]
    start, end = session.span(file, diagnostic)
    is_fatal = session.checker.fails_at_run_time(code, message)
    # In plain JS, what a checker takes `this` for in a literal's method is a guess.
    if is_fatal and "on type '{" in message and file.path.endswith(session.checker.UNTYPED):
        is_fatal = enclosing(file.at(start, end), ("object",)) is None
    # JS has no error for this, but Node's own functions do, and the build stops at it.
    if _OTHER_PRIMITIVE.match(message) and not file.path.endswith(session.checker.UNTYPED):
        is_fatal = True
    quoted = frozenset(_QUOTED.findall(message))
    return Failure(file, start, end, code, message.partition("\n")[0], session.checker.TITLE, is_fatal, quoted)
