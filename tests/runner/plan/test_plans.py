"""Making a plan, editing it and running it."""

import hashlib
import json
import textwrap

import jsonschema
import pytest

from tests.repository import CHECKOUT

AUTH = "def legacy(user, scope=None):\n    return user\n\n\ndef authorize(user, scope):\n    return user\n"
LOGIN = "def login(user):\n    return legacy(user)"
FILES = {
    "auth.py": AUTH,
    "api.py": "from auth import legacy\n\n__all__ = ['legacy']\n",
    "easy.py": "from api import legacy\n\nprint(legacy('ann', 'read'))\n",
    "hard.py": f"from auth import legacy\n\n\n{LOGIN}\n",
}
RENAME = {
    "auth.py": "def legacy():\n    return 'ok'\n",
    "a.py": "from auth import legacy\n\nprint(legacy())\n",
    "b.py": "from auth import legacy\n\nprint(legacy())\n",
}


def planned(repo, *args):
    return repo.migrate("plan", *(args or ("legacy", "authorize"))).report


def fill(plan, old="legacy(user)", new="authorize(user, 'read')", shape=str):
    for unit in (unit for step in plan["plan"] for unit in step["units"]):
        unit["after"] = shape(unit["before"].replace(old, new))
    return plan


def test_a_plan_has_a_step_for_each_file_in_the_order_of_readiness(repo):
    project = repo(FILES)
    result = project.migrate("plan", "legacy", "authorize", "-o", "plan.json")
    plan = json.loads(project.read("plan.json"))
    assert (result.code, result.stdout) == (1, "")
    assert "3 steps, with 1 unit to fill in" in result.stderr
    assert project.git("status", "--porcelain") == "?? plan.json\n"
    jsonschema.validate(plan, json.loads((CHECKOUT / "runner/plan/plan.schema.json").read_text()))
    assert [(step["id"], step["action"], step["owner"], step["dependsOn"]) for step in plan["plan"]] == [
        ("api.py", "rename", "rename", []),
        ("hard.py", "refactor", "person", []),
        ("easy.py", "rename", "rename", ["api.py"]),
    ]
    hard = plan["plan"][1]
    assert hard["sha256"] == hashlib.sha256(FILES["hard.py"].encode()).hexdigest()
    assert [(unit["line"], unit["before"], unit["after"], unit["imports"]) for unit in hard["units"]] == [
        (4, LOGIN, None, [])
    ]


def test_a_stored_plan_of_format_1_still_runs(repo):
    project = repo(FILES)
    result = project.migrate("apply", CHECKOUT / "fixtures/formats/plan-1.json", "--format", "json")
    assert result.code == 0, result
    assert (
        project.read("hard.py")
        == "from auth import authorize\n\n\ndef login(user):\n    return authorize(user, 'read')\n"
    )
    assert [site["owner"] for site in result.sites("migrated") if site["action"] == "refactor"] == ["person"]
    assert project.migrate("undo").code == 0
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("flags", [(), ("--mentions", "--exclude", "b.py")])
def test_applying_a_plan_does_what_the_run_does(repo, flags):
    project = repo(RENAME | {"README.md": "Call legacy.\n"})
    direct = project.migrate("legacy", "authorize", "--dry-run", *flags)
    project.migrate("plan", "legacy", "authorize", "-o", "plan.json", *flags)
    saved = project.read("plan.json")
    assert project.migrate("apply", "plan.json", "--dry-run").stdout == direct.stdout != ""
    assert project.migrate("apply", "plan.json").code == 0
    assert project.read("plan.json") == saved
    assert project.migrate("apply", "plan.json").code == 2


def test_an_empty_unit_stays_and_the_rest_is_done(repo, apply):
    project = repo(FILES)
    plan = planned(project)
    assert apply(project, plan, "--check").code == 1
    result = apply(project, plan, "--format", "json")
    assert (result.code, result.report["changed"]) == (1, ["api.py", "easy.py"])
    assert [(site["path"], site["line"]) for site in result.sites("remaining")] == [("hard.py", 5)]


def test_a_deleted_step_is_a_use_that_stays_and_still_works(repo, apply):
    project = repo(RENAME)
    plan = planned(project)
    plan["plan"] = [step for step in plan["plan"] if step["path"] != "b.py"]
    result = apply(project, plan, "--format", "json")
    assert result.report["changed"] == ["a.py", "auth.py"]
    assert {site["reason"] for site in result.sites("kept") if site["path"] == "b.py"} == {
        "the plan has no step for its file"
    }
    assert project.shell("python a.py && python b.py").stdout == "ok\nok\n"


def test_an_unsure_use_has_no_step_and_still_remains(repo, apply):
    project = repo(RENAME | {"c.py": "import auth\n\ngetattr(auth, input())\n"})
    result = apply(project, planned(project), "--format", "json")
    assert (result.code, [site["path"] for site in result.sites("remaining")]) == (1, ["c.py"])


def test_what_waited_for_a_unit_goes_with_it(repo, apply):
    project = repo({"auth.py": AUTH, "api.py": FILES["api.py"], "hard.py": FILES["hard.py"].replace("auth", "api")})
    assert apply(project, fill(planned(project, "legacy", "authorize", "--remove-old"))).code == 0
    assert [path for path, text in project.snapshot().items() if b"legacy" in text] == []
    assert project.run("python", "-c", "import hard; print(hard.login('ann'))").stdout == "ann\n"


def test_check_lists_a_rejected_unit(repo, apply):
    project = repo(FILES)
    result = apply(project, fill(planned(project), new="authorize(user, scope)"), "--check")
    assert result.code == 1
    assert result.stdout.splitlines() == [
        "VERDICT: PASS",
        "  the plan is valid, but these edits in it are REJECTED, so the exit code is 1:",
        "  hard.py:5: `scope` is not defined",
        "  nothing passed the gate: each unit that is filled in was rejected",
        "  1 use would remain",
    ]


def test_a_unit_cannot_bring_its_own_before(repo, apply):
    project = repo(FILES)
    plan = planned(project)
    plan["plan"][1]["units"] = [{"line": 1, "before": "from auth import legacy", "after": "import os"}]
    result = apply(project, plan)
    assert (result.code, project.read("hard.py")) == (1, FILES["hard.py"])
    assert "hard.py:1: the plan's `after` was not used" in result.stdout


METHOD = '''\
from auth import legacy


class Door:
    def open(self, user):
        text = """one
two"""
        if user:
            return legacy(user), text

    def shut(self, user):
        if user:
            return legacy(user)

    def stay(self):
        pass
'''


@pytest.mark.parametrize("shape", [str, textwrap.dedent, str.strip])
def test_a_method_may_come_back_at_any_depth_and_the_files_bytes_stay(repo, apply, shape):
    def stored(text):
        return b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()

    project = repo({"auth.py": AUTH, "door.py": stored(METHOD)})
    result = apply(project, fill(planned(project), shape=shape))
    assert result.code == 0, result
    wanted = METHOD.replace("legacy(user)", "authorize(user, 'read')").replace("legacy", "authorize")
    assert project.snapshot()["door.py"] == stored(wanted)


def test_equal_units_are_told_apart_by_their_lines(repo, apply):
    project = repo({"auth.py": AUTH, "a.py": "from auth import legacy\n\nuser = 1\nlegacy(user)\nlegacy(user)\n"})
    plan = fill(planned(project))
    del plan["plan"][0]["units"][0]
    assert apply(project, plan).code == 1
    assert project.read("a.py").endswith("\nlegacy(user)\nauthorize(user, 'read')\n")


def test_a_unit_keeps_what_the_rules_did_and_what_is_ignored(repo, apply):
    body = "def f(user):\n    legacy(user, 1)\n    legacy(2)  # migrate: ignore\n    return legacy(user)\n"
    project = repo({"auth.py": AUTH, "a.py": f"from auth import legacy\n\n\n{body}"})
    plan = planned(project)
    assert "authorize(user, 1)" in plan["plan"][0]["units"][0]["before"]
    meddling = apply(project, fill(plan, shape=lambda text: text.replace("legacy(2)", "legacy(3)")), "--check")
    assert "a.py:6: it edits a line that has to stay" in meddling.stdout
    assert apply(project, fill(plan)).code == 0


def test_a_late_import_stays_late_and_a_lookup_by_name_can_be_rewritten(repo, apply):
    late = "def f(user):\n    from auth import legacy\n    return legacy(user)\n"
    lookup = "import auth\n\n\ndef f(user):\n    return getattr(auth, 'legacy')(user)\n"
    project = repo({"auth.py": AUTH, "late.py": late, "lookup.py": lookup})
    plan = fill(planned(project), shape=lambda text: text.replace("'legacy')(user", "'authorize')(user, 1"))
    assert apply(project, plan).code == 0
    assert (
        project.read("late.py") == "def f(user):\n    from auth import authorize\n    return authorize(user, 'read')\n"
    )
    assert project.read("lookup.py") == lookup.replace("'legacy')(user", "'authorize')(user, 1")


def test_a_plan_by_hand_needs_only_the_basic_fields(repo, apply):
    text = "import { legacy } from './auth.js'\n\nexport function login(user) {\n  return legacy(user)\n}\n"
    project = repo({"auth.js": "export function legacy(a) {}\nexport function authorize(a, b) {}\n", "a.js": text})
    before = "function login(user) {\n  return legacy(user)\n}"
    unit = {"line": 3, "before": before, "after": before.replace("legacy(user)", "authorize(user, 1)"), "imports": []}
    step = {"id": "1", "path": "a.js", "action": "refactor", "note": "", "dependsOn": [], "units": [unit]}
    step["sha256"] = hashlib.sha256(text.encode()).hexdigest()
    result = apply(
        project, {"version": 1, "rules": [{"old": "legacy", "new": "authorize"}], "plan": [step]}, "--commit"
    )
    assert result.code == 0, result
    assert project.git("show", "HEAD:a.js") == text.replace("legacy(user)", "legacy(user, 1)").replace(
        "legacy", "authorize"
    )


def test_a_function_cannot_become_async_without_its_callers(repo, apply):
    caller = "async def page():\n    return login(1)"
    library = AUTH.replace("def authorize(user, scope)", "async def authorize(user)")
    project = repo({"auth.py": library, "a.py": f"from auth import legacy\n\n\n{LOGIN}\n\n\n{caller}\n"})
    plan = fill(planned(project), new="await authorize(user)", shape=lambda text: f"async {text}")
    alone = apply(project, plan)
    assert (alone.code, project.git("status", "--porcelain")) == (1, "")
    assert "makes login async, but its call at a.py:9 does not await it" in alone.stdout
    plan["plan"][0]["units"].append({"line": 8, "before": caller, "after": caller.replace("login", "await login")})
    assert apply(project, plan).code == 0
    assert project.run("python", "-c", "import a, asyncio; print(asyncio.run(a.page()))").stdout == "1\n"


def test_apply_verifies(repo, apply):
    project = repo(FILES)
    result = apply(project, fill(planned(project)), "--verify", "grep -q legacy hard.py", "--format", "json")
    assert (result.code, result.report["stop"], result.report["changed"]) == (1, "verify-failed", ["api.py", "easy.py"])


def test_a_rule_with_a_codemod_cannot_be_planned(repo):
    result = repo(FILES | {"migrate.toml": '[[rules]]\nold = "legacy"\ncodemod = "fix.py:Fix"\n'}).migrate("plan")
    assert (result.code, result.stdout) == (2, "")
    assert "a plan never runs code" in result.stderr


def test_the_hash_seed_changes_neither_the_plan_nor_the_diff(repo, apply):
    script = "import { legacy } from './auth.js';\nconst user = 1;\nlegacy(user);\nlegacy(user, 2);\n"
    copies = {f"{name}{number}.py": FILES[f"{name}.py"] for name in ("easy", "hard") for number in range(6)}
    library = "export function legacy(a, b) {}\nexport function authorize(a, b) {}\n"
    project = repo(FILES | copies | {"auth.js": library, "a.js": script, "b.js": script})
    seen = set()
    for seed in ("0", "1", "4242"):
        made = project.migrate("plan", "legacy", "authorize", env={"PYTHONHASHSEED": seed})
        diff = apply(project, fill(made.report), "--dry-run", env={"PYTHONHASHSEED": seed})
        assert diff.code == 0, diff
        seen.add((made.stdout_bytes, diff.stdout_bytes))
    assert len(seen) == 1


def test_a_plan_keeps_a_rules_conditions_and_its_leave_to_reorder(repo):
    library = "def old(a, b): ...\ndef new(b, a): ...\n"
    project = repo({"lib.py": library, "a.py": "import lib\n\nlib.old(str(1), len([]))\nlib.old(1, 2)\n"})
    project.migrate("plan", "old($A, $B)", "new($B, $A)", "--where", "A=string", "--allow-reorder", "-o", "plan.json")
    plan = json.loads(project.read("plan.json"))
    assert (plan["rules"][0]["where"], plan["rules"][0]["allow_reorder"]) == ({"A": "string"}, True)
    assert project.migrate("apply", "plan.json").code == 1
    assert project.read("a.py") == "import lib\n\nlib.new(len([]), str(1))\nlib.old(1, 2)\n"
