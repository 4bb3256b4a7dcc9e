"""A move of a definition, through the commands around a plain run."""

import sys

import pytest

FILES = {
    "app/__init__.py": "",
    "app/auth.py": "import json\n\n\ndef login():\n    return json.dumps(1)\n\n\nLIMIT = 3\n",
    "main.py": "from app.auth import login\n\nprint(login())\n",
}
RULE = ("app.auth:login", "app.core.security:login")


def test_a_plan_makes_the_same_move_and_undo_takes_it_back(repo, tmp_path):
    program, plan = repo(FILES), str(tmp_path / "plan.json")
    before = program.snapshot()

    program.migrate("plan", *RULE, "-o", plan)
    assert program.snapshot() == before
    assert program.migrate("apply", plan).code == 0
    assert set(program.snapshot()) - set(before) == {"app/core/__init__.py", "app/core/security.py"}
    assert program.run(sys.executable, "main.py").stdout == "1\n"

    assert program.migrate("undo").code == 0
    assert program.snapshot() == before


def test_a_later_run_finishes_the_job_and_removes_the_forwarding_import(repo):
    program = repo(FILES)

    assert program.migrate(*RULE, "--path", "app").code == 0
    assert b"import login as login" in program.snapshot()["app/auth.py"]
    assert program.migrate(*RULE, "--remove-old").code == 0
    assert program.snapshot()["app/auth.py"] == b"LIMIT = 3\n"
    assert program.snapshot()["main.py"].startswith(b"from app.core.security import login\n")


def test_a_new_top_level_module_is_named_by_its_path(repo):
    program = repo(FILES)

    assert program.migrate("app.auth:login", "security.py:login").code == 0
    assert program.snapshot()["main.py"].startswith(b"from security import login\n")


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["app.built.security:login"], "git ignores it"),
        (["../security.py:login"], "outside the work tree"),
        (["security.py:login", "--path", "app"], "the module to move it to, security.py, is outside the scope"),
        (["security.py:login", "--exclude", "app/auth.py"], "the definition to move, app/auth.py, is outside"),
    ],
)
def test_a_place_that_cannot_be_written_is_refused(repo, arguments, says):
    program = repo({**FILES, ".gitignore": "built/\n"})
    before = program.snapshot()

    result = program.migrate("app.auth:login", *arguments)

    assert result.code == 2, result
    assert says in " ".join(result.stderr.split())
    assert program.snapshot() == before


def test_a_list_of_exports_is_no_part_of_what_a_definition_needs(repo):
    store = "const seed = new Map();\nconst box = { seed };\nconst open = () => [box];\nexport { box, open };\n"

    result = repo({"store.ts": store}).migrate("store.ts:box", "box.ts:box")

    assert result.code == 2 and result.stderr.endswith("\n  migrate store.ts:seed box.ts:seed\n")
