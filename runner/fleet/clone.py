"""Our own clone of a listed repository. All that is said to git about it is here."""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from discover.workspace.git import listed as nul_separated
from runner.fleet.listing import Listed
from runner.fleet.processes import Processes
from runner.fleet.task import Failed

# It marks a commit as ours, and tells any worker what earlier runs have done on the branch.
_TRAILER = "Migrated-uses"
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "protocol.ext.allow=never",
    "submodule.recurse=false",
    "maintenance.auto=false",
    "gc.auto=0",
)
_REASON_LINES = 4


class Remote(NamedTuple):
    tips: dict[str, str]  # by the full name of the ref
    defaults: set[str]  # the default branch, and any other name for it


class Clone:
    def __init__(self, root: Path, listed: Listed, processes: Processes) -> None:
        self.root, self._listed, self._processes = root, listed, processes
        self.state_dir = root / ".git/migrate"

    def git(self, *arguments: str, ok: Sequence[int] = (0,)) -> str:
        # As a setting the address cannot be taken for an option, and no reflog or config file gets its password.
        settings = (*_SETTINGS, f"remote.listed.url={self._listed.address}")
        command = ["git", "--git-dir=.git", *(part for one in settings for part in ("-c", one)), *arguments]
        done = self._processes.run(command, self.root, f"git {arguments[0]}")
        if done.returncode not in ok:
            lines = done.stderr.decode(errors="replace").partition("fatal: Could not read from remote")[0].splitlines()
            said = [line for line in lines if line.strip() and not line.startswith("hint:")][-_REASON_LINES:]
            raise Failed(f"git {arguments[0]} failed: {' '.join(said) or f'exit {done.returncode}'}")
        return os.fsdecode(done.stdout).strip()

    def open(self) -> Remote:
        """Make it if it is new, and clear away what a killed run has left."""
        self.root.mkdir(exist_ok=True)
        for lock in (*self.root.glob(".git/*.lock"), *self.root.glob(".git/refs/**/*.lock")):
            lock.unlink()
        shutil.rmtree(self.state_dir / "runs", ignore_errors=True)
        if not (self.root / ".git/objects").exists():
            self.git("--work-tree=.", "init", "--quiet", "--template=")
            self.git("config", "--", "remote.origin.url", self._listed.public_address)
        return self._remote()

    def _remote(self) -> Remote:
        try:
            lines = self.git("ls-remote", "--symref", "listed", "HEAD", "refs/heads/*").splitlines()
        except Failed as failure:
            raise Failed(f"it cannot be cloned: {str(failure).removeprefix('git ls-remote failed: ')}") from None
        entries = [line.split("\t") for line in lines]
        links = {name: value.removeprefix("ref: ") for value, name in entries if value.startswith("ref: ")}
        defaults = {links.get("HEAD", ""), *(name for name in links if links[name] == links.get("HEAD"))}
        return Remote({name: value for value, name in entries if not value.startswith("ref: ")}, defaults)

    def fetch(self, name: str, into: str) -> str:
        self.git("fetch", "--quiet", "--update-shallow", "--no-recurse-submodules", "listed", f"+{name}:{into}")
        return self.tip(into)

    def tip(self, ref: str) -> str:
        """Empty if there is no such ref."""
        return self.git("rev-parse", "--quiet", "--verify", f"{ref}^{{commit}}", ok=(0, 1))

    def contains(self, commit: str, ancestor: str) -> bool:
        return not self.git("rev-list", "--max-count=1", ancestor, f"^{commit}")

    def uses_in(self, revisions: str) -> list[int]:
        """What each of our commits among them has migrated."""
        counts = self.git("rev-list", f"--format=%(trailers:key={_TRAILER},valueonly)", revisions).splitlines()
        return [int(count) for count in counts if count.isdecimal()]

    def check_out(self, commit: str) -> None:
        self.git("checkout", "--quiet", "--force", "--detach", commit)
        self.git("clean", "--quiet", "-ffdx")

    def stage(self, paths: Sequence[str]) -> None:
        """These alone, whatever else a verify command has left in the work tree or the index."""
        file = self.root.with_name("changed")
        file.write_bytes(nul_separated(paths))
        self.git("reset", "--quiet")
        self.git("--literal-pathspecs", "add", "--force", f"--pathspec-from-file={file}", "--pathspec-file-nul")

    def require_author(self) -> None:
        if not self.git("var", "GIT_AUTHOR_IDENT", ok=(0, 128)):
            raise Failed("git has no author for the commit. Set user.name and user.email with `git config --global`")

    def commit(self, message: str, uses: int) -> str:
        self.git("commit", "--quiet", f"--message={message}\n\n{_TRAILER}: {uses}")
        return self.tip("HEAD")

    def push(self, commit: str, ref: str) -> None:
        if self._is_a_checkout():
            raise Failed("it is a checkout, which migrate never writes to. To push, list the URL of its remote")
        self.git("push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "listed", f"{commit}:{ref}")

    def _is_a_checkout(self) -> bool:
        path = self._listed.local_path
        # git tries the path with `.git` at its end, too.
        folders = [Path(path), Path(f"{path}.git")] if path else []
        return any((folder / ".git").exists() or self._says_not_bare(folder / "config") for folder in folders)

    def _says_not_bare(self, config: Path) -> bool:
        return config.is_file() and self.git("config", f"--file={config}", "--bool", "core.bare", ok=(0, 1)) == "false"
