import pytest

from runner.model.endpoint import find_endpoint
from runner.model.exchange import Answer, FailureKind
from runner.model.redaction import presentable
from runner.model.settings import ModelSettings
from tests.model_server import Raw, answer, error

KEY = "sk-made-up-0123456789abcdefWXYZ"
GOOD = answer("new()")


@pytest.mark.parametrize(
    ("name", "variable"),
    [
        ("gpt-4o", "OPENAI_API_KEY"),
        ("anthropic:claude", "ANTHROPIC_API_KEY"),
        ("anthropic:claude", "ANTHROPIC_AUTH_TOKEN"),
    ],
)
def test_key_comes_from_the_environment(connect, question, monkeypatch, name, variable):
    monkeypatch.setenv(variable, f"{KEY}\n")
    session, server = connect(name, GOOD)
    session.ask(question)
    headers = server.requests[0].headers
    assert headers.get("x-api-key") == KEY or headers["authorization"] == f"Bearer {KEY}"  # by the SDK's version


@pytest.mark.parametrize(
    "step",
    [
        error(401, f"Incorrect API key provided: {KEY}."),
        error(401, f"Incorrect API key provided: {KEY[:20]}..."),
        error(401, f"Incorrect API key provided: {KEY[:8]}******{KEY[-4:]}."),
        Raw(500, f"<pre>Authorization: Bearer {KEY}</pre>"),
        answer(None, note=f"your key is {KEY}"),
    ],
)
def test_echoed_key_is_hidden(connect, model, question, said, monkeypatch, step):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    session, _ = connect(model, step)
    shown = f"{session.ask(question)} {said}"
    assert "[redacted]" in shown
    assert KEY[:7] not in shown
    assert KEY[-4:] not in shown


def test_credentials_in_the_url_are_sent_and_never_shown(connect, model, question, said):
    def echo(request):
        return error(401, f"hunter2 {request.path} {request.headers['authorization']}")

    session, server = connect(model, echo, url="http://me:hunter2@{0.host}/v1/?token=opensesame")
    shown = f"{session.ask(question)} {said}"
    [request] = server.requests
    assert session.host == server.host
    assert request.path.endswith("?token=opensesame")
    for secret in ("hunter2", "opensesame", request.headers["authorization"].split()[1]):
        assert secret not in shown


def test_local_server_needs_no_key(connect, model, question):
    session, _ = connect(model, GOOD)
    assert session.ask(question) == Answer("new()")


def test_mangled_key_is_not_sent(connect, question, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"“{KEY}”")
    session, server = connect("gpt-4o", GOOD)
    failure = session.ask(question)
    assert (failure.kind, server.requests) == (FailureKind.FATAL, [])
    assert "OPENAI_API_KEY" in failure.reason


@pytest.mark.parametrize(("name", "variable"), [("gpt-4o", "OPENAI_API_KEY"), ("anthropic:c", "ANTHROPIC_API_KEY")])
def test_hosted_model_needs_its_key(name, variable):
    assert variable in find_endpoint(ModelSettings(name), {}).problem
    assert find_endpoint(ModelSettings(name), {variable: KEY}).problem is None


@pytest.mark.parametrize("url", ["localhost:11434", "http://", "http://[::1", "http://me:pass/word@localhost"])
def test_invalid_url_is_not_repeated(url):
    endpoint = find_endpoint(ModelSettings("m", url), {})
    assert "--base-url" in endpoint.problem
    assert endpoint.host == "an invalid URL"


def test_option_wins_over_the_environment():
    environment = {"OPENAI_BASE_URL": "http://localhost:1/v1", "ANTHROPIC_BASE_URL": "http://localhost:2"}
    settings = [ModelSettings("llama3:8b"), ModelSettings("anthropic:c"), ModelSettings("m", "http://localhost:3")]
    assert [find_endpoint(one, environment).host for one in settings] == ["localhost:1", "localhost:2", "localhost:3"]


def test_server_text_becomes_one_short_plain_line():
    assert presentable("max\x1b[2J\n  key x", ["x"]) == "max [2J key [redacted]"
    assert len(presentable("long " * 1000, [])) < 700
