"""The real command line in a process of its own, with a fault at one of its writes.

    python faults.py FAULT WHERE ARGUMENT...

A boundary is a call of os.fsync or os.replace. WHERE is the number of one, or `fsync:N` or `replace:N` for the
Nth of that kind, or `replace:NAME` for the first rename onto that file. The fault strikes just before the call.
"""

import errno
import os
import signal
import sys
from collections import Counter
from pathlib import Path


def migrate_with(repo, fault, where, *arguments):
    return repo.run(sys.executable, "-P", __file__, fault, str(where), *arguments)


def _strike(fault):
    if fault.startswith("edit:"):
        with Path(fault.removeprefix("edit:")).open("a") as file:
            file.write("# typed meanwhile\n")
    elif fault.startswith("SIG"):
        signal.raise_signal(getattr(signal, fault))
    else:
        number = getattr(errno, fault.removesuffix("+"))
        raise OSError(number, os.strerror(number))


def _install(fault, where):
    """A fault that ends in + goes on striking at every later call of the same kind."""
    calls, struck = Counter(), []

    def wrap(name):
        real = getattr(os, name)

        def call(*arguments):
            calls[name] += 1
            places = (str(calls.total()), f"{name}:{calls[name]}", f"{name}:{Path(str(arguments[-1])).name}")
            if (where in places and not struck) or (name in struck and fault.endswith("+")):
                struck.append(name)
                _strike(fault)
            return real(*arguments)

        setattr(os, name, call)

    wrap("fsync")
    wrap("replace")


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a test run in the background inherits it ignored
    _install(sys.argv[1], sys.argv[2])
    sys.argv[1:] = sys.argv[3:]
    from runner.cli.main import main

    main()
