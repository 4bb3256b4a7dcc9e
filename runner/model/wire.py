"""One request and its outcome, in terms that both providers share."""

import json
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from types import ModuleType
from typing import Any, Protocol

from runner.model.dialect import Dialect
from runner.model.exchange import Question


@dataclass(frozen=True)
class Usage:
    input_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class Reply:
    text: str
    usage: Usage | None
    truncated: bool
    refused: bool


@dataclass(frozen=True)
class RequestError:
    """`detail` is the server's own text, and may echo a key."""

    detail: str
    status: int | None = None  # None: no response came
    retry_after: float | None = None
    connected: bool = True


class Client(Protocol):
    def send(self, question: Question, dialect: Dialect) -> Reply | RequestError:
        """Make exactly one request. The SDKs' own retries are off: they would spend without a reservation."""

    def close(self) -> None: ...


def field_at(value: Any, *path: str | int) -> Any:
    """The value at `path`, or None: compatible servers leave out or reshape any part of a response."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def count_at(value: Any, *path: str) -> int:
    count = field_at(value, *path)
    return count if isinstance(count, int) and count > 0 else 0


def text_of(content: Any) -> str:
    """The text of a message's content, which is a string or a list of blocks (thinking among them)."""
    if isinstance(content, list):
        return "".join(text_of(field_at(block, "text")) for block in content if field_at(block, "type") == "text")
    return content if isinstance(content, str) else ""


def exchange(sdk: ModuleType, post: Callable[[], Any], read: Callable[[Any], Reply | None]) -> Reply | RequestError:
    """Make a request. The two SDKs name their errors alike, and `post` returns either one's raw response."""
    try:
        response = post().http_response
    except sdk.APIStatusError as error:
        return _response_error(error.response)
    except sdk.APIConnectionError as error:
        return _connection_error(error)
    return read(_decoded(response.text)) or _response_error(response)


def _decoded(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _response_error(response: Any) -> RequestError:
    body = _decoded(response.text)
    messages = (field_at(body, *path) for path in (("error", "message"), ("error",), ("message",), ("detail",)))
    detail = next((message for message in messages if isinstance(message, str)), response.text)
    if isinstance(code := field_at(body, "error", "code"), str):
        detail += f" ({code})"
    return RequestError(detail, response.status_code, retry_after_in(response.headers))


def _connection_error(error: Exception) -> RequestError:
    # By name, because the SDKs have changed their HTTP library between the versions we support.
    cause = error.__cause__ or error
    name = type(cause).__name__
    connected = name not in ("ConnectError", "ConnectTimeout", "ProxyError")
    return RequestError("timed out" if "Timeout" in name else str(cause) or name, connected=connected)


def retry_after_in(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        try:
            return max(0.0, float(headers[name]) / per_second)
        except (KeyError, ValueError):
            continue
    try:
        date = parsedate_tz(headers.get("retry-after", ""))
        return max(0.0, mktime_tz(date) - time.time()) if date else None
    except (ValueError, OverflowError):
        return None
