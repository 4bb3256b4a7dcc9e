"""`--formatter`: a file that its formatter left alone before the run is formatted after it."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from codemods.edits.differences import edits_between
from codemods.fix import Edit, Fix
from discover.errors import Refusal
from discover.languages import LANGUAGES
from discover.regexes import regex
from discover.workspace.repository import Repository
from discover.workspace.source import Source
from runner.changes import Change

OWN_FOLDERS = (".venv/bin", "venv/bin", "node_modules/.bin")
_TIMEOUT_SECONDS = 60


class Command(NamedTuple):
    """Each reads the text from stdin, and takes the settings that hold for the path."""

    language: str
    arguments: tuple[str, ...]


COMMANDS = {
    "ruff": Command("python", ("format", "--no-cache", "--force-exclude", "--stdin-filename={}", "-")),
    "black": Command("python", ("--quiet", "--stdin-filename={}", "-")),
    "prettier": Command("javascript", ("--stdin-filepath={}",)),
    "biome": Command("javascript", ("format", "--stdin-file-path={}")),
}


_SORTING = ("check", "--no-cache", "--force-exclude", "--fix-only", "--fixable=I001", "--stdin-filename={}", "-")
_RUFF_SETTINGS = ("pyproject.toml", "ruff.toml", ".ruff.toml")
_NAMES_OWN = regex(rb"(?m)known-first-party|^extend *=")  # or the settings that it extends may
_SELECTS_SORTING = regex(rb"""(?m)^[\w.-]*select *= *\[[^\]]*["'](?:I|I001|ALL)["']""")


class Formatter(NamedTuple):
    name: str
    program: str
    sorts: bool = False  # it also runs as a linter, to sort imports
    knows_own: bool = False  # its settings name the project's own packages

    def steps(self, new_packages: Collection[str]) -> list[tuple[str, ...]]:
        """The arguments of each of its runs. Ruff takes a module that is not on disk yet for an installed one."""
        own = ("--config", f"lint.isort.known-first-party={json.dumps(sorted(new_packages))}")
        sorting = (*_SORTING, *own) if new_packages and not self.knows_own else _SORTING
        return [*([sorting] if self.sorts else []), COMMANDS[self.name].arguments]

    def takes(self, path: str) -> bool:
        return path.endswith(LANGUAGES[COMMANDS[self.name].language].suffixes)


class Failed(Exception):
    """The message is the first line that the formatter printed."""


def find_formatters(repository: Repository, names: Sequence[str], python: str | None) -> tuple[Formatter, ...]:
    """The project's own version comes first, since another may format otherwise."""
    names = list(dict.fromkeys(names))
    if len({COMMANDS[name].language for name in names}) < len(names):
        raise Refusal(f"--formatter names {' and '.join(names)}. Give one for each language.")
    here = Path.cwd().resolve()
    above = [folder for folder in (here, *here.parents) if folder.is_relative_to(repository.root)]
    folders = [folder / own for folder in above for own in OWN_FOLDERS]
    named = [Path(python, "bin"), Path(python).parent] if python else []
    search_path = os.pathsep.join([*map(str, (*named, *folders)), *os.get_exec_path()])
    return tuple(_formatter(repository, name, _program(name, search_path)) for name in names)


def _formatter(repository: Repository, name: str, program: str) -> Formatter:
    """Ruff sorts imports only for a project that asks for it."""
    sources = filter(None, map(repository.source, _RUFF_SETTINGS if name == "ruff" else ()))
    settings = b"\n".join(source.text for source in sources)
    sorts, knows_own = (pattern.search(settings) is not None for pattern in (_SELECTS_SORTING, _NAMES_OWN))
    return Formatter(name, program, sorts, knows_own)


def _new_packages(root: str, changes: Sequence[Change]) -> set[str]:
    """The top-level names of the Python modules that the run makes or moves."""
    made = (change.paths[-1] for change in changes if change.new_path or change.before is None)
    paths = {PurePosixPath(path) for path in made if path.endswith(".py")}

    def is_package(folder: PurePosixPath) -> bool:
        return bool(folder.name) and (folder / "__init__.py" in paths or Path(root, folder, "__init__.py").exists())

    tops = ([path, *takewhile(is_package, path.parents)][-1].stem for path in paths)
    return set(filter(str.isidentifier, tops))


def _program(name: str, search_path: str) -> str:
    program = shutil.which(name, path=search_path)
    if program is None:
        raise Refusal(f"--formatter {name}: it is not in .venv, in node_modules or on the PATH. Install it first.")
    return os.path.abspath(program)


def formatting(root: str, formatters: Sequence[Formatter], changes: Sequence[Change]) -> tuple[Fix, list[str]]:
    """The edits, and a note for each file that could not be formatted."""
    notes: list[str] = []
    new_packages = _new_packages(root, changes)

    def edits_for(formatter: Formatter, change: Change) -> list[Edit]:
        try:
            return _edits(root, formatter, change, new_packages)
        except Failed as error:
            notes.append(f"{change.paths[-1]} was not formatted, because {formatter.name} failed: {error}")
            return []

    work = [(formatter, change) for change in changes for formatter in formatters if formatter.takes(change.paths[-1])]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        edits = [edit for own in pool.map(lambda item: edits_for(*item), work) for edit in own]
    return Fix(tuple(edits)), sorted(notes)


def _edits(root: str, formatter: Formatter, change: Change, new_packages: Collection[str]) -> list[Edit]:
    path, after = change.paths[-1], change.after
    if not after or after == change.before:
        return []
    formatted = after
    for step in formatter.steps(new_packages):
        run = partial(_formatted, root, formatter, step)
        tidied = run(path, formatted)
        if tidied != formatted and (not change.before or run(change.path, change.before) == change.before):
            formatted = tidied
    return edits_between(path, Source(path, after).text, Source(path, formatted).text)


def _formatted(root: str, formatter: Formatter, step: Sequence[str], path: str, content: bytes) -> bytes:
    # An absolute path cannot be taken for an option, or for a pattern of the formatter's own.
    arguments = [argument.format(os.path.join(root, path)) for argument in step]
    try:
        done = subprocess.run(
            [formatter.program, *arguments], input=content, cwd=root, capture_output=True, timeout=_TIMEOUT_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise Failed(f"it did not end in {_TIMEOUT_SECONDS} s") from None
    except OSError as error:
        raise Failed(error.strerror) from None
    if done.returncode:
        raise Failed(done.stderr.decode(errors="replace").strip().partition("\n")[0] or f"exit {done.returncode}")
    return done.stdout or content  # it prints nothing for a file that its settings leave out
