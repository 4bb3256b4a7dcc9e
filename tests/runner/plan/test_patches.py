"""`migrate apply --patch`."""

import json

import pytest

AUTH = "def legacy(user, scope=None):\n    return user\n\n\ndef authorize(user, scope):\n    return user\n"
HARD = "from auth import legacy\n\n\ndef login(user):\n    if not user:\n        return None\n    return legacy(user)\n"
DONE = HARD.replace("legacy(user)", "authorize(user, 'read')").replace("legacy", "authorize")
EASY = "from auth import legacy\n\nprint(legacy('ann', 'read'))\n"
FILES = {"auth.py": AUTH, "app/hard.py": HARD, "easy.py": EASY}


def prepared(repo, edits, *args, files=FILES):
    """The project, its plan, and the edits as git's diff."""
    project = repo(files)
    plan = project.migrate("plan", *(args or ("legacy", "authorize"))).report
    for path, text in edits.items():
        project.write(path, text)
    patch = project.git("diff").encode()
    project.git("checkout", "-q", ".")
    return project, plan, patch


def saved(project, patch):
    file = project.root.parent / "edits.diff"
    file.write_bytes(patch)
    return "--patch", file


def test_the_rules_do_what_a_patch_leaves_however_it_was_saved(repo, apply):
    project, plan, patch = prepared(repo, {"app/hard.py": DONE})
    hunks = patch[patch.index(b"@@") :]
    forms = [
        b"\xef\xbb\xbf" + patch.replace(b"\n", b"\r\n"),
        patch.decode().encode("utf-16"),
        b"--- app/hard.py.orig\t2026-01-01 10:00:00\n+++ app/hard.py\t2026-01-01 10:00:01\n" + hunks.rstrip(),
    ]
    for form in forms:
        assert apply(project, plan, *saved(project, form), "--check").code == 0
    assert apply(project, plan, "--patch", "-", stdin=patch).code == 0
    assert (project.read("app/hard.py"), project.read("easy.py")) == (DONE, EASY.replace("legacy", "authorize"))


def test_a_files_line_ends_and_byte_order_mark_stay(repo, apply):
    def stored(text):
        return b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()

    project, plan, patch = prepared(repo, {"a.py": stored(DONE)}, files={"auth.py": AUTH, "a.py": stored(HARD)})
    assert apply(project, plan, *saved(project, patch)).code == 0
    assert project.snapshot()["a.py"] == stored(DONE)


def test_edits_that_are_still_in_the_files_get_a_hint(repo, apply):
    project, plan, patch = prepared(repo, {"app/hard.py": DONE})
    project.write("app/hard.py", DONE)
    result = apply(project, plan, *saved(project, patch), "--check")
    assert (result.code, "take them out with `git apply -R`" in result.stdout) == (2, True)


def test_each_way_to_run_says_the_same_of_a_rejected_patch(repo, apply):
    project, plan, patch = prepared(repo, {"app/hard.py": DONE.replace("not user", "user")})
    for flags in (["--check"], ["--dry-run"], []):
        result = apply(project, plan, *saved(project, patch), "--format", "json", *flags)
        reason = {"check": "guards", "path": "app/hard.py", "line": 5}
        assert (result.code, result.report["rejections"][0]) == (
            1,
            reason | {"message": "the test `not user` has another sense now"},
        )
        assert "nothing passed the gate: the patch was rejected as a whole" in result.report["notes"]
    assert (result.report["changed"], project.read("app/hard.py")) == (["easy.py"], HARD)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda patch: b"", "malformed"),
        (lambda patch: patch[:-40], "malformed"),
        (lambda patch: patch.replace(b" def login", b" def logon"), "stale"),
        (lambda patch: patch.replace(b"\nindex", b"\nold mode 100644\nnew mode 100755\nindex"), "set a mode"),
        (lambda patch: b"--- /dev/null\n+++ b/new.py\n@@ -0,0 +1 @@\n+x = 1\n", "not add, delete or move"),
        (lambda patch: patch.replace(b"app/hard.py", b"../hard.py"), "outside the repository"),
        (lambda patch: patch.replace(b"app/hard.py", b".git/config"), ".git"),
        (lambda patch: patch.replace(b"app/hard.py", b"easy.py"), "outside the scope"),
    ],
    ids=["empty", "cut off", "stale", "mode", "new file", "above", "in .git", "out of scope"],
)
def test_a_bad_patch_is_blocked(repo, apply, spoil, reason):
    project, plan, patch = prepared(repo, {"app/hard.py": DONE}, "legacy", "authorize", "--path", "app")
    result = apply(project, plan, *saved(project, spoil(patch)), "--format", "json")
    assert (result.code, result.report["verdict"], project.git("status", "--porcelain")) == (2, "BLOCK", "")
    assert reason in result.report["reasons"][0]


def test_a_mock_follows_its_call_and_never_goes_ahead(repo, apply):
    test = "from unittest import mock\n\nfrom app import hard\n\nwith mock.patch('app.hard.legacy', return_value=7):\n"
    test += "    print(hard.login('ann'))\n"
    files = FILES | {"check.py": test, "app/__init__.py": ""}
    project, plan, patch = prepared(repo, {"app/hard.py": DONE}, files=files)
    assert apply(project, plan, "--dry-run", "--format", "json").report["changed"] == ["easy.py"]
    failing = apply(project, plan, *saved(project, patch), "--verify", "grep -q legacy app/hard.py", "--format", "json")
    assert (failing.code, failing.report["changed"]) == (1, ["easy.py"])
    project.git("checkout", "-q", ".")
    assert apply(project, plan, *saved(project, patch)).code == 0
    assert project.run("python", "check.py").stdout == "7\n"


def test_a_patch_may_call_what_the_rules_have_yet_to_rename(repo, apply):
    clock = "def wait(time):\n    return time\n\n\ndef total():\n    return wait(2 * 3)\n"
    edited = clock.replace("wait(2 * 3)", "pause(2 * 3 * 1000)")
    project, plan, patch = prepared(repo, {"a.py": edited}, "wait", "pause", "--refactor-all", files={"a.py": clock})
    result = apply(project, plan, *saved(project, patch))
    assert (result.code, project.read("a.py")) == (0, edited.replace("wait", "pause")), result


def test_python_that_is_newer_than_the_interpreter_is_parsed_too(repo, apply):
    newer = "\n\ntype Name = str\n"
    files = {"auth.py": AUTH, "a.py": HARD + newer}
    project, plan, patch = prepared(repo, {"a.py": DONE + newer}, files=files)
    assert apply(project, plan, *saved(project, patch), "--check").code == 0
    broken = patch.replace(b"(user, 'read')", b"(scope='read', user)")
    assert "would no longer parse" in apply(project, plan, *saved(project, broken), "--check").stdout


def test_a_unit_carries_its_context_and_a_caller_gets_a_step(repo):
    caller = "def page():\n    return login('ann').name"
    files = FILES | {"web.py": f"from app.hard import login\n\n\n{caller}\n"}
    project = repo(files | {"pyproject.toml": '[project]\nrequires-python = ">=3.9"\n'})
    steps = {step["path"]: step for step in json.loads(project.migrate("plan", "legacy", "authorize").stdout)["plan"]}
    context = steps["app/hard.py"]["units"][0]["context"]
    assert context["related"] == [{"path": "web.py", "line": 4, "text": caller, "why": "it reads the result"}]
    assert (context["language"], context["newNames"]) == ("Python >=3.9", ["authorize"])
    assert context["apis"][0]["newDefinitions"] == ["def authorize(user, scope):"]
    assert steps["web.py"]["action"] == "refactor"
