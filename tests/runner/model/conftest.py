from contextlib import ExitStack, closing

import pytest

from runner.model import session
from runner.model.settings import ModelSettings
from tests.model_server import MODEL_VARIABLES, ModelServer


@pytest.fixture(autouse=True)
def no_ambient_model_and_no_backoff(monkeypatch):
    for name in MODEL_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(session, "BACKOFF_SECONDS", (0,) * len(session.BACKOFF_SECONDS))


@pytest.fixture(params=["gpt-4o", "anthropic:claude-sonnet-4-6"])
def model(request):
    """A model with a price, once for each SDK."""
    return request.param


@pytest.fixture
def question():
    return session.Question("You migrate code.", (("user", "def f(): return old()"),), key="f")


@pytest.fixture
def said():
    return []


@pytest.fixture
def connect(tmp_path, said):
    """Start a server with this script; return a session that talks to it, and the server."""
    with ExitStack() as stack:

        def start(name, *script, url="{0.url}", **options):
            server = stack.enter_context(ModelServer(*script))
            settings = ModelSettings(name, url.format(server), **options)
            return stack.enter_context(closing(session.Session(settings, tmp_path / "answers", said.append))), server

        yield start
