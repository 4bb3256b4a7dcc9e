"""What is sent, and what is made of a reply, through both real SDKs."""

import json
from dataclasses import replace

import pytest

from runner.model.exchange import Answer, FailureKind
from runner.model.parsing import ANSWER_SCHEMA
from tests.model_server import Raw, Says, answer, error

GOOD = answer("new()")


def test_good_answer(connect, model, question, said):
    session, server = connect(model, answer("new()", ["from m import new"], "done"))
    assert session.ask(question) == Answer("new()", ("from m import new",), "done")
    [request] = server.requests
    assert request.body["model"] == model.removeprefix("anthropic:")
    assert question.system in request.text
    assert request.last_message == "def f(): return old()"
    assert json.dumps(ANSWER_SCHEMA) in json.dumps(request.body)
    assert "tools" not in request.body
    assert said == []


def test_earlier_turns_keep_their_roles(connect, model, question):
    turns = (("user", "a"), ("assistant", "b"), ("user", "c"))
    session, server = connect(model, GOOD)
    session.ask(replace(question, messages=turns))
    assert tuple((turn["role"], turn["content"]) for turn in server.requests[0].body["messages"][-3:]) == turns


def test_fenced_json(connect, model, question):
    session, _ = connect(model, Says(f"Here you are:\n```json\n{GOOD.text}\n```"))
    assert session.ask(question) == Answer("new()")


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (Says("I have migrated the function."), "no JSON object"),
        (Says(GOOD.text, stop="truncated"), "cut off"),
        (Says("I will not do that.", stop="refused"), "refused: I will not do that."),
    ],
)
def test_bad_reply_is_paid_for_and_left_to_the_caller(connect, model, question, step, reason):
    session, _ = connect(model, step)
    failure = session.ask(question)
    assert failure.kind is FailureKind.BAD_REPLY
    assert reason in failure.reason
    assert (session.spent.requests, session.spent.tokens) == (1, 120)


def test_truncation_gives_the_next_request_more_room(connect, model, question):
    session, server = connect(model, Says('{"after": "ne', stop="truncated"), GOOD)
    session.ask(question)
    session.ask(question)
    assert [request.reply_limit for request in server.requests] == [8192, 16384]


def test_content_filter_is_a_refusal(connect, question):
    body = {"choices": [{"message": {"content": None}, "finish_reason": "content_filter"}]}
    session, _ = connect("gpt-4o", Raw(200, json.dumps(body)))
    assert "refused" in session.ask(question).reason


@pytest.mark.parametrize(
    ("name", "parameter", "status", "complaint"),
    [
        ("gpt-4o", "response_format", 400, "'response_format' of type 'json_schema' is not supported with this model."),
        ("gpt-4o", "response_format", 500, "1 validation error: ('body', 'response_format', 'type')"),
        ("gpt-4o", "temperature", 400, "Unsupported value: 'temperature' does not support 0 with this model."),
        ("gpt-4o", "max_tokens", 400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        ("anthropic:claude", "output_config", 400, "output_config: Extra inputs are not permitted"),
    ],
)
def test_rejected_parameter_is_dropped_for_good(connect, question, name, parameter, status, complaint):
    session, server = connect(name, lambda request: error(status, complaint) if parameter in request.body else GOOD)
    assert [session.ask(question), session.ask(question)] == [Answer("new()")] * 2
    assert [parameter in request.body for request in server.requests] == [True, False, False]
    assert server.requests[-1].reply_limit == 8192
    assert '"after"' in server.requests[-1].text


TOO_LARGE = [
    error(400, "'max_tokens' or 'max_completion_tokens' is too large"),
    error(413, "Request too large for model on tokens per minute (TPM): Limit 6000", headers={"Retry-After": "200"}),
    error(429, "Request too large for gpt-4o on tokens per min (TPM): Limit 6000, Requested 9000."),
    error(402, "This request requires more credits, or fewer max_tokens."),
]


@pytest.mark.parametrize(("too_large", "kind"), [(TOO_LARGE[2], "transport"), (TOO_LARGE[3], "fatal")])
def test_a_request_that_is_too_large_at_any_reply_limit_is_given_up(connect, question, too_large, kind):
    session, server = connect("gpt-4o", too_large)
    assert session.ask(question).kind.value == kind
    assert [request.reply_limit for request in server.requests] == [8192, 4096, 2048, 1024, 512]


@pytest.mark.parametrize("too_large", TOO_LARGE, ids=lambda step: str(step.status))
def test_reply_limit_shrinks_to_what_the_model_allows(connect, model, question, too_large):
    session, server = connect(model, lambda request: too_large if request.reply_limit > 3000 else GOOD)
    assert session.ask(question) == Answer("new()")
    assert [request.body["max_tokens"] for request in server.requests] == [8192, 4096, 2048]


def test_system_prompt_moves_into_the_first_message(connect, question):
    session, server = connect("gemma", error(400, "System role not supported"), GOOD)
    assert session.ask(question) == Answer("new()")
    [message] = server.requests[1].body["messages"]
    assert message["content"].startswith(question.system)
    assert message["content"].endswith("return old()")


def test_a_change_that_did_not_help_is_not_kept(connect, model, question):
    complaint = error(400, "bad request: response_format temperature max_tokens")
    session, server = connect(model, lambda request: GOOD if request.last_message == "short" else complaint)
    assert session.ask(question).kind is FailureKind.TRANSPORT
    session.ask(replace(question, messages=(("user", "short"),)))
    assert server.requests[-1].body | {"messages": []} == server.requests[0].body | {"messages": []}
