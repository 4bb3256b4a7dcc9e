"""`migrate` on a real pseudo-terminal."""

import re
import signal
import sys
from dataclasses import dataclass
from functools import partial

import pexpect
import pytest

from tests.repository import MIGRATE

needs_terminal = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pseudo-terminals")

_PROMPT = r"\[y,n,(?:a,d,e,q,|u,s,q,)?\?\]\? "
_HANG_SECONDS = 120


@dataclass(frozen=True)
class Session:
    code: int
    screens: list[str]  # what was printed before each prompt, and after the last

    @property
    def raw(self):
        return "".join(self.screens)

    @property
    def text(self):
        return without_colour(self.raw)

    @property
    def questions(self):
        """The place and the label of each step, in the order in which they were shown."""
        return re.findall(r"(?m)^\(\d+/\d+\) (\S+:\d+):\d+  (.*)$", self.text)


def without_colour(text):
    return re.sub(r"\x1b\[[\d;]*m", "", text)


def spawn(repo, *command, env=None):
    settings = repo.env | {"TERM": "xterm", "NO_COLOR": "", "GIT_PAGER": "cat"} | (env or {})
    words = list(map(str, command))
    heed_sigint = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a suite run in the background ignores it
    child = pexpect.spawn(
        words[0],
        words[1:],
        cwd=repo.root,
        env=settings,
        encoding="utf-8",
        timeout=_HANG_SECONDS,
        preexec_fn=heed_sigint,
    )
    child.delaybeforesend = None
    return child


def on_terminal(repo, *arguments, keys="", env=None, program=(MIGRATE,)):
    """Each key answers one prompt. A control character is sent as it is, with no Enter.

    A function among the keys is called at the next prompt, before that is answered.
    """
    child = spawn(repo, *program, *arguments, env=env)
    screens = []
    try:
        remaining = iter(keys)
        for key in remaining:
            assert child.expect([_PROMPT, pexpect.EOF]) == 0, f"no prompt for {key}: {screens} {child.before}"
            screens.append(child.before + child.after)
            if callable(key):
                key()
                key = next(remaining)
            child.send(f"{key}\n" if key.isprintable() else key)
        assert child.expect([pexpect.EOF, _PROMPT]) == 0, f"one more prompt: {child.before}"
        child.wait()
    finally:
        child.close(force=True)
    session = Session(child.exitstatus, [screen.replace("\r\n", "\n") for screen in (*screens, child.before)])
    assert "Traceback" not in session.raw, session.text
    return session
