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


@pytest.mark.parametrize("task", sorted(model_score.TASKS.rglob("*.txtar")), ids=lambda task: task.stem)
def test_only_the_right_answer_passes(task, repo, monkeypatch, needs):
    needs("tsgo")
    monkeypatch.setenv("PATH", SEARCH_PATH)
    case = txtar.load(task)
    files = case.before
    monkeypatch.chdir(repo(files).root)
    old, new, *flags = case.args
    job = open_job(old, new)
    rules = [rule._replace(note=flags[flags.index("--note") + 1]) for rule in job.rules]
    migration = Migration(job.snapshot, rules, job.policy._replace(refactor_all="--refactor-all" in flags))
    analysis = migration.analyse()

    def reasons(answer):
        edits = (edit for path, text in (case.want | answer).items() for edit in edits_between(path, files[path], text))
        return judge(analysis, migration.policy, Fix(tuple(edits)), (), "--allow-restructure" in flags).reasons

    assert reasons({}) == ()
    assert [kind for kind, answer in case.wrong.items() if not reasons(answer)] == []
