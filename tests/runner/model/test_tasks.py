"""The benchmark's tasks: the gate lets each reference answer through, and the scorer tells the outcomes apart."""

import re

import pytest

from benchmarks import model_score
from tests import txtar
from tests.model_server import ModelServer, answer

TASKS = sorted(model_score.TASKS.glob("*.txtar"))


def unit_in(request):
    return re.findall(r"The unit to rewrite:\n(`+)\n(.*?)\n\1", request.text, re.DOTALL)[-1][1]


def reference(task, spoil=str):
    """A model that answers with the function of the same heading in the task's `want` file."""
    (want,) = (text.decode() for text in txtar.load(task).want.values())

    def reply(request):
        indent, heading = re.match(r"( *)(.*)", unit_in(request)).groups()
        start = rf"^{indent}(?:async )?{re.escape(heading)}\n"
        function = re.search(rf"{start}(?:{indent} .*\n|\n)*(?:{indent}}}\n)?", want, re.MULTILINE)
        return answer(spoil(function[0]), want.splitlines()[:1] if "UserNotFound" in want else [])

    return reply


def score(task, step, home):
    with ModelServer(step) as server:
        return model_score.score(task, ["--model", "scripted", "--base-url", server.url], home)


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.stem)
def test_the_reference_answer_is_right(task, tmp_path, needs):
    needs(txtar.load(task).headers["run"].split()[0])
    result = score(task, reference(task), tmp_path)
    assert (result.outcome, result.tokens) == (model_score.RIGHT, 240 if "spreads" in task.stem else 120), result.log


@pytest.mark.parametrize(
    ("wrong", "outcome"), [("/ 10", model_score.WRONG), ("/ undefined_name", model_score.REJECTED)]
)
def test_the_scorer_tells_a_wrong_answer_from_a_rejected_one(tmp_path, wrong, outcome):
    task = model_score.TASKS / "py-result-in-cents.txtar"
    assert score(task, reference(task, lambda text: text.replace("/ 100", wrong)), tmp_path).outcome == outcome
