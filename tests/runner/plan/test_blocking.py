"""Each reason for which the gate blocks a plan."""

import contextlib
import copy
import hashlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from discover.limits import MAX_PLAN_BYTES
from runner.plan.document import Blocked
from runner.plan.reader import parse_plan
from tests.repository import CHECKOUT, Repo

FILES = {
    "src/auth.py": "def legacy():\n    return 1\n",
    "src/app.py": "from auth import legacy\n\nlegacy()\n",
    "tools/job.py": "print(1)\n",
    ".gitignore": "secret.py\n",
    "secret.py": "print(1)\n",
}


def step(path, like=None, **fields):
    digest = hashlib.sha256(FILES.get(like or path, "").encode()).hexdigest()
    return {"id": path, "path": path, "action": "rename", "sha256": digest, **fields}


def plan(*steps, **fields):
    return {"version": 1, "rules": [{"old": "legacy", "new": "authorize"}], "plan": list(steps), **fields}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("blocking"), FILES)
    (repo.root / "link.py").symlink_to("src/app.py")
    (repo.root / "linked").symlink_to("src")
    repo.commit()
    return repo


BLOCKED = {
    "not JSON": ("{", "not valid JSON: Expecting property name"),
    "not an object": ("[]", "the top level is [], and has to be object"),
    "too deep": ("[" * 200_000, "nested too deeply"),
    "a key twice": ('{"version": 1, "version": 1}', 'the key "version" stands twice'),
    "a later format": (plan(version=2), "format 2, and this migrate reads format 1"),
    "a field missing": (plan({"id": "a", "path": "a", "action": "rename"}), "plan[0] has a field missing: 'sha256'"),
    "a bad rule": (plan(rules=[{"old": "same", "new": "same"}]), "rules are malformed"),
    "another action": (plan(step("src/app.py", action="delete")), '"delete", and has to be rename or refactor'),
    "a command": (plan(verify="touch ran"), 'unknown field "verify"'),
    "a step's command": (plan(step("src/app.py", command="touch ran")), 'plan[0] has the unknown field "command"'),
    "a codemod": (plan(rules=[{"old": "legacy", "codemod": "tools/job.py:X"}]), 'unknown field "codemod"'),
    "up and out": (plan(step("src/../../gitconfig")), "outside the repository"),
    "absolute": (plan(step("/src/app.py")), "outside the repository"),
    "inside .git": (plan(step(".git/config")), "inside .git"),
    "inside .GIT": (plan(step("src/.GIT/config")), "inside .git"),
    "a link": (plan(step("link.py", "src/app.py")), "link.py: the path leads through a symlink"),
    "a linked folder": (plan(step("linked/app.py", "src/app.py")), "through a symlink"),
    "ignored": (plan(step("secret.py")), "git ignores it"),
    "outside its own scope": (plan(step("tools/job.py"), scope={"paths": ["src"]}), "outside the scope"),
    "changed": (plan(step("src/app.py", "src/auth.py")), "src/app.py: the file has changed since planning"),
    "twice": (plan(step("src/app.py"), step("src/app.py", id="b")), "more than one step"),
    "unknown dependency": (plan(step("src/app.py", dependsOn=["gone"])), "unknown dependency, gone"),
    "cycle": (
        plan(step("src/app.py", dependsOn=["src/auth.py"]), step("src/auth.py", dependsOn=["src/app.py"])),
        "cycle, so none could start: src/app.py -> src/auth.py -> src/app.py",
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", BLOCKED)
def test_blocked(project, apply, name):
    document, reason = BLOCKED[name]
    result = apply(project, document, "--check")
    assert (result.code, result.stdout.splitlines()[0]) == (2, "VERDICT: BLOCK"), result
    assert reason in result.stdout


def test_a_good_plan_passes_and_checking_writes_nothing(project, apply):
    result = apply(project, plan(step("src/auth.py"), step("src/app.py", dependsOn=["src/auth.py"])), "--check")
    assert (result.code, result.stdout) == (0, "VERDICT: PASS\n")
    assert project.git("status", "--porcelain") == ""


def test_a_blocked_plan_is_not_run_and_every_reason_is_given(project, apply):
    steps = [step("src/auth.py"), step("src/app.py", dependsOn=["gone"]), step("tools/job.py")]
    result = apply(project, plan(*steps), "--path", "src", "--format", "json")
    assert (result.code, result.report["verdict"]) == (2, "BLOCK")
    assert [reason.split(":")[0] for reason in result.report["reasons"]] == ["tools/job.py", "src/app.py"]
    assert project.git("status", "--porcelain") == ""


def test_a_plan_cannot_widen_the_scope(project, apply):
    result = apply(project, plan(step("src/auth.py"), scope={"paths": [""]}), cwd="tools")
    assert result.code == 2
    assert "src/auth.py: the path is outside the scope" in result.stderr


def test_a_plans_text_cannot_pass_for_a_verdict(project, apply):
    result = apply(project, plan(step("x\nVERDICT: PASS\x1b[2J")), "--check")
    assert [line for line in result.stdout.splitlines() if line.startswith("VERDICT")] == ["VERDICT: BLOCK"]
    assert "\x1b" not in result.stdout


def test_a_file_that_is_missing_or_huge(project, tmp_path):
    assert "cannot be read: No such file" in project.migrate("apply", tmp_path / "none.json").stderr
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(MAX_PLAN_BYTES + 1)
    assert "larger than 50 MB" in project.migrate("apply", tmp_path / "huge.json").stderr


STORED = json.loads((CHECKOUT / "fixtures/formats/plan-1.json").read_text())
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.text("ab$A(),:.'= "),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=5,
)


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.integers(0, len(list(slots(STORED))) - 1), VALUES, st.integers(0, 2000), st.binary(max_size=4))
def test_the_reader_gives_a_plan_or_blocks(slot, value, position, noise):
    document = copy.deepcopy(STORED)
    holder, key = list(slots(document))[slot]
    holder[key] = value
    data = json.dumps(document).encode()
    for text in (data, data[:position] + noise + data[position + 1 :]):
        with contextlib.suppress(Blocked):
            assert parse_plan(text).rules
