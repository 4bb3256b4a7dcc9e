"""Published packages and peer tools, fetched once into the user's cache directory."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

CACHE = user_cache_path("cst-migrate-benchmarks")
MIGRATE = Path(sysconfig.get_path("scripts"), "migrate")
PEER_SCRIPTS = Path(__file__).resolve().parent / "peers"

AST_GREP = "ast-grep-cli==0.51.3"
ROPE = "rope==1.16.0"
TS_MORPH = "ts-morph@28.0.0"
TYPESCRIPT = "typescript@5.9.3"


class BenchmarkError(Exception):
    """A figure cannot be had, for the reason given."""


def run(*command: str | Path, cwd: Path | None = None, env: dict[str, str] | None = None, stdin: str = "") -> str:
    """The stdout of a command that has to succeed."""
    try:
        done = subprocess.run(
            command, cwd=cwd, env=os.environ | (env or {}), input=stdin, capture_output=True, encoding="utf-8"
        )
    except FileNotFoundError:
        raise BenchmarkError(f"{command[0]} is not installed") from None
    if done.returncode:
        raise BenchmarkError(f"`{' '.join(map(str, command))}` exited {done.returncode}\n{done.stderr[-1000:]}")
    return done.stdout


def cached(name: str, fill: Callable[[Path], object]) -> Path:
    """A folder of the cache. It gets its name only when full, so an interrupted download is never used."""
    folder = CACHE / name.replace("==", "-").replace("@", "-").replace("/", "-").strip("-")
    if not folder.exists():
        print(f"Preparing {folder}", file=sys.stderr)
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir()
            fill(draft)
            draft.rename(folder)
    return folder


def commit_all(folder: Path) -> None:
    settings = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    git = ("git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org", "-c", "gc.auto=0")
    for step in (("init", "--quiet"), ("add", "--all", "--force"), ("commit", "--quiet", "--message", "Published")):
        run(*git, *step, cwd=folder, env=settings)


def wheel_repository(requirement: str) -> Path:
    """The tree of a package's wheel, as a git repository."""

    def fill(folder: Path) -> None:
        run(sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", requirement, cwd=folder.parent)
        with zipfile.ZipFile(next(folder.parent.glob("*.whl"))) as wheel:
            wheel.extractall(folder, [name for name in wheel.namelist() if ".dist-info/" not in name])
        commit_all(folder)

    return cached(requirement, fill)


def npm_repository(package: str) -> Path:
    """An npm package without the built copies of its source, as a git repository."""

    def fill(folder: Path) -> None:
        run("npm", "pack", "--ignore-scripts", package, cwd=folder.parent)
        with tarfile.open(next(folder.parent.glob("*.tgz"))) as archive:
            archive.extractall(folder.parent, filter="data")
        shutil.copytree(
            folder.parent / "package", folder, ignore=shutil.ignore_patterns("dist", "build"), dirs_exist_ok=True
        )
        commit_all(folder)

    return cached(package, fill)


def python_tool(requirement: str) -> Path:
    """A folder for PYTHONPATH, with the tool's programs in `bin/`."""
    pip = (sys.executable, "-m", "pip")
    return cached(requirement, lambda folder: run(*pip, "install", "--target", folder, requirement))


def node_tool(package: str) -> Path:
    """A folder for NODE_PATH."""
    install = ("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock")
    return cached(package, lambda folder: run(*install, "--prefix", folder, package)) / "node_modules"
