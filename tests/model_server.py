"""A scripted model on loopback. It speaks Chat Completions and Anthropic's Messages, and records what it is sent.

    with ModelServer(error(500), answer("def f(): ...")) as server:
        ...  # use server.url as --base-url, with either kind of --model
        assert "def f" in server.requests[0].text

Each request takes the next step of the script, and the last step repeats. A step may
be a function from the `Request` to a step; those run concurrently, so they may block.
"""

import json
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

# What a test must clear, so that neither the developer's keys nor their endpoints are used.
MODEL_VARIABLES = (
    "OPENAI_API_KEY",
    "OPENAI_BASE_URL",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_BASE_URL",
)
HANG = object()  # no response until the server closes
DISCONNECT = object()


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict  # names in lower case
    body: dict

    @property
    def text(self):
        """Everything that the model was shown."""
        return "\n".join([self.body.get("system", ""), *(message["content"] for message in self.body["messages"])])

    @property
    def last_message(self):
        return self.body["messages"][-1]["content"]

    @property
    def reply_limit(self):
        return self.body.get("max_tokens") or self.body["max_completion_tokens"]


@dataclass(frozen=True)
class Says:
    """The model's text, in the envelope of whichever API was called."""

    text: str
    stop: str = "done"  # or "truncated", "refused"
    usage: tuple | None = (100, 20)  # tokens in and out


@dataclass(frozen=True)
class Raw:
    status: int
    body: str
    headers: dict = field(default_factory=dict)


def answer(after, imports=(), note="", usage=(100, 20), edits=()):
    """`edits` are (path, before, after, imports). Without them, the answer has no such key."""
    fields = {"after": after, "imports": list(imports), "note": note}
    if edits:
        fields["edits"] = [dict(zip(("path", "before", "after", "imports"), edit, strict=False)) for edit in edits]
    return Says(json.dumps(fields), usage=usage)


def error(status, message="scripted failure", code=None, headers=None):
    body = {"type": "error", "error": {"type": "api_error", "message": message, "code": code}}
    return Raw(status, json.dumps(body), headers or {})


class ModelServer:
    def __init__(self, *script):
        self.requests = []
        self._script = list(script)
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.step_for = self._step_for
        self.host = f"127.0.0.1:{self._http.server_port}"
        self.url = f"http://{self.host}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def _step_for(self, request):
        with self._lock:
            self.requests.append(request)
            step = self._script.pop(0) if len(self._script) > 1 else self._script[0]
        if callable(step):
            step = step(request)
        if step is HANG:
            self._closing.wait()
            return DISCONNECT
        return step


class _Server(ThreadingHTTPServer):
    request_queue_size = 64  # the default of 5 would stall a test of concurrency

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # a client may hang up
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        step = self.server.step_for(Request(self.path, headers, body))
        if step is DISCONNECT:
            return
        envelope = _ENVELOPES.get(urlsplit(self.path).path)
        if envelope is None:
            step = error(404, "no such route")
        elif isinstance(step, Says):
            step = Raw(200, json.dumps(envelope(step, body["model"])))
        payload = step.body.encode()
        self.send_response(step.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(payload), **step.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass


def _chat_completion(says, model):
    refused = says.stop == "refused"
    message = {
        "role": "assistant",
        "content": None if refused else says.text,
        "refusal": says.text if refused else None,
    }
    choice = {"index": 0, "message": message, "finish_reason": "length" if says.stop == "truncated" else "stop"}
    body = {"id": "chatcmpl-1", "object": "chat.completion", "created": 0, "model": model, "choices": [choice]}
    if says.usage:
        sent, written = says.usage
        body["usage"] = {"prompt_tokens": sent, "completion_tokens": written, "total_tokens": sent + written}
    return body


def _anthropic_message(says, model):
    body = {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [{"type": "thinking", "thinking": "Hm.", "signature": ""}, {"type": "text", "text": says.text}],
        "stop_reason": {"done": "end_turn", "truncated": "max_tokens", "refused": "refusal"}[says.stop],
    }
    if says.usage:
        body["usage"] = {"input_tokens": says.usage[0], "output_tokens": says.usage[1]}
    return body


_ENVELOPES = {"/v1/chat/completions": _chat_completion, "/v1/messages": _anthropic_message}
