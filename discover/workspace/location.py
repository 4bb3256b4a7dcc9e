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
    """This also corrects git's variables in the environment, for every git that is started later.

    A hook inherits GIT_DIR and GIT_INDEX_FILE, which hold only at the top of its own work tree. After `cd web`, git
    would take web/ for the top; after `cd ../other`, it would compare those files with the wrong index.
    """
    inherited = {name: os.environ.pop(name) for name in ("GIT_DIR", "GIT_WORK_TREE") if name in os.environ}
    names_a_work_tree = inherited.get("GIT_WORK_TREE", ".") != "."  # a hook gets "."
    location = None if names_a_work_tree else _in_git(directory)
    if location is None and inherited:  # as with dotfiles, whose work tree has no .git
        os.environ.update({name: os.path.join(directory, path) for name, path in inherited.items()})
        location = _in_git(directory)
        if location:
            os.environ["GIT_WORK_TREE"] = location.root
    location = location or _outside_git(os.path.realpath(directory))
    _forget_foreign_index(location)
    return location


def _in_git(directory: str) -> Location | None:
    try:
        output = git.run(directory, ["rev-parse", "--show-toplevel", "--absolute-git-dir"])
    except git.GitFailed as error:
        if "not a git repository" not in str(error):
            raise
        return None
    root, git_dir = os.fsdecode(output).removesuffix("\n").split("\n")[:2]
    return Location(os.path.realpath(root), os.path.join(git_dir, "migrate"), in_git=True)


def _forget_foreign_index(location: Location) -> None:
    """The repository's own stays: during `git commit -a`, it is the only one that holds what will be committed."""
    if named := os.environ.get("GIT_INDEX_FILE"):
        index = os.path.realpath(os.path.join(location.root, named))
        is_own = index.startswith(os.path.join(os.path.dirname(location.state_dir), ""))
        if not is_own and ".git" in index.split(os.sep):
            del os.environ["GIT_INDEX_FILE"]


def _outside_git(root: str) -> Location:
    import hashlib

    from platformdirs import user_cache_dir

    state_dir = os.path.join(user_cache_dir("cst-migrate"), hashlib.sha256(os.fsencode(root)).hexdigest()[:16])
    if not os.path.exists(os.path.join(state_dir, "empty.git", "HEAD")):
        os.makedirs(state_dir, exist_ok=True)
        git.run(state_dir, ["init", "--quiet", "--bare", "empty.git"])
    return Location(root, state_dir, in_git=False)
