"""A language server that knows nothing, and behaves as its first argument says. It logs beside its second."""

import json
import os
import sys
import time

manner, log = sys.argv[1:3]
with open(log, "a") as starts:
    print(os.getpid(), file=starts)


def receive():
    length = int(sys.stdin.buffer.readline().split(b":")[1])
    sys.stdin.buffer.readline()
    return json.loads(sys.stdin.buffer.read(length))


def send(**message):
    body = json.dumps(message).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    sys.stdout.flush()


while True:
    message = receive()
    if message.get("method") == "initialize":
        send(id=message["id"], result={"serverInfo": {"version": "7.0.0"}})
    elif "id" not in message or "method" not in message:
        continue
    elif manner == "dies":
        sys.exit(1)
    elif manner == "hangs":
        open(f"{log}.hangs", "w").close()
        time.sleep(600)
    elif manner == "babbles":
        os.write(1, b"Content-Length: 3\r\n\r\n{{{")
    elif manner == "chats":  # it goes on only once its own request is answered, and gives one location, not a list
        sys.stderr.write("noise\n" * 100_000)
        send(id="own", method="window/workDoneProgress/create", params={})
        while receive().get("id") != "own":
            pass
        uri = message["params"]["textDocument"]["uri"].replace("main.ts", "cart.ts")
        name = {"start": {"line": 1, "character": 2}, "end": {"line": 1, "character": 5}}
        send(id=message["id"], result={"uri": uri, "range": name})
