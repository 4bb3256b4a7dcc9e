"""Dispatch, and the one place where errors become messages and exit codes."""

import gc
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from discover.errors import Refusal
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
_HELP = """Retire an API in Python and JS/TS, and account for every use of it.

`migrate OLD NEW` is short for `migrate run OLD NEW`. Exit codes: 0 no use remains, 1 uses remain, 2 refused.

\b
Examples:
  migrate legacyAuth authorize --path src/ --dry-run
  migrate app.auth:legacyAuth app.security:authorize --remove-old
  migrate Client.legacyAuth authorize
  migrate old-http: new-http:
  migrate 'legacyAuth($USER, $PW)' 'authorize({ user: $USER, password: $PW })'
  migrate scan legacyAuth
"""
# Chains of aliases and long expressions are followed recursively.
_RECURSION_LIMIT = 8000


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"migrate {version('cst-migrate')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", is_eager=True, callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def _application(only: str | None) -> typer.Typer:
    app = typer.Typer(
        name="migrate",
        help=_HELP,
        no_args_is_help=True,
        add_completion=only is None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    app.callback()(_root)
    for name, module in COMMANDS.items():
        if only in (None, name):
            app.command(name)(getattr(import_module(module), name))
    return app


def main() -> None:
    arguments = sys.argv[1:]
    if arguments and arguments[0] not in COMMANDS and arguments[0] not in _OWN_OPTIONS:
        arguments.insert(0, "run")
    sys.setrecursionlimit(_RECURSION_LIMIT)
    gc.disable()  # nearly all that a run allocates lives until it ends
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        _application(arguments[0] if arguments and arguments[0] in COMMANDS else None)(arguments, prog_name="migrate")
    except Refusal as refusal:
        say(f"error: {refusal}")
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        say(f"error: {error.filename or 'a file'}: {error.strerror or error}. Correct that, and run again.")
        sys.exit(2)
    except Exception as error:
        if os.environ.get("MIGRATE_DEBUG"):
            raise
        say(
            f"error: migrate has a fault ({type(error).__name__}: {error}). Run again with MIGRATE_DEBUG=1, and report what it prints."
        )
        sys.exit(2)
