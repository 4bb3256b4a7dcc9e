import compileall
import gc
import itertools
import os
import shutil

import pytest

from tests.repository import CHECKOUT, PACKAGES, SEARCH_PATH, Repo


def pytest_sessionstart():
    # Subprocesses write no bytecode, to keep work trees clean. Without this each one would compile the tool again.
    if "PYTEST_XDIST_WORKER" not in os.environ:
        for package in PACKAGES:
            compileall.compile_dir(CHECKOUT / package, quiet=2)


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    """No test cuts the power."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.fixture
def repo(tmp_path):
    """`repo({"a.py": "..."})` makes a committed repository. `commit=False` and `git=False` stop short of that."""
    numbers = itertools.count()

    def make(files=None, **options):
        return Repo.create(tmp_path / str(next(numbers)), files, **options)

    return make


@pytest.fixture(scope="session")
def needs():
    """`needs("node")` returns the program's path. Without the program it skips the test, or fails it in CI."""

    def find(program):
        if path := shutil.which(program, path=SEARCH_PATH):
            return path
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        return stop(f"{program} is not installed")

    return find


def pytest_collection_finish():
    gc.freeze()  # or every full collection goes through thousands of tests and all that they import
