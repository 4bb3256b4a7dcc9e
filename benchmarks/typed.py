"""How many sites of a method are decided with and without types, in typed packages, and how many wrongly.

Exits 1 if one is decided wrongly, or if a package is broken after the migration.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks import downloads
from benchmarks.downloads import BenchmarkError
from benchmarks.migrations import Definition, definitions
from benchmarks.subjects import PYTEST, SUBJECTS, TSC, Subject, checked_out, failure
from benchmarks.table import print_table

Site = dict[str, Any]

_LUMINO = (
    *("algorithm@2.0.2", "collections@2.0.2", "commands@2.3.1", "coreutils@2.2.0", "disposable@2.1.3"),
    *("domutils@2.0.2", "dragdrop@2.1.5", "keyboard@2.0.2", "messaging@2.0.2", "properties@2.0.2"),
    *("signaling@2.1.3", "virtualdom@2.0.2"),
)
TYPED = {
    **{name: SUBJECTS[name] for name in ("click", "jinja2", "marshmallow", "rxjs", "query-core")},
    "packaging": Subject(
        "packaging==24.1",
        "src",
        f"{PYTEST} tests --ignore tests/test_version.py --ignore tests/test_specifiers.py",
        ("pytest==7.0.1", "pretend==1.0.9"),
    ),
    "lumino": Subject(
        "@lumino/widgets@2.5.0",
        "src",
        f"! {TSC} --strictPropertyInitialization false --target es2018 --lib es2018,dom,dom.iterable src/index.ts"
        " | grep -v TS2578",
        (downloads.TYPESCRIPT, *(f"@lumino/{package}" for package in _LUMINO)),
    ),
}
COLUMNS = ("methods", "sites", "decided without", "decided with", "wrongly", "broken")
_LACKS_MEMBER = re.compile(
    r"(?m)^(.+?)[:(](\d+)\b.*?(?:has no attribute \"(\w+)\"|TS(?:2339|2551|2353|2561):[^']*'(\w+)')"
)


def sample(subject: Subject, root: Path, count: int, seed: int) -> list[Definition]:
    """Methods with different names, each of which stands after a dot at least three times."""
    texts = (file.read_text() for file in (root / subject.source).rglob("*") if file.suffix in (".py", ".ts"))
    reads = Counter(name for text in texts for name in re.findall(r"\.(\w+)", text))
    methods = [method for method in definitions(subject, root) if method.owner and reads[method.name] >= 3]
    random.Random(seed).shuffle(methods)
    return list({method.name: method for method in methods}.values())[:count]


def prepared(subject: Subject, folder: Path) -> Path:
    """A copy as a developer would have it: without built declarations, and with what it needs installed inside."""
    root = checked_out(subject, folder)
    if (root / "types").is_dir():
        shutil.rmtree(root / "types")
        downloads.commit_all(root)
    inside = root / (".venv/lib/python3.11/site-packages" if subject.is_python else "node_modules")
    inside.parent.mkdir(parents=True, exist_ok=True)
    inside.symlink_to(root.parent / inside.name)
    if subject.is_python:
        (root / ".venv/pyvenv.cfg").touch()
    (root / ".git/info").mkdir(exist_ok=True)
    (root / ".git/info/exclude").write_text(".venv\nnode_modules\nmigrate.toml\n")
    return root


def migrate(root: Path, command: str, rules: list[tuple[str, ...]], *options: str) -> list[Site]:
    tables = ("[[rules]]\n" + "".join(map('{} = "{}"\n'.format, ("old", "new"), rule)) for rule in rules)
    (root / "migrate.toml").write_text("".join(tables))
    words = [downloads.MIGRATE, command, "--format", "json", *options]
    path = f"{downloads.MIGRATE.parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(words, cwd=root, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise BenchmarkError(f"migrate {command} exited {done.returncode}\n{done.stderr[-1000:]}")
    return [site for site in json.loads(done.stdout)["sites"] if site["status"] != "mention"]


def missing_members(subject: Subject, root: Path) -> set[tuple[str, int, str]]:
    """The path, line and name of each member that the package's own type checker does not find."""
    if subject.is_python:
        options = f"--check-untyped-defs --no-pretty --cache-dir {root.parent}/mypy --config-file="
        command = f"{sys.executable} -m mypy {options} {subject.source}"
    else:
        command = subject.judge.removeprefix("! ")
    env = os.environ | {"PATH": f"{root.parent}/node_modules/.bin{os.pathsep}{os.environ['PATH']}"}
    output = subprocess.run(command, shell=True, cwd=root, env=env, capture_output=True, text=True).stdout
    return {(path, int(line), "".join(names)) for path, line, *names in _LACKS_MEMBER.findall(output)}


def _name(site: Site) -> str:
    return site["rule"].rpartition(".")[2]


def _is_decided(site: Site) -> bool:
    return site["action"] != "review"


def _shows_verdict(site: Site) -> bool:
    """A site inside OLD's own body is kept, whether it is a use or unsure."""
    return site["reason"] != "inside the old definition"


def wrongly_decided(subject: Subject, root: Path, sites: list[Site]) -> list[Site]:
    """Rename just what was taken for a use, with no alias. A site that is judged wrongly then lacks its member."""
    before = missing_members(subject, root)
    uses = [site for site in sites if _is_decided(site) and site["status"] != "unrelated"]
    for site in sorted(uses, key=lambda site: -site["column"]):
        lines = (root / site["path"]).read_text().split("\n")
        line, end = lines[site["line"] - 1], site["column"] - 1 + len(_name(site))
        lines[site["line"] - 1] = f"{line[:end]}2{line[end:]}"
        (root / site["path"]).write_text("\n".join(lines))
    missing = missing_members(subject, root) - before
    downloads.run("git", "reset", "--quiet", "--hard", cwd=root)
    missing -= {(site["path"], site["line"], _name(site)) for site in sites if not _is_decided(site)}
    written = ((site, _name(site) + ("2" if site in uses else "")) for site in sites if _is_decided(site))
    return [site for site, name in written if _shows_verdict(site) and (site["path"], site["line"], name) in missing]


def score(subject: Subject, count: int, seed: int, is_verbose: bool) -> Counter[str]:
    with tempfile.TemporaryDirectory() as scratch:
        root = prepared(subject, Path(scratch))
        methods = sample(subject, root, count, seed)
        bans = [(method.api,) for method in methods]
        without, sites = (migrate(root, "scan", bans, "--no-cache", "--types", types) for types in ("off", "on"))
        wrong = wrongly_decided(subject, root, sites)
        migrate(root, "run", [(method.api, method.new_name) for method in methods])
        problem = failure(subject, root)

    def counted(among: list[Site]) -> list[Site]:
        own = (site for site in among if site["path"].startswith(subject.source) and "__tests__" not in site["path"])
        return [site for site in own if site["receiver"] and _shows_verdict(site)]

    for site in (*wrong, *(site for site in counted(sites) if is_verbose and not _is_decided(site))):
        verdict = "WRONG" if site in wrong else "unsure"
        print(f"{verdict}: {site['path']}:{site['line']}: {site['receiver']}, for {site['rule']}: {site['reason']}")
    if problem:
        print(f"{subject.requirement} is broken:\n{problem}")
    decided = (sum(map(_is_decided, counted(among))) for among in (without, sites))
    figures = (len(methods), len(counted(sites)), *decided, len(wrong), int(bool(problem)))
    return Counter(dict(zip(COLUMNS, figures, strict=True)))


def _cell(row: Counter[str], column: str) -> str:
    return f"{row[column]} ({row[column] / row['sites']:.0%})" if column.startswith("decided") else str(row[column])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--package", action="append", choices=TYPED)
    parser.add_argument("--count", type=int, default=25, help="methods of each package")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="list the sites that stay unsure")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    try:
        names = options.package or TYPED
        scores = {name: score(TYPED[name], options.count, options.seed, options.verbose) for name in names}
    except BenchmarkError as error:
        print(error, file=sys.stderr)
        return 2
    scores["all"] = sum(scores.values(), Counter())
    rows = [(name, *(_cell(row, column) for column in COLUMNS)) for name, row in scores.items()]
    print_table(("package", *COLUMNS), rows)
    return 1 if scores["all"]["wrongly"] or scores["all"]["broken"] else 0


if __name__ == "__main__":
    sys.exit(main())
