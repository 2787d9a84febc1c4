"""What a visitor's program can call. This file runs in the browser, under Pyodide, never on the server."""

import base64
import json
import linecache
import sys
import traceback
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlencode

Send = Callable[[str, str, str, str], str]
_FORMATS: dict[str, Any] = {"uint8": "B", "int32": "i", "float32": "f"}


class Refused(Exception):
    """The server turned a call down."""


class RemoteAgent:
    """It has the methods of `Client`. Arrays are memoryviews: `view().depth[row, column]`."""

    def __init__(self, name: str, key: str, setup: dict[str, Any], send: Send) -> None:
        self.kind = "car" if name.startswith("car") else "drone"
        self._name, self._key, self._send = name, key, send
        for method, fields in setup["commands"].items():
            setattr(self, method, partial(self._call, "POST", method, fields))
        for method, fields in setup["sensors"].items():
            setattr(self, method, partial(self._call, "GET", method, fields))

    def state(self) -> Any:
        return self._ask("GET", self._name, "")

    def _call(self, verb: str, method: str, fields: list[str], /, *values: Any, **named: Any) -> Any:
        if len(values) > len(fields):
            raise TypeError(f"{method} takes ({', '.join(fields)}), and got {len(values)} arguments.")
        given = dict(zip(fields, values, strict=False)) | named
        if verb == "POST":
            return self._ask(verb, f"{self._name}/{method}", json.dumps(given))
        query = urlencode({key: value for key, value in given.items() if value is not None})
        return self._ask(verb, f"{self._name}/{method}?{query}", "")

    def _ask(self, verb: str, path: str, body: str) -> Any:
        reply = json.loads(self._send(verb, path, self._key, body), object_hook=_record)
        if hasattr(reply, "error"):
            raise Refused(reply.error)
        return reply


def _record(fields: dict[str, Any]) -> Any:
    if "dtype" in fields:
        data = memoryview(base64.b64decode(fields["data"]))
        return data.cast(_FORMATS[fields["dtype"]], fields["shape"]) if data else data
    if all(map(str.isdecimal, fields)):
        return {int(instance): label for instance, label in fields.items()}
    return SimpleNamespace(**fields)


def run(message: str, send: Send) -> str:
    """Returns what to print at the end."""
    setup = json.loads(message)
    code, keys = setup["code"], dict(setup["keys"])

    def agent(name: str | int | None = None) -> RemoteAgent:
        chosen = next(reversed(keys), "") if name is None else str(name)
        if chosen not in keys:
            raise Refused(f"Take {'an agent' if name is None else f'agent {name}'} first, with its button.")
        return RemoteAgent(chosen, keys[chosen], setup, send)

    linecache.cache["program"] = (len(code), None, code.splitlines(keepends=True), "program")
    try:
        exec(compile(code, "program", "exec"), {"__name__": "__main__", "agent": agent, "Refused": Refused})
    except SystemExit:
        pass
    except BaseException as error:
        return _described(error)
    finally:
        sys.stdout.flush()
    return "Done.\n"


def _described(error: BaseException) -> str:
    """With the visitor's own lines only."""
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "program"]
    return "".join([*traceback.format_list(own), *traceback.format_exception_only(error)])
