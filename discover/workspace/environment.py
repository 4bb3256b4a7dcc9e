"""What the project has installed. It is read, and never run or edited."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Hashable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from discover.errors import Refusal

_USUAL_NAMES = (".venv", "venv")
_SITE_FOLDERS = ("lib/python3*/site-packages", "lib/pypy3*/site-packages", "Lib/site-packages")


class VirtualEnv(NamedTuple):
    prefix: Path
    site: Path
    version: tuple[int, int]

    def version_of(self, package: str) -> str | None:
        """Empty if the package is there and does not tell."""
        name = re.sub(r"[-_.]+", "_", package).lower()
        entries = sorted(entry.lower() for entry in os.listdir(self.site))
        records = (re.fullmatch(rf"{re.escape(name)}-(\d[^-]*).*\.(?:dist|egg)-info", entry) for entry in entries)
        if record := next(filter(None, records), None):
            return record[1]
        return "" if name in entries or f"{name}.py" in entries else None


class Types(NamedTuple):
    """What the user said with --types and --python."""

    is_on: bool = True
    python: str | None = None


class Environment:
    """One for a run, however often the files are read again."""

    def __init__(self, root: str, scope: str, python: str | None = None) -> None:
        """`scope` is a path from the root. `python` is what the user gave to --python."""
        self.root = Path(root)
        self.folders = [
            folder for folder in (Path(root, scope), *Path(root, scope).parents) if folder.is_relative_to(root)
        ]
        self.memo: dict[Hashable, Any] = {}
        self.has_wanted_checker = False  # the result then depends on more than the files that were read
        self._notes: dict[str, None] = {}
        self._named = None if python is None else _named(python)

    def say(self, note: str) -> None:
        """For the report, once."""
        self._notes[note] = None

    @property
    def notes(self) -> list[str]:
        return list(self._notes)

    @cached_property
    def virtualenv(self) -> VirtualEnv | None:
        """Looked for only when an import leaves the repository, so a run that needs none names none."""
        found = self._named or next(filter(None, map(self._opened, self._prefixes())), None)
        if found:
            self.say(f"Python packages were read from {self.shown(found.prefix)}")
        return found

    def stamp(self) -> list[tuple[str, int]]:
        """It changes when a package is installed or removed."""
        prefixes = [self._named.prefix] if self._named else self._prefixes()
        folders = [site for prefix in prefixes for pattern in _SITE_FOLDERS for site in sorted(prefix.glob(pattern))]
        folders += (folder / "node_modules" for folder in self.folders)
        return [(str(folder), folder.stat().st_mtime_ns) for folder in folders if folder.is_dir()]

    def _prefixes(self) -> Iterator[Path]:
        usual = (folder / name for folder in self.folders for name in _USUAL_NAMES)
        yield from (prefix for prefix in usual if (prefix / "pyvenv.cfg").is_file() or (prefix / "conda-meta").is_dir())
        # pipx and pre-commit give the tool an environment of its own, which holds the tool's packages.
        active = os.environ.get("VIRTUAL_ENV")
        if active and os.path.realpath(active) != os.path.realpath(sys.prefix):
            yield Path(active)

    def _opened(self, prefix: Path) -> VirtualEnv | None:
        opened = _virtualenv(prefix)
        if opened is None:
            self.say(f"{self.shown(prefix)} has no site-packages, so it was not read. Make it again, or pass --python")
        return opened

    def shown(self, path: Path) -> str:
        return str(path.relative_to(self.root) if path.is_relative_to(self.root) else path)


def _named(python: str) -> VirtualEnv:
    """The environment's folder, or its interpreter. That is a link, which must not be followed."""
    path = Path(os.path.abspath(python))
    prefixes = [path] if path.is_dir() else path.parents[:2]
    if path.exists() and (found := next(filter(None, map(_virtualenv, prefixes)), None)):
        return found
    raise Refusal(f"--python {python} is not a Python environment. Give its folder, such as .venv, or its interpreter.")


def _virtualenv(prefix: Path) -> VirtualEnv | None:
    site = next((site for pattern in _SITE_FOLDERS for site in sorted(prefix.glob(pattern))), None)
    if site is None:
        return None
    minor = re.search(r"3\.(\d+)", site.parent.name)
    return VirtualEnv(prefix, site, (3, int(minor[1]) if minor else sys.version_info.minor))
