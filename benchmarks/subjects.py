"""Published packages that can judge a migration of themselves, by their own tests or by tsc."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks import downloads

PYTEST = "python -m pytest -q -x -p no:cacheprovider"
TSC = "tsc --noEmit --strict --skipLibCheck --target esnext --lib esnext,dom --moduleResolution bundler --module esnext"
_HANG_SECONDS = 300


@dataclass(frozen=True)
class Subject:
    requirement: str  # `name==1.0` on PyPI, or `name@1.0` on npm
    source: str  # the folder of the library itself, without its tests
    judge: str  # a shell command that succeeds on the package as published
    needs: tuple[str, ...]

    @property
    def is_python(self) -> bool:
        return "==" in self.requirement


SUBJECTS = {
    "click": Subject("click==8.1.7", "src", f"{PYTEST} tests", ("pytest==7.4.4",)),
    "jinja2": Subject(
        "jinja2==3.1.4", "src", f"{PYTEST} tests", ("pytest==7.4.4", "markupsafe==2.1.5", "trio==0.22.2")
    ),
    "marshmallow": Subject(
        "marshmallow==3.22.0",
        "src",
        f"{PYTEST} tests --ignore tests/test_version_attributes.py",
        ("pytest==7.4.4", "pytz==2024.1", "simplejson==3.19.3"),
    ),
    "oauthlib": Subject(
        "oauthlib==3.2.2",
        "oauthlib",
        f"{PYTEST} tests --ignore tests/oauth1/rfc5849/test_signatures.py",
        ("pytest==7.4.4", "blinker==1.8.2", "cryptography==43.0.3", "pyjwt==2.9.0"),
    ),
    "cachetools": Subject("cachetools==5.5.0", "src", f"{PYTEST} tests", ("pytest==7.4.4",)),
    "qs": Subject(
        "qs@6.13.0",
        "lib",
        "tape 'test/*.js'",
        (
            *("side-channel@1.0.6", "tape@5.9.0", "es-value-fixtures@1.4.2", "for-each@0.3.3", "has-symbols@1.0.3"),
            *("has-override-mistake@1.0.1", "has-property-descriptors@1.0.2", "iconv-lite@0.5.2"),
            *("mock-property@1.1.0", "object-inspect@1.13.2", "safer-buffer@2.1.2"),
        ),
    ),
    "rxjs": Subject("rxjs@7.8.1", "src/internal", f"{TSC} src/index.ts src/*/index.ts", (downloads.TYPESCRIPT,)),
    "query-core": Subject(
        "@tanstack/query-core@5.59.0", "src", f"{TSC} src/index.ts", ("typescript@5.4.5", "@types/node@20.16.11")
    ),
}


def checked_out(subject: Subject, folder: Path) -> Path:
    """A copy to migrate. What it needs is installed beside it, where the tool does not look."""
    fetch = sdist_repository if subject.is_python else downloads.npm_repository
    root = shutil.copytree(fetch(subject.requirement), folder / "package", symlinks=True)
    (root / ".git/info").mkdir(exist_ok=True)
    (root / ".git/info/exclude").write_text("__pycache__/\n")
    (folder / ("site-packages" if subject.is_python else "node_modules")).symlink_to(_installed(subject))
    return root


def failure(subject: Subject, root: Path) -> str | None:
    """The end of the judge's output, unless it is content."""
    programs = [Path(sys.executable).parent, root.parent / "node_modules/.bin", os.environ["PATH"]]
    env = os.environ | {
        "PATH": os.pathsep.join(map(str, programs)),
        "PYTHONPATH": os.pathsep.join(["src", str(root.parent / "site-packages")]),
        "PYTHONDONTWRITEBYTECODE": "",  # or most of the time goes to compiling the same tests
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    try:
        done = subprocess.run(
            subject.judge, shell=True, cwd=root, env=env, capture_output=True, text=True, timeout=_HANG_SECONDS
        )
    except subprocess.TimeoutExpired:
        return f"`{subject.judge}` did not end"
    return (done.stdout + done.stderr)[-1200:] if done.returncode else None


def _installed(subject: Subject) -> Path:
    name = re.sub(r"\W+", "-", f"needs-{subject.requirement}")
    if subject.is_python:
        pip = (sys.executable, "-m", "pip", "install", "--target")
        return downloads.cached(name, lambda folder: downloads.run(*pip, folder, *subject.needs))
    npm = ("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock", "--prefix")
    return downloads.cached(name, lambda folder: downloads.run(*npm, folder, *subject.needs)) / "node_modules"


def sdist_repository(requirement: str) -> Path:
    """A wheel has no tests."""
    name = requirement.partition("==")[0]

    def fill(folder: Path) -> None:
        pip = (sys.executable, "-m", "pip", "download", "--no-deps", f"--no-binary={name}")
        downloads.run(*pip, requirement, cwd=folder.parent)
        with tarfile.open(next(folder.parent.glob("*.tar.gz"))) as archive:
            archive.extractall(folder.parent / "unpacked", filter="data")
        shutil.copytree(next((folder.parent / "unpacked").iterdir()), folder, dirs_exist_ok=True)
        downloads.commit_all(folder)

    return downloads.cached(f"source-{requirement}", fill)
