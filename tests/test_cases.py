"""Every case under fixtures/cases, run through the installed command."""

import re
from collections import Counter

import pytest

from tests import txtar
from tests.repository import CHECKOUT

CASES = CHECKOUT / "fixtures/cases"
PROGRAMS_NEEDED = {"node": ["node"], "tsx": ["node", "tsx"], "tsc": ["node", "tsc"]}


def case_id(path):
    return path.relative_to(CASES).with_suffix("").as_posix()


@pytest.mark.parametrize("path", sorted(CASES.rglob("*.txtar")), ids=case_id)
def test_case(path, tmp_path, needs):
    case = txtar.load(path)
    repo = txtar.lay_out(case, tmp_path / "real")
    modes = file_modes(case, repo)

    result = migrate(case, repo, "--format", "json")
    migrated = repo.snapshot()
    assert migrated.keys() == case.before.keys(), "files were added or lost"
    for name, content in migrated.items():
        check_file(case, name, content)
    assert file_modes(case, repo) == modes
    check_report(case, result)

    migrate(case, repo)
    assert repo.snapshot() == migrated, "a second run changed files"

    check_dry_run(case, txtar.lay_out(case, tmp_path / "dry"), migrated)
    # Last, so that a machine without Node still makes every other check before it skips.
    check_behaviour(case, repo, needs)


def migrate(case, repo, *options):
    result = repo.migrate(*case.args, *options)
    assert result.code == case.exit, result
    return result


def file_modes(case, repo):
    return {name: oct((repo.root / name).lstat().st_mode) for name in case.before}


def check_file(case, name, content):
    before, want = case.before[name], case.after[name]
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
    old = case.args[1] if case.args[0] == "run" else case.args[0]
    name = re.findall(r"[\w$-]+", old.partition("(")[0])[-1]
    return len(re.findall(rf"(?<![\w$]){re.escape(name)}(?![\w$])".encode(), content))


def check_report(case, result):
    assert case.headers.get("says", "") in result.output, result
    if case.exit != 2:
        assert {site["path"] for site in result.sites("remaining")} == case.remaining, result.sites("remaining")


def check_dry_run(case, repo, migrated):
    diff = migrate(case, repo, "--dry-run").stdout_bytes
    assert repo.snapshot() == case.before, "--dry-run wrote to the work tree"
    if diff.strip():
        repo.git("apply", stdin=diff)
    assert repo.snapshot() == migrated, "the dry run's diff differs from the real run"


def check_behaviour(case, repo, needs):
    if "run" not in case.headers:
        return
    for word in case.headers["run"].split():
        for program in PROGRAMS_NEEDED.get(word, []):
            needs(program)
    result = repo.shell(case.headers["run"])
    assert result.code == 0, result
    assert result.stdout == case.stdout
