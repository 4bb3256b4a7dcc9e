"""A language server on stdio. Requests go out in batches, and nothing waits for ever."""

from __future__ import annotations

import atexit
import json
import os
import re
import select
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from discover.regexes import regex

Json: TypeAlias = Any
Request: TypeAlias = tuple[str, Json]  # a method and its parameters

SECONDS_TO_START = 10
SECONDS_TO_ANSWER = 40  # the first answer waits for the whole project to be loaded

_HEADER = regex(rb"Content-Length: *(\d+)\r\n(?:[^\r]+\r\n)*\r\n", re.IGNORECASE)
# Its input closes however this process ends, even by SIGKILL. It leads the server's process group.
_WATCHDOG = 'read _; rm -rf "$0"; kill -KILL 0'
_CAPABILITIES = {
    "workspace": {"configuration": True},
    "textDocument": {"hover": {"contentFormat": ["plaintext"]}, "diagnostic": {}},
}


class ServerFailure(Exception):
    """The message goes on from the server's name: "did not answer"."""


class Launch(NamedTuple):
    command: Sequence[str]
    variables: Mapping[str, str]
    settings: Json  # for `initialize`, and for each `workspace/configuration`


class Server:
    def __init__(self, launch: Launch, root: str, scratch: str) -> None:
        """`scratch` is a folder that is removed when the server ends."""
        self._settings = launch.settings
        self._numbers = count(1)
        self._unsent, self._unread = bytearray(), bytearray()
        self._process: subprocess.Popen[bytes] | None = None
        quiet, pipe = subprocess.DEVNULL, subprocess.PIPE
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG, scratch], stdin=pipe, stdout=quiet, stderr=quiet, process_group=0
        )
        atexit.register(self.close)
        try:
            self._start(launch, root)
            self.version = self._initialize(Path(root))
        except BaseException:
            self.close()
            raise

    def _start(self, launch: Launch, root: str) -> None:
        self._process = subprocess.Popen(
            launch.command,
            cwd=root,
            env=launch.variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            process_group=self._watchdog.pid,
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin.fileno(), self._process.stdout.fileno()
        os.set_blocking(self._input, False)

    def _initialize(self, root: Path) -> str:
        parameters = {
            "processId": os.getpid(),
            "rootUri": root.as_uri(),
            "workspaceFolders": [{"uri": root.as_uri(), "name": root.name}],
            "capabilities": _CAPABILITIES,
            "initializationOptions": self._settings,
        }
        [result] = self.ask([("initialize", parameters)], SECONDS_TO_START)
        if not isinstance(result, dict):
            raise ServerFailure("did not start")
        self.notify("initialized", {})
        return str(result.get("serverInfo", {}).get("version", "")).partition(" ")[0]

    def close(self) -> None:
        atexit.unregister(self.close)
        if self._watchdog.returncode is None:
            self._watchdog.communicate()
        if self._process:
            self._process.kill()
            self._process.wait()

    def notify(self, method: str, parameters: Json) -> None:
        """It is sent with the next requests."""
        self._send(method=method, params=parameters)

    def ask(self, requests: Sequence[Request], patience: float | None = None) -> list[Json]:
        """The results in order. A request that the server refuses has None."""
        numbers = [next(self._numbers) for _ in requests]
        for number, (method, parameters) in zip(numbers, requests, strict=True):
            self._send(id=number, method=method, params=parameters)
        results: dict[int, Json] = {}
        while len(results) < len(numbers):
            reply = self._next_reply(patience or SECONDS_TO_ANSWER)
            results[reply.get("id")] = reply.get("result")
        return [results.get(number) for number in numbers]

    def _next_reply(self, patience: float) -> Json:
        deadline = time.monotonic() + patience
        while True:
            message = self._take_message()
            if message is None:
                if not self._exchange(deadline - time.monotonic()):
                    raise ServerFailure(f"did not answer in {patience:g} s")
            elif "method" not in message:
                return message
            elif "id" in message:
                self._send(id=message["id"], result=self._answer_to(message))

    def _answer_to(self, request: Json) -> Json:
        if request["method"] == "workspace/configuration":
            return [self._settings for _ in request["params"]["items"]]
        return None

    def _send(self, **message: Json) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._unsent += b"Content-Length: %d\r\n\r\n%b" % (len(body), body)

    def _exchange(self, seconds: float) -> bool:
        """Read and write what the pipes allow. Doing only one of them would block both sides."""
        if seconds <= 0:
            return False
        readable, writable, _ = select.select([self._output], [self._input] if self._unsent else [], [], seconds)
        if writable:
            try:
                del self._unsent[: os.write(self._input, self._unsent)]
            except BrokenPipeError:
                raise ServerFailure("stopped") from None
        if readable:
            received = os.read(self._output, 1 << 20)
            if not received:
                raise ServerFailure("stopped")
            self._unread += received
        return bool(readable or writable)

    def _take_message(self) -> Json:
        header = _HEADER.search(self._unread)
        if header is None or len(self._unread) < (end := header.end() + int(header[1])):
            return None
        body = self._unread[header.end() : end]
        del self._unread[:end]
        with suppress(ValueError):
            if isinstance(message := json.loads(body), dict):
                return message
        raise ServerFailure("sent something that cannot be read")
