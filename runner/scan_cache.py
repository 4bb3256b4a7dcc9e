"""Remembering a scan for as long as nothing that it looked at has changed.

An entry lists the scan's inputs: its settings, the words that it searched for with the files that held
them, the content of each file that it read, and the repository's file names. Runs never use it, since
an edit needs the parsed files anyway and the last scan of a run has to be fresh.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import posixpath
import zlib
from typing import Any

import codemods
import discover
from codemods.sites import Site
from discover.languages import CODE_SUFFIXES, LANGUAGES
from discover.workspace.repository import Repository
from discover.workspace.source import word_offsets
from runner.changes import ChangeSet, Choice
from runner.job import Job

VERSION = 1
MAX_BYTES = 20_000_000
_SHOWN = 20


def _digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=12).hexdigest()


def _tool_version() -> str:
    """The engine's own files, so that an upgrade or an edit of the tool is noticed alike."""
    stamps = []
    for package in (discover, codemods):
        for folder, _, names in os.walk(package.__path__[0]):
            statuses = (os.stat(os.path.join(folder, name)) for name in names if name.endswith(".py"))
            stamps += [(status.st_size, status.st_mtime_ns) for status in statuses]
    return _digest(repr(sorted(stamps)).encode())


def _settings(job: Job) -> dict[str, str]:
    return {
        "the version of migrate": _tool_version(),
        "the rules": repr(job.rules),
        "the scope": repr((job.paths, job.exclude)),
        "the options": repr((job.policy.unsure, job.policy.take_all)),
        "what is installed": repr(environment.stamp() if (environment := job.repository.environment) else None),
        "the nested repositories": repr(job.repository.listing.nested),
        "the folders that cannot be read": repr(job.repository.listing.closed),
        "the sparse checkout": _digest(repr(job.repository.listing.absent).encode()),
    }


def _file(job: Job) -> str:
    name = _digest(repr([str(rule.old) for rule in job.rules]).encode())
    return os.path.join(job.repository.location.state_dir, "scans", f"{name}.json.z")


def _content(repository: Repository, path: str) -> str | None:
    source = repository.source(path)
    return None if source is None else _digest(source.raw + source.problem.encode())


def recall(job: Job) -> tuple[ChangeSet | None, list[str]]:
    """The stored result if it still holds; otherwise the inputs that changed."""
    try:
        with open(_file(job), "rb") as file:
            entry = json.loads(zlib.decompress(file.read()))
        if entry["version"] != VERSION:
            return None, ["the version of migrate changed"]
        if changed := _changes(job, entry):
            return None, _shortened(changed)
        choices = tuple(Choice(*fields) for fields in entry["choices"])
        sites = tuple(Site(*fields) for fields in entry["sites"])
        return ChangeSet(job.rules, choices, (), sites, 0, entry["stop"], tuple(entry["notes"])), []
    except (OSError, zlib.error, ValueError, KeyError, TypeError, AttributeError):
        return None, ["no earlier scan of this API is stored"]


def _shortened(lines: list[str]) -> list[str]:
    return lines if len(lines) <= _SHOWN else [*lines[:_SHOWN], f"and {len(lines) - _SHOWN} more"]


def _what_happened(then: str | None, now: str | None) -> str:
    if then is None:
        return "was added"
    return "was removed" if now is None else "changed"


def _changes(job: Job, entry: dict[str, Any]) -> list[str]:
    repository = job.repository
    if changed := [f"{name} changed" for name, value in _settings(job).items() if entry["settings"][name] != value]:
        return changed
    contents: dict[str, str | None] = entry["contents"]
    reasons: dict[str, str] = {}
    for suffixes in sorted({tuple(suffixes) for _, suffixes in entry["searches"]}):
        words = [word for word, own in entry["searches"] if tuple(own) == suffixes]
        holding = repository.holding(words, suffixes)
        reasons |= {path: "now holds a name that the scan looks for" for path in holding if path not in contents}
    for path, digest in contents.items():
        if (now := _content(repository, path)) != digest:
            reasons[path] = _what_happened(digest, now)
    before = frozenset(entry["files"])
    for path in _relevant(repository, before, [path for path in contents if contents[path]]):
        reasons.setdefault(path, "was removed" if path in before else "was added")
    return [f"{path} {reasons[path]}" for path in sorted(reasons)]


def _relevant(repository: Repository, before: frozenset[str], read: list[str]) -> list[str]:
    """The added and removed files that could change where an import of the files that were read leads."""
    now = repository.listing.files
    layout = tuple(name for language in LANGUAGES.values() for name in language.settings)
    moved = sorted(
        path for path in before ^ now if path.endswith(CODE_SUFFIXES) or posixpath.basename(path).startswith(layout)
    )
    if not moved:
        return []
    text = b"\n".join(source.text for source in map(repository.source, read) if source)
    lasting = {posixpath.dirname(path) for path in before & now}

    def may_be_named(path: str) -> bool:
        folder, name = posixpath.split(path)
        words = [name.partition(".")[0], *([] if folder in lasting else folder.split("/"))]
        return name.startswith(layout) or any(word_offsets(text, os.fsencode(word)) for word in words)

    return [path for path in moved if path in read or may_be_named(path)]


def remember(job: Job, result: ChangeSet) -> None:
    repository = job.repository
    if repository.environment and repository.environment.has_wanted_checker:
        return  # nothing tells which files the checker has read, or whether one will be there next time
    entry = {
        "version": VERSION,
        "settings": _settings(job),
        "searches": list(repository.hits),
        "contents": {path: _content(repository, path) for path in repository.paths_read},
        "files": sorted(repository.listing.files),
        "choices": result.choices,
        "sites": result.sites,
        "stop": result.stop,
        "notes": result.notes,
    }
    path = _file(job)
    with contextlib.suppress(OSError):  # a scan works on a read-only repository too
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(f"{path}.{os.getpid()}", "wb") as file:
            file.write(zlib.compress(json.dumps(entry).encode(), 1))
        os.replace(file.name, path)
        _prune(os.path.dirname(path))


def _prune(folder: str) -> None:
    total = 0
    for entry in sorted(os.scandir(folder), key=lambda entry: -entry.stat().st_mtime_ns):
        total += max(entry.stat().st_size, MAX_BYTES // 100)
        if total > MAX_BYTES:
            os.unlink(entry.path)
