import subprocess
import sys
from dataclasses import replace

import pytest

from runner.model.exchange import Answer, Question
from runner.model.session import Session
from runner.model.settings import ModelSettings
from tests.model_server import answer

SETTINGS = ModelSettings("gpt-4o", "http://127.0.0.1:1/v1")  # nothing is sent to it
ANSWER = Answer("    new('é')\r\n", ("from m import new",), "done")


@pytest.fixture
def new_run(tmp_path, said):
    return lambda **changes: Session(replace(SETTINGS, **changes), tmp_path / "answers", said.append)


def test_later_run_recalls_until_told_to_forget(new_run, question):
    new_run().remember(question, ANSWER)
    assert new_run().recall(question) == ANSWER
    assert new_run(base_url="http://me:new-password@127.0.0.1:1/v1/").recall(question) == ANSWER
    new_run().forget(question)
    assert new_run().recall(question) is None


def test_answer_belongs_to_one_question_model_and_endpoint(new_run, question):
    new_run().remember(question, ANSWER)
    assert new_run().recall(Question(question.system, question.messages, "other")) is None
    assert new_run(name="other").recall(question) is None
    assert new_run(base_url="http://127.0.0.1:2/v1").recall(question) is None


def test_no_cache_skips_the_old_answer_and_stores_the_new(new_run, question):
    new_run().remember(question, Answer("stale()"))
    fresh = new_run(use_cache=False)
    assert fresh.recall(question) is None
    fresh.remember(question, ANSWER)
    assert new_run().recall(question) == ANSWER


def test_asking_stores_nothing(connect, question):
    session, _ = connect("gpt-4o", answer("new()"))
    assert session.ask(question) == Answer("new()")
    assert session.recall(question) is None


@pytest.mark.parametrize(
    "damage", [b"", b"\xff", b"[]", b'{"version": 1}', b'{"version": 1, "after": 3}', b'{"version": 2, "after": "x"}']
)
def test_damaged_entry_is_a_miss(new_run, question, tmp_path, damage):
    new_run().remember(question, ANSWER)
    [entry] = (tmp_path / "answers").iterdir()
    entry.write_bytes(damage)
    assert new_run().recall(question) is None


def test_unwritable_store_is_said_once(new_run, question, tmp_path, said):
    (tmp_path / "answers").write_text("a file is in the way")
    session = new_run()
    session.remember(question, ANSWER)
    session.remember(question, ANSWER)
    [message] = said
    assert "cannot be stored" in message


def test_replay_loads_no_sdk(tmp_path, pytestconfig):
    program = f"""
import pathlib, sys
from runner.model.session import Question, Session
from runner.model.settings import ModelSettings
session = Session(ModelSettings("gpt-4o", {SETTINGS.base_url!r}), pathlib.Path({str(tmp_path)!r}), print)
session.recall(Question("", (), "k")), session.host, session.spent, session.close()
print([name for name in ("openai", "anthropic", "genai_prices", "pydantic") if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=pytestconfig.rootpath, text=True) == "[]\n"
