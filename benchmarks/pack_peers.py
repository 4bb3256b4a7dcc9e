"""Upgrade published packages with a pack and with the tool that is made for that upgrade, and run their own tests."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks import downloads
from benchmarks.downloads import BenchmarkError
from benchmarks.installations import installed, link, shell
from benchmarks.subjects import sdist_repository
from benchmarks.table import print_table
from benchmarks.timing import Command, measure


class Peer(NamedTuple):
    requirement: str
    command: str  # for a shell in the package's root


class Upgrade(NamedTuple):
    pack: str
    package: str
    old: str  # what it was written for, as in the examples of the packs
    new: str
    tests: str
    peer: Peer


_FILES = "$(git ls-files '*.py')"
DJANGO_UPGRADE = Peer("django-upgrade==1.33.0", f"django-upgrade --target-version 4.2 {_FILES}")
PYUPGRADE = Peer("pyupgrade==3.22.0", f"pyupgrade --py312-plus {_FILES}")
BUMP_PYDANTIC = Peer("bump-pydantic==0.8.0", "bump-pydantic --log-file /dev/null .")

_PYTEST = "python -m pytest -q -p no:cacheprovider -o addopts= -o python_files=test*.py --continue-on-collection-errors"
_DJANGO = "pytest==7.4.4 pytest-django==4.5.2 mock==5.1.0 six==1.16.0 pytz==2024.1"
_DJANGO += " djangorestframework==3.13.1 django-environ==0.11.2"
_PYDANTIC = "pytest==7.4.4 email-validator==2.0.0.post2"
_STDLIB = "pytest==7.4.4 pluggy==1.5.0 iniconfig==2.0.0 packaging==24.1 mock==5.1.0 markupsafe==2.0.1 blinker==1.4"
_APP_MODEL = f"{_PYDANTIC} psygnal==0.9.5 in-n-out==0.1.8"


def _django(package: str, tests: str) -> Upgrade:
    return Upgrade("django", package, f"django==2.2.28 {_DJANGO}", f"django==4.2.16 {_DJANGO}", tests, DJANGO_UPGRADE)


def _pydantic(package: str, tests: str, needs: str = _PYDANTIC) -> Upgrade:
    new = f"pydantic==2.4.2 pydantic-settings==2.0.3 {needs}"
    return Upgrade("pydantic2", package, f"pydantic==1.10.18 {needs}", new, tests, BUMP_PYDANTIC)


def _stdlib(package: str, tests: str) -> Upgrade:
    return Upgrade("python-stdlib", package, f"python=3.9 {_STDLIB}", f"python=3.12 {_STDLIB}", tests, PYUPGRADE)


UPGRADES = [
    _django("django-taggit==1.2.0", f"{_PYTEST} --ds tests.settings tests"),
    _django("django-guardian==2.1.0", f"{_PYTEST} --ds guardian.testapp.testsettings guardian"),
    _django("django-filter==2.2.0", f"{_PYTEST} --ds tests.settings tests"),
    _pydantic("openapi-schema-pydantic==1.2.4", f"{_PYTEST} tests"),
    _pydantic("pycfmodel==0.20.3", f"{_PYTEST} tests --ignore tests/test_constants.py"),
    _pydantic("inflect==6.0.2", f"{_PYTEST} tests"),
    _pydantic(
        "app-model==0.1.4", f"PYTHONPATH=src {_PYTEST} -o filterwarnings= tests --ignore tests/test_qt", _APP_MODEL
    ),
    _stdlib("jinja2==2.10", f"{_PYTEST} tests"),
    _stdlib("oauthlib==2.1.0", f"{_PYTEST} tests"),
    _stdlib("pyjwt==1.7.1", f"{_PYTEST} tests"),
]

RUFF = Peer("ruff==0.17.8", "ruff check --isolated --select NPY001,NPY003,NPY201 --fix --unsafe-fixes --exit-zero")
PYUPGRADE_SIX = Peer("pyupgrade==3.22.0", f"pyupgrade --py3-plus {_FILES}")
# six stays installed, since pyupgrade leaves its imports for another tool to remove.
_SIX = "pytest==7.4.4 six==1.17.0 orderedmultidict==1.0.1 freezegun==1.2.2 webencodings==0.5.1 packaging==24.1"


def _six(package: str, tests: str) -> Upgrade:
    return Upgrade("six", package, _SIX, _SIX, f"{_PYTEST} {tests}", PYUPGRADE_SIX)


def _numpy(package: str, tests: str) -> Upgrade:
    old, new = (f"numpy=={version} pytest==7.4.4 packaging==24.1 six==1.17.0" for version in ("1.23.5", "2.4.6"))
    return Upgrade("numpy2", package, old, new, f"{_PYTEST} {tests}", RUFF)


UPGRADES += [
    _six("furl==2.1.3", "tests -k 'not test_add and not test_hosts and not test_netloc'"),
    _six("python-dateutil==2.8.2", "-o filterwarnings= dateutil/test/test_[ip]*.py"),
    _six("bleach==3.3.1", "tests"),
    _numpy("quantities==0.14.1", "quantities"),
    _numpy("transforms3d==0.4.1", "transforms3d/tests/test_[aq]*.py"),
    _numpy("nptdms==1.6.0", "nptdms/test/test_types.py nptdms/test/test_tdms_file.py"),
]


def passed(upgrade: Upgrade, root: Path) -> str:
    counts = re.findall(r"(\d+) passed", shell(upgrade.tests, root).stdout)
    return counts[-1] if counts else "0"


def uses(upgrade: Upgrade, root: Path) -> int:
    """The sure ones, as `migrate scan` counts them, without the imports."""
    command = [downloads.MIGRATE, "scan", "--pack", upgrade.pack, "--format", "json", "--no-cache"]
    sites = json.loads(subprocess.run(command, cwd=root, capture_output=True).stdout)["sites"]
    sure = (site for site in sites if site["status"] == "remaining" and site["action"] != "review")
    return sum(site["kind"] not in ("import", "alias") for site in sure)


def commands(upgrade: Upgrade, root: Path) -> Iterator[Command]:
    yield Command("migrate", [downloads.MIGRATE, "run", "--pack", upgrade.pack], root, exits=(0, 1))
    programs = installed(upgrade.peer.requirement) / ".venv/bin"
    name = upgrade.peer.requirement.partition("==")[0]
    yield Command(name, ["sh", "-c", f"{programs}/{upgrade.peer.command}"], root, exits=(0, 1))


def rows(upgrade: Upgrade, scratch: Path) -> Iterator[tuple[str, ...]]:
    root = shutil.copytree(sdist_repository(upgrade.package), scratch / "package", symlinks=True)
    link(installed(upgrade.old), root)
    on_old = passed(upgrade, root)
    link(installed(upgrade.new), root)
    before = uses(upgrade, root)
    yield upgrade.package, "none", f"{passed(upgrade, root)} of {on_old}", f"0 of {before}", "", "", ""
    for command in commands(upgrade, root):
        downloads.run("git", "reset", "--quiet", "--hard", cwd=root)
        downloads.run("git", "clean", "--quiet", "-df", cwd=root)
        cost = measure(command)
        changed = sum(int(line.split()[1]) for line in downloads.run("git", "diff", "--numstat", cwd=root).splitlines())
        migrated = before - uses(upgrade, root)
        yield (
            "",
            command.title,
            passed(upgrade, root),
            str(migrated),
            str(changed),
            f"{cost.wall:.1f}",
            f"{cost.cpu:.1f}",
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help="only the packs or packages with this in their name")
    parts = parser.parse_args().parts or [""]
    table: list[tuple[str, ...]] = []
    try:
        for upgrade in (own for own in UPGRADES if any(part in f"{own.pack} {own.package}" for part in parts)):
            with tempfile.TemporaryDirectory() as scratch:
                table += rows(upgrade, Path(scratch))
    except BenchmarkError as error:
        print(error, file=sys.stderr)
        return 2
    print_table(("package", "tool", "tests passed", "uses migrated", "lines changed", "seconds", "CPU"), table)
    return 0


if __name__ == "__main__":
    sys.exit(main())
