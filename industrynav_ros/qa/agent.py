"""A language model that answers by calling the geometric tools. It sees no picture."""

import json
from typing import Any

from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.json_files import parse_json
from industrynav_ros.models.backend import Message, Reply
from industrynav_ros.models.client import Model
from industrynav_ros.models.connect import chooses_by_likelihood
from industrynav_ros.models.written_tools import HOW_TO_CALL, calls_in
from industrynav_ros.qa.answers import Prediction
from industrynav_ros.qa.geometry.scene import FrameGeometry
from industrynav_ros.qa.geometry.solver import scene_of
from industrynav_ros.qa.pictures import Pictures
from industrynav_ros.qa.records import MAX_MASKS, Record
from industrynav_ros.qa.settings import SolverSettings
from industrynav_ros.qa.values import normalise
from industrynav_ros.qa.vlm import CONVENTIONS, MARKER, SHOWN_CHARACTERS, extract, numbered

_TASK = (
    "Answer a question about numbered regions of a warehouse photograph. You cannot see it, so measure with "
    "the tools and never guess. The best or most convenient choice is the nearest, and the one closest to "
    "the right side is the rightmost."
)
_FINISH = f'When you know the answer, call no tool and write "{MARKER} X", where X is {CONVENTIONS}.'
_LAST = "No more tools can be called. Answer now."
_READ_CHARACTERS = 20_000

_ONE = {"type": "integer", "description": "A region's number."}
_MANY = {"type": "array", "items": {"type": "integer"}, "description": "Region numbers."}
_AMONG = {"reference": _ONE, "regions": _MANY}
_TOOLS: dict[str, tuple[str, dict[str, Any]]] = {
    "side": ("Whether region a is left or right of region b.", {"a": _ONE, "b": _ONE}),
    "leftmost": ("The leftmost of the regions.", {"regions": _MANY}),
    "rightmost": ("The rightmost of the regions.", {"regions": _MANY}),
    "distance": ("Metres between regions a and b.", {"a": _ONE, "b": _ONE}),
    "camera_distance": ("Metres from the camera to a region.", {"region": _ONE}),
    "nearest": ("The one of the regions that is nearest to a reference.", _AMONG),
    "farthest": ("The one of the regions that is farthest from it.", _AMONG),
    "inside": ("Those of the regions that lie in a buffer zone.", {"buffer": _ONE, "regions": _MANY}),
    "empty": ("The transporters that carry none of the pallets.", {"transporters": _MANY, "pallets": _MANY}),
}
"""Methods of `FrameGeometry`, each with its description and its parameters in order."""
DECLARATIONS: tuple[Message, ...] = tuple(
    {
        "name": name,
        "description": description,
        "parameters": {"type": "object", "properties": parameters, "required": list(parameters)},
    }
    for name, (description, parameters) in _TOOLS.items()
)


def answer_with_tools(
    record: Record, pictures: Pictures, model: Model, settings: SolverSettings
) -> Prediction:
    scene = scene_of(record, pictures)
    native = settings.native_tools and not chooses_by_likelihood(settings)
    conversation = _Conversation(model, scene, numbered(record.question), native)
    answer = _converse(conversation, settings.max_turns)
    steps = (*conversation.steps, *answer.steps, *scene.doubts)
    return Prediction(answer.value, steps, answer.review or bool(scene.doubts))


def _converse(conversation: "_Conversation", max_turns: int) -> Prediction:
    reminded = False
    for turn in range(1, max_turns + 1):
        if turn == max_turns:
            conversation.tell(_LAST)
        reply = conversation.ask()
        if conversation.run_calls(reply):
            continue
        answer = extract(reply.answer, reply.cut)
        if not answer.review or reminded or turn == max_turns:
            return answer
        reminded = True
        conversation.tell(_FINISH)
    return Prediction(None, (f"The model still called tools after {max_turns} turns.",), review=True)


class _Conversation:
    """The conversation about one question."""

    def __init__(self, model: Model, scene: FrameGeometry, question: str, native: bool) -> None:
        self.steps: list[str] = []
        self._model, self._scene, self._native = model, scene, native
        how = [] if native else [_tools_in_text()]
        self._opening = "\n\n".join([_TASK, *how, _FINISH, f"Question: {question}"])
        self._turns: list[Message] = []

    def tell(self, text: str) -> None:
        if self._turns[-1]["role"] == "user":  # Some chat templates refuse two such turns in a row.
            text = f"{self._turns.pop()['content']}\n{text}"
        self._turns.append({"role": "user", "content": text})

    def ask(self) -> Reply:
        if self._native:
            tools = [{"type": "function", "function": function} for function in DECLARATIONS]
            return self._model.chat([{"role": "user", "content": self._opening}, *self._turns], tools)
        past = (
            f"You wrote: {turn['content']}" if turn["role"] == "assistant" else turn["content"]
            for turn in self._turns
        )
        return self._model.ask("\n\n".join([self._opening, *past]))

    def run_calls(self, reply: Reply) -> bool:
        """Run the tools that the reply calls. False if it calls none."""
        if reply.turn and self._native and not reply.cut:
            self._turns.append(reply.message)
            for call in reply.turn["tool_calls"]:
                result = self._run(call["function"]["name"], call["function"]["arguments"])
                self._turns.append({"role": "tool", "tool_call_id": call["id"], "content": result})
            return True
        text = reply.answer[-_READ_CHARACTERS:]
        self._turns.append({"role": "assistant", "content": text or "(nothing)"})
        if written := calls_in(text):  # So they also come from a server that parses no calls.
            results = [self._run(name, arguments) for name, arguments in written]
            self.tell("\n".join(f"Result: {result}" for result in results))
        else:
            self.steps.append(f"The model said: {text[-SHOWN_CHARACTERS:]}")
        return bool(written)

    def _run(self, name: str, given: object) -> str:
        result = call_tool(self._scene, name, given)
        self.steps.append(f"{name:.64}({given!s:.200}) gave {result}")
        return result


def _tools_in_text() -> str:
    lines = []
    for tool, (description, parameters) in _TOOLS.items():
        typed = [f"{name}: {'[int]' if kind is _MANY else 'int'}" for name, kind in parameters.items()]
        lines.append(f"{tool}({', '.join(typed)}): {description}")
    return "\n".join(["Tools:", *lines, HOW_TO_CALL])


def _read_arguments(text: object) -> dict[str, Any] | None:
    try:
        arguments = parse_json(text, "arguments") if isinstance(text, str) else text
    except InputError:
        return None
    return arguments if isinstance(arguments, dict) else None


def call_tool(scene: FrameGeometry, tool: str, given: object) -> str:
    """The result as JSON, or an error from which the model can learn."""
    try:
        if tool not in _TOOLS:
            raise InputError(unknown("tool", tool[:64], _TOOLS))
        parameters, arguments = _TOOLS[tool][1], _read_arguments(given)
        if arguments is None or arguments.keys() != parameters.keys():
            raise InputError(f"The arguments must be a JSON object with the keys {', '.join(parameters)}.")
        readers = {name: _numbers if kind is _MANY else _number for name, kind in parameters.items()}
        values = [read(arguments[name], name, len(scene.kinds)) for name, read in readers.items()]
        result = getattr(scene, tool)(*values)
    except InputError as error:
        return f"Error: {error}"
    return json.dumps(round(result, 2) if isinstance(result, float) else result)


def _numbers(given: object, name: str, regions: int) -> list[int]:
    if not isinstance(given, list) or len(given) > MAX_MASKS:
        raise InputError(f"'{name}' must be a list of at most {MAX_MASKS} region numbers.")
    return list(dict.fromkeys(_number(item, name, regions) for item in given))


def _number(given: object, name: str, regions: int) -> int:
    """Small models write "3" and "Region 3" too."""
    number = normalise(given, "mcq")
    if number is None or not 0 <= int(number) < regions:
        raise InputError(f"'{name}' takes region numbers from 0 to {regions - 1}.")
    return int(number)
