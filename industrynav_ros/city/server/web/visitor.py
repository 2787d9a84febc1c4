"""What a visitor's program can call. This file runs in the browser, under Pyodide, never on the server."""

import base64
import inspect
import json
import linecache
import math
import sys
import traceback
from array import array
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlencode

Send = Callable[[str, str, str, str], str]
_FORMATS = {"uint8": "B", "int32": "i", "float32": "f"}
_SHOWN_NUMBERS = 12


class Refused(Exception):
    """The server turned a call down."""


class Array:
    """An image or a point cloud. It is indexed, sliced and looped over as a NumPy array is."""

    def __init__(self, numbers: "array[Any]", shape: tuple[int, ...]) -> None:
        self._numbers, self.shape, self.ndim, self.size = numbers, shape, len(shape), len(numbers)

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        if self.ndim == 1:
            return iter(self._numbers)
        return (self[index] for index in range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        keys = list(key) if isinstance(key, tuple) else [key]
        if ... in keys:
            at = keys.index(...)
            keys[at : at + 1] = [slice(None)] * (self.ndim + 1 - len(keys))
        if len(keys) > self.ndim:
            raise IndexError(f"An array of shape {self.shape} takes at most {self.ndim} indices.")
        starts, shape = [0], []
        for length, index in zip(self.shape, keys, strict=False):
            if isinstance(index, slice):
                chosen = range(length)[index]
                shape.append(len(chosen))
            elif -length <= index < length:
                chosen = range(index % length, index % length + 1)
            else:
                raise IndexError(f"Index {index} is outside an array of shape {self.shape}.")
            starts = [start * length + each for start in starts for each in chosen]
        rest = self.shape[len(keys) :]
        if not (shape or rest):
            return self._numbers[starts[0]]
        numbers, block = array(self._numbers.typecode), math.prod(rest)
        for start in starts:
            numbers += self._numbers[start * block : (start + 1) * block]
        return Array(numbers, (*shape, *rest))

    def min(self) -> Any:
        return min(self._numbers)

    def max(self) -> Any:
        return max(self._numbers)

    def mean(self) -> float:
        return float(sum(self._numbers) / self.size)

    def tolist(self) -> list[Any]:
        return self._numbers.tolist() if self.ndim == 1 else [row.tolist() for row in self]

    def __repr__(self) -> str:
        return str(self.tolist()) if self.size <= _SHOWN_NUMBERS else f"<array of shape {self.shape}>"

    def __buffer__(self, _flags: int) -> memoryview:
        code: Any = self._numbers.typecode
        data = memoryview(self._numbers.tobytes())
        return data.cast(code, self.shape) if data else data

    def __getattr__(self, name: str) -> Any:
        """It also has all that a memoryview has, such as `tobytes`."""
        if name.startswith("_") or not hasattr(memoryview, name):
            raise AttributeError(f"An array has no {name!r}. Loop over it, or call tolist().")
        return getattr(self.__buffer__(0), name)


class Agent:
    """A drone or a car that you have taken. Units are metres, radians and seconds."""

    def __init__(self, name: str, key: str, send: Send) -> None:
        self.kind = "car" if name.startswith("car") else "drone"
        self._name, self._key, self._send = name, key, send

    def __repr__(self) -> str:
        return f"agent({self._name!r})"

    def _call(self, verb: str, method: str, fields: list[str], /, *values: Any, **named: Any) -> Any:
        if len(values) > len(fields):
            raise TypeError(f"{method} takes ({', '.join(fields)}), and got {len(values)} arguments.")
        given = dict(zip(fields, values, strict=False)) | named
        if verb == "POST":
            return self._ask(verb, f"{self._name}/{method}", json.dumps(given))
        query = urlencode({key: value for key, value in given.items() if value is not None})
        return self._ask(verb, self._name if method == "state" else f"{self._name}/{method}?{query}", "")

    def _ask(self, verb: str, path: str, body: str) -> Any:
        reply = json.loads(self._send(verb, path, self._key, body), object_hook=_record)
        if hasattr(reply, "error"):
            raise Refused(reply.error)
        return reply


def _method(described: dict[str, Any]) -> Callable[..., Any]:
    """A method for a command or a reading, with the name, arguments and text that `help` shows."""
    name, fields, defaults = described["name"], described["fields"], described["defaults"]

    def method(self: Agent, /, *values: Any, **named: Any) -> Any:
        return self._call(described["verb"], name, fields, *values, **named)

    kind, required = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.empty
    parameters = [
        inspect.Parameter(field, kind, default=defaults.get(field, required)) for field in ("self", *fields)
    ]
    vars(method)["__signature__"] = inspect.Signature(parameters)
    method.__name__, method.__qualname__, method.__doc__ = name, f"Agent.{name}", described["summary"]
    return method


def _record(fields: dict[str, Any]) -> Any:
    if "dtype" in fields:
        return Array(
            array(_FORMATS[fields["dtype"]], base64.b64decode(fields["data"])), tuple(fields["shape"])
        )
    if all(map(str.isdecimal, fields)):
        return {int(instance): label for instance, label in fields.items()}
    return SimpleNamespace(**fields)


def run(message: str, send: Send) -> str:
    """Returns what to print at the end."""
    setup = json.loads(message)
    code, keys = setup["code"], dict(setup["keys"])
    for described in setup["methods"]:
        setattr(Agent, described["name"], _method(described))

    def agent(name: str | int | None = None) -> Agent:
        """An agent that you have taken: the last one, or the one of this name. See help(agent())."""
        chosen = next(reversed(keys), "") if name is None else str(name)
        if chosen not in keys:
            raise Refused(f"Take {'an agent' if name is None else f'agent {name}'} first, with its button.")
        return Agent(chosen, keys[chosen], send)

    linecache.cache["program"] = (len(code), None, code.splitlines(keepends=True), "program")
    try:
        exec(compile(code, "program", "exec"), {"__name__": "__main__", "agent": agent, "Refused": Refused})
    except SystemExit as ending:
        if not isinstance(ending.code, int | None):
            return f"{ending.code}\n"
        if ending.code:
            return f"Exited with status {ending.code:d}.\n"
    except BaseException as error:
        return _described(error)
    finally:
        sys.stdout.flush()
    return "Done.\n"


def _described(error: BaseException) -> str:
    """With the visitor's own lines only."""
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "program"]
    return "".join([*traceback.format_list(own), *traceback.format_exception_only(error)])
