"""`--formatter`, with the real ruff, and a stand-in for the programs that are not installed."""

import pytest

LONG = "authorize_the_user_with_a_password"
AUTH = "def legacy(user, password):\n    return user\n"
TIDY = 'from auth import legacy\n\nprint(legacy("ada", "secret"))\nprint(getattr(__import__(input()), "legacy"))\n'
UNTIDY = "from auth import legacy\nprint( legacy('ada', 'secret') )\n"


@pytest.fixture
def program(repo):
    return repo({"ruff.toml": "line-length = 50\n", "auth.py": AUTH, "tidy.py": TIDY, "untidy.py": UNTIDY})


def test_only_a_file_that_was_formatted_is_formatted(program):
    program.migrate("legacy", LONG, "--formatter", "ruff")

    assert program.run("ruff", "format", "--no-cache", "--check", "auth.py", "tidy.py").code == 0
    assert program.read("untidy.py") == UNTIDY.replace("legacy", LONG)


def test_the_dry_run_shows_the_same_and_undo_takes_it_back(program):
    before, patched = program.snapshot(), program.copy("patched")
    patched.git("apply", stdin=program.migrate("legacy", LONG, "--formatter", "ruff", "--dry-run").stdout_bytes)

    program.migrate("legacy", LONG, "--formatter", "ruff")
    assert program.snapshot() == patched.snapshot()

    program.migrate("undo")
    assert program.snapshot() == before


def test_a_use_that_remains_is_listed_where_it_is_afterwards(program):
    (site,) = program.migrate("legacy", LONG, "--formatter", "ruff", "--format", "json").sites("remaining")

    assert program.read("tidy.py").splitlines()[site["line"] - 1][site["column"] - 1 :].startswith("legacy")


@pytest.mark.parametrize(("select", "names"), [('["I"]', "check, zone"), ('["F"]', "zone, check")])
def test_ruff_sorts_imports_for_a_project_that_selects_that(repo, select, names):
    program = repo(
        {
            "ruff.toml": f"lint.select = {select}\n",
            "auth.py": "check = 1\nbadge = 2\n",
            "tidy.py": "from auth import badge, check\n\nprint(badge, check)\n",
            "untidy.py": "import sys\nimport os\nfrom auth import badge, check\n\nprint(os, sys, badge, check)\n",
        }
    )

    program.migrate("badge", "zone", "--formatter", "ruff")

    assert program.read("tidy.py").startswith(f"from auth import {names}\n")
    assert program.read("untidy.py").startswith("import sys\nimport os\nfrom auth import zone, check\n")


def test_ruff_takes_a_module_that_the_run_makes_for_the_projects_own(repo):
    program = repo(
        {
            "ruff.toml": 'lint.select = ["I"]\n',
            "app/__init__.py": "",
            "app/auth.py": "check = 1\nbadge = 2\n",
            "main.py": "from app.auth import badge, check\n\nprint(badge, check)\n",
        }
    )

    program.migrate("app.auth:badge", "app.zones:badge", "--formatter", "ruff")

    assert program.read("main.py").startswith("from app.auth import check\nfrom app.zones import badge\n\n")


def install(program, name, script):
    program.write(f"node_modules/.bin/{name}", f"#!/bin/sh\n{script}\n")
    (program.root / "node_modules/.bin" / name).chmod(0o755)


@pytest.fixture
def script(repo):
    return repo(
        {".gitignore": "node_modules/\n", "-a b.js": "function legacy() {}\r\nlegacy();\r\n", "c.py": "legacy\n"}
    )


@pytest.mark.parametrize(("name", "option"), [("prettier", "--stdin-filepath"), ("biome", "format --stdin-file-path")])
def test_the_projects_own_program_gets_its_own_language(script, name, option):
    install(script, name, f'test "$*" = "{option}=$PWD/-a b.js" && sed "s/^fresh()/fresh ()/"')

    result = script.migrate("legacy", "fresh", "--formatter", name)

    assert script.read("-a b.js") == "function fresh() {}\r\nfresh ();\r\n"
    assert "not formatted" not in result.output


def test_a_formatter_that_fails_is_named_and_the_run_goes_on(script):
    install(script, "prettier", "echo 'no parser' >&2; exit 2")

    result = script.migrate("legacy", "fresh", "--formatter", "prettier")

    assert (result.code, script.read("-a b.js")) == (0, "function fresh() {}\r\nfresh();\r\n")
    assert "-a b.js was not formatted, because prettier failed: no parser" in result.output


def test_a_formatter_that_is_not_there_is_refused(script):
    before = script.snapshot()

    result = script.migrate("legacy", "fresh", "--formatter", "biome")

    assert (result.code, script.snapshot()) == (2, before)
    assert "Install it first" in result.stderr
