import pytest

RENAME = ("legacyAuth", "authorize")
DEFINITION = "def legacyAuth():\n    return 1\n"
USER = "from auth import legacyAuth\nassert legacyAuth() == 1\n"
MIGRATED = USER.replace(*RENAME)
COUNT = "echo >> ../runs; "


def users(count):
    return {"auth.py": DEFINITION} | {f"user{number:02}.py": USER for number in range(count)}


def failing_for(*paths):
    return f"{COUNT}if grep -l authorize {' '.join(paths)}; then echo it broke; exit 3; fi"


def verify(project, command, *options):
    return project.migrate(*RENAME, "--verify", command, "--format", "json", *options)


def runs(project):
    return project.read("../runs").count("\n")


def remaining(result):
    return sorted({site["path"] for site in result.sites("remaining")})


def test_a_passing_command_runs_before_and_after(repo):
    project = repo(users(2))
    result = verify(project, f"{COUNT}echo noise")
    assert (result.code, result.report["stop"], result.report["notes"], runs(project)) == (0, "converged", [], 2)
    assert project.read("user01.py") == MIGRATED


def test_a_command_that_already_fails_is_refused(repo):
    project = repo(users(1))
    result = verify(project, "echo was red >&2; exit 4")
    assert result.code == 2
    assert "exited 4 before anything was changed" in result.stderr
    assert "| was red" in result.stderr
    assert project.git("status", "--porcelain") == ""


def test_retry_forgives_one_failure(repo):
    project = repo(users(2))
    result = verify(project, f"{COUNT}test $(wc -l < ../runs) -ne 2")
    assert (result.code, result.report["stop"], runs(project)) == (0, "converged", 3)
    assert "may be flaky" in result.report["notes"][0]
    assert project.read("user01.py") == MIGRATED


@pytest.mark.parametrize("guilty", ["user00.py", "user37.py", "user63.py"])
def test_one_guilty_file_among_64_is_named_in_at_most_12_runs(repo, guilty):
    project = repo(users(64))
    result = verify(project, failing_for(guilty))
    assert (result.code, result.report["stop"], remaining(result)) == (1, "verify-failed", [guilty])
    assert runs(project) <= 12
    assert result.sites("remaining")[0]["advice"].endswith(f"| {guilty}\n     | it broke")
    assert project.read(guilty) == USER
    assert [project.read(path) for path in users(64)].count(MIGRATED) == 63
    assert project.run("python", "-c", f"import user01, {guilty.removesuffix('.py')}").code == 0


def test_several_guilty_files_are_left_out_of_the_tree_the_commit_and_undo(repo):
    project = repo(users(5))
    result = project.migrate(*RENAME, "--verify", failing_for("user01.py", "user03.py"), "--commit")
    assert result.code == 1
    assert "change user03.py by hand. It printed:\n     | user03.py\n     | it broke" in result.stdout
    assert project.git("show", "--name-only", "--format=").split() == ["auth.py", "user00.py", "user02.py", "user04.py"]
    assert "     | it broke" in project.migrate("status").stdout
    project.write("user01.py", "mine\n")
    assert project.migrate("undo").code == 0
    assert {path: project.read(path) for path in users(5)} == users(5) | {"user01.py": "mine\n"}


def test_a_second_run_that_fails_alike_does_not_get_in_the_way_of_undo(repo):
    project = repo(users(2))
    verify(project, failing_for("user01.py"))
    first = project.snapshot()
    assert verify(project, failing_for("user01.py")).report["changed"] == []
    assert project.snapshot() == first
    project.migrate("undo")
    assert project.git("status", "--porcelain") == ""


def test_a_use_that_cannot_be_seen_falls_back_to_a_forwarding_alias(repo):
    project = repo(users(3) | {".gitignore": "plugin.py\n", "plugin.py": USER})
    result = verify(project, "python plugin.py 2>&1 | tail -1 | (! grep ImportError)")
    assert (result.code, result.report["stop"], remaining(result)) == (1, "verify-failed", [])
    assert [project.read(f"user0{number}.py") for number in range(3)] == [MIGRATED] * 3
    assert "the old name still resolves" in result.report["notes"][0]
    assert "cannot import name 'legacyAuth'" in result.report["notes"][0]
    assert project.run("python", "-c", "import plugin, user02").code == 0


def test_when_no_part_passes_the_run_stops_and_everything_is_restored(repo):
    project = repo(users(3))
    result = verify(project, failing_for("auth.py"))
    assert (result.code, result.report["stop"], result.report["changed"]) == (1, "verify-failed", [])
    assert result.sites("migrated") == []
    assert result.report["notes"][0].startswith("auth.py was left out")
    assert "| it broke" in result.stderr
    assert project.git("status", "--porcelain") == ""
    assert project.migrate("status", "--format", "json").report["run"]["state"] == "restored"


def test_a_stub_is_never_renamed_without_its_definition(repo):
    project = repo(users(1) | {"auth.pyi": "def legacyAuth() -> int: ...\n"})
    assert verify(project, failing_for("auth.py")).report["changed"] == []


def test_the_number_of_tries_is_bounded(repo):
    project = repo(users(24))
    result = verify(project, failing_for(*(f"user{number:02}.py" for number in range(2, 24))))
    assert runs(project) == 1 + 40
    assert result.report["changed"] == ["auth.py", "user00.py", "user01.py"]
    assert "used up its 40 tries" in result.sites("remaining")[-1]["reason"]
    assert result.report["notes"][-1].startswith("verification stopped after 40 tries")
    assert project.git("diff", "--name-only").split() == result.report["changed"]


def test_a_file_that_fails_only_until_its_test_is_migrated_too_is_cleared(repo):
    patched = (
        "from unittest import mock\nimport app\n\n"
        "with mock.patch('app.legacyAuth', return_value=2):\n    assert app.login() == 2\n"
    )
    app = "from auth import legacyAuth\n\n\ndef login():\n    return legacyAuth()\n"
    project = repo(users(5) | {"app.py": app, "test_app.py": patched})
    result = verify(project, f"python test_app.py 2> /dev/null || exit 1; {failing_for('user03.py')}")
    assert remaining(result) == ["user03.py"]
    assert project.read("test_app.py") == patched.replace(*RENAME)
