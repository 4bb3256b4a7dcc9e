"""Hooks and verify commands that edit, create and delete files."""

import os
import re

import pytest

from tests.runner.faults import migrate_with
from tests.runner.handmade import modes
from tests.runner.journal.sample import journals, last_run

RENAME = ("legacyAuth", "authorize")
AUTH = "def legacyAuth(user):\n    return user\n"
CALLER = "from auth import legacyAuth\n\nprint(legacyAuth(1))\n"
MIGRATED = CALLER.replace(*RENAME)
FILES = {"auth.py": AUTH, "a.py": CALLER, "b.py": CALLER, "docs/notes.txt": "notes\n", ".gitignore": "*.log\n"}
DEEDS = {
    "formats": "echo '# formatted' >> a.py",
    "deletes-a-changed-file": "rm a.py",
    "edits-another-file": "echo more >> docs/notes.txt",
    "edits-uncommitted-work": "echo more >> mine.txt; rm -f draft.txt",
    "creates": "echo made > docs/made.txt",
    "deletes-a-folder": "rm -rf docs",
    "changes-modes": "chmod +x a.py docs/notes.txt",
    "makes-a-link": "ln -sf b.py a.py",
    "makes-a-folder-of-a-file": "rm -rf a.py; mkdir a.py; echo x > a.py/x",
    "stops-ignoring": "echo > .gitignore",
}
each_deed = pytest.mark.parametrize("deed", DEEDS.values(), ids=DEEDS)


@pytest.fixture
def project(repo):
    made = repo(FILES | {"mine.txt": "committed\n"})
    for path in ("mine.txt", "draft.txt", "secret.log"):
        made.write(path, "only on disk\r\n")
    return made


def state(project):
    return project.snapshot(), modes(project), project.git("status", "--porcelain")


def once_migrated(script):
    return f"if grep -q authorize a.py; then {script}; fi"


def kept_in(project, result, path):
    """The copy of a file that the output points to."""
    folder = re.search(rf"{re.escape(path)}.* is kept in (\S+)", result.output)[1]
    return project.read(f"{folder}/{path}")


@each_deed
def test_a_hook_that_rejects_leaves_everything_as_it_was(project, deed):
    before = state(project)
    project.hook("pre-commit", f"{deed}; git add -A; exit 1")
    assert project.migrate(*RENAME, "--commit").code == 2
    assert (state(project), project.migrate("status").code) == (before, 0)


@each_deed
def test_a_command_that_fails_on_the_untouched_tree_leaves_everything_as_it_was(project, deed):
    before = state(project)
    assert project.migrate(*RENAME, "--verify", f"{deed}; false").code == 2
    assert (state(project), journals(project)) == (before, [])


@each_deed
def test_what_a_failed_trial_did_is_gone_from_the_result(project, deed):
    before = project.snapshot()
    result = project.migrate(*RENAME, "--verify", once_migrated(f"{deed}; false"), "--format", "json")
    assert (result.code, result.report["changed"]) == (1, ["auth.py", "b.py"])
    assert project.snapshot() == before | {"auth.py": project.snapshot()["auth.py"], "b.py": MIGRATED.encode()}
    assert project.shell("python a.py && python b.py").stdout == "1\n1\n"
    assert project.migrate("status").code == 0


@each_deed
def test_undo_takes_back_what_a_passing_command_did(project, deed):
    before = state(project)
    assert project.migrate(*RENAME, "--verify", once_migrated(deed)).code == 0
    assert project.migrate("undo").code == 0
    assert state(project) == before


@pytest.mark.parametrize(
    ("hook", "deed"), [*(("pre-commit", deed) for deed in DEEDS.values()), ("post-commit", DEEDS["formats"])]
)
def test_undo_takes_back_what_a_passing_hook_did(project, hook, deed):
    before = state(project)
    project.hook(hook, deed)
    assert project.migrate(*RENAME, "--commit").code == 0
    assert project.migrate("undo").code == 0
    assert state(project)[:2] == before[:2]


def test_what_a_restore_overwrites_is_kept_and_named(project):
    project.hook("pre-commit", "echo typed >> a.py; echo typed >> docs/notes.txt; echo typed > new.txt; exit 1")
    result = project.migrate(*RENAME, "--commit")
    project.migrate(*RENAME)  # which drops that run's journal
    assert [kept_in(project, result, path) for path in ("a.py", "docs/notes.txt", "new.txt")] == [
        f"{MIGRATED}typed\n",
        "notes\ntyped\n",
        "typed\n",
    ]


def test_each_version_that_trials_overwrite_is_kept(project):
    counting = "echo >> ../runs; wc -l < ../runs > a.py; false"
    result = project.migrate(*RENAME, "--verify", once_migrated(counting))
    assert kept_in(project, result, "a.py") == "1\n"
    assert project.read(f"{last_run(project)['displaced']}/a.py.2") == "2\n"


def test_a_signal_takes_back_what_the_command_did(project):
    before = state(project)
    result = project.migrate(
        *RENAME, "--verify", once_migrated("echo typed >> a.py; kill -TERM $PPID; sleep 100"), forked=True
    )
    assert (result.code, state(project)) == (130, before)
    assert kept_in(project, result, "a.py") == f"{MIGRATED}typed\n"


def test_what_a_passing_command_did_stays_and_is_named(project):
    result = project.migrate(*RENAME, "--verify", once_migrated("echo '# formatted' >> a.py; echo 99 > coverage.txt"))
    assert "the verify command changed a.py, coverage.txt" in result.stdout
    assert project.read("a.py") == f"{MIGRATED}# formatted\n"
    assert {step["state"] for step in last_run(project)["steps"]} == {"written"}
    assert kept_in(project, project.migrate("undo"), "a.py") == f"{MIGRATED}# formatted\n"


def test_a_report_that_later_test_runs_rewrite_does_not_stand_in_the_way_of_undo(project):
    project.migrate(*RENAME, "--verify", "echo 99 > coverage.txt")
    project.write("coverage.txt", "100\n")
    assert "coverage.txt was edited, and is left as it is" in project.migrate("undo").stdout
    assert (project.read("a.py"), project.read("coverage.txt")) == (CALLER, "100\n")


def test_the_run_builds_on_what_was_written_while_the_untouched_tree_was_tried(project):
    before = state(project)
    first_time = "test -f c.py || { echo '# typed' >> a.py; cp b.py c.py; }"
    result = project.migrate(*RENAME, "--verify", first_time)
    assert (result.code, result.stderr.count("rename (Python)"), "is kept in" in result.output) == (0, 1, False)
    assert (project.read("a.py"), project.read("c.py")) == (f"{MIGRATED}# typed\n", MIGRATED)
    assert kept_in(project, project.migrate("undo"), "a.py") == f"{CALLER}# typed\n"
    assert state(project) == before


def test_the_part_that_passed_keeps_the_fix_with_which_it_passed(project):
    fixing = "! grep -q authorize b.py && " + once_migrated("echo '# fixed' >> a.py")
    assert project.migrate(*RENAME, "--verify", fixing).code == 1
    assert (project.read("a.py"), project.read("b.py")) == (f"{MIGRATED}# fixed\n", CALLER)


@pytest.mark.parametrize(
    ("deed", "path"), [("git show HEAD:a.py > generated.py", "generated.py"), ("git show HEAD:b.py > b.py", "b.py")]
)
def test_a_use_that_the_command_writes_is_listed(project, deed, path):
    result = project.migrate(*RENAME, "--verify", once_migrated(deed), "--format", "json")
    assert (result.code, {site["path"] for site in result.sites("remaining")}) == (1, {path})


def test_the_runs_own_log_is_no_side_effect(project):
    assert project.shell("migrate legacyAuth authorize --verify '! grep -q authorize a.py' > log.txt 2>&1").code == 1
    assert project.read("log.txt").startswith("rename (Python)")
    assert "log.txt" not in project.read("log.txt")


def test_outside_git_too(repo):
    project = repo(FILES, git=False)
    before = project.snapshot()
    assert project.migrate(*RENAME, "--verify", "rm -r docs; touch new; false").code == 2
    assert project.snapshot() == before


def test_in_a_sha256_repository_too(repo):
    project = repo(FILES, git=False)
    project.git("init", "--quiet", "--object-format=sha256")
    project.commit()
    assert project.migrate(*RENAME, "--verify", "rm -r docs; false").code == 2
    assert project.git("status", "--porcelain") == ""


def test_a_resumed_run_owns_what_its_command_does(project):
    before = state(project)
    migrate_with(project, "SIGKILL", "replace:a.py", *RENAME, "--verify", once_migrated("echo '# formatted' >> a.py"))
    assert project.migrate("resume").code == 0
    assert project.read("a.py") == f"{MIGRATED}# formatted\n"
    assert (project.migrate("undo").code, state(project)) == (0, before)


KILLING = once_migrated("test -f ../killed || { touch ../killed; echo '# formatted' >> a.py; kill -9 $PPID; }")


@pytest.mark.parametrize(("command", "want"), [("undo", CALLER), ("resume", MIGRATED)])
def test_a_run_that_is_killed_under_its_command_owns_what_that_did(project, command, want):
    project.migrate(*RENAME, "--verify", KILLING, forked=True)
    result = project.migrate(command)
    assert (result.code, project.read("a.py")) == (0, want)
    assert kept_in(project, result, "a.py") == f"{MIGRATED}# formatted\n"


def test_an_edit_from_after_the_kill_is_the_users(project):
    project.migrate(*RENAME, "--verify", KILLING, forked=True)
    [heartbeat] = project.root.glob(".git/migrate/runs/*/running")
    os.utime(heartbeat, (0, heartbeat.stat().st_mtime - 60))
    assert "a.py changed after the run" in project.migrate("undo").stderr


def test_the_commit_holds_what_the_command_made_of_the_changed_files_and_no_others(project):
    deeds = once_migrated("echo '# formatted' >> a.py; echo more >> docs/notes.txt")
    assert project.migrate(*RENAME, "--commit", "--verify", deeds).code == 0
    assert project.git("show", "HEAD:a.py") == f"{MIGRATED}# formatted\n"
    assert project.git("status", "--porcelain") == " M docs/notes.txt\n M mine.txt\n?? draft.txt\n"


def test_the_index_agrees_with_what_a_hook_adds_to_the_commit(project):
    project.git("add", "draft.txt")
    project.hook("pre-commit", "echo '# formatted' >> a.py; echo more >> docs/notes.txt; git add a.py docs")
    assert project.migrate(*RENAME, "--commit").code == 0
    assert project.git("show", "HEAD:docs/notes.txt") == "notes\nmore\n"
    assert project.git("status", "--porcelain") == "A  draft.txt\n M mine.txt\n"
