"""A library in one version, with the interpreter that it needs, installed once into the user's cache directory."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks import downloads

_HANG_SECONDS = 900


def installed(requirements: str) -> Path:
    """A folder with `.venv` and `node_modules`. `a==1` is from PyPI, `a@1` from npm, and `a=1` from conda-forge."""
    wanted = requirements.split()
    pypi = [word for word in wanted if "==" in word]
    npm = [word for word in wanted if "@" in word]
    conda = [word for word in wanted if word not in (*pypi, *npm)]
    digest = hashlib.sha256(requirements.encode()).hexdigest()[:8]
    # An environment holds its own path, so it cannot be made elsewhere and moved.
    home = downloads.CACHE / re.sub(r"[^\w.]+", "-", f"installed-{wanted[0]}-{digest}")
    if (home / "ready").exists():
        return home
    print(f"Preparing {home}", file=sys.stderr)
    shutil.rmtree(home, ignore_errors=True)
    home.mkdir(parents=True)
    python = next((_from_conda(word) / "bin/python" for word in conda if word.startswith("python=")), sys.executable)
    downloads.run(python, "-m", "venv", *([] if pypi else ["--without-pip"]), home / ".venv")
    for word in (word for word in conda if word.startswith("nodejs=")):
        (home / ".venv/bin/node").symlink_to(_from_conda(word) / "bin/node")
    if pypi:
        downloads.run(home / ".venv/bin/python", "-m", "pip", "install", *pypi)
    if npm:
        downloads.run("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", home, *npm)
    (home / "ready").touch()
    return home


def _from_conda(package: str) -> Path:
    prefix = downloads.CACHE / package.replace("=", "-")
    if not (prefix / "bin").exists():
        downloads.run("micromamba", "create", "--yes", "--quiet", "--channel=conda-forge", "--prefix", prefix, package)
    return prefix


def link(home: Path, root: Path) -> None:
    """Put the installation where a developer has it, in place of any other."""
    names = (".venv", "node_modules")
    (root / ".git/info").mkdir(exist_ok=True)
    (root / ".git/info/exclude").write_text("".join(f"{name}\n" for name in (*names, "__pycache__")))
    for name in names:
        shutil.rmtree(root / name, ignore_errors=True)  # an example's stub. A link is not followed
        (root / name).unlink(missing_ok=True)
        if (home / name).exists():
            (root / name).symlink_to(home / name)


def shell(command: str, root: Path) -> subprocess.CompletedProcess[str]:
    """With the programs of the installation that is linked there."""
    programs = [(root / ".venv").resolve() / "bin", root / "node_modules/.bin", os.environ["PATH"]]
    env = os.environ | {"PATH": os.pathsep.join(map(str, programs)), "NO_COLOR": "1"}
    return subprocess.run(command, shell=True, cwd=root, env=env, capture_output=True, text=True, timeout=_HANG_SECONDS)
