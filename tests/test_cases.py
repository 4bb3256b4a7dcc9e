"""Every case under fixtures/cases."""

import re
import shlex
import stat
from collections import Counter
from functools import partial
from pathlib import Path

import pytest

from discover.resolve import frontier
from tests import txtar
from tests.repository import CHECKOUT, MIGRATE

CASES = CHECKOUT / "fixtures/cases"
PATHS = sorted(CASES.rglob("*.txtar"))
# Twenty, spread over the folders. A new process imports for itself, and has a hash seed of its own.
THROUGH_THE_INSTALLED_COMMAND = frozenset(PATHS[:: len(PATHS) // 20])
PROGRAM = re.compile(r"(?:^|(?<=[&(;] )|(?<=\())(?:node|tsc|tsx(?! -))(?!\S)")


def case_id(path):
    return path.relative_to(CASES).with_suffix("").as_posix()


@pytest.mark.parametrize("path", PATHS, ids=case_id)
def test_case(path, tmp_path, needs, monkeypatch):
    case = txtar.load(path)
    for program in case.headers.get("needs", "").split():
        needs(program)
    repo = txtar.lay_out(case, tmp_path)
    command = partial(repo.run, MIGRATE) if path in THROUGH_THE_INSTALLED_COMMAND else repo.migrate

    def migrate(*options):
        result = command(*case.args, *options)
        assert result.code == case.exit, result
        return result

    with monkeypatch.context() as as_in_a_big_tree:
        as_in_a_big_tree.setattr(frontier, "WORTH_READING", 0)
        diff = migrate("--dry-run").stdout_bytes
    assert repo.snapshot() == case.before, "--dry-run wrote to the work tree"
    patched = repo.copy("patched")

    result = migrate("--format", "json")
    migrated = repo.snapshot()
    check_files(case, repo)
    check_report(case, result)

    migrate()
    assert repo.snapshot() == migrated, "a second run changed files"

    if diff.strip():
        patched.git("apply", stdin=diff)
    assert patched.snapshot() == migrated, "the dry run's diff differs from the real run"
    # Last, so that a machine without Node still makes every other check before it skips.
    check_behaviour(case, repo, needs)


def check_files(case, repo):
    files = repo.snapshot()
    assert files.keys() == case.after.keys(), "files are wrongly there or missing"
    for name, content in files.items():
        check_content(case, name, content)
        check_mode(case, name, (repo.root / name).lstat().st_mode)


def check_mode(case, name, mode):
    storage = case.storage[name]
    assert stat.S_ISLNK(mode) == storage.symlink, f"{name} has the wrong type"
    if storage.symlink:
        return
    if name in case.before:
        assert stat.S_IMODE(mode) == storage.permissions, f"{name} has another mode"
    else:  # the rest of a new file's mode is up to the umask
        assert bool(mode & stat.S_IXUSR) == storage.exec, f"{name} has the wrong executable bit"


def check_content(case, name, content):
    before, want = case.before.get(name, b""), case.after[name]
    if content == want:
        return
    if case.match == "exact" or name not in case.want:
        assert as_text(content) == as_text(want), f"{name} {'differs' if name in case.want else 'must not change'}"
        return
    assert content != before, f"{name} was not changed"
    lost = (line_counts(before) & line_counts(want)) - line_counts(content)
    assert not lost, f"{name} lost lines that should stay:\n{as_text(content)}"
    if case.match == "loose":
        assert count_old_name(case, content) <= count_old_name(case, want), f"{name} is now:\n{as_text(content)}"


def as_text(content):
    """Lossless, and pytest shows a line diff for text but not for bytes."""
    return content.decode("latin-1")


def line_counts(content):
    return Counter(line for line in content.splitlines(keepends=True) if not line.isspace())


def count_old_name(case, content):
    old = case.args[1] if case.args[0] == "run" and len(case.args) > 1 else case.args[0]
    name = re.findall(r"[\w$-]+", old.partition("(")[0] or old)[-1]
    return len(re.findall(rf"(?<![\w$]){re.escape(name)}(?![\w$])".encode(), content))


def check_report(case, result):
    assert case.headers.get("says", "") in result.output, result
    if case.exit != 2:
        assert {site["path"] for site in result.sites("remaining")} == case.remaining, result.sites("remaining")


def check_behaviour(case, repo, needs):
    if "run" not in case.headers:
        return
    result = repo.shell(PROGRAM.sub(lambda program: shlex.join(quickest(program[0], needs)), case.headers["run"]))
    assert result.code == 0, result
    assert result.stdout == case.stdout


def quickest(program, needs):
    """TypeScript 7 takes a tenth of the time, and the `tsx` command starts Node twice."""
    node = needs("node")
    if program == "tsx":
        return [node, "--import", str(Path(needs("tsx")).resolve().with_name("loader.mjs"))]
    return [needs("tsgo"), "--skipDefaultLibCheck", "--singleThreaded"] if program == "tsc" else [node]
