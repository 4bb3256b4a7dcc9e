"""Showing long text in the pager that git would use."""

from __future__ import annotations

import contextlib
import os
import shutil
import subprocess
import sys

from discover.workspace import git

_NOT_FOUND = (126, 127, 9009)  # what sh and cmd exit with when they cannot start a program


def page(text: str) -> None:
    command = os.fsdecode(git.run(os.getcwd(), ["var", "GIT_PAGER"], ok=(0, 1, 128))).strip()
    is_missing = command in ("less", "pager") and not shutil.which(command)
    if command in ("", "cat") or is_missing or os.environ.get("TERM") == "dumb" or not _paged(command, text):
        sys.stdout.write(text)


def _paged(command: str, text: str) -> bool:
    sys.stdout.flush()
    # As git sets them: keep the colours, and leave at once if the text fits on the screen.
    environment = {"LESS": "FRX", "LV": "-c", **os.environ}
    pager = subprocess.Popen(command, shell=True, stdin=subprocess.PIPE, env=environment)
    assert pager.stdin is not None
    with contextlib.suppress(OSError, KeyboardInterrupt), pager.stdin:  # the reader may quit at any time
        pager.stdin.write(text.encode(sys.stdout.encoding, "backslashreplace"))
    while pager.returncode is None:
        with contextlib.suppress(KeyboardInterrupt):  # Ctrl-C is the pager's, which still has the screen
            pager.wait()
    return pager.returncode not in _NOT_FOUND
