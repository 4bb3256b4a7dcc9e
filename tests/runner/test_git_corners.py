"""What git hides, and what it hands down to a hook."""

import os

import pytest

RENAME = ("legacyAuth", "authorize")
AUTH = "def legacyAuth(user):\n    return user\n"
CALLER = "from auth import legacyAuth\n\nprint(legacyAuth(1))\n"
FILES = {"auth.py": AUTH, "a.py": CALLER}
BAN = {"migrate.toml": '[[rules]]\nold = "legacyAuth"\n'}


@pytest.mark.parametrize(
    "setup",
    [
        "git add local.py && git update-index --assume-unchanged local.py",
        "git add local.py && git update-index --skip-worktree local.py",
        "git add local.py && git update-index --skip-worktree local.py && git update-index --assume-unchanged local.py",
        "git config core.ignoreStat true && git add local.py",
        "git add --intent-to-add local.py",
        "git add local.py && echo local.py > .gitignore",
        "ln -sf a.py local.py && git add local.py && rm local.py",
        "git add local.py && git commit -qm 1 && echo 2 > local.py && git stash -q && echo 3 > local.py"
        " && git commit -qam 3 && ! git stash pop",
    ],
    ids=["assumed", "skipped", "both", "ignore-stat", "intended", "ignored", "was-a-link", "conflicted"],
)
def test_the_work_tree_is_searched_whatever_the_index_says(repo, setup):
    project = repo(FILES)
    project.write("local.py", "x = 1\n")
    assert project.shell(setup).code == 0
    project.write("local.py", CALLER)
    assert project.migrate(*RENAME).code == 0
    assert project.read("local.py") == CALLER.replace(*RENAME)


def test_a_use_that_only_the_index_still_has_is_none(repo):
    project = repo(FILES)
    project.git("update-index", "--assume-unchanged", "a.py")
    project.write("a.py", "x = 1\n")
    assert project.migrate(*RENAME, "--format", "json").report["changed"] == ["auth.py"]


@pytest.mark.parametrize("target", ["../pipe", "/dev/zero", ".", "package.json"])
def test_only_regular_files_are_read(repo, target):
    project = repo(FILES | {"main.ts": 'import { legacyAuth } from "keys";\n\nlegacyAuth();\n'})
    os.mkfifo(project.root.parent / "pipe")
    for name in ("package.json", "tsconfig.json", "pyproject.toml", "migrate.toml", "keys.ts", "other.py"):
        (project.root / name).symlink_to(target)
    result = project.migrate(*RENAME, "--dry-run", timeout=15)
    assert result.code in (0, 1)
    assert "+print(authorize(1))" in result.stdout


@pytest.mark.parametrize(("mode", "tracked"), [(0o000, False), (0o000, True), (0o100, True), (0o400, True)])
def test_a_folder_that_cannot_be_read_may_hold_a_use(repo, needs, mode, tracked):
    project = repo(FILES | ({"closed/b.py": "x = 1\n"} if tracked else {}))
    project.write("closed/hidden.py", CALLER)
    (project.root / "closed").chmod(mode)
    like_a_user = [needs("setpriv"), "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []

    result = project.run(*like_a_user, "migrate", *RENAME, "--format", "json")
    check = project.run(*like_a_user, "migrate", "check", "--strict", "--ban", "nowhere")

    (project.root / "closed").chmod(0o700)
    assert (result.code, check.code) == (1, 1)
    assert {site["path"].partition("/")[0] for site in result.sites("remaining")} == {"closed"}
    assert "closed/" in check.stdout
    assert project.run("python", "closed/hidden.py", env={"PYTHONPATH": "."}).stdout == "1\n"


@pytest.mark.parametrize(
    "commit",
    [
        "git commit -am x",
        "git add . && git commit -m x",
        "git commit -m x web/page.py",
        "git --git-dir=$(git rev-parse --git-dir) --work-tree=$PWD commit -am x",
    ],
)
@pytest.mark.parametrize("linked", [False, True])
def test_a_hook_that_changes_folder_judges_what_the_commit_holds(repo, linked, commit):
    project = repo(BAN | {"auth.py": AUTH, "web/page.py": "x = 1\n"})
    project.git("worktree", "add", "-q", "../linked")
    project.hook("pre-commit", "cd web && exec migrate check --staged")
    top = "../linked" if linked else "."

    clean = project.shell(f"cd {top} && echo 'y = 2' >> web/page.py && {commit}")
    project.write(f"{top}/web/page.py", CALLER)
    used = project.shell(f"cd {top} && {commit}")

    assert clean.code == 0, clean
    assert "web/page.py:3:7: legacyAuth is banned" in used.output


@pytest.mark.parametrize("commit", ["git commit --allow-empty -am x", "cd ../linked && git commit --allow-empty -m x"])
def test_a_hook_that_goes_to_another_repository_works_on_that_one(repo, commit):
    project, other = repo({"x.py": ""}), repo(FILES)
    project.git("worktree", "add", "-q", "../linked")
    project.hook("pre-commit", f"cd '{other.root}' && exec migrate legacyAuth authorize --commit")
    assert project.shell(commit).code == 0
    assert (other.git("show", "HEAD:a.py"), other.git("status", "--porcelain")) == (CALLER.replace(*RENAME), "")
    assert project.git("ls-files") == "x.py\n"


@pytest.mark.parametrize(("work_tree", "cwd"), [(".", "."), ("..", "web")])
def test_a_work_tree_that_only_the_environment_names(repo, work_tree, cwd):
    project = repo({f"web/{path}": text for path, text in FILES.items()})
    (project.root / ".git").rename(project.root.parent / "dotfiles")
    env = {"GIT_DIR": f"{work_tree}/../dotfiles", "GIT_WORK_TREE": work_tree}
    assert project.migrate(*RENAME, "--commit", cwd=cwd, env=env).code == 0
    assert project.git("--git-dir=../dotfiles", "show", "HEAD:web/a.py") == CALLER.replace(*RENAME)
