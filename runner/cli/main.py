"""Dispatch, and the one place where errors become messages and exit codes."""

import errno
import gc
import os
import sys
from collections.abc import Iterable
from importlib import import_module

from discover.errors import Refusal
from runner import exits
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
_OUT_OF_MEMORY = (
    "There is not enough memory for this run. Raise the limit (see `ulimit -v`), or name OLD with its module,\n"
    "as in app.auth:legacyAuth, so that fewer files have to be parsed."
)
# Chains of aliases and long expressions are followed recursively.
_RECURSION_LIMIT = 8000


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
        code = _run(words)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return exits.INTERRUPTED
    except BrokenPipeError:
        return exits.BROKEN_PIPE
    except exits.FailedAfterWriting as failure:
        say(f"error: {_message(failure.error)}\n{failure.state}")
        return exits.FAILED_AFTER_WRITING
    except Exception as error:
        say(f"error: {_message(error)}")
        return exits.REFUSED
    return code


def _run(words: list[str]) -> int:
    try:
        _dispatch(words)
    except Exit as done:
        return done.code
    return 0


def _message(error: Exception) -> str:
    if isinstance(error, Refusal):
        return str(error)
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return _OUT_OF_MEMORY
    if isinstance(error, OSError):
        return f"{error.filename or 'a file or the output'}: {error.strerror or error}. Correct that, and run again."
    if os.environ.get("MIGRATE_DEBUG"):
        raise error
    return (
        f"migrate has a fault ({type(error).__name__}: {error}). Please report it, with the output of\n"
        "the same command under MIGRATE_DEBUG=1."
    )


def _drop_what_cannot_be_printed() -> None:
    """Or the interpreter tries again as it ends, and replaces the exit code with 120."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def main() -> None:
    sys.setrecursionlimit(_RECURSION_LIMIT)
    gc.disable()  # nearly all that a run allocates lives until it ends
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name) or open(os.devnull, "w")  # noqa: SIM115 - it is None after `>&-`
        stream.reconfigure(errors="backslashreplace")
        setattr(sys, name, stream)
    code = _exit_code(sys.argv[1:])
    _drop_what_cannot_be_printed()
    gc.freeze()  # or the interpreter, as it ends, looks for cycles among all the syntax trees
    sys.exit(code)
