"""A chat completions server on loopback that walks toward the goal, and fails on request.

    with ModelServer(script=[error(429, "Slow down"), drop]) as server:
        ...  # server.url, server.requests

or `python test/support/model_server.py --port 8000 [--delay S] [--fail-rate P]`.
"""

import argparse
import contextlib
import hashlib
import json
import math
import random
import re
import socket
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NUMBER = r"(-?\d+(?:\.\d+)?)"
IMAGE_TOKENS = 765
COST = 0.001


@dataclass
class Received:
    """One request. An image's URL is kept whole only if the server has `keep_images`."""

    path: str
    headers: dict
    body: dict
    time: float = field(default_factory=time.monotonic)
    failed: bool = False
    """Whether `fail_rate` picked it."""

    @property
    def parts(self):
        content = self.body["messages"][-1]["content"]
        return [{"type": "text", "text": content}] if isinstance(content, str) else content

    @property
    def text(self):
        return "".join(part.get("text", "") for part in self.parts)

    @property
    def images(self):
        return [part["image_url"]["url"] for part in self.parts if part["type"] == "image_url"]


def toward_goal(prompt):
    """The default policy: face along the longer leg to the goal, and walk. It avoids nothing.

    Asked to point, it points at the floor 8 m towards the goal, or turns until that is in view.
    """
    if side := re.search(r"The goal is .* degrees to the (left|right)", prompt):
        column = re.search(rf"at u = {NUMBER}", prompt)
        answer = {"pixel": [float(column[1]), 0.55]} if column else {"action": f"turn_{side[1]}"}
        return json.dumps({"reasoning": "I head for the goal.", **answer})
    pattern = rf"Position: \({NUMBER}, {NUMBER}\)\nGoal: \({NUMBER}, {NUMBER}\).*?Heading: {NUMBER}"
    state = re.search(pattern, prompt, re.DOTALL)
    action = "forward"
    if state:
        x, y, goal_x, goal_y, heading = map(float, state.groups())
        to_the_left = math.remainder(math.degrees(math.atan2(goal_y - y, goal_x - x)) - (180 - heading), 360)
        if abs(to_the_left) > 46:
            action = "turn_left" if to_the_left > 0 else "turn_right"
    return json.dumps({"reasoning": "I head for the goal.", "action": action})


# A behaviour takes the handler of a request and answers it, or fails to.


def send(body, status=200, headers=None):
    """Answer with these bytes, or with this as JSON."""
    return lambda handler: handler.answer(status, body, headers or {})


def error(status, message, headers=None, **more):
    return send({"error": {"message": message, "code": status, **more}}, status, headers)


def says(content, finish_reason="stop", beside=None, **more):
    """A completion with this content. `more` goes into its message, and `beside` into its top level."""

    def behave(handler):
        request = handler.received
        prompt_tokens = len(request.text) // 2 + IMAGE_TOKENS * len(request.images)
        usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 20, "total_tokens": prompt_tokens + 20}
        choice = {
            "message": {"role": "assistant", "content": content, **more},
            "finish_reason": finish_reason,
        }
        body = {"model": request.body["model"], "provider": "Loopback", "choices": [choice]}
        handler.answer(200, {**body, "usage": {**usage, "cost": COST}, **(beside or {})}, {})

    return behave


def calls(*pairs, **more):
    """A completion that calls tools, each given as its name and its arguments."""
    listed = [
        {"id": f"id{at}", "type": "function", "function": {"name": name, "arguments": _as_text(arguments)}}
        for at, (name, arguments) in enumerate(pairs)
    ]
    return says(None, "tool_calls", tool_calls=listed, **more)


def streams(*pieces, finish_reason="stop", **more):
    """A reply in these pieces, as server-sent events. With no finish reason, the stream just stops."""
    events = [
        {"choices": [{"delta": {"content": piece} if isinstance(piece, str) else piece}]} for piece in pieces
    ]
    if finish_reason:
        events += [{"choices": [{"delta": {}, "finish_reason": finish_reason}]}, {"choices": [], **more}]
    body = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
    ending = "data: [DONE]\n\n" if finish_reason else ""
    return send(f": waiting\n\n{body}{ending}".encode(), headers={"Content-Type": "text/event-stream"})


def _as_text(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def normal(handler):
    """What the server does when nothing is scripted."""
    server = handler.server.owner
    server.stopping.wait(server.delay)
    says(server.policy(handler.received.text))(handler)


def refuses(complain):
    """HTTP 400 with the body that `complain` makes of a request's, or a normal reply if it makes none."""

    def behave(handler):
        complaint = complain(handler.received.body)
        (send(complaint, 400) if complaint else normal)(handler)

    return behave


def drop(handler):
    handler.close_connection = True
    handler.connection.shutdown(socket.SHUT_RDWR)


def cut_short(handler):
    handler.begin(200, {"Content-Length": "1000"})
    handler.wfile.write(b'{"choices": [{"message": {"content": "{\\"action\\": \\"stop\\"}')
    drop(handler)


def silence(handler):
    handler.server.owner.stopping.wait()
    drop(handler)


def endless(chunk, pause):
    def behave(handler):
        handler.begin(200, {"Connection": "close"})
        while not handler.server.owner.stopping.wait(pause):
            handler.wfile.write(chunk)

    return behave


keep_alive = endless(b" ", 0.02)
flood = endless(b"x" * 2**16, 0)

_PARTIAL = {"message": {"content": '{"action": "stop"}'}, "finish_reason": "error"}
PASSING_FAULTS = {
    "408": error(408, "Request timed out"),
    "429": error(429, "Rate limit exceeded", {"Retry-After": "0"}),
    "500": error(500, "Internal error"),
    "502 as a page": send(b"<html><h1>Bad gateway</h1></html>", 502),
    "503": error(503, "Overloaded"),
    "dropped": drop,
    "cut short": cut_short,
    "error beside a choice": says(
        '{"action": "stop"}', beside={"error": {"code": 502, "message": "Upstream"}}
    ),
    "error inside a choice": send({"choices": [{**_PARTIAL, "error": {"code": 429, "message": "Busy"}}]}),
    "choice that ended in an error": send({"choices": [_PARTIAL]}),
    "no choice": send({"choices": []}),
    "only spaces": send(b"   \n   "),
}
"""Faults that end at once. `silence` and `keep_alive` last until the client's timeout."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):  # Clients time out and get killed.
            super().handle()

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        data = self.rfile.read(length)
        if len(data) < length or self.server.owner.stopping.is_set():
            return drop(self)
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.received = Received(self.path, headers, json.loads(data))
        with self.server.owner.serving(self.received) as behaviour:
            return behaviour(self)

    def begin(self, status, headers):
        self.send_response_only(status)
        usual = {"Content-Type": "application/json", "Date": self.date_time_string()}
        for name, value in (usual | headers).items():
            self.send_header(name, value)
        self.end_headers()

    def answer(self, status, body, headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.begin(status, {"Content-Length": str(len(data)), **headers})
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class _Listener(ThreadingHTTPServer):
    request_queue_size = 256


class ModelServer:
    """Plays the behaviours in `script`, one a request, and then `otherwise`. All may be set while it runs.

    `policy` turns a prompt into the reply's text, after `delay` seconds. A share `fail_rate` of requests
    meets one of PASSING_FAULTS. Requests beyond `capacity` at once get 429, and those outside `root` 404.
    """

    def __init__(
        self,
        script=(),
        otherwise=normal,
        policy=toward_goal,
        delay=0.0,
        fail_rate=0.0,
        seed=0,
        capacity=math.inf,
        keep_images=False,
        port=0,
        tls=None,
        root="/v1/chat/completions",
    ):
        self.script, self.otherwise, self.policy = list(script), otherwise, policy
        self.delay, self.fail_rate, self.capacity, self.keep_images = delay, fail_rate, capacity, keep_images
        self.root = root
        self.requests = []
        self.in_flight = self.most_in_flight = 0
        self.stopping = threading.Event()
        self._random = random.Random(seed)
        self._lock = threading.Lock()
        self._listener = _Listener(("127.0.0.1", port), _Handler)
        self._listener.owner = self
        self.port = self._listener.server_address[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}/v1"
        if tls:
            self._listener.socket = tls.wrap_socket(self._listener.socket, server_side=True)

    def __enter__(self):
        threading.Thread(target=self._listener.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self._listener.shutdown()
        self._listener.server_close()

    @contextlib.contextmanager
    def serving(self, received):
        if not self.keep_images:
            for image in (part["image_url"] for part in received.parts if part["type"] == "image_url"):
                image["url"] = hashlib.sha256(image["url"].encode()).hexdigest()
        with self._lock:
            self.requests.append(received)
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
            behaviour = self._pick(received)
        try:
            yield behaviour
        finally:
            with self._lock:
                self.in_flight -= 1

    def _pick(self, received):
        if not received.path.startswith(self.root):
            return send({"detail": "Not Found"}, 404)
        if self.script:
            return self.script.pop(0)
        if self.in_flight > self.capacity:
            return error(429, "Too many requests at once")
        received.failed = self._random.random() < self.fail_rate
        return self._random.choice(list(PASSING_FAULTS.values())) if received.failed else self.otherwise


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--port", type=int, default=0, help="0 takes a free one")
    parser.add_argument("--delay", type=float, default=0.0, help="seconds before each reply")
    parser.add_argument("--fail-rate", type=float, default=0.0, help="share of requests that fail")
    parser.add_argument("--seed", type=int, default=0)
    with ModelServer(**vars(parser.parse_args())) as server, contextlib.suppress(KeyboardInterrupt):
        print(server.url, flush=True)
        server.stopping.wait()


if __name__ == "__main__":
    main()
