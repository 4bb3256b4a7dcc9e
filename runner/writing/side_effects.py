"""Telling the user what hooks and the verify command changed, and what became of it."""

from __future__ import annotations

import os
from collections.abc import Mapping

from runner.journal import displaced
from runner.journal.journal import Journal
from runner.reports.summary import listed


def kept_notes(journal: Journal) -> list[str]:
    return [
        f"{by} changed {listed(paths)}. That is part of the run, so `migrate undo` takes it back too"
        for by, paths in _by_command(journal.side_effects).items()
    ]


def displaced_notes(journal: Journal) -> list[str]:
    folder = displaced.folder_for(journal.location, journal.run.number)
    if folder.startswith(os.path.join(journal.location.root, "")):
        folder = os.path.relpath(folder)
    return [
        f"what was written to {listed(paths)} while {by} ran was taken back, and is kept in {folder}"
        for by, paths in _by_command(journal.displaced).items()
    ]


def _by_command(commands: Mapping[str, str]) -> dict[str, list[str]]:
    paths: dict[str, list[str]] = {}
    for path, by in sorted(commands.items()):
        paths.setdefault(by, []).append(path)
    return paths
