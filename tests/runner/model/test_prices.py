"""Which models have a price. The addresses are only looked up in the price list."""

import pytest

from runner.model.endpoint import find_endpoint
from runner.model.prices import find_price
from runner.model.settings import ModelSettings

LOCAL, GATEWAY = "http://localhost:11434/v1", "https://gateway.example/v1"


def price_of(name, url):
    return find_price(find_endpoint(ModelSettings(name, url), {}))


@pytest.mark.parametrize(
    ("name", "url"),
    [
        ("gpt-4o", None),
        ("anthropic:claude-sonnet-4-6", None),
        ("openai/gpt-5", GATEWAY),
        ("openai/gpt-5", LOCAL),
        ("anthropic/claude-sonnet-4-6", LOCAL),
        ("deepseek/deepseek-chat", GATEWAY),
    ],
)
def test_a_hosted_model_has_a_price(name, url):
    assert price_of(name, url)


@pytest.mark.parametrize("name", ["deepseek-r1:8b", "openai/gpt-oss-20b", "mistral-nemo"])
@pytest.mark.parametrize("url", [LOCAL, "http://[::1]:8000/v1", "http://192.168.1.9/v1", "http://gpu/v1"])
def test_a_local_model_has_none(name, url):
    assert price_of(name, url) is None
