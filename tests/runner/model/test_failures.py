import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from email.utils import formatdate

import pytest

from runner.model import wire
from runner.model.exchange import Answer, FailureKind
from tests.model_server import DISCONNECT, HANG, Raw, answer, error

GOOD = answer("new()")
TRANSIENT = [error(500), error(529), error(429), DISCONNECT, Raw(200, "<html>"), error(200, "upstream failed")]


@pytest.mark.parametrize("step", TRANSIENT)
def test_transient_error_is_retried_twice(connect, model, question, said, step):
    session, server = connect(model, step, step, step, step, step, GOOD)
    assert session.ask(question).kind is FailureKind.TRANSPORT
    assert len(server.requests) == 3
    assert session.ask(question) == Answer("new()")
    assert said == []


def test_hang_times_out(connect, model, question):
    session, _ = connect(model, HANG, timeout=0.1)
    failure = session.ask(question)
    assert failure.kind is FailureKind.TRANSPORT
    assert "timed out" in failure.reason
    assert session.spent.requests == 3


@pytest.mark.parametrize("headers", [{"Retry-After": "7"}, {"Retry-After-Ms": "7000", "Retry-After": "9"}])
def test_retry_after_is_honoured(connect, model, question, monkeypatch, headers):
    session, _ = connect(model, error(429, headers=headers), GOOD)
    pauses = []
    monkeypatch.setattr(session._halted, "wait", pauses.append)
    assert session.ask(question) == Answer("new()")
    assert pauses == [7]


@pytest.mark.parametrize(("value", "seconds"), [(formatdate(1030, usegmt=True), 30), ("-1", 0), ("soon", None)])
def test_other_forms_of_retry_after(monkeypatch, value, seconds):
    monkeypatch.setattr(wire.time, "time", lambda: 1000)
    assert wire.retry_after_in({"retry-after": value}) == seconds


def test_oversized_unit_fails_alone_and_without_retries(connect, model, question):
    session, server = connect(model, error(400, "prompt is too long"))
    failures = {session.ask(question) for _ in range(5)}
    assert [(failure.kind, failure.reason) for failure in failures] == [
        (FailureKind.TRANSPORT, f"{server.host} answered HTTP 400: prompt is too long")
    ]
    assert len(server.requests) == 5


def test_undecodable_source_fails_alone(connect, model, question):
    session, _ = connect(model, GOOD)
    assert session.ask(replace(question, messages=(("user", "\udce9"),))).kind is FailureKind.TRANSPORT
    assert session.ask(question) == Answer("new()")


@pytest.mark.parametrize(
    ("step", "remedy"),
    [
        (error(401), "_API_KEY"),
        (error(404), "model's name"),
        (error(400, "Invalid model name"), "model's name"),
        (error(429, code="insufficient_quota"), "Add credit"),
        (error(400, "Your credit balance is too low"), "Add credit"),
        (error(400, "You have reached your specified API usage limits. You will regain access"), "usage limit,"),
        (error(400, "You have reached your specified workspace API usage limits."), "usage limit,"),
        (error(402, "Insufficient credits"), "Add credit"),
        (error(429, headers={"Retry-After": "3600"}), "3600 s"),
        (error(307, headers={"Location": "/elsewhere"}), "Redirects"),
    ],
)
def test_fatal_error_ends_all_asking(connect, model, question, said, step, remedy):
    session, server = connect(model, step, GOOD)
    assert [session.ask(question).kind for _ in range(3)] == [FailureKind.FATAL] * 3
    assert len(server.requests) == 1
    [message] = said
    assert remedy in message


def test_concurrent_fatal_errors_are_said_once(connect, model, question, said):
    all_sent = threading.Barrier(4, timeout=30)

    def refuse_together(_):
        all_sent.wait()
        return error(401)

    session, server = connect(model, refuse_together)
    with ThreadPoolExecutor(12) as pool:
        assert {failure.kind for failure in pool.map(session.ask, [question] * 12)} == {FailureKind.FATAL}
    assert (len(server.requests), len(said)) == (4, 1)


def test_dead_endpoint(connect, model, question, said):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        session, _ = connect(model, GOOD, url=f"http://127.0.0.1:{not_listening.getsockname()[1]}/v1", timeout=2)
        assert [session.ask(question).kind for _ in range(2)] == [FailureKind.FATAL] * 2
    [message] = said
    assert f"cannot connect to {session.host}" in message
    assert (session.spent.requests, session.spent.tokens) == (3, 0)


def test_server_that_always_fails_counts_as_dead(connect, model, question, said):
    session, server = connect(model, error(503))
    assert [session.ask(question).kind.value for _ in range(4)] == ["transport", "transport", "fatal", "fatal"]
    assert (len(server.requests), len(said)) == (9, 1)


def test_scattered_failures_do_not_add_up(connect, model, question):
    session, _ = connect(model, *[error(503), error(503), error(503), GOOD] * 3)
    assert [session.ask(question) for _ in range(6)][1::2] == [Answer("new()")] * 3


def test_unexpected_sdk_error_is_a_failure(connect, model, question):
    session, _ = connect(model, GOOD)
    session.ask(question)
    session._client.close()
    failure = session.ask(question)
    assert failure.kind is FailureKind.TRANSPORT
    assert "closed" in failure.reason


def test_closing_ends_a_wait_for_a_retry(connect, model, question, said):
    sent = threading.Event()
    session, server = connect(model, lambda _: sent.set() or error(429, headers={"Retry-After": "100"}))
    with ThreadPoolExecutor(1) as pool:
        pending = pool.submit(session.ask, question)
        sent.wait(30)
        session.close()
        assert pending.result().kind is FailureKind.FATAL
    assert (len(server.requests), said) == (1, [])
