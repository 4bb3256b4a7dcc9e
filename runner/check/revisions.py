"""What git knows beyond the work tree: the index, and the files that a branch changed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from discover.errors import Refusal
from discover.limits import MAX_FILE_BYTES
from discover.workspace import git
from discover.workspace.repository import Repository
from discover.workspace.source import Source

_RAW = ("--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules")
_REGULAR_FILE = "100"


class Index(NamedTuple):
    files: frozenset[str]
    staged: frozenset[str]  # those that differ from HEAD
    sources: list[Source]  # laid over the work tree, these make it equal to the index


class _Difference(NamedTuple):
    old_mode: str
    new_mode: str
    old_id: str
    new_id: str
    status: str
    path: str


def read_index(repository: Repository) -> Index:
    against_head = git.start(repository.root, ["diff", "--cached", *_RAW])
    unstaged = list(_differences(git.run(repository.root, ["diff-files", *_RAW])))
    staged = list(_differences(git.finish(against_head)))
    if conflict := next((entry.path for entry in staged if entry.status == "U"), None):
        raise Refusal(f"{conflict} has a merge conflict, so the index holds no one version. Resolve it and git add it.")
    ids = {entry.path: entry.old_id for entry in unstaged if entry.old_mode.startswith(_REGULAR_FILE)}
    # git does not compare a file marked assume-unchanged with the work tree, so what is staged is always read.
    staged_ids = {entry.path: entry.new_id for entry in staged if entry.new_mode.startswith(_REGULAR_FILE)}
    tracked = frozenset(git.paths_in(git.run(repository.root, ["ls-files", "-z"])))
    outside = (repository.listing.files - tracked).union(entry.path for entry in unstaged if entry.status == "A")
    sources = [*(Source(path, b"") for path in outside), *_blobs(repository, ids | staged_ids)]
    return Index(tracked - outside, frozenset(staged_ids), sources)


def _differences(output: bytes) -> Iterator[_Difference]:
    fields = git.paths_in(output)
    for description, path in zip(fields[::2], fields[1::2], strict=True):
        yield _Difference._make([*description.removeprefix(":").split(), path])


def _blobs(repository: Repository, ids: Mapping[str, str]) -> Iterator[Source]:
    request = "".join(f"{object_id}\n" for object_id in ids.values()).encode()
    output = git.run(repository.root, ["cat-file", "--batch"], request) if ids else b""
    at = 0
    for path in ids:
        start = output.index(b"\n", at) + 1
        size = output[at:start].split()[-1]
        if not size.isdigit():
            raise Refusal(f"The staged content of {path} is missing from git's objects. Stage the file again.")
        at = start + int(size) + 1
        too_big = f"it is larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB"
        yield Source(path, output[start : at - 1], too_big if int(size) > MAX_FILE_BYTES else "")


def changed_since(repository: Repository, ref: str, staged: bool) -> frozenset[str]:
    """The files that differ from where this branch left `ref`, committed or not."""
    root = repository.root
    verify = ["rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}"]
    commit = git.run(root, verify, ok=(0, 1, 128)).decode().strip()
    if not commit.isalnum():
        raise Refusal(f"--since {ref}: git knows no such commit. Check the name, or fetch that branch first.")
    base = git.run(root, ["merge-base", commit, "HEAD"], ok=(0, 1, 128)).decode().strip()
    if not base:
        raise Refusal(
            f"--since {ref}: it shares no history with HEAD. If this clone is shallow, run git fetch --unshallow,"
            " or set fetch-depth: 0 for actions/checkout."
        )
    changed = _differences(git.run(root, ["diff", *_RAW, *(["--cached"] if staged else []), base, "--"]))
    new = git.paths_in(git.run(root, ["ls-files", "-z", "--others", "--exclude-standard"]))
    return frozenset(entry.path for entry in changed).union(new)
