"""The gate takes each right answer of the benchmark's tasks, and no wrong one."""

import pytest

from benchmarks import model_score
from codemods.edits.differences import edits_between
from codemods.fix import Fix
from codemods.gate.judging import judge
from runner.job import open_job
from runner.loop import Migration
from tests import txtar
from tests.repository import SEARCH_PATH


@pytest.fixture(autouse=True)
def checkers(monkeypatch, needs):
    needs("tsgo")
    monkeypatch.setenv("PATH", SEARCH_PATH)


def gate_for(files, old, new, *flags):
    job = open_job(old, new)
    rules = [rule._replace(note=flags[flags.index("--note") + 1]) for rule in job.rules]
    migration = Migration(job.snapshot, rules, job.policy._replace(refactor_all="--refactor-all" in flags))
    analysis = migration.analyse()

    def reasons(answer):
        edits = (edit for path, text in answer.items() for edit in edits_between(path, files[path], text))
        return judge(analysis, migration.policy, Fix(tuple(edits)), (), "--allow-restructure" in flags).reasons

    return reasons


@pytest.mark.parametrize("task", sorted(model_score.TASKS.rglob("*.txtar")), ids=lambda task: task.stem)
def test_only_the_right_answer_passes(task, repo, monkeypatch):
    case = txtar.load(task)
    monkeypatch.chdir(repo(case.before).root)
    reasons = gate_for(case.before, *case.args)
    assert reasons(case.want) == ()
    assert [kind for kind, answer in case.wrong.items() if not reasons(case.want | answer)] == []


LIBRARY = {
    "lib.py": "def old(*args, **options):\n    return make()\n\n\ndef new(*args, **options):\n    return make()\n",
    "lib.mjs": "export const old = (x) => make(x);\nexport const next = async (x) => make(x);\n",
}
PROPERTY = "class A:\n    @property\n    def db(self):\n        return {}()\n\n\ndef f(a: A):\n    return a.db.{}\n"
FOR_EACH = "rows.forEach((row) => { old(row); log.push(row); });"
FOR_OF = "for (const row of rows) { await next(row); log.push(row); }"
# The note, the code, a right answer and a wrong one.
SHAPES = {
    "a yes becomes a no": (
        "new is not old.",
        "def f(x):\n    if old(x) and x > 1:\n        return 1\n",
        "def f(x):\n    if not new(x) and x > 1:\n        return 1\n",
        "def f(x):\n    if not new(x) and x <= 1:\n        return 1\n",
    ),
    "a result that is also read keeps its sense": (
        "new gives an empty list.",
        "def f(x):\n    rows = old(x)\n    if rows:\n        return rows[0]\n",
        "def f(x):\n    rows = new(x)\n    if rows:\n        return rows[0]\n",
        "def f(x):\n    rows = new(x)\n    if not rows:\n        return rows[0]\n",
    ),
    "any unit": (
        "new counts days, and old weeks.",
        "def f(x):\n    old(x, 2)\n",
        "def f(x):\n    new(x, 14)\n",
        "def f(x):\n    new(x)\n",
    ),
    "what took the result apart goes": (
        "new gives the parts in order.",
        'def f(x):\n    return sorted(old(x)[:2]), (old(x) or "").split(":")\n',
        "def f(x):\n    return new(x).first, new(x).parts\n",
        'def f(x):\n    return new(x).first, (new(x) or "").split(";")\n',
    ),
    "an encoding goes": (
        "new takes text.",
        'def f(x):\n    old(x.encode("utf-8"))\n',
        "def f(x):\n    new(x)\n",
        'def f(x):\n    new(x.encode("ascii"))\n',
    ),
    "nothing is left to close": (
        "new gives all the text.",
        "def f(x):\n    file = old(x)\n    try:\n        return file.read()\n    finally:\n        file.close()\n",
        "def f(x):\n    return new(x)\n",
        "def f(x):\n    new(x)\n",
    ),
    "a library's call becomes a method": (
        "new gives an object with cleanup().",
        "import os\n\n\ndef f(x):\n    path = old(x)\n    os.rmdir(path)\n",
        "def f(x):\n    folder = new(x)\n    folder.cleanup()\n",
        "def f(x):\n    folder = new(x)\n",
    ),
    "what was built from the result comes ready": (
        "new gives a date.",
        "from datetime import date\n\n\ndef f(x):\n    return date(*old(x)[:3])\n",
        "def f(x):\n    return new(x)\n",
        "def f(x):\n    return new()\n",
    ),
    "a property hands the result on": (
        "The result has fetch for query.",
        PROPERTY.format("old", "query(a)"),
        PROPERTY.format("new", "fetch(a)"),
        PROPERTY.format("new", "fetch(None)").replace("a.db.", "A."),
    ),
    "forEach cannot wait": (
        "next is async.",
        *(f"export async function f(rows, log) {{ {loop} }}\n" for loop in (FOR_EACH, FOR_OF)),
        f"export async function f(rows, log) {{ {FOR_OF.replace('of rows', 'of rows.slice(1)')} }}\n",
    ),
}


@pytest.mark.parametrize(("note", "before", "right", "wrong"), SHAPES.values(), ids=SHAPES)
def test_a_shape_of_answer(repo, monkeypatch, note, before, right, wrong):
    suffix, new, head = "py", "new", "from lib import {}\n\n\n"
    if before.startswith("export"):
        suffix, new, head = "mjs", "next", 'import {{ {} }} from "./lib.mjs";\n'
    app, library = f"app.{suffix}", f"lib.{suffix}"
    files = {library: LIBRARY[library].encode(), app: (head.format("old") + before).encode()}
    monkeypatch.chdir(repo(files).root)
    reasons = gate_for(files, "old", new, "--note", note, "--refactor-all")
    assert reasons({app: (head.format(new) + right).encode()}) == ()
    assert reasons({app: (head.format(new) + wrong).encode()}) != ()
