"""Chat Completions through the `openai` SDK: OpenAI, Ollama, vLLM, llama.cpp and their like."""

from typing import Any

import openai

from runner.model import wire
from runner.model.dialect import Dialect, conversation
from runner.model.endpoint import PLACEHOLDER_KEY, Endpoint
from runner.model.exchange import Question
from runner.model.parsing import ANSWER_SCHEMA


class OpenAIClient:
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._model = endpoint.model
        self._sdk = openai.OpenAI(
            api_key=endpoint.key or PLACEHOLDER_KEY,
            base_url=endpoint.base_url,
            default_query=endpoint.query,
            timeout=openai.Timeout(timeout, connect=min(timeout, 10)),
            max_retries=0,
            # Source code goes to the host that the user was told of, and no further.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def send(self, question: Question, dialect: Dialect) -> wire.Reply | wire.RequestError:
        parameters = self._parameters(question, dialect)
        return wire.exchange(openai, lambda: self._sdk.chat.completions.with_raw_response.create(**parameters), _read)

    def close(self) -> None:
        self._sdk.close()

    def _parameters(self, question: Question, dialect: Dialect) -> dict[str, Any]:
        system, messages = conversation(question, dialect)
        parameters: dict[str, Any] = {
            "model": self._model,
            "messages": [{"role": "system", "content": system}, *messages] if system else messages,
            dialect.limit_parameter: dialect.reply_limit,
        }
        if dialect.temperature:
            parameters["temperature"] = 0
        if dialect.schema and question.wants_json:
            schema = {"name": "answer", "strict": True, "schema": ANSWER_SCHEMA}
            parameters["response_format"] = {"type": "json_schema", "json_schema": schema}
        return parameters


def _read(body: Any) -> wire.Reply | None:
    message = wire.field_at(body, "choices", 0, "message")
    if not isinstance(message, dict):
        return None
    finish = wire.field_at(body, "choices", 0, "finish_reason")
    refusal = wire.text_of(message.get("refusal"))
    sent = wire.count_at(body, "usage", "prompt_tokens")
    # Some servers count reasoning in the total only.
    written = max(
        wire.count_at(body, "usage", "completion_tokens"), wire.count_at(body, "usage", "total_tokens") - sent
    )
    return wire.Reply(
        text=refusal or wire.text_of(message.get("content")),
        usage=wire.Usage(sent, written) if sent else None,
        truncated=finish == "length",
        refused=bool(refusal) or finish == "content_filter",
    )
