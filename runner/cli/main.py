"""Dispatch, and the one place where errors become messages and exit codes."""

import gc
import os
import sys
from collections.abc import Iterable
from importlib import import_module

from discover.errors import Refusal
from runner.cli.declare import Command, Exit, invoke, parameters_of
from runner.cli.quick import quick_values
from runner.reports.terminal import say

# Each command's module is imported only when it is the one to run, or when help is asked for.
COMMANDS = {
    "run": "runner.cli.run",
    "scan": "runner.cli.scan",
    "check": "runner.cli.check",
    "plan": "runner.cli.plan",
    "apply": "runner.cli.apply",
    "status": "runner.cli.history",
    "resume": "runner.cli.history",
    "undo": "runner.cli.history",
}
_OWN_OPTIONS = ("--help", "-h", "--version", "--install-completion", "--show-completion")
# Chains of aliases and long expressions are followed recursively.
_RECURSION_LIMIT = 8000
_BROKEN_PIPE = 141


def _command(name: str) -> Command:
    command: Command = getattr(import_module(COMMANDS[name]), name)
    return command


def _dispatch(words: list[str]) -> None:
    if not words or words[0].partition("=")[0] in _OWN_OPTIONS:
        _dispatch_by_typer(COMMANDS, words)
        return
    if words[0] not in COMMANDS:
        words = ["run", *words]
    command = _command(words[0])
    values = quick_values(parameters_of(command), words[1:])
    if values is None:
        _dispatch_by_typer(words[:1], words)
    else:
        invoke(command, values)


def _dispatch_by_typer(names: Iterable[str], words: list[str]) -> None:
    from runner.cli.application import application

    application({name: _command(name) for name in names})(words, prog_name="migrate")


def _exit_code(words: list[str]) -> int:
    try:
        try:
            _dispatch(words)
        finally:
            sys.stdout.flush()
    except Exit as done:
        return done.code
    except Refusal as refusal:
        say(f"error: {refusal}")
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except OSError as error:
        say(f"error: {error.filename or 'a file'}: {error.strerror or error}. Correct that, and run again.")
    except Exception as error:
        if os.environ.get("MIGRATE_DEBUG"):
            raise
        say(f"error: migrate has a fault ({type(error).__name__}: {error}). Please report it, with the output of")
        say("the same command under MIGRATE_DEBUG=1.")
    else:
        return 0
    return 2


def main() -> None:
    sys.setrecursionlimit(_RECURSION_LIMIT)
    gc.disable()  # nearly all that a run allocates lives until it ends
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    code = _exit_code(sys.argv[1:])
    gc.freeze()  # or the interpreter, as it ends, looks for cycles among all the syntax trees
    sys.exit(code)
