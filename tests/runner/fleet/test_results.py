"""What `--repos` does in each repository, and how it says so."""

import signal
import sys
from pathlib import Path

import pytest

from tests.repository import MIGRATE
from tests.runner.fleet.organisation import BRANCH, CLEAN, RULE, UNSURE, USES, has_ended, statuses, wait_for
from tests.runner.terminal import needs_terminal, spawn

SIX = {"main.py": "import six\n\nprint(six.text_type(1))\n"}


def test_each_repository_gets_the_ordinary_run_and_one_status(organisation):
    organisation.add("unsure", UNSURE).add("uses", USES).add("clean", CLEAN).names.insert(1, "gone.git")
    before = organisation.branches("uses")

    result = organisation.migrate(*RULE, "--branch", "retire", "--push")

    assert (result.code, result.report["version"]) == (1, 1)
    assert statuses(result) == [
        ("unsure.git", "remaining"),
        ("gone.git", "failed"),
        ("uses.git", "migrated"),
        ("clean.git", "clean"),
    ]
    unsure, gone, uses, _ = result.report["repos"]
    assert "cannot be cloned" in gone["reason"]
    assert (unsure["migrated"], unsure["left"], unsure["pushed"]) == (3, 1, True)
    assert uses["report"] == organisation.user.migrate(*RULE, "--format=json", cwd="uses").report
    assert organisation.branches("uses") == before | {"retire": uses["commit"]}
    assert organisation.new_commits("uses.git", branch="retire") == ["Migrate legacy to authorize"]
    assert list(organisation.branches("clean")) == ["main"]
    assert Path(uses["clone"]).is_relative_to(organisation.workdir)
    organisation.user.git("clone", "--quiet", "--branch", "retire", "uses.git", "after")
    assert "legacy" not in organisation.user.read("after/main.py")
    assert organisation.user.run(sys.executable, "after/main.py").stdout == "ADA\n"

    lines = organisation.migrate(*RULE, "--branch", "retire", output="text").stdout.splitlines()
    assert [line.split()[:4] for line in lines[:-1]] == [
        ["status", "repository", "migrated", "left"],
        ["clean", "clean.git", "0", "0"],
        ["migrated", "uses.git", "3", "0"],
        ["remaining", "unsure.git", "3", "1"],
        ["failed", "gone.git", "-", "-"],
    ]
    assert lines[-1] == "4 repositories: 1 clean, 1 migrated, 1 remaining, 1 failed. 6 uses migrated, 1 left."

    organisation.names.append("<b>\x1b[31m")
    page = organisation.migrate(*RULE, "--branch", "retire", output="html").stdout
    assert page.count("<tr class=") == 5
    assert "<code>lookup.py:3</code>" in page
    assert "<code>&lt;b&gt;\\x1b[31m</code>" in page
    assert "\x1b" not in page


def test_a_dry_run_saves_a_patch_for_each_repository_and_commits_nothing(organisation):
    organisation.add("one", USES).add("two", USES | {"crlf.py": "import auth\r\nauth.legacy('x')\r\n"})

    result = organisation.migrate(*RULE, "--dry-run", "--push", "--verify", "false")

    assert (result.code, statuses(result)) == (0, [("one.git", "migrated"), ("two.git", "migrated")])
    assert len(list(organisation.workdir.glob("patches/*.patch"))) == 2
    for name, entry in zip(("one", "two"), result.report["repos"], strict=True):
        assert Path(entry["patch"]).read_bytes() == organisation.user.migrate(*RULE, "-n", cwd=name).stdout_bytes
        organisation.git(name, "apply", entry["patch"])
        assert organisation.user.run(sys.executable, f"{name}/main.py").stdout == "ADA\n"
        assert list(organisation.branches(name)) == ["main"]
        assert organisation.git(entry["clone"], "for-each-ref", "refs/heads") == ""


@pytest.mark.parametrize("words", [("scan", "legacy"), ("check", "--ban", "legacy")])
def test_scan_and_check_say_who_still_uses_it(organisation, words):
    result = organisation.add("uses", USES).add("clean", CLEAN).migrate(*words, workdir=None)
    assert (result.code, statuses(result)) == (1, [("uses.git", "remaining"), ("clean.git", "clean")])
    uses = result.report["repos"][0]
    assert ("main.py", 3) in [(site["path"], site["line"]) for site in uses["report"]["sites"]]
    assert Path(uses["clone"]).is_relative_to(organisation.user.env["XDG_CACHE_HOME"])
    assert organisation.git(uses["clone"], "status", "--porcelain") == ""


def test_what_is_deprecated_is_found_and_migrated(organisation):
    wrapper = "def legacy(user):\n    warnings.warn('gone', DeprecationWarning)\n    return authorize(user)\n"
    auth = f"import warnings\n\n\ndef authorize(user):\n    return user.upper()\n\n\n{wrapper}"
    organisation.add("uses", USES | {"auth.py": auth})
    scanned = organisation.migrate("scan", "--deprecated", output="text")
    assert (scanned.code, scanned.stdout.splitlines()[1].split()[:2]) == (1, ["remaining", "uses.git"])
    assert "legacy (" in scanned.stdout
    assert organisation.migrate("run", "--deprecated", "--push").code == 0
    assert "authorize('ada')" in organisation.git("uses.git", "show", "migrate-deprecated:main.py")


def test_a_pack_runs_in_each(organisation):
    assert organisation.add("old", SIX).migrate("run", "--pack", "six", "--push").code == 0
    assert organisation.git("old.git", "show", "migrate-six:main.py") == "print(str(1))"


def test_moved_files_are_committed_and_what_verify_leaves_behind_is_not(organisation):
    organisation.add("uses", USES)
    result = organisation.migrate("auth.py:", "access.py:", "--push", "--branch=move", "--verify", "touch litter")
    assert result.code == 0, result
    assert organisation.git("uses.git", "ls-tree", "--name-only", "move").split() == ["access.py", "main.py"]


def test_one_that_hangs_or_crashes_fails_with_the_reason_and_the_others_go_on(organisation):
    pid = organisation.root / "pid"
    organisation.add("crashes", USES | {"test.sh": "kill -9 $1"}).add("fine", USES | {"test.sh": ""})
    result = organisation.migrate(*RULE, "--verify", "sh test.sh $PPID", "--jobs", "1")
    assert statuses(result) == [("crashes.git", "failed"), ("fine.git", "migrated")]
    assert "died of signal 9" in result.report["repos"][0]["reason"]

    organisation.user.git("init", "--quiet", "--bare", "empty.git")
    organisation.names = ["ssh://example.invalid/hangs.git", "empty.git"]
    ssh = {"GIT_SSH_COMMAND": f"echo $$ > {pid}; exec sleep 600 #", "GIT_SSH_VARIANT": "simple"}
    hung, empty = organisation.migrate(*RULE, "--repo-timeout", "2", "--jobs", "1", env=ssh).report["repos"]
    assert (hung["status"], "timed out after 2 s" in hung["reason"], empty["status"]) == ("failed", True, "clean")
    wait_for(lambda: has_ended(pid))


@needs_terminal
def test_a_terminal_shows_a_bar_and_ctrl_c_ends_every_process(organisation):
    pid = organisation.add("slow", USES).root / "pid"
    words = organisation.words(*RULE, "--push", "--verify", f"echo $$ > {pid}; exec sleep 600")
    child = spawn(organisation.user, MIGRATE, *words)
    try:
        child.expect(r"Repositories.*0/1")
        wait_for(lambda: child.read_nonblocking(100_000, 60) and pid.exists() and pid.read_text())
        child.kill(signal.SIGINT)
        child.read()
        assert child.wait() == 130
    finally:
        child.close(force=True)
    wait_for(lambda: has_ended(pid))
    assert BRANCH not in organisation.branches("slow")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("run",), "There are no rules"),
        (("run", "--pack", "sixx"), "There is no pack"),
        (("legacy*", "authorize"), "legacy*"),
        ((*RULE, "-i"), "--interactive is for one repository"),
        (("check", "--ban", "legacy", "--fix"), "migrate run --repos"),
        ((*RULE, "--branch=--force"), "no name for a branch"),
        ((*RULE, "--branch=a:main"), "no name for a branch"),
        ((*RULE, "--formatter=prettier"), "which are code"),
    ],
)
def test_what_would_fail_everywhere_is_refused_at_once(organisation, words, message):
    organisation.names = ["any.git"]
    result = organisation.migrate(*words)
    assert (result.code, message in result.stderr, organisation.workdir.exists()) == (2, True, False), result


def test_its_options_need_repos_and_nothing_of_it_is_loaded_without(repo):
    project = repo(USES)
    refused = project.migrate(*RULE, "--push")
    assert (refused.code, "--push goes with --repos" in refused.stderr) == (2, True)
    plain = project.run(sys.executable, "-X", "importtime", MIGRATE, *RULE)
    assert (plain.code, "fleet" in plain.stderr) == (0, False)
