import itertools
import os
import signal

import pytest

from tests.runner.faults import migrate_with
from tests.runner.journal.sample import AFTER, BEFORE, RENAME, journals, last_run


def killed_at_each_boundary(start, *arguments):
    for boundary in itertools.count(1):
        project = start.copy(f"killed-{boundary}")
        result = migrate_with(project, "SIGKILL", boundary, *arguments)
        if result.code == 0:
            return
        assert result.code == -signal.SIGKILL, result
        files = project.snapshot()
        assert files.keys() == BEFORE.keys()
        assert all(content in (BEFORE[path], AFTER[path]) for path, content in files.items())
        yield project, tuple(path for path in files if files[path] == AFTER[path])


def test_a_run_killed_at_any_write_can_be_resumed_and_can_be_undone(repo):
    seen = []
    for project, written in killed_at_each_boundary(repo(BEFORE), *RENAME):
        seen.append(written)
        if journals(project) in ([], ["000001.draft"]):
            assert written == ()
            continue
        twin = project.copy(f"{project.root.name}-twin")
        assert project.migrate("resume").code == (2 if journals(twin) == ["000001.finished"] else 0)
        assert project.snapshot() == AFTER
        assert twin.migrate("undo").code == 0
        assert twin.snapshot() == BEFORE
    # The definition goes first, though its name sorts last.
    assert list(dict.fromkeys(seen)) == [(), ("security.py",), ("app.py", "security.py"), tuple(AFTER)]


def test_an_undo_killed_at_any_write_can_be_finished(repo):
    start, commands, seen = repo(BEFORE), itertools.cycle(["undo", "resume"]), set()
    start.migrate(*RENAME)
    for project, written in killed_at_each_boundary(start, "undo"):
        seen.add(len(written))
        if journals(project) != ["000001.undone"]:
            command = next(commands) if journals(project) == ["000001.undoing"] else "undo"
            assert project.migrate(command).code == 0
        assert project.snapshot() == BEFORE
    assert seen == {0, 1, 2, 3}


def test_the_next_command_says_that_a_run_is_unfinished(repo):
    project = repo(BEFORE)
    migrate_with(project, "SIGKILL", "replace:app.py", *RENAME)
    again = project.migrate(*RENAME)
    assert again.code == 2
    assert "The last run is unfinished. Run `migrate resume`" in again.stderr
    status = project.migrate("status", "--format", "json")
    assert (status.code, status.report["run"]["state"]) == (1, "unfinished")
    assert [(step["path"], step["state"], bool(step["checkpoint"])) for step in status.report["run"]["steps"]] == [
        ("security.py", "written", True),
        ("app.py", "pending", False),
        ("jobs.py", "pending", False),
    ]


def test_a_line_cut_short_in_the_log_is_passed_over(repo):
    project = repo(BEFORE)
    migrate_with(project, "SIGKILL", "replace:app.py", *RENAME)
    with (project.root / ".git/migrate/runs/000001.unfinished/events.jsonl").open("a") as log:
        log.write('{"event": "wro')
    assert project.migrate("resume").code == 0
    assert project.snapshot() == AFTER
    assert project.migrate("undo").code == 0
    assert project.snapshot() == BEFORE


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_ctrl_c_restores_the_tree_and_exits_130(repo, name):
    project = repo(BEFORE)
    result = migrate_with(project, name, "replace:jobs.py", *RENAME)
    assert result.code == 130
    assert "Every file is as it was before the run." in result.stderr
    assert project.snapshot() == BEFORE
    assert journals(project) == ["000001.restored"]


@pytest.mark.parametrize(("where", "named"), [("fsync:1", "000001.draft"), ("fsync:6", "app.py")])
def test_a_full_disk_stops_the_run_before_any_file_is_replaced(repo, where, named):
    project = repo(BEFORE)
    result = migrate_with(project, "ENOSPC+", where, *RENAME)
    assert result.code == 2
    assert f"{named} cannot be written: No space left on device" in result.stderr
    assert project.snapshot() == BEFORE
    assert project.migrate(*RENAME).code == 0


def test_a_file_that_cannot_be_replaced_restores_the_others(repo):
    project = repo(BEFORE)
    result = migrate_with(project, "EACCES", "replace:jobs.py", *RENAME)
    assert result.code == 2
    assert "jobs.py cannot be written: Permission denied" in result.stderr
    assert project.snapshot() == BEFORE


def test_a_run_that_cannot_even_restore_stays_unfinished(repo):
    project = repo(BEFORE)
    result = migrate_with(project, "EROFS+", "replace:jobs.py", *RENAME)
    assert result.code == 74
    assert "The run is unfinished" in result.stderr
    assert project.migrate("undo").code == 0
    assert project.snapshot() == BEFORE


def test_a_read_only_file_is_refused(repo, needs):
    project = repo(BEFORE)
    (project.root / "jobs.py").chmod(0o444)
    like_a_user = [needs("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    result = project.run(*like_a_user, "migrate", *RENAME)
    assert result.code == 2
    assert "jobs.py is read-only" in result.stderr
    assert project.snapshot() == BEFORE


def test_a_git_directory_on_another_file_system_makes_no_difference(repo):
    project = repo(BEFORE)
    assert migrate_with(project, "EXDEV", "replace:app.py", *RENAME).code == 0
    assert project.snapshot() == AFTER


@pytest.mark.parametrize("where", ["fsync:1", "replace:app.py"])
def test_a_file_that_changes_between_read_and_write_aborts_the_run(repo, where):
    project = repo(BEFORE)
    result = migrate_with(project, "edit:jobs.py", where, *RENAME)
    assert result.code == 2
    assert "jobs.py was changed by something else during the run" in result.stderr
    assert project.snapshot() == BEFORE | {"jobs.py": BEFORE["jobs.py"] + b"# typed meanwhile\n"}
    assert last_run(project)["state"] == "restored"


def test_resume_does_not_overwrite_an_edit(repo):
    project = repo(BEFORE)
    migrate_with(project, "SIGKILL", "replace:app.py", *RENAME)
    project.write("jobs.py", "mine\n")
    refused = project.migrate("resume")
    assert refused.code == 2
    assert "jobs.py changed after the run" in refused.stderr
    assert project.snapshot()["app.py"] == BEFORE["app.py"]
    assert "jobs.py was edited, and is left as it is" in project.migrate("resume", "--keep-edited").stdout
    assert project.snapshot() == AFTER | {"jobs.py": b"mine\n"}


def test_a_second_writer_is_refused_while_the_first_runs(repo):
    project = repo(BEFORE)
    others = "migrate a b; echo run $?; migrate undo; echo undo $?; migrate status"
    verify = f"if grep -q authorize app.py; then ({others}) > ../others 2>&1; fi; true"
    assert project.migrate(*RENAME, "--verify", verify).code == 0
    said = project.read("../others")
    assert said.count("Another migrate is running") == 2
    assert all(text in said for text in ("run 2\n", "undo 2\n", "Run 1, running"))
    assert project.snapshot() == AFTER
