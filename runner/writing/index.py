"""git's index, as `--commit` needs it: a copy to work on, and the marks that hide a file's changes from git."""

from __future__ import annotations

import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress

from discover.workspace import git
from discover.workspace.location import Location
from runner.files import discard

# The tags that `git ls-files -v` gives a file with the mark.
_MARKS = {"assume-unchanged": "hs", "skip-worktree": "Ss"}


class Index:
    def __init__(self, location: Location, environment: Mapping[str, str] | None = None) -> None:
        self.root = location.root
        self.environment = dict(environment or {})

    def git(self, *arguments: str, paths: Collection[str] | None = None) -> list[str]:
        """Run a command whose input and output are paths, each ended by a NUL."""
        listed = None if paths is None else git.listed(paths)
        # With ignoreStat, git marks every file that it adds as assume-unchanged.
        command = ["-c", "core.ignoreStat=false", "--literal-pathspecs", *arguments]
        return git.paths_in(git.run(self.root, command, listed, environment=self.environment))

    def marked(self) -> dict[str, set[str]]:
        """For each mark, the files that have it. A file outside a sparse checkout hides nothing, and is left out."""
        hidden = [(entry[0], entry[2:]) for entry in self.git("ls-files", "-z", "-v") if entry[0] != "H"]
        return {
            mark: {path for tag, path in hidden if tag in tags and os.path.lexists(os.path.join(self.root, path))}
            for mark, tags in _MARKS.items()
        }

    def set_marks(self, marked: Mapping[str, Collection[str]], prefix: str = "") -> None:
        for mark, paths in marked.items():
            if paths:
                self.git("update-index", f"--{prefix}{mark}", "-z", "--stdin", paths=paths)

    def clear_marks(self) -> None:
        self.set_marks(self.marked(), prefix="no-")


def git_path(location: Location, name: str) -> str:
    """Where git keeps `index` or `hooks`, whatever the settings and the environment say."""
    printed = git.run(location.root, ["rev-parse", "--git-path", name])
    return os.path.join(location.root, os.fsdecode(printed).removesuffix("\n"))


@contextmanager
def copy_of_index(location: Location) -> Iterator[Index]:
    copy = os.path.join(location.state_dir, "index")
    discard(f"{copy}.lock")  # a killed run's
    discard(copy)
    with suppress(FileNotFoundError):  # nothing was ever added
        shutil.copy2(git_path(location, "index"), copy)  # git judges by its date which entries it can trust
    try:
        yield Index(location, {"GIT_INDEX_FILE": copy})
    finally:
        discard(copy)
