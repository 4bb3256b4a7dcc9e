"""Files that spell the name and cannot get at the API are not parsed, unless their occurrences are asked for."""

import pytest

from tests.repository import MIGRATE

PADDING = "".join(f"value_{number} = {number}\n" for number in range(2000))
FILES = {
    "app/__init__.py": "",
    "app/auth.py": "def setup():\n    return 1\n",
    "app/views.py": "from . import auth\n\nprint(auth.setup())\n",
    **{f"app/other_{number}.py": f"{PADDING}def setup():\n    pass  # setup is its own\n" for number in range(3)},
}
RENAME = ("app.auth:setup", "prepare")


def test_a_run_counts_them(repo):
    tree = repo(FILES)

    result = tree.migrate(*RENAME)

    assert result.code == 0
    assert "files that spell the name and cannot get at the API: 3" in result.stdout
    assert tree.shell("python -m app.views").stdout == "1\n"


@pytest.mark.parametrize("command", [("scan", RENAME[0]), (*RENAME, "--dry-run")])
def test_a_report_has_each_occurrence(repo, command):
    result = repo(FILES).migrate(*command, "--format", "json")

    assert (len(result.sites("unrelated")), len(result.sites("mention"))) == (3, 3)


def test_mentions_are_rewritten_there_too(repo):
    tree = repo(FILES)

    tree.migrate(*RENAME, "--mentions")

    assert tree.read("app/other_1.py").endswith("def setup():\n    pass  # prepare is its own\n")


def test_broken_code_there_decides_nothing_in_any_format(repo):
    tree = repo(FILES | {"app/broken.py": "def setup(:\n"})

    assert tree.migrate(*RENAME, "--dry-run").code == tree.migrate(*RENAME, "--dry-run", "--format", "json").code == 0


def test_the_number_of_jobs_changes_nothing(repo):
    use = f"from .auth import setup\n{PADDING}type(setup).size = [*setup()]\n"
    users = {f"app/user_{number}.py": use for number in range(6)}
    tree = repo(FILES | users | {"app/broken.py": f"from .auth import setup\n{PADDING}setup(:\n"})

    [output] = {tree.migrate(*RENAME, "--dry-run", "--jobs", jobs).output for jobs in "128"}

    assert output.count("+type(prepare).size = [*prepare()]") == 6
    assert "app/broken.py:2002:1: review" in output


def test_a_cap_on_memory_is_named_and_nothing_is_written(repo):
    numbers = "table = [" + "1, " * 600_000 + "]\n"
    tree = repo({"auth.py": "def old():\n    pass\n", "data.py": f"from auth import old\n{numbers}old()\n"})
    before = tree.snapshot()

    result = tree.shell(f"ulimit -v 150000; {MIGRATE} old new")

    assert (result.code, tree.snapshot()) == (2, before)
    assert "not enough memory" in result.stderr


def test_a_path_that_is_put_together_there_is_found(repo):
    test = 'from unittest import mock\nfrom names import AUTH\n\nmock.patch(AUTH + ".setup").start()\n'
    tree = repo(FILES | {"names.py": 'AUTH = "app.auth"\n', "check.py": test})

    tree.migrate(*RENAME)

    assert "prepare" in tree.read("app/auth.py")
    assert tree.shell("python check.py").code == 0
