"""Finding TypeScript 7, without running anything. What git tracks is the code being migrated, and is never started."""

from __future__ import annotations

import json
import os
import platform
import sys
from collections.abc import Iterator
from pathlib import Path

from discover.workspace import git
from discover.workspace.project import Project

_PROCESSORS = {"x86_64": "x64", "aarch64": "arm64"}  # as Node calls them


def typescript_7(project: Project) -> str | None:
    for candidate in _candidates(project):
        script = Path(os.path.realpath(candidate))
        if not (script.is_file() and os.access(script, os.X_OK)):
            continue
        package = script.parent.parent
        if candidate.name == "tsgo" or _major_version(package) >= 7:
            program = _native(package) or script
            if not _has_tracked(project, [candidate, script, program]):
                return str(program)
    return None


def _candidates(project: Project) -> Iterator[Path]:
    assert project.repository.environment is not None
    for folder in filter(os.path.isabs, os.get_exec_path()):
        yield from (Path(folder, "tsgo"), Path(folder, "tsc"))
    for home in project.repository.environment.folders:
        yield from (home / "node_modules" / path for path in (".bin/tsgo", ".bin/tsc", "typescript/bin/tsc"))


def _major_version(package: Path) -> int:
    try:
        return int(json.loads((package / "package.json").read_bytes())["version"].partition(".")[0])
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return 0


def _native(package: Path) -> Path | None:
    """The program that the package's script would have Node start."""
    processor = _PROCESSORS.get(platform.machine(), platform.machine())
    below = f"@typescript/typescript-{sys.platform}-{processor}/lib/tsc"
    programs = (folder / below for folder in (package / "node_modules", package.parent))
    is_typescript = _major_version(package) >= 7 and (package / "lib/tsc.js").is_file()
    return next((program.resolve() for program in programs if is_typescript and program.is_file()), None)


def _has_tracked(project: Project, paths: list[Path]) -> bool:
    repository = project.repository
    located = (Path(os.path.realpath(path.parent), path.name) for path in paths)
    inside = [path.relative_to(repository.root).as_posix() for path in located if path.is_relative_to(repository.root)]
    if any(path.startswith(f"{nested}/") for path in inside for nested in repository.listing.nested):
        return True
    listed = [f":(literal){path}" for path in inside if path in repository.listing.files]
    return bool(listed and git.run(repository.root, [*repository.location.git_options, "ls-files", "--", *listed]))


def outside_folders(project: Project) -> list[str]:
    """The PATH, less the folders in which a script's `node` might be the repository's."""
    folders = filter(os.path.isabs, os.get_exec_path())
    return [folder for folder in folders if not _has_tracked(project, [Path(folder, "node")])]
