import pytest

from tests.runner.faults import migrate_with
from tests.runner.journal.sample import AFTER, BEFORE, RENAME, journals


def test_only_the_changed_files_are_committed(repo):
    project = repo(BEFORE | {"[a].py": BEFORE["app.py"], "a.py": "one\n"})
    project.write("a.py", "unstaged\n")
    project.write("staged.txt", "staged\n")
    project.git("add", "staged.txt")
    result = project.migrate(*RENAME, "--commit")
    assert f"committed as {project.git('rev-parse', 'HEAD')[:10]}" in result.stdout
    assert project.git("show", "--name-only", "--format=%s").splitlines() == [
        "Migrate legacyAuth to authorize",
        "",
        "[a].py",
        *BEFORE,
    ]
    assert project.git("status", "--porcelain") == " M a.py\nA  staged.txt\n"


def test_uncommitted_work_in_a_file_to_change_is_refused_up_front(repo):
    project = repo(BEFORE)
    for path in ("app.py", "jobs.py", "new/untracked.py"):
        project.write(path, BEFORE["app.py"] + b"# mine\n")
    project.git("add", "jobs.py")
    untouched = project.snapshot()
    result = project.migrate(*RENAME, "--commit")
    assert result.code == 2
    assert "uncommitted work in app.py, jobs.py, new/untracked.py" in result.stderr
    assert (project.snapshot(), journals(project)) == (untouched, [])


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        ("git rev-parse HEAD > .git/MERGE_HEAD", "during a merge"),
        ("touch .git/index.lock", "Another git is at work"),
        ("git config user.name ''", "git has no author"),
        (
            "printf '#!/bin/sh\\necho not today; exit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit",
            "not today\nEvery file is as it was",
        ),
    ],
)
def test_a_commit_that_git_would_not_make_leaves_the_tree_alone(repo, setup, message):
    project = repo(BEFORE)
    project.shell(setup)
    result = project.migrate(*RENAME, "--commit")
    assert result.code == 2
    assert message in result.stderr
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("where", ["replace:app.py", "replace:000001.finished"])
def test_resume_makes_the_commit_once(repo, where):
    project = repo(BEFORE)
    migrate_with(project, "SIGKILL", where, *RENAME, "--commit")
    assert project.migrate("resume").code == 0
    assert project.git("log", "--format=%s") == "Migrate legacyAuth to authorize\nSnapshot\n"
    assert (project.snapshot(), project.git("status", "--porcelain")) == (AFTER, "")


HIDING = [
    "git update-index --assume-unchanged app.py",
    "git update-index --skip-worktree app.py",
    "git update-index --assume-unchanged app.py && git update-index --skip-worktree app.py",
    "git config core.ignoreStat true && git rm -q --cached '*.py' && git add '*.py'",
]


@pytest.mark.parametrize("hiding", HIDING)
def test_work_that_git_was_told_to_overlook_is_never_committed(repo, hiding):
    project = repo(BEFORE)
    assert project.shell(hiding).code == 0
    project.write("app.py", BEFORE["app.py"] + b"TOKEN = 'mine'\r\n")
    result = project.migrate(*RENAME, "--commit")
    assert (result.code, "uncommitted work in app.py." in result.stderr) == (2, True)
    assert project.git("log", "--format=%s") == "Snapshot\n"


@pytest.mark.parametrize("hiding", HIDING)
def test_a_marked_file_with_no_work_in_it_is_committed_and_keeps_its_mark(repo, hiding):
    project = repo(BEFORE)
    project.shell(hiding)
    marks = project.git("ls-files", "-v")
    assert project.migrate(*RENAME, "--commit").code == 0
    assert {path: project.run("git", "show", f"HEAD:{path}").stdout_bytes for path in AFTER} == AFTER
    assert (project.git("ls-files", "-v"), project.git("diff", "--cached")) == (marks, "")


@pytest.mark.parametrize(
    "work",
    ["echo > jobs.py", "rm jobs.py", "git rm -q jobs.py", "git update-index --skip-worktree jobs.py && echo > jobs.py"],
)
def test_a_use_that_only_uncommitted_work_removes_is_not_left_broken_in_the_commit(repo, work):
    project = repo(BEFORE)
    project.shell(work)
    result = project.migrate(*RENAME, "--commit")
    assert (result.code, "only together with the uncommitted work in jobs.py." in result.stderr) == (2, True)


@pytest.mark.parametrize("new", ["authorize", "access:authorize"])
def test_a_switch_is_not_committed_without_its_new(repo, new):
    project = repo(BEFORE)
    project.write("access.py", "def authorize():\n    return 2\n")
    result = project.migrate("legacyAuth", new, "--commit")
    assert (result.code, "only together with the uncommitted work in access.py." in result.stderr) == (2, True)


def test_uncommitted_work_that_the_commit_does_not_need_may_name_either_api(repo):
    project = repo(BEFORE | {"access.py": "def authorize():\n    return 2\n"})
    project.write("access.py", "# Replaces legacyAuth.\ndef authorize():\n    return 3\n")
    project.write("scratch.py", "from access import authorize\n")
    project.write("jobs.py", "")
    assert project.migrate(*RENAME, "--commit").code == 0
    assert project.git("show", "--name-only", "--format=") == "app.py\n"


def test_a_sparse_checkout_loses_no_file(repo):
    project = repo(BEFORE | {"far/away.txt": "kept\n"})
    project.git("sparse-checkout", "set", "--cone", "--sparse-index", "near")
    project.hook("pre-commit", "git add --update")
    assert project.migrate(*RENAME, "--commit").code == 0
    assert project.git("show", "--name-only", "--format=").split() == list(AFTER)
    assert (project.snapshot(), project.git("status", "--porcelain")) == (AFTER, "")


@pytest.mark.parametrize("command", ["check --fix app.py jobs.py", "run", "check --staged"])
def test_a_hook_that_runs_migrate_does_not_find_the_run_in_its_way(repo, command):
    rules = '[[rules]]\nold = "legacyAuth"\nnew = "authorize"\n'
    project = repo(BEFORE | {"migrate.toml": rules, "app.py": BEFORE["app.py"] + b"# legacyAuth\r\n"})
    project.hook("pre-commit", f"exec migrate {command}")
    assert project.migrate("run", "--commit").code == 0
    assert project.git("log", "--format=%s") == "Migrate legacyAuth to authorize\nSnapshot\n"


def test_a_hook_cannot_start_a_second_writer(repo):
    project = repo(BEFORE)
    project.hook("pre-commit", "exec migrate authorize permit")
    assert "Another migrate is running" in project.migrate(*RENAME, "--commit").stderr
    assert project.snapshot() == BEFORE


def test_a_signal_after_the_commit_leaves_the_run_complete(repo):
    project = repo(BEFORE)
    project.hook("post-commit", "kill -TERM $(cut -d ' ' -f 4 /proc/$PPID/stat)")
    result = project.migrate(*RENAME, "--commit", forked=True)
    assert (result.code, "The run was complete" in result.stderr) == (130, True)
    assert (project.snapshot(), project.git("status", "--porcelain")) == (AFTER, "")


def test_resume_does_not_commit_an_edit_that_is_not_the_runs(repo):
    project = repo(BEFORE)
    migrate_with(project, "SIGKILL", "replace:app.py", *RENAME, "--commit")
    project.write("jobs.py", "mine\n")
    result = project.migrate("resume", "--keep-edited")
    assert (result.code, "nothing was committed, because jobs.py holds an edit" in result.stdout) == (1, True)
    assert project.git("log", "--format=%s") == "Snapshot\n"
