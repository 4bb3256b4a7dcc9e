"""An answer with several edits, which stand or fall together."""

import json

import pytest

from tests.model_server import ModelServer, answer
from tests.runner.model.test_stage import reasons, unit_in

NET = """\
class Down(Exception): ...
class Unreachable(Exception): ...


def fetch(url):
    raise Down(url)


def download(url, timeout):
    raise Unreachable(url)
"""
READ = "def read(url):\n    body = fetch(url)\n    return body.strip()"
MIRRORS = """\
from files import read
from net import Down


def first(urls):
    for url in urls:
        try:
            return read(url)
        except Down:
            continue
    return "none"


def unrelated():
    return "NOT_IN_THE_SLICE except Down:"
"""
FILES = {
    "net.py": NET,
    "files.py": f"from net import fetch\n\n\n{READ}\n",
    "mirrors.py": MIRRORS,
    "main.py": "from mirrors import first\n\nprint(first(['OTHER_FILE']))\n",
}
AFTER = READ.replace("fetch(url)", "download(url, 5)")
HANDLER = ("mirrors.py", "except Down:", "except Unreachable:", ["from net import Unreachable"])
GOOD = answer(AFTER, edits=[HANDLER])


def migrate(project, server, *flags, command="run"):
    rule = ("fetch", "download", "--note", "download raises Unreachable where fetch raised Down.")
    model = ("--model", "local", "--base-url", server.url)
    return project.migrate(command, *rule, *model, *(["--format", "json"] * (command == "run")), *flags)


def test_a_handler_in_another_file_is_announced_sent_edited_and_replayed(repo):
    project = repo(FILES)
    with ModelServer(GOOD) as server:
        preview, result = migrate(project, server, "--dry-run"), migrate(project, server)
    assert (result.code, project.run("python", "main.py").stdout) == (0, "none\n")
    assert "Down" not in project.read("mirrors.py").partition("def unrelated")[0]
    said = preview.stderr
    assert said.index("mirrors.py is tagged refactor too") < said.index("Sending 1 unit")
    (request,) = server.requests
    assert "            return read(url)\n        except Down:" in request.text
    assert not any(word in request.text for word in ("NOT_IN_THE_SLICE", "OTHER_FILE"))
    by_model = {(site["path"], site["action"]) for site in result.sites("migrated") if site["owner"] == "model"}
    assert by_model == {("files.py", "refactor"), ("mirrors.py", "refactor")}


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (("main.py", "print", "repr"), "it edits main.py, which it was not shown"),
        (("../files.py", "read", "write"), "which it was not shown"),
        (("mirrors.py", "except Gone:", "except Unreachable:"), "stands nowhere in mirrors.py"),
        (("files.py", "body.strip()", "body"), "one of the edits lies in the unit"),
        (("mirrors.py", "except Down:", "except Undefined:"), "Undefined"),
    ],
    ids=["not shown", "outside", "no match", "in the unit", "wrong"],
)
def test_one_bad_edit_keeps_out_the_whole_answer(repo, edit, reason):
    with ModelServer(answer(AFTER, edits=[edit])) as server:
        result = migrate(repo(FILES), server)
    assert (result.code, result.report["changed"]) == (1, [])
    assert reason in reasons(result)[0]


def test_a_caller_outside_the_scope_is_not_sent(repo):
    with ModelServer(GOOD) as server:
        result = migrate(repo(FILES), server, "--exclude", "mirrors.py")
    assert (result.code, result.report["changed"]) == (1, [])
    assert not any("def first" in request.text for request in server.requests)


def test_verify_takes_back_all_the_files_of_an_answer_and_asks_again(repo):
    project = repo(FILES)
    with ModelServer(answer(AFTER.replace("5", "99"), edits=[HANDLER]), GOOD) as server:
        result = migrate(project, server, "--verify", "! grep -q 99 files.py")
    assert (result.code, len(server.requests), project.run("python", "main.py").stdout) == (0, 2, "none\n")


def test_verify_never_keeps_half_of_an_answer(repo):
    with ModelServer(GOOD) as server:
        result = migrate(repo(FILES), server, "--verify", "! grep -q download files.py")
    assert (result.code, result.report["changed"]) == (1, [])


def test_a_plan_holds_all_the_edits(repo):
    project = repo(FILES)
    with ModelServer(GOOD) as server:
        plan = migrate(project, server, command="plan").report
    assert {(step["path"], step["action"]) for step in plan["plan"]} >= {("mirrors.py", "refactor")}
    project.write("plan.json", json.dumps(plan))
    assert project.migrate("apply", "plan.json").code == 0
    assert project.run("python", "main.py").stdout == "none\n"


def test_an_answer_waits_for_another_that_edits_the_same_code(repo):
    head = READ.replace("read", "head")
    both = MIRRORS.replace("import read", "import head, read").replace("read(url)", "read(url) + head(url)")
    project = repo(FILES | {"files.py": f"{FILES['files.py']}\n\n{head}\n", "mirrors.py": both})

    def reply(request):
        handler = ("mirrors.py", "except Down:", "except (Down, Unreachable):", HANDLER[3])
        edits = [handler] if "except Down:" in request.text else []
        return answer(unit_in(request).replace("fetch(url)", "download(url, 5)"), edits=edits)

    with ModelServer(reply) as server:
        result = migrate(project, server)
    assert (result.code, project.run("python", "main.py").stdout) == (0, "none\n")
    assert ["Answer again" in request.text for request in server.requests] == [False] * 3


def test_a_call_that_the_note_names_is_shown_in_a_large_file(repo):
    show, hide = "function show(view, node) {\n  render(view, node);\n}", "function hide(node) {\n  unmountAt(node);\n}"
    filler = "".join(f"export const FILLER{number} = {number};\n" for number in range(300))
    project = repo({"a.mjs": f'import {{ render, unmountAt }} from "dom";\n{filler}export {show}\nexport {hide}\n'})
    with ModelServer(answer(None)) as server:
        rule = (
            "dom:render",
            "dom/client:createRoot",
            "--refactor-all",
            "--note",
            "unmount() replaces unmountAt(node).",
        )
        project.migrate(*rule, "--model", "local", "--base-url", server.url)
    assert hide in server.requests[0].text
    assert "FILLER" not in server.requests[0].text
