"""Where the repository is, and where the tool keeps its own state."""

from __future__ import annotations

import os
from typing import NamedTuple

from discover.workspace import git


class Location(NamedTuple):
    root: str
    state_dir: str
    in_git: bool

    @property
    def git_options(self) -> list[str]:
        # Outside git, an empty repository in the cache lets git list the files and honour .gitignore.
        return [] if self.in_git else [f"--git-dir={self.state_dir}/empty.git", f"--work-tree={self.root}"]


def locate(directory: str) -> Location:
    try:
        output = git.run(directory, ["rev-parse", "--show-toplevel", "--absolute-git-dir"])
    except git.GitFailed as error:
        if "not a git repository" not in str(error):
            raise
        return _outside_git(os.path.realpath(directory))
    root, git_dir = os.fsdecode(output).removesuffix("\n").split("\n")[:2]
    return Location(os.path.realpath(root), os.path.join(git_dir, "migrate"), in_git=True)


def _outside_git(root: str) -> Location:
    import hashlib

    from platformdirs import user_cache_dir

    state_dir = os.path.join(user_cache_dir("cst-migrate"), hashlib.sha256(os.fsencode(root)).hexdigest()[:16])
    if not os.path.exists(os.path.join(state_dir, "empty.git", "HEAD")):
        os.makedirs(state_dir, exist_ok=True)
        git.run(state_dir, ["init", "--quiet", "--bare", "empty.git"])
    return Location(root, state_dir, in_git=False)
