"""A second run, and a world that has changed since the first."""

import shutil

import pytest

from tests.runner.fleet.organisation import BRANCH, RULE, UNSURE, USES, every_byte, only, statuses

OURS = ["Migrate legacy to authorize"]
MORE = {"more.py": "import auth\n\nauth.legacy('bob')\n"}


def test_a_second_run_skips_what_is_done_and_tries_again_what_failed(organisation):
    root = organisation.add("done", USES).add("unsure", UNSURE).add("broken", USES | {"broken": ""}).root
    verify = ("--verify", f"pwd >> {root}/log; test ! -e broken || test -e {root}/mended")
    first = organisation.migrate(*RULE, *verify)
    assert [status for _, status in statuses(first)] == ["migrated", "remaining", "failed"]
    assert "before anything was changed" in first.report["repos"][2]["reason"]
    assert list(organisation.branches("done")) == ["main"]
    assert organisation.new_commits(first.report["repos"][0]["clone"], "origin/HEAD") == OURS

    organisation.user.write("mended", "")
    organisation.user.write("log", "")
    second = organisation.migrate(*RULE, *verify, "--push")

    assert [status for _, status in statuses(second)] == ["migrated", "remaining", "migrated"]
    assert set(organisation.user.read("log").split()) == {second.report["repos"][2]["clone"]}
    for name, entry in zip(("done", "unsure"), first.report["repos"], strict=False):
        assert organisation.branches(name)[BRANCH] == entry["commit"]
    assert [entry["skipped"] for entry in organisation.migrate(*RULE, *verify, "--push").report["repos"]] == [True] * 3
    assert organisation.new_commits("broken.git") == OURS


def test_another_machine_builds_on_the_pushed_branch_and_a_colleagues_commit_stays(organisation):
    organisation.add("uses", USES).migrate("auth:legacy", "authorize", "--branch", BRANCH, "--push")
    theirs = organisation.push("uses", {"README": "Reviewed"}, BRANCH, onto=BRANCH)
    for workdir in ("work", "elsewhere"):
        entry = only(organisation.migrate("auth:legacy", "authorize", "--branch", BRANCH, "--push", workdir=workdir))
        assert (entry["status"], entry["migrated"], entry["commit"]) == ("migrated", 3, theirs)
    assert organisation.branches("uses")[BRANCH] == theirs

    organisation.push("uses", MORE, onto="main")
    entry = only(organisation.migrate("auth:legacy", "authorize", "--branch", BRANCH, "--push"))
    assert (entry["commit"], "the default branch has moved on" in entry["reason"]) == (theirs, True)


def test_a_branch_that_is_someone_elses_is_left_alone(organisation):
    organisation.add("uses", USES).migrate(*RULE)
    theirs = organisation.push("uses", {"README": "Mine"}, BRANCH)
    entry = only(organisation.migrate(*RULE, "--push"))
    assert (entry["status"], "that migrate did not make" in entry["reason"]) == ("failed", True)
    assert organisation.branches("uses")[BRANCH] == theirs


def test_a_branch_that_moves_during_the_run_is_not_forced(organisation):
    root = organisation.add("uses", USES).root
    theirs = organisation.push("uses", {"README": "Mine"}, "draft")
    verify = f"git -C {root}/uses.git update-ref refs/heads/{BRANCH} {theirs}"
    entry = only(organisation.migrate(*RULE, "--push", "--verify", verify))
    assert (entry["status"], "rejected" in entry["reason"]) == ("failed", True)
    assert organisation.branches("uses")[BRANCH] == theirs


def test_a_commit_that_was_not_pushed_is_made_again_on_new_code_and_under_a_new_verify(organisation):
    organisation.add("uses", USES).migrate(*RULE)
    rejected = only(organisation.migrate(*RULE, "--push", "--verify", "! grep -q authorize auth.py"))
    assert (rejected["status"], list(organisation.branches("uses"))) == ("remaining", ["main"])
    organisation.migrate(*RULE)
    organisation.push("uses", MORE)
    assert only(organisation.migrate(*RULE, "--push"))["migrated"] == 4
    assert organisation.new_commits("uses.git") == OURS


def test_a_branch_that_was_squashed_and_deleted_does_not_come_back(organisation):
    organisation.add("uses", USES).migrate(*RULE, "--push")
    organisation.push("uses", {path: text.replace(*RULE) for path, text in USES.items()})
    organisation.git("uses.git", "branch", "-D", BRANCH)
    assert only(organisation.migrate(*RULE, "--push"))["status"] == "clean"
    assert list(organisation.branches("uses")) == ["main"]


def test_a_merged_branch_leaves_the_repository_clean(organisation):
    organisation.add("uses", USES).migrate(*RULE, "--push")
    organisation.git("uses.git", "update-ref", "refs/heads/main", BRANCH)
    entry = only(organisation.migrate(*RULE, "--push"))
    assert (entry["status"], entry["report"]["changed"]) == ("clean", [])


def test_two_migrations_share_a_branch(organisation):
    organisation.add("uses", USES | {"other.py": "def old(): ...\n"}).migrate(*RULE)
    assert organisation.migrate("old", "new", "--branch", BRANCH, "--push").code == 0
    assert organisation.new_commits("uses.git") == ["Migrate old to new", *OURS]


def test_the_default_branch_is_never_written_to_whatever_its_name(organisation):
    organisation.add("uses", USES)
    organisation.git("uses.git", "branch", "--move", "main", "trunk")
    organisation.git("uses.git", "symbolic-ref", "refs/heads/master", "refs/heads/trunk")
    before = organisation.branches("uses")
    for branch in ("trunk", "master"):
        result = organisation.migrate(*RULE, "--branch", branch, "--push")
        assert (result.code, "is its default branch" in only(result)["reason"]) == (1, True)
    assert organisation.branches("uses") == before


@pytest.mark.parametrize("line", ["uses", "file://{root}/uses/.git"])
def test_a_listed_checkout_is_never_written_to_and_its_unsaved_work_is_not_taken(organisation, line):
    checkout = organisation.add("uses", USES).root / "uses"
    organisation.names = [line.format(root=organisation.root)]
    organisation.user.write("uses/main.py", "from auth import legacy  # half done\n")
    organisation.user.write("uses/more.py", MORE["more.py"])
    before = every_byte(checkout)

    entry = only(organisation.migrate(*RULE))
    assert (entry["status"], entry["report"]["changed"]) == ("migrated", ["auth.py", "main.py"])
    assert "half done" not in organisation.git(entry["clone"], "show", BRANCH)
    pushing = only(organisation.migrate(*RULE, "--push"))
    assert (pushing["status"], "it is a checkout" in pushing["reason"]) == ("failed", True)
    assert every_byte(checkout) == before


def test_a_workdir_inside_a_listed_checkout_is_refused(organisation):
    organisation.add("uses", USES).names = ["uses"]
    result = organisation.migrate(*RULE, workdir="uses/work")
    assert (result.code, (organisation.root / "uses/work").exists()) == (2, False)


def test_what_a_killed_run_left_in_the_clone_is_cleared_away(organisation):
    root = organisation.add("uses", USES).root
    verify = ("--verify", f"test -e {root}/mended || ! grep -q authorize auth.py || kill -9 $PPID")
    entry = only(organisation.migrate(*RULE, *verify))
    assert entry["status"] == "failed"
    for path in ("mended", f"{entry['clone']}/.git/index.lock", f"{entry['clone']}/more.py"):
        organisation.user.write(path, MORE["more.py"])
    assert only(organisation.migrate(*RULE, *verify))["migrated"] == 3
    shutil.rmtree(entry["clone"])
    assert only(organisation.migrate(*RULE, *verify))["status"] == "migrated"
