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


def test_an_edit_made_during_verification_is_not_committed(repo):
    project = repo(BEFORE)
    result = project.migrate(*RENAME, "--commit", "--verify", "! grep -q authorize app.py || echo '# mine' >> app.py")
    assert "nothing was committed, because app.py holds an edit" in result.stdout
    assert project.git("log", "--format=%s") == "Snapshot\n"


@pytest.mark.parametrize("where", ["replace:app.py", "replace:000001.finished"])
def test_resume_makes_the_commit_once(repo, where):
    project = repo(BEFORE)
    migrate_with(project, "SIGKILL", where, *RENAME, "--commit")
    assert project.migrate("resume").code == 0
    assert project.git("log", "--format=%s") == "Migrate legacyAuth to authorize\nSnapshot\n"
    assert (project.snapshot(), project.git("status", "--porcelain")) == (AFTER, "")
