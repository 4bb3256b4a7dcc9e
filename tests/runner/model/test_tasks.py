"""The benchmark's tasks: each reference answer passes at the first try, and the scorer tells the outcomes apart."""

import json
import re
from difflib import SequenceMatcher

import pytest

from benchmarks import model_score
from tests import txtar
from tests.model_server import ModelServer, answer

TASKS = sorted(model_score.TASKS.glob("*.txtar"))
IMPORT = re.compile(r"^(?:import |from \S+ import ).*\n", re.MULTILINE)


def hunks(before, want):
    """(first line, end, new lines) for each difference, with the imports set aside."""
    old, new = (IMPORT.sub("", text).strip("\n").splitlines() for text in (before, want))
    opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return old, [(low, high, new[first:last]) for kind, low, high, first, last in opcodes if kind != "equal"]


def patched(old, first, end, changes):
    lines = old[first:end]
    for low, high, new in reversed(changes):
        lines[low - first : high - first] = new
    return "\n".join(lines)


def reference(task, spoil=str):
    """A model that knows the task's `want` files, and can edit only the code that a request shows it."""
    case = txtar.load(task)

    def reply(request):
        path = json.loads(re.findall(r'The unit is in (".*"), at line', request.text)[-1])
        unit = re.findall(r"The unit to rewrite:\n(`+)\n(.*?)\n\1", request.text, re.DOTALL)[-1][1]
        after, imports, edits = None, [], []
        for name, want in case.want.items():
            before, want = case.before[name].decode(), want.decode()
            old, changes = hunks(before, want)
            statements = [line.strip() for line in IMPORT.findall(want) if line not in before]
            if name == path:
                first = "\n".join(old).partition(unit)[0].count("\n")
                end = first + unit.count("\n") + 1
                inside = [one for one in changes if first <= one[0] and one[1] <= end]
                after, imports = patched(old, first, end, inside), statements
                changes = [one for one in changes if one not in inside]
            for low, high, new in changes:
                start = low - 1 if low == high and low else low  # an insertion needs a line to stand by
                end = max(high, start + 1)
                while before.count(text := "\n".join(old[start:end])) > 1:
                    start -= 1
                if text in request.text:
                    edits.append((name, text, patched(old, start, end, [(low, high, new)]), statements))
        return answer(spoil(after), imports, edits=edits)

    return reply


def score(task, step, home):
    with ModelServer(step) as server:
        return model_score.score(task, ["--model", "scripted", "--base-url", server.url], home), server.requests


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.stem)
def test_the_reference_answer_is_right_at_the_first_try(task, tmp_path, needs):
    needs(txtar.load(task).headers["run"].split()[0])
    result, requests = score(task, reference(task), tmp_path)
    assert [request.last_message for request in requests if "Answer again" in request.last_message] == []
    assert result.outcome == model_score.RIGHT, result.log


@pytest.mark.parametrize(
    ("wrong", "outcome"), [("/ 10", model_score.WRONG), ("/ undefined_name", model_score.REJECTED)]
)
def test_the_scorer_tells_a_wrong_answer_from_a_rejected_one(tmp_path, wrong, outcome):
    task = model_score.TASKS / "py-result-in-cents.txtar"
    result, _ = score(task, reference(task, lambda text: text.replace("/ 100", wrong)), tmp_path)
    assert result.outcome == outcome
