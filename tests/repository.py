"""A throwaway git repository, and `migrate` run in it as a user would."""

import json
import os
import shutil
import subprocess
import sysconfig
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tests.entry_point import Command, in_a_fork, in_this_process, outcome

CHECKOUT = Path(__file__).resolve().parent.parent
PACKAGES = ("codemods", "discover", "runner")
SCRIPTS = Path(sysconfig.get_path("scripts"))
MIGRATE = SCRIPTS / "migrate"
SEARCH_PATH = f"{SCRIPTS}{os.pathsep}{os.environ.get('PATH', os.defpath)}"

# A developer's own settings must not change an outcome, and their model keys must never be spent.
_WITHHELD = ("GIT_", "MIGRATE_", "ANTHROPIC_", "OPENAI_", "NODE_", "PYTHONPATH", "FORCE_COLOR", "GITHUB_ACTIONS")
_GIT_CONFIG = """
[user]
name = Test
email = test@example.org
[init]
defaultBranch = main
[core]
fsync = none
[maintenance]
auto = false
"""
_HANG_SECONDS = 120


@dataclass(frozen=True, repr=False)
class Result:
    """A finished process."""

    command: tuple[str, ...]
    code: int
    stdout_bytes: bytes
    stderr: str

    @classmethod
    def of(cls, command: tuple[str, ...], code: int, stdout: bytes, stderr: bytes) -> "Result":
        """A Python traceback is a failure, whatever the exit code."""
        result = cls(command, code, stdout, stderr.decode(errors="replace"))
        assert "Traceback (most recent call last)" not in result.output, result
        return result

    @property
    def stdout(self) -> str:
        return self.stdout_bytes.decode(errors="replace")

    @property
    def output(self) -> str:
        return self.stdout + self.stderr

    @property
    def report(self) -> Any:
        """What `--format json` printed."""
        try:
            return json.loads(self.stdout_bytes)
        except ValueError:
            raise AssertionError(f"stdout is not JSON: {self}") from None

    def sites(self, status: str) -> list[dict[str, Any]]:
        return [site for site in self.report["sites"] if site["status"] == status]

    def __repr__(self) -> str:
        return f"`{' '.join(self.command)}` exited {self.code}\n{self.stdout[-3000:]}{self.stderr[-3000:]}"


@dataclass(frozen=True)
class Repo:
    root: Path
    env: dict[str, str] = field(repr=False)

    @classmethod
    def create(
        cls, home: Path, files: Mapping[str, str | bytes] | None = None, *, git: bool = True, commit: bool = True
    ) -> "Repo":
        """Put the work tree in `home/repo`, with a git config and a cache directory of its own beside it."""
        repo = cls(home / "repo", _isolated_environment(home))
        repo.root.mkdir(parents=True)
        (home / "gitconfig").write_text(_GIT_CONFIG)
        for path, content in (files or {}).items():
            repo.write(path, content)
        if git:
            _init_git(repo.root / ".git")
            if commit:
                repo.commit()
        return repo

    def migrate(
        self,
        *args: str | Path,
        cwd: str = ".",
        env: Mapping[str, str] | None = None,
        stdin: bytes = b"",
        timeout: float = _HANG_SECONDS,
        forked: bool = False,
    ) -> Result:
        """Run the entry point in this process, or in a fork of it. `run(MIGRATE, ...)` starts the installed command."""
        words = tuple(map(str, args))
        command = Command(words, self.root / cwd, {**self.env, **(env or {})}, stdin, timeout)
        ended = outcome(in_a_fork if forked else in_this_process, command)
        return Result.of(("migrate", *words), *ended)

    def shell(self, command: str) -> Result:
        return self.run("sh", "-c", command)

    def git(self, *args: str, stdin: bytes = b"") -> str:
        result = self.run("git", *args, stdin=stdin)
        assert result.code == 0, result
        return result.stdout

    def run(
        self, *command: str | Path, cwd: str = ".", env: Mapping[str, str] | None = None, stdin: bytes = b""
    ) -> Result:
        """Run any program in the work tree."""
        words = tuple(map(str, command))
        done = subprocess.run(
            words,
            cwd=self.root / cwd,
            env={**self.env, **(env or {})},
            input=stdin,
            capture_output=True,
            timeout=_HANG_SECONDS,
        )
        return Result.of(words, done.returncode, done.stdout, done.stderr)

    def commit(self, paths: Iterable[str] | None = None) -> None:
        """Commit all that git does not ignore, or exactly `paths`, ignored or not."""
        if paths is None:
            self.git("add", "--all")
        else:
            self.git("update-index", "--add", "-z", "--stdin", stdin=b"".join(os.fsencode(p) + b"\0" for p in paths))
        self.git("commit", "--quiet", "--allow-empty", "--message", "Snapshot")

    def hook(self, name: str, script: str) -> None:
        self.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n")
        (self.root / ".git/hooks" / name).chmod(0o755)

    def copy(self, name: str) -> "Repo":
        """The work tree and its git directory once more, in a folder beside this one."""
        return replace(self, root=shutil.copytree(self.root, self.root.with_name(name), symlinks=True))

    def read(self, path: str) -> str:
        """The file as UTF-8, with its line ends as they are."""
        return (self.root / path).read_bytes().decode()

    def write(self, path: str, content: str | bytes) -> None:
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)

    def snapshot(self) -> dict[str, bytes]:
        """Every file outside `.git`. A symlink is given by its target's name."""
        return {path.relative_to(self.root).as_posix(): _content(path) for path in _files_under(self.root)}


def _init_git(git_dir: Path) -> None:
    """What `git init` makes, without a process and the sample hooks."""
    for folder in ("hooks", "info", "objects", "refs"):
        (git_dir / folder).mkdir(parents=True)
    (git_dir / "HEAD").write_text("ref: refs/heads/main\n")
    (git_dir / "config").write_text("[core]\nrepositoryformatversion = 0\nfilemode = true\nlogallrefupdates = true\n")


def _content(path: Path) -> bytes:
    return os.fsencode(os.readlink(path)) if path.is_symlink() else path.read_bytes()


def _files_under(folder: Path) -> Iterable[Path]:
    for entry in sorted(folder.iterdir()):
        if entry.name == ".git":
            continue
        if entry.is_symlink() or entry.is_file():
            yield entry
        elif entry.is_dir():
            yield from _files_under(entry)


def _isolated_environment(home: Path) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith(_WITHHELD)} | {
        "PATH": SEARCH_PATH,
        "GIT_CONFIG_GLOBAL": str(home / "gitconfig"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": str(home),
        "XDG_CACHE_HOME": str(home / "cache"),
        "XDG_CONFIG_HOME": str(home / "config"),
        "PYTHONDONTWRITEBYTECODE": "1",
        "NO_COLOR": "1",
        "COLUMNS": "200",
    }
