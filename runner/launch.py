"""The entry point, installed as the top-level module `cst_migrate`."""

import os
import sys


def main() -> None:
    # A repository on PYTHONPATH may have its own runner/ or typer.py, and its code must never be imported.
    listed = os.environ.get("PYTHONPATH")
    if listed:
        foreign = {os.path.abspath(entry) for entry in listed.split(os.pathsep)}
        sys.path.sort(key=lambda entry: os.path.abspath(entry) in foreign)

    from runner.cli.main import main as run

    run()
