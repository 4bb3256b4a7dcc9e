"""How much `scan --deprecated` finds of what real applications' own tests warn about, and how long it takes.

python -m benchmarks.deprecations [--python python3.12] [NAME]...
"""

import argparse
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from benchmarks.downloads import MIGRATE, cached, commit_all, run


class Application(NamedTuple):
    requirement: str
    packages: tuple[str, ...]  # what its tests need besides, and the versions of the libraries that warn
    tests: tuple[str, ...]  # the interpreter's arguments
    built: tuple[str, ...] = ()  # what the archive has, and the project's repository does not
    environment: Mapping[str, str] = {}
    is_source: bool = False  # its wheel has no tests


class Warned(NamedTuple):
    path: str
    line: int
    message: str


_PYTEST = ("-m", "pytest", "-q", "-p", "no:cacheprovider", "-W", "always")
_HUB_TESTS = ("orm", "utils", "objects", "crypto", "dummyauth", "traitlets", "memoize", "eventlog", "version")
_BEETS_TESTS = ("library", "template", "query", "datequery", "dbcore", "util", "logging", "pipeline", "hidden")
_MKDOCS_TESTS = ("build", "theme", "search", "plugin", "utils/utils", "config/config", "structure/page")
_SPHINX_TESTS = ("pycode", "pycode_ast", "pycode_parser", "markup", "domain_py", "build_text", "search", "toctree")
_SPHINX_TESTS += tuple(f"util_{name}" for name in ("docutils", "i18n", "images", "inspect", "nodes", "rst", "typing"))
_SPHINX_PARTS = ("sphinxcontrib-applehelp==1.0.4", "sphinxcontrib-devhelp==1.0.2", "sphinxcontrib-htmlhelp==2.0.1")
_SPHINX_PARTS += ("sphinxcontrib-qthelp==1.0.3", "sphinxcontrib-serializinghtml==1.1.5")
APPLICATIONS = {
    "ihatemoney": Application(
        "ihatemoney==6.1.5",
        ("pytest==8.3.3", "Flask-Testing==0.8.1", "setuptools==80.9.0"),
        (*_PYTEST, *(f"ihatemoney/tests/{name}_test.py" for name in ("main", "api", "history"))),
        environment={"SQLALCHEMY_WARN_20": "1"},  # or else one warning stands for them all
    ),
    "beets": Application(
        "beets==1.6.0",
        ("pytest==8.3.3", "setuptools==80.9.0", "mock", "responses", "reflink", "six"),
        (*_PYTEST, *(f"test/test_{name}.py" for name in _BEETS_TESTS)),
    ),
    "jupyterhub": Application(
        "jupyterhub==4.0.2",
        ("SQLAlchemy==2.0.36", "tornado==6.4.1", "pytest==7.4.4", "pytest-asyncio==0.21.2", "cryptography", "bs4"),
        (*_PYTEST, "--asyncio-mode=auto", *(f"jupyterhub/tests/test_{name}.py" for name in _HUB_TESTS)),
        built=("jupyterhub-4.0.2.data",),
    ),
    "mkdocs": Application(
        "mkdocs==1.1.2",
        ("pytest==8.3.3", "Jinja2==3.0.3", "Markdown==3.3.7", "setuptools==80.9.0"),
        (*_PYTEST, *(f"mkdocs/tests/{name}_tests.py" for name in _MKDOCS_TESTS)),
    ),
    "sphinx": Application(
        "Sphinx==4.5.0",
        ("pytest==7.4.4", "docutils==0.19", "setuptools==80.9.0", "html5lib", "alabaster==0.7.13", *_SPHINX_PARTS),
        (*_PYTEST, *(f"tests/test_{name}.py" for name in _SPHINX_TESTS)),
        is_source=True,
    ),
    "wagtail": Application(
        "wagtail==4.1.9",
        ("Django==4.2.16", "setuptools==80.9.0", "freezegun", "Jinja2", "pytz", "python-dateutil"),
        (
            *("-W", "always", "-m", "django", "test", "wagtail.images.tests.tests", "wagtail.tests.test_page_model"),
            *("wagtail.admin.tests.test_reports_views", "wagtail.contrib.sitemaps", "wagtail.contrib.redirects"),
        ),
        built=("wagtail/admin/static",),
        environment={"DJANGO_SETTINGS_MODULE": "wagtail.test.settings"},
    ),
}

_WARNING = re.compile(r"(?m)^[\s.]*(\S+\.py):(\d+): \w*(?:Deprecat|Future|Removed|Legacy|Moved)\w*Warning: (.*)")
# Model-labelled: these are about an argument, a setting or a way of calling, and about no function, class or attribute.
_NO_API = re.compile(r"backref cascade path|chain of multiple join|configuration setting|initialization argument")
_REACH = 6  # a warning names one line of its statement


def prepared(application: Application, python: str) -> Path:
    """Its release as a repository, with its dependencies in `.venv` and what its tests printed in `.venv/tests.log`."""

    def fill(folder: Path) -> None:
        run(python, "-m", "venv", folder / ".venv")
        own = folder / ".venv/bin/python"
        pip = (own, "-m", "pip", "--quiet")
        form = [f"--no-binary={application.requirement.partition('==')[0]}"] if application.is_source else []
        run(*pip, "download", "--no-deps", *form, application.requirement, cwd=folder.parent)
        archive = next(path for path in folder.parent.iterdir() if path.is_file())
        if archive.suffix == ".whl":
            shutil.unpack_archive(archive, folder, "zip")
        else:
            run("tar", "--extract", "--no-same-owner", "--strip-components=1", "--file", archive, cwd=folder)
        for built in application.built:
            shutil.rmtree(folder / built)
        run(*pip, "install", "--no-compile", archive)
        run(*pip, "install", "--no-compile", *application.packages)
        run(*pip, "uninstall", "--yes", application.requirement.partition("==")[0])
        (folder / ".venv").rename(folder.parent / ".venv")
        (folder / ".gitignore").write_text(".venv/\n__pycache__/\n")
        commit_all(folder)
        (folder.parent / ".venv").rename(folder / ".venv")
        run_tests(application, folder)

    return cached(f"deprecations-{application.requirement}", fill)


def run_tests(application: Application, folder: Path) -> None:
    command, environment = [folder / ".venv/bin/python", *application.tests], {**os.environ, **application.environment}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    (folder / ".venv/tests.log").write_text((done.stdout + done.stderr).replace(f"{folder}/", ""))
    run("git", "clean", "-dfq", cwd=folder)


def warned_in(folder: Path) -> dict[str, list[Warned]]:
    """By message. A warning that names a line of a library is about that library's own code."""
    found: dict[str, list[Warned]] = {}
    for path, line, message in sorted(set(_WARNING.findall((folder / ".venv/tests.log").read_text()))):
        if not path.startswith(("venv/", "/", "<")):
            found.setdefault(message, []).append(Warned(path, int(line), message))
    return found


def scanned(folder: Path) -> tuple[dict, float, float]:
    """The report, the time that passed, and the CPU time of the tool and its children."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run([MIGRATE, "scan", "--deprecated", "--format", "json"], cwd=folder, capture_output=True)
    elapsed, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return json.loads(done.stdout), elapsed, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def sites_for(warned: Warned, sites: list[dict]) -> list[dict]:
    """Those near its line whose API the message names, or whose message it is."""
    near = (site for site in sites if site["path"] == warned.path and abs(site["line"] - warned.line) <= _REACH)

    def is_meant(site: dict) -> bool:
        name = re.findall(r"\w+", site["rule"].partition("(")[0])[-1]
        return bool(re.search(rf"\b{name}\b", warned.message)) or (site["message"] or "?")[:30] in warned.message

    return list(filter(is_meant, near))


def measure(name: str, python: str, repeats: int) -> None:
    folder = prepared(APPLICATIONS[name], python)
    runs = [scanned(folder) for _ in range(repeats)]
    report = runs[0][0]
    sites = [site for site in report["sites"] if site["status"] == "remaining"]
    tally = {"found": 0, "unsure": 0, "missed": 0, "no API": 0}
    for message, places in warned_in(folder).items():
        actions = {site["action"] for place in places for site in sites_for(place, sites)}
        verdict = "found" if actions - {"review"} else "unsure"
        if not actions:
            verdict = "no API" if _NO_API.search(message) else "missed"
        tally[verdict] += 1
        print(f"  {verdict:7} {places[0].path}:{places[0].line}: {message[:110]}", file=sys.stderr)
    lines = sum(len(path.read_bytes().splitlines()) for path in (folder / name).rglob("*.py"))
    uses, unsure = (sum(entry[key] for entry in report["deprecated"]) for key in ("uses", "unsure"))
    print(
        f"{name}: {lines} lines; warnings: {tally}; the scan: {uses} uses and {unsure} unsure sites;"
        f" at best {min(one[1] for one in runs):.1f} s, {min(one[2] for one in runs):.1f} s of CPU;"
        f" load {os.getloadavg()[0]:.1f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(APPLICATIONS))
    parser.add_argument("--python", default="python3.12", help="The interpreter for the applications.")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    for name in arguments.names:
        measure(name, arguments.python, arguments.runs)


if __name__ == "__main__":
    main()
