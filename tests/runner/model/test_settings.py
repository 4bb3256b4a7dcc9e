import pytest

from runner.model.settings import ModelSettings


def test_concurrency_is_capped():
    assert ModelSettings("m", concurrency=100).concurrency == 16


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"name": "anthropic:"}, "--model"),
        ({"max_usd": -1}, "--max-usd"),
        ({"max_usd": float("nan")}, "--max-usd"),
        ({"max_tokens": -1}, "--max-tokens"),
        ({"concurrency": 0}, "concurrency"),
        ({"timeout": 0}, "timeout"),
    ],
)
def test_unworkable_value_is_named(options, named):
    with pytest.raises(ValueError, match=named):
        ModelSettings(**{"name": "m"} | options)
