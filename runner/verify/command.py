"""One run of the user's verify command."""

from __future__ import annotations

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from typing import IO

from runner.journal.journal import Journal
from runner.journal.record import BY_VERIFY
from runner.journal.versions import Contents
from runner.reports.terminal import say
from runner.safeguards import VerifyCommand, VerifyResult

_TAIL_BYTES = 4000
_TAIL_LINES = 30
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


def verify(journal: Journal, command: VerifyCommand, tried: str) -> tuple[VerifyResult, Contents]:
    """Run the command on the work tree as it is. Returns how it went, and what it changed."""
    say(f"verify: `{command.command}` on {tried}")
    with journal.adopting(BY_VERIFY) as side_effects:
        outcome = _run(command, journal.location.root)
    journal.record_verification(tried, outcome)
    return outcome, side_effects


def _run(command: VerifyCommand, root: str) -> VerifyResult:
    # A file, unlike a pipe, does not wait for a server that the command leaves running.
    with tempfile.TemporaryFile() as output, contextlib.ExitStack() as cleanup:
        with _interrupts_deferred():
            process = subprocess.Popen(
                command.command,
                shell=True,
                cwd=os.path.join(root, command.directory),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            cleanup.callback(_kill_with_children, process)
        try:
            code = process.wait(command.timeout)
        except subprocess.TimeoutExpired:
            cleanup.close()
            return VerifyResult(f"timed out after {command.timeout:g} s", _tail(output))
        cleanup.pop_all()
        if code == 0:
            return VerifyResult("")
        return VerifyResult(f"exited {code}" if code > 0 else f"died of signal {-code}", _tail(output))


@contextlib.contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """Ctrl-C in the middle of starting the command would leave it running with nobody to end it."""
    received: list[int] = []
    interrupts = [number for number in signal.valid_signals() if signal.getsignal(number) is signal.default_int_handler]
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
