"""One run of the user's verify command."""

from __future__ import annotations

import contextlib
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator
from typing import IO, NamedTuple

from runner.reports.terminal import say
from runner.safeguards import VerifyCommand

_TAIL_BYTES = 4000
_TAIL_LINES = 30
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class VerifyResult(NamedTuple):
    failure: str  # such as "exited 1"; empty if it passed
    output: str = ""  # the end of what a failed command printed


def run_verify(check: VerifyCommand, root: str, tried: str) -> VerifyResult:
    import tempfile

    say(f"verify: `{check.command}` on {tried}")
    # A file, unlike a pipe, does not wait for a server that the command leaves running.
    with tempfile.TemporaryFile() as output, contextlib.ExitStack() as cleanup:
        with _interrupts_deferred():
            process = subprocess.Popen(
                check.command,
                shell=True,
                cwd=os.path.join(root, check.directory),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            cleanup.callback(_kill_with_children, process)
        try:
            code = process.wait(check.timeout)
        except subprocess.TimeoutExpired:
            cleanup.close()
            return VerifyResult(f"timed out after {check.timeout:g} s", _tail(output))
        cleanup.pop_all()
        if code == 0:
            return VerifyResult("")
        return VerifyResult(f"exited {code}" if code > 0 else f"died of signal {-code}", _tail(output))


@contextlib.contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """Ctrl-C in the middle of starting the command would leave it running with nobody to end it."""
    received: list[int] = []
    interrupts = [one for one in signal.valid_signals() if signal.getsignal(one) is signal.default_int_handler]
    for number in interrupts:
        signal.signal(number, lambda number, frame: received.append(number))
    try:
        yield
    finally:
        for number in interrupts:
            signal.signal(number, signal.default_int_handler)
    if received:
        raise KeyboardInterrupt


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
