"""One run of the user's verify command."""

from __future__ import annotations

import contextlib
import os
import re
import signal
import subprocess
import sys
from typing import IO, NamedTuple

from runner.reports.terminal import say

_TAIL_BYTES = 4000
_TAIL_LINES = 30
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class Check(NamedTuple):
    command: str
    directory: str  # from the repository's root
    timeout: float | None


class Verdict(NamedTuple):
    failure: str  # such as "exited 1"; empty if it passed
    output: str = ""  # the end of what a failed command printed


def run_check(check: Check, root: str, tried: str) -> Verdict:
    import tempfile

    say(f"verify: `{check.command}` on {tried}")
    # A file, unlike a pipe, does not wait for a server that the command leaves running.
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            check.command,
            shell=True,
            cwd=os.path.join(root, check.directory),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        try:
            code = process.wait(check.timeout)
            failure = f"exited {code}" if code > 0 else f"died of signal {-code}" if code else ""
        except subprocess.TimeoutExpired:
            failure = f"timed out after {check.timeout:g} s"
        finally:
            if process.returncode is None:
                _kill_with_children(process)
        return Verdict(failure, _tail(output) if failure else "")


def _kill_with_children(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _tail(output: IO[bytes]) -> str:
    output.seek(max(output.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
    text = _COLOUR.sub("", output.read(_TAIL_BYTES).decode(errors="replace"))
    return "\n".join(text.rstrip().splitlines()[-_TAIL_LINES:])


def indented(output: str) -> str:
    """The output as lines to put after a sentence."""
    return "".join(f"\n     | {line}".rstrip() for line in output.splitlines())
