"""`--deprecated` with scan, check and plan. What a run migrates is in fixtures/cases/deprecated."""

import json

import pytest

SITE = ".venv/lib/python3.11/site-packages"
LIBRARY = """\
import warnings


def total(items):
    return sum(items)


def add_up(items):
    warnings.warn("add_up is now <b>total</b>", DeprecationWarning, stacklevel=2)
    return total(items)


def mean(items):
    warnings.warn("mean is going away; divide total by the length", DeprecationWarning, stacklevel=2)
    return total(items) / len(items)


class Query:
    def get(self, key):
        warnings.warn("use Session.get", DeprecationWarning, stacklevel=2)
"""
REPORT = "from sumkit import mean\n\n\ndef average(items):\n    return mean(items)\n"
FILES = {
    ".gitignore": ".venv/\nnode_modules/\n",
    ".venv/pyvenv.cfg": "home = /usr/bin\nversion = 3.11.0\n",
    f"{SITE}/sumkit.py": LIBRARY,
    "cart.py": "import sumkit\n\nprint(sumkit.add_up([1]), sumkit.add_up([2]))\n",
    "report.py": REPORT,
}
CLOCK = {"clock.py": "from datetime import datetime\n\nprint(datetime.utcnow())\n"}


def test_scan_shows_each_api_with_its_message_and_what_would_migrate_it(repo):
    project = repo(FILES | CLOCK)
    before = project.snapshot()
    result = project.migrate("scan", "--deprecated")
    assert result.code == 1
    assert result.stdout.startswith(
        "sumkit (Python)\n"
        "  sumkit:add_up  2 uses in 1 file\n"
        "    add_up is now <b>total</b>\n"
        "    cart.py:3:14, cart.py:3:34\n"
        "    -> `run --deprecated` migrates 2 to sumkit:total\n"
        "  sumkit:mean  2 uses in 1 file\n"
        "    mean is going away; divide total by the length\n"
    )
    assert "the standard library (Python)\n  datetime:datetime.utcnow  1 use in 1 file\n" in result.stdout
    assert "5 uses of 3 deprecated APIs. `migrate run --deprecated` would migrate 2" in result.stderr
    assert "-> `run --pack python-stdlib` migrates 1" in result.stdout
    assert project.snapshot() == before


def test_scan_as_json_and_as_a_page(repo):
    project = repo(FILES)
    result = project.migrate("scan", "--deprecated", "--format", "json")
    assert result.report["deprecated"][0] == {
        "language": "python",
        "package": "sumkit",
        "api": "sumkit:add_up",
        "message": "add_up is now <b>total</b>",
        "new": "sumkit:total",
        "uses": 2,
        "unsure": 0,
        "migratable": 2,
        "packs": {},
    }
    stuck = [site for site in result.sites("remaining") if site["path"] == "report.py"]
    assert {(site["action"], site["message"][:18]) for site in stuck} == {("refactor", "mean is going away")}
    page = project.migrate("scan", "--deprecated", "--format", "html").stdout
    assert "<code>sumkit:add_up</code><p>add_up is now &lt;b&gt;total&lt;/b&gt;</p>" in page


@pytest.mark.parametrize("command", ["scan", "run", "check", "plan"])
def test_a_repository_with_nothing_deprecated_is_clean(repo, command):
    result = repo({"a.py": "print(1)\n", "b.js": "console.log(1);\n"}).migrate(command, "--deprecated")
    assert (result.code, command == "check" or "No use of a deprecated API was found" in result.output) == (0, True)


def test_it_takes_the_place_of_old_and_new(repo):
    result = repo(FILES).migrate("run", "mean", "average", "--deprecated")
    assert (result.code, "takes the place of OLD and NEW" in result.stderr) == (2, True)


def test_what_is_not_installed_is_named(repo):
    project = repo({"a.py": "import yamlkit\n", "b.js": 'import "left-kit";\n'})
    result = project.migrate("scan", "--deprecated")
    assert result.code == 0
    assert "no Python environment was found" in result.stderr
    assert "yamlkit" in result.stderr and "left-kit" in result.stderr


def test_scope_and_language_narrow_it(repo):
    project = repo(FILES)
    narrowed = project.migrate("scan", "--deprecated", "--path", "cart.py", "--format", "json")
    assert [entry["api"] for entry in narrowed.report["deprecated"]] == ["sumkit:add_up"]
    assert project.migrate("scan", "--deprecated", "--language", "javascript").code == 0


def test_a_common_name_on_an_unknown_receiver_counts_only_if_something_points_to_the_class(repo):
    code = "import sumkit\n\n\ndef find(query, options):\n    return query.get(1), options.get(2)\n"
    project = repo(FILES | {"find.py": code})
    result = project.migrate("scan", "--deprecated", "--path", "find.py", "--format", "json")
    judged = {site["receiver"]: (site["status"], site["action"]) for site in result.report["sites"]}
    assert judged == {"query": ("remaining", "review"), "options": ("kept", None)}
    assert "1 site not counted" in result.stderr


def test_check_keeps_new_uses_out_with_a_baseline(repo):
    project = repo(FILES)
    check = ("check", "--deprecated", "--baseline", "baseline.toml")
    failed = project.migrate("check", "--deprecated")
    assert failed.code == 1
    assert "report.py:5:12: sumkit:mean is deprecated. mean is going away" in failed.stdout
    assert project.migrate(*check, "--update-baseline").code == 0
    assert project.migrate(*check).code == 0
    assert project.migrate(*check, "cart.py").code == 0
    project.write("new.py", "from sumkit import add_up\n")
    grown = project.migrate(*check, "new.py", "cart.py")
    assert (grown.code, [line.partition(":")[0] for line in grown.stdout.splitlines()]) == (1, ["new.py"])


def test_check_fixes_what_a_run_would(repo):
    project = repo(FILES)
    assert project.migrate("check", "--deprecated", "--fix", "cart.py").code == 1
    assert project.read("cart.py") == FILES["cart.py"].replace("add_up", "total")
    assert project.migrate("check", "--deprecated", "cart.py").code == 0
    assert project.migrate("undo").code == 0
    assert project.read("cart.py") == FILES["cart.py"]


def test_a_pack_takes_what_the_code_does_not_prove(repo):
    project = repo(FILES | CLOCK)
    result = project.migrate("run", "--deprecated", "--pack", "python-stdlib", "--format", "json")
    assert result.report["changed"] == ["cart.py", "clock.py"]
    assert {site["path"] for site in result.sites("remaining")} == {"report.py"}


def planned(project):
    file = project.root.parent / "plan.json"
    assert project.migrate("plan", "--deprecated", "-o", file).code == 1
    return file, json.loads(file.read_text())


def test_a_plan_has_the_message_as_its_note_and_can_be_filled_in(repo):
    project = repo(FILES)
    file, plan = planned(project)
    (unit,) = (unit for step in plan["plan"] for unit in step["units"])
    assert unit["context"]["apis"][0]["note"] == "mean is going away; divide total by the length"
    unit["after"] = "def average(items):\n    return total(items) / len(items)"
    unit["imports"] = ["from sumkit import total"]
    file.write_text(json.dumps(plan))
    result = project.migrate("apply", file)
    assert result.code == 0, result
    assert project.read("report.py") == f"from sumkit import total\n\n\n{unit['after']}\n"
    assert project.read("cart.py") == FILES["cart.py"].replace("add_up", "total")


def test_a_plan_is_blocked_if_the_library_no_longer_proves_its_rule(repo):
    project = repo(FILES)
    file, _ = planned(project)
    project.write(f"{SITE}/sumkit.py", LIBRARY.replace("return total(items)\n", "return total(items) + 1\n"))
    result = project.migrate("apply", file)
    assert (result.code, "Make the plan again" in result.stderr) == (2, True)
    assert project.read("cart.py") == FILES["cart.py"]


def test_an_unsure_receiver_is_decided_by_the_flag_that_the_run_names(repo):
    code = "import sumkit\n\n\ndef find(query):\n    return query.get(1), sumkit.add_up([1])\n"
    project, run = repo(FILES | {"find.py": code}), ("run", "--deprecated", "--path", "find.py", "--dry-run")
    assert "--receiver query" in project.migrate(*run).stderr
    assert project.migrate(*run, "--not-receiver", "query").code == 0
