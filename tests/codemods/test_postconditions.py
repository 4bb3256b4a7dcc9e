"""Each test breaks one part of the planner. The run has to list what it left, and the program has to go on working."""

import sys

import pytest

from codemods.edits.edit import splice
from codemods.fix import Fix, editing
from codemods.imports import importer, plan
from codemods.imports.liveness import Liveness
from codemods.imports.rewriter import Rewriter
from codemods.javascript import statements
from codemods.javascript.repointing import by_path
from codemods.postconditions import checks
from codemods.python import editor
from codemods.refactorings import argument, choose, planning, removal, rename
from codemods.refactorings.moving import needs as moved_needs
from codemods.refactorings.moving import passages
from discover.model.occurrences import Role

AUTH = "def legacy():\n    return 'old'\n"
SECURITY = "def authorize():\n    return 'new'\n"
CALLER = "from auth import legacy\n\nprint(legacy())\n"
KEEPER = "from auth import legacy  # migrate: ignore\n\nprint(legacy())  # migrate: ignore\n"


def output(program, script="main.py"):
    result = program.run(sys.executable, script)
    assert result.code == 0, result
    return result.stdout


def refused(program, *args):
    """The reasons that the run gives for what it left."""
    result = program.migrate(*args, "--format", "json")
    assert result.code == 1, result
    return "\n".join(site["reason"] for site in result.sites("remaining"))


def test_still_parses(repo, monkeypatch):
    def token(self, occurrence, name):
        return editing(splice(occurrence.file, occurrence.start, occurrence.end, f"{name}("))

    monkeypatch.setattr(Rewriter, "token", token)
    program = repo({"auth.py": AUTH, "main.py": CALLER})

    assert "it would no longer parse" in refused(program, "legacy", "authorize")
    assert output(program) == "old\n"


def test_new_exists(repo, monkeypatch):
    monkeypatch.setattr(choose, "require_new", lambda *_: None)
    monkeypatch.setattr(choose, "is_move", lambda *_: False)
    program = repo({"auth.py": AUTH, "security.py": SECURITY, "main.py": CALLER})

    assert "security:authorise would not exist" in refused(program, "auth:legacy", "security:authorise")
    assert output(program) == "old\n"


def test_new_still_exists(repo, monkeypatch):
    monkeypatch.setattr(removal, "_defines_new", lambda *_: False)
    program = repo({"fault.mjs": "export default class Fault {}\n"})

    result = program.migrate("fault.mjs:Fault", "fault.mjs:default", "--remove-old")

    assert "fault.mjs:default would be gone" in result.output
    assert program.read("fault.mjs") == "export default class Fault {}\n"


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"auth.py": AUTH, "main.py": KEEPER}, [sys.executable, "main.py"]),
        (
            {
                "auth.mjs": "export const legacy = () => 'old';\n",
                "main.mjs": "import { legacy } from './auth.mjs'; // migrate: ignore\nconsole.log(legacy());\n",
            },
            ["node", "main.mjs"],
        ),
    ],
    ids=["python", "javascript"],
)
def test_imports_resolve(repo, monkeypatch, needs, files, command):
    monkeypatch.setattr(rename, "forwarding_aliases", lambda *_: Fix())
    program = repo(files)

    assert "the import of `legacy` at main." in refused(program, "legacy", "authorize")
    assert program.run(needs(command[0]), *command[1:]).stdout == "old\n"


def test_imports_resolve_after_a_file_has_gone(repo, monkeypatch):
    monkeypatch.setattr(rename, "forwarding_aliases", lambda *_: Fix(deleted=("limits.py",)))
    program = repo({"auth.py": AUTH, "limits.py": "MOST = 1\n", "main.py": f"import limits\n{CALLER}"})

    assert "the import of limits in main.py would lead nowhere" in refused(program, "legacy", "authorize")
    assert output(program) == "old\n"


def test_imports_link(repo, monkeypatch, needs):
    monkeypatch.setattr(statements, "is_hidden_here", lambda *_: False)
    program = repo(
        {
            "auth.cjs": "exports.legacy = () => 'old';\n",
            "security.cjs": "module.exports = { version: 2, authorize: () => 'new' };\n",
            "main.mjs": "import { legacy } from './auth.cjs';\nconsole.log(legacy());\n",
        }
    )

    assert "Node does not find authorize" in refused(program, "legacy", "security.cjs:authorize")
    assert program.run(needs("node"), "main.mjs").stdout == "old\n"


def test_names_are_defined(repo, monkeypatch):
    monkeypatch.setattr(Liveness, "_needs_old", lambda *_: set())
    main = f"{CALLER}print(legacy())  # migrate: ignore\n"
    program = repo({"auth.py": AUTH, "security.py": SECURITY, "main.py": main, "other.py": CALLER})

    assert "`legacy` at main.py:4 would not be defined" in refused(program, "legacy", "authorize")
    assert output(program) == "old\nold\n"
    assert output(program, "other.py") == "new\n", "the rest of the run goes on"


def test_names_are_defined_in_a_file_that_is_not_edited(repo, monkeypatch):
    def first_import(resolver, file, names):
        return [] if file.offsets("legacy") else [(file, file.root.children[0].children[1])]

    monkeypatch.setattr(editor, "unused_imports", first_import)
    views = "import os\nimport auth\n\nprint(auth.legacy())\n"
    program = repo({"auth.py": AUTH, "security.py": SECURITY, "views.py": views, "main.py": "import views\nviews.os\n"})

    assert "`os` at main.py:2 would not be defined" in refused(program, "legacy", "authorize")
    assert output(program) == "old\n"


def test_moved_uses_reach_new(repo, monkeypatch):
    monkeypatch.setattr(plan.ImportPlan, "_is_hidden", lambda *_: False)
    monkeypatch.setattr(Rewriter, "_offered", lambda self, use: self.plan.name(use.reads))
    main = f"{CALLER}\n\ndef show(authorize):\n    print(legacy())\n\n\nshow(lambda: 'captured')\n"
    program = repo({"auth.py": AUTH, "security.py": SECURITY, "main.py": main})

    assert "the use at main.py:8 would not lead to NEW" in refused(program, "legacy", "authorize")
    assert output(program) == "new\nold\n", "only that one use stays"


def test_moved_uses_reach_new_where_the_edit_is_elsewhere(repo, monkeypatch):
    monkeypatch.setattr(Rewriter, "reader", lambda _, use: editing(splice(use.occurrence.file, 0, 0, "# moved\n")))
    main = "import auth\nfrom auth import legacy\n\nprint(auth.legacy())\n"
    program = repo({"auth.py": AUTH, "security.py": SECURITY, "main.py": main})

    assert "the use at main.py:4 would not lead to NEW" in refused(program, "legacy", "authorize")
    assert output(program) == "old\n"


def test_loads_follow_moved_files(repo, monkeypatch):
    monkeypatch.setattr(by_path, "_is_broken", lambda *_: False)
    program = repo({"a/job.js": 'require("./setup");\n', "a/setup.js": "", "b/setup.js": ""})
    before = program.snapshot()

    assert "would no longer load a/setup.js" in refused(program, "a/job.js:", "b/job.js:")
    assert program.snapshot() == before


def test_staying_uses_keep_their_meaning(repo, monkeypatch):
    monkeypatch.setattr(plan, "names_another", lambda *_: False)
    monkeypatch.setattr(importer, "names_another", lambda *_: False)
    main = f"{CALLER}print(max(1, 2))\n"
    program = repo({"auth.py": AUTH, "limits.py": "def max(*_):\n    return 'new'\n", "main.py": main})

    assert "`max` at main.py:4 would change its meaning" in refused(program, "legacy", "limits:max")
    assert output(program) == "old\n2\n"


def test_unsure_uses_find_old(repo, monkeypatch):
    monkeypatch.setattr(rename, "forwarding_aliases", lambda *_: Fix())
    client = "class Client:\n    def legacy(self):\n        return 'old'\n"
    main = "from client import Client\n\nprint((lambda thing: thing.legacy())(Client()))\n"
    program = repo({"client.py": client, "main.py": main})

    assert "client:Client.legacy would be gone" in refused(program, "Client.legacy", "authorize")
    assert output(program) == "old\n"


def test_another_rule_goes_on_beside_one_that_fails(repo, monkeypatch):
    monkeypatch.setattr(rename, "forwarding_aliases", lambda *_: Fix())
    rules = '[[rules]]\nold = "legacy"\nnew = "authorize"\n[[rules]]\nold = "leave"\nnew = "sign_out"\n'
    program = repo({"migrate.toml": rules, "auth.py": f"{AUTH}\n\ndef leave(): ...\n", "main.py": KEEPER})

    assert "the import of `legacy` at main.py:1 would fail" in refused(program, "run")
    assert program.read("auth.py") == f"{AUTH}\n\ndef sign_out(): ...\n"
    assert output(program) == "old\n"


def test_types_still_fit(repo):
    """No part of the planner knows what NEW returns, so there is none to disable."""
    auth = "def legacy() -> str:\n    return 'old'\n\n\ndef authorize() -> int:\n    return 1\n"
    program = repo({"auth.py": auth, "main.py": "from auth import legacy\n\nprint(legacy().upper())\n"})

    assert "main.py:3 would fail, says ty" in refused(program, "legacy", "authorize")
    assert output(program) == "OLD\n"


def test_results_still_fit(repo):
    auth = "def legacy():\n    return True\n\n\ndef authorize():\n    print(end='')\n"
    program = repo({"auth.py": auth, "main.py": "from auth import legacy\n\nprint('in' if legacy() else 'out')\n"})

    assert "authorize returns nothing, and the result is used" in refused(program, "legacy", "authorize")
    assert output(program) == "in\n"


def test_effects_still_run(repo):
    auth = "import sys\n\nsys.argv.append('loaded')\n\n\n" + AUTH
    main = "import sys\nfrom auth import legacy\n\nprint(legacy(), sys.argv[1:])\n"
    program = repo({"auth.py": auth, "security.py": SECURITY, "main.py": main})

    assert "nothing would load auth.py any more" in refused(program, "legacy", "authorize")
    assert output(program) == "old ['loaded']\n"


def test_switched_modules_load(repo):
    package = "from shop.auth import legacy\n\nUSER = legacy()\nREALM = 'new'\n"
    security = "import shop\n\n\ndef authorize():\n    return shop.REALM\n"
    files = {"shop/__init__.py": package, "shop/auth.py": AUTH, "shop/security.py": security}
    program = repo({**files, "main.py": "import shop\n\nprint(shop.USER)\n"})

    assert "`REALM` is read too early" in refused(program, "legacy", "authorize")
    assert output(program) == "old\n"


def test_every_check_has_a_test():
    assert [check.__name__ for check in checks.CHECKS if f"test_{check.__name__}" not in globals()] == []


def test_doubles_catch_the_same_uses(repo, monkeypatch):
    monkeypatch.setattr(planning, "ties", lambda *_: [])
    views = "from auth import legacy\n\n\ndef show():\n    return legacy()\n"
    check = (
        "from unittest import mock\nimport views\n\nwith mock.patch('views.legacy', str):\n    print(views.show())\n"
    )
    program = repo({"auth.py": AUTH, "views.py": views, "main.py": check})

    assert "would no longer catch the use at views.py:5" in refused(program, "legacy", "fresh", "--exclude", "main.py")
    assert output(program) == "\n"


@pytest.mark.parametrize("forgotten", [Role.KEYWORD, Role.PARAMETER])
def test_keywords_are_taken(repo, monkeypatch, forgotten):
    edits_for = argument.edits_for

    def careless(changes):
        return edits_for(change for change in changes if change[0].role is not forgotten)

    monkeypatch.setattr(argument, "edits_for", careless)
    main = "from net import fetch\n\nprint(fetch(timeout=2))\n"
    program = repo({"net.py": "def fetch(timeout=1):\n    return 'ok'\n", "main.py": main})

    assert "the call at main.py:3 would not take" in refused(program, "fetch(timeout=)", "wait")
    assert output(program) == "ok\n"


def test_keys_still_compile(repo, monkeypatch):
    edits_for = argument.edits_for
    monkeypatch.setattr(argument, "edits_for", lambda parts: edits_for(p for p in parts if p[0].file.path == "net.ts"))
    net = "export function load({ timeout }: { timeout?: number }) {\n  return timeout;\n}\n"
    program = repo({"net.ts": net, "main.ts": 'import { load } from "./net";\n\nconsole.log(load({ timeout: 2 }));\n'})

    assert "main.ts:3 would not compile, says TypeScript" in refused(program, "load(timeout=)", "wait")
    assert program.run("tsx", "main.ts").stdout == "2\n"


@pytest.mark.parametrize(
    ("security", "reason"),
    [("", "`GREETING` at auth.py:5 would not be defined"), ("GREETING = 'other'\n", "would change its meaning")],
    ids=["lost", "captured"],
)
def test_moved_code_keeps_its_meaning(repo, monkeypatch, security, reason):
    monkeypatch.setattr(moved_needs.Supplier, "supplies", lambda self, swaps: [])
    auth = "GREETING = 'old'\n\n\ndef legacy():\n    return GREETING\n"
    program = repo({"auth.py": auth, "security.py": security, "main.py": CALLER})

    assert reason in refused(program, "auth:legacy", "security:legacy")
    assert output(program) == "old\n"


def test_modules_still_load(repo, monkeypatch):
    monkeypatch.setattr(passages, "_runs_old", lambda *_: False)
    security = "from auth import legacy\n\n\ndef run():\n    return legacy()\n\n\nprint(run())\n"
    program = repo({"auth.py": AUTH, "security.py": security})

    assert "would be read before it is defined" in refused(program, "auth:legacy", "security:legacy")
    assert output(program, "security.py") == "old\n"
