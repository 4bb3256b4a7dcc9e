"""Running the entry point without starting Python again, so that it also sees a test's monkeypatches.

A run that is killed needs a process to itself, and gets a fork. That costs twice as much.
"""

import gc
import multiprocessing
import os
import signal
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import IO, NamedTuple
from unittest.mock import patch

import pytest

from discover.types import lsp
from runner.cli.main import main
from runner.reports.summary import announce

Streams = Sequence[IO[bytes]]


class Command(NamedTuple):
    arguments: Sequence[str]
    cwd: Path
    env: Mapping[str, str]
    stdin: bytes
    timeout: float  # 0 for none


def outcome(run: Callable[[Command, Streams], int], command: Command) -> tuple[int, bytes, bytes]:
    """The exit code, stdout and stderr. A negative code is a signal, as in `subprocess`."""
    with tempfile.TemporaryFile() as typed, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        typed.write(command.stdin)
        typed.seek(0)
        return run(command, (typed, stdout, stderr)), _written_to(stdout), _written_to(stderr)


def _written_to(file: IO[bytes]) -> bytes:
    file.seek(0)
    return file.read()


def in_a_fork(command: Command, streams: Streams) -> int:
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(in_this_process(command, streams)))
    child.start()
    child.join()
    return child.exitcode


def in_this_process(command: Command, streams: Streams) -> int:
    with ExitStack() as stack:
        stack.enter_context(chdir(command.cwd))
        stack.enter_context(patch.dict(os.environ, command.env, clear=True))
        stack.enter_context(patch.multiple(sys, argv=["migrate", *command.arguments], dont_write_bytecode=True))
        stack.enter_context(_redirected(streams))
        stack.enter_context(_as_a_new_process(command))
        try:
            main()
        except SystemExit as ending:
            return ending.code or 0
    raise AssertionError("the entry point gave no exit code")


@contextmanager
def _redirected(streams: Streams) -> Iterator[None]:
    """The descriptors too, which the programs that a run starts inherit."""
    with ExitStack() as stack:
        for descriptor, (name, stream) in enumerate(zip(("stdin", "stdout", "stderr"), streams, strict=True)):
            saved = os.dup(descriptor)
            stack.callback(os.close, saved)
            stack.callback(os.dup2, saved, descriptor)
            os.dup2(stream.fileno(), descriptor)
            text = os.fdopen(descriptor, "w" if descriptor else "r", buffering=1, closefd=False)
            stack.enter_context(patch.object(sys, name, stack.enter_context(text)))
        yield


@contextmanager
def _as_a_new_process(command: Command) -> Iterator[None]:
    """What the interpreter would do as it starts and as it ends."""

    def give_up(*_):
        pytest.fail(f"`migrate {' '.join(command.arguments)}` did not end in {command.timeout} s")

    announce.cache_clear()
    with ExitStack() as at_exit:
        # pytest collects warnings, where a user would see them.
        at_exit.enter_context(warnings.catch_warnings())
        for ignored in (DeprecationWarning, ResourceWarning):
            warnings.simplefilter("ignore", ignored)
        warnings.showwarning = lambda message, *_: print(f"Warning: {message}", file=sys.stderr)
        at_exit.callback(sys.setrecursionlimit, sys.getrecursionlimit())
        at_exit.callback(gc.enable)
        at_exit.callback(gc.collect, 0)  # which closes the pipes of what it has left running
        at_exit.enter_context(patch.object(gc, "freeze", lambda: None))
        at_exit.enter_context(patch.object(lsp, "atexit", SimpleNamespace(register=at_exit.callback, unregister=id)))
        # A suite that is run in the background inherits SIGINT ignored.
        for number, handler in ((signal.SIGINT, signal.default_int_handler), (signal.SIGALRM, give_up)):
            at_exit.callback(signal.signal, number, signal.signal(number, handler))
        at_exit.callback(signal.setitimer, signal.ITIMER_REAL, 0)
        signal.setitimer(signal.ITIMER_REAL, command.timeout)
        yield
