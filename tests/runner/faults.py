"""A run with a fault at one of its writes.

A boundary is a call of one of the functions below. `where` is the number of one, or `fsync:N` or `replace:N` for the
Nth of that kind, or `replace:NAME` for the first rename onto that file. The fault strikes just before the call.
"""

import errno
import os
import signal
from collections import Counter
from pathlib import Path

import pytest

_BOUNDARIES = ("fsync", "replace", "unlink", "mkdir", "rmdir")


def migrate_with(repo, fault, where, *arguments):
    """`fault` is a signal's name, an errno's, or `edit:PATH`. With a + it strikes at every later call of the kind."""
    calls, struck = Counter(), []

    def faulty(name):
        real = getattr(os, name)

        def call(*arguments, **options):
            calls[name] += 1
            places = (str(calls.total()), f"{name}:{calls[name]}", f"{name}:{Path(str(arguments[-1])).name}")
            if (str(where) in places and not struck) or (name in struck and fault.endswith("+")):
                struck.append(name)
                _strike(fault)
            return real(*arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in _BOUNDARIES:
            patch.setattr(os, name, faulty(name))
        return repo.migrate(*arguments, forked=True)


def _strike(fault):
    if fault.startswith("edit:"):
        with Path(fault.removeprefix("edit:")).open("a") as file:
            file.write("# typed meanwhile\n")
    elif fault.startswith("SIG"):
        signal.raise_signal(getattr(signal, fault))
    else:
        number = getattr(errno, fault.removesuffix("+"))
        raise OSError(number, os.strerror(number))
