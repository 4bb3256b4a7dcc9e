import os
import select
import signal

import pytest

from tests.repository import MIGRATE
from tests.runner.journal.sample import AFTER, BEFORE, RENAME, last_run

ONCE_MIGRATED = "! grep -q authorize jobs.py || "


@pytest.mark.parametrize(
    ("action", "options", "code", "message"),
    [
        ("true", ["--verify-timeout", "0.5"], 2, "timed out after 0.5 s"),
        ("kill -TERM $PPID", [], 130, ""),
    ],
)
def test_a_timeout_or_a_signal_ends_the_command_with_its_children(repo, action, options, code, message):
    project = repo(BEFORE)
    os.mkfifo(project.root.parent / "held")
    held = os.open(project.root.parent / "held", os.O_RDONLY | os.O_NONBLOCK)
    os.close(os.open(project.root.parent / "held", os.O_WRONLY))  # in case the command is killed before it opens it
    result = project.run(MIGRATE, *RENAME, "--verify", f"exec 3> ../held; sleep 100 & {action}; wait", *options)
    assert (result.code, message in result.stderr) == (code, True)
    # The pipe comes to its end only when no process has it open.
    assert select.select([held], [], [], 30)[0] == [held]
    assert os.read(held, 1) == b""
    os.close(held)


def test_a_signal_during_verification_restores_the_tree(repo):
    project = repo(BEFORE)
    assert project.run(MIGRATE, *RENAME, "--verify", ONCE_MIGRATED + "{ kill -TERM $PPID; sleep 100; }").code == 130
    assert project.snapshot() == BEFORE


def test_bytecode_from_the_same_second_does_not_hide_an_edit(repo):
    project = repo({"names.py": "def aaa(): ...\nNAME = aaa.__name__\n"})
    # A date ahead of the clock makes the test independent of how long the run takes.
    os.utime(project.root / "names.py", (4_000_000_000, 4_000_000_000))
    check = "python -c 'import names; assert names.NAME == \"aaa\"'"
    result = project.migrate("aaa", "bbb", "--verify", check + " 2> /dev/null", env={"PYTHONDONTWRITEBYTECODE": ""})
    assert result.code == 1
    assert (project.root / "names.py").stat().st_mtime == 4_000_000_002
    assert project.shell(check).code == 0


def test_a_command_from_the_config_runs_where_the_config_is(repo):
    files = {f"src/{path}": content for path, content in BEFORE.items()}
    project = repo(files | {"migrate.toml": 'verify = "test -f migrate.toml && echo ran >> ../runs"\n'})
    assert project.migrate(*RENAME, cwd="src").code == 0
    assert project.read("../runs") == "ran\nran\n"


def killed_while_bisecting(repo):
    project = repo(BEFORE)
    command = "echo >> ../runs; test $(wc -l < ../runs) -ne 4 || kill -9 $PPID; " + ONCE_MIGRATED + "test -f ../fixed"
    assert project.migrate(*RENAME, "--verify", command, forked=True).code == -signal.SIGKILL
    assert "trial" in [step["state"] for step in last_run(project)["steps"]]
    return project


def test_undo_knows_the_bytes_of_every_trial(repo):
    project = killed_while_bisecting(repo)
    assert project.migrate("undo").code == 0
    assert project.snapshot() == BEFORE


def test_resume_keeps_a_run_that_passes(repo):
    project = killed_while_bisecting(repo)
    project.write("../fixed", "")
    assert project.migrate("resume").code == 0
    assert project.snapshot() == AFTER


def test_resume_takes_back_a_run_that_fails(repo):
    project = killed_while_bisecting(repo)
    result = project.migrate("resume")
    assert result.code == 1
    assert "Verification exited 1, so the run was taken back" in result.stdout
    assert project.snapshot() == BEFORE


@pytest.mark.parametrize(
    "arguments", [("nowhere", "elsewhere"), (*RENAME, "--no-verify"), (*RENAME, "--dry-run")], ids=" ".join
)
def test_the_configs_command_runs_only_when_files_change_and_can_be_declined(repo, arguments):
    project = repo(BEFORE | {"migrate.toml": 'verify = "touch ../ran"\n'})
    assert project.migrate(*arguments).code == 0
    assert not (project.root.parent / "ran").exists()


def test_a_plan_can_be_applied_without_the_configs_command(repo):
    project = repo(BEFORE | {"migrate.toml": 'verify = "false"\n'})
    project.migrate("plan", *RENAME, "-o", "../plan.json")
    assert project.migrate("apply", "../plan.json").code == 2
    assert project.migrate("apply", "../plan.json", "--no-verify").code == 0
