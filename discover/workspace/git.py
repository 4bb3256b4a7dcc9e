"""Running git so that a user's settings cannot change what it prints."""

from __future__ import annotations

import contextlib
import os
import subprocess
from collections.abc import Iterable, Mapping, Sequence

from discover.errors import Refusal

_NEUTRAL = ("color.ui=false", "core.quotePath=false", "core.fsmonitor=false", "submodule.recurse=false")
_NEUTRAL_GREP = ("grep.fullName=false", "grep.fallbackToNoIndex=false", "color.grep=false")
_PATHSPEC_SWITCHES = ("GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS")


class GitFailed(Refusal):
    pass


def start(directory: str, arguments: Sequence[str], stdin: bytes | None = None) -> subprocess.Popen[bytes]:
    """`stdin` is for commands that read all of it before they print anything."""
    process = _spawn(directory, arguments, stdin is not None)
    if process.stdin is not None and stdin is not None:
        with contextlib.suppress(BrokenPipeError), process.stdin as pipe:
            pipe.write(stdin)
        process.stdin = None
    return process


def _spawn(
    directory: str, arguments: Sequence[str], feed: bool, added: Mapping[str, str] | None = None
) -> subprocess.Popen[bytes]:
    settings = [part for setting in (*_NEUTRAL, *_NEUTRAL_GREP) for part in ("-c", setting)]
    environment = {name: value for name, value in os.environ.items() if name not in _PATHSPEC_SWITCHES}
    try:
        return subprocess.Popen(
            ["git", "--no-optional-locks", *settings, *arguments],
            cwd=directory,
            env={**environment, **(added or {}), "LC_ALL": "C"},
            stdin=subprocess.PIPE if feed else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except FileNotFoundError:
        raise Refusal("git is not on the PATH, and migrate finds files with it. Install git and run again.") from None


def finish(process: subprocess.Popen[bytes], stdin: bytes | None = None, ok: Sequence[int] = (0,)) -> bytes:
    return finish_with_warnings(process, stdin, ok)[0]


def finish_with_warnings(
    process: subprocess.Popen[bytes], stdin: bytes | None = None, ok: Sequence[int] = (0,)
) -> tuple[bytes, str]:
    output, errors = process.communicate(stdin)
    if process.returncode not in ok:
        raise GitFailed(f"git failed: {errors.decode(errors='replace').strip()}")
    return output, os.fsdecode(errors)


def run(
    directory: str,
    arguments: Sequence[str],
    stdin: bytes | None = None,
    ok: Sequence[int] = (0,),
    environment: Mapping[str, str] | None = None,
) -> bytes:
    return finish(_spawn(directory, arguments, stdin is not None, environment), stdin, ok)


def paths_in(output: bytes) -> list[str]:
    """Split what a `-z` command printed."""
    return os.fsdecode(output).split("\0")[:-1]


def listed(paths: Iterable[str]) -> bytes:
    """What a `-z` command reads."""
    return b"".join(os.fsencode(path) + b"\0" for path in paths)
