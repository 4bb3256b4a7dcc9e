"""The Messages API through the `anthropic` SDK."""

from typing import Any

import anthropic

from runner.model import wire
from runner.model.dialect import Dialect, conversation
from runner.model.endpoint import PLACEHOLDER_KEY, Endpoint
from runner.model.exchange import Question
from runner.model.parsing import ANSWER_SCHEMA

_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class AnthropicClient:
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._model = endpoint.model
        is_token = endpoint.key_variable == "ANTHROPIC_AUTH_TOKEN"
        key = endpoint.key or PLACEHOLDER_KEY
        self._sdk = anthropic.Anthropic(
            api_key=None if is_token else key,
            auth_token=key if is_token else None,
            base_url=endpoint.base_url,
            default_query=endpoint.query,
            timeout=anthropic.Timeout(timeout, connect=min(timeout, 10)),
            max_retries=0,
            # Source code goes to the host that the user was told of, and no further.
            http_client=anthropic.DefaultHttpxClient(follow_redirects=False),
        )

    def send(self, question: Question, dialect: Dialect) -> wire.Reply | wire.RequestError:
        parameters = self._parameters(question, dialect)
        return wire.exchange(anthropic, lambda: self._sdk.messages.with_raw_response.create(**parameters), _read)

    def close(self) -> None:
        self._sdk.close()

    def _parameters(self, question: Question, dialect: Dialect) -> dict[str, Any]:
        # No temperature: the SDK's current releases do not take one.
        system, messages = conversation(question, dialect)
        parameters: dict[str, Any] = {"model": self._model, "messages": messages, "max_tokens": dialect.reply_limit}
        if system:
            parameters["system"] = system
        if dialect.schema and question.wants_json:
            parameters["output_config"] = {"format": {"type": "json_schema", "schema": ANSWER_SCHEMA}}
        return parameters


def _read(body: Any) -> wire.Reply | None:
    content = wire.field_at(body, "content")
    if not isinstance(content, list):
        return None
    stop = wire.field_at(body, "stop_reason")
    sent = sum(wire.count_at(body, "usage", name) for name in _INPUT_COUNTS)
    return wire.Reply(
        text=wire.text_of(content),
        usage=wire.Usage(sent, wire.count_at(body, "usage", "output_tokens")) if sent else None,
        truncated=stop in ("max_tokens", "model_context_window_exceeded"),
        refused=stop == "refusal",
    )
