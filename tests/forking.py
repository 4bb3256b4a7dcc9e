"""Running the entry point in a fork of the test process, which has already imported what a run needs.

A fork keeps its directory, environment, streams and caches to itself, and it sees a test's monkeypatches.
"""

import multiprocessing
import os
import pkgutil
import signal
import sys
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import IO

from discover.regexes import Uncompiled

PACKAGES = ("codemods", "discover", "runner")
# The model SDKs and LibCST take seconds to import and make every later fork slower, so they wait for their tests.
_HEAVY = ("runner.model.", "runner.user_codemods")
_IMPORTED_ON_DEMAND = (
    "filelock",
    "pathspec",
    "platformdirs",
    "tomllib",
    "yaml",
    "tree_sitter_python",
    "tree_sitter_javascript",
    "tree_sitter_typescript",
    "typeshed_client",
    "difflib",
)


def run_forked(
    arguments: Sequence[str], cwd: Path, env: Mapping[str, str], stdin: bytes, timeout: float | None
) -> tuple[int, bytes, bytes]:
    """The exit code, stdout and stderr. A negative code is a signal, as in `subprocess`."""
    _import_the_tool()
    with tempfile.TemporaryFile() as typed, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        typed.write(stdin)
        typed.seek(0)
        child = multiprocessing.get_context("fork").Process(
            target=_be_the_command, args=(arguments, cwd, env, (typed, stdout, stderr))
        )
        child.start()
        try:
            child.join(timeout)
            assert child.exitcode is not None, f"`migrate {' '.join(arguments)}` did not end in {timeout} s"
        finally:
            child.kill()
        return child.exitcode, _written_to(stdout), _written_to(stderr)


@cache
def _import_the_tool() -> None:
    for package in PACKAGES:
        for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
            if not module.name.startswith(_HEAVY):
                _compile_patterns(import_module(module.name))
    for name in _IMPORTED_ON_DEMAND:
        import_module(name)


def _compile_patterns(module: ModuleType) -> None:
    """Or each fork would, for itself."""
    constants = (value if isinstance(value, list) else [value] for value in vars(module).values())
    for pattern in (value for values in constants for value in values if isinstance(value, Uncompiled)):
        for method in ("match", "fullmatch", "search", "finditer", "findall", "sub", "split"):
            getattr(pattern, method)


def _written_to(file: IO[bytes]) -> bytes:
    file.seek(0)
    return file.read()


def _be_the_command(arguments: Sequence[str], cwd: Path, env: Mapping[str, str], streams: Sequence[IO[bytes]]) -> None:
    from runner.cli.main import main

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for descriptor, stream in enumerate(streams):
        os.dup2(stream.fileno(), descriptor)
    sys.stdin = os.fdopen(0, closefd=False)
    sys.stdout = os.fdopen(1, "w", closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, closefd=False)
    sys.argv = ["migrate", *arguments]
    sys.dont_write_bytecode = True
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a suite run in the background inherits it ignored
    # pytest collects warnings, where a user would see them.
    warnings.simplefilter("ignore", DeprecationWarning)
    warnings.showwarning = lambda message, *_: print(f"Warning: {message}", file=sys.stderr)
    main()
