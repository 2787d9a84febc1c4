"""The text that a model is shown at each step, from a template that users can replace."""

import math
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Template, TemplateSyntaxError, meta

from industrynav_ros.control.actions import Action, Cause, Result
from industrynav_ros.core.camera import Intrinsics
from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.files import read_text, user_path
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.resources import shipped
from industrynav_ros.navigation.agent import Agent
from industrynav_ros.navigation.observation import Observation, PastStep
from industrynav_ros.navigation.planners.sandbox import MAX_TEMPLATE_BYTES, Sandbox, render
from industrynav_ros.navigation.protocol import Protocol

_MOST_TABLE_ROWS = 12
_TOLD_ACTIONS = {
    Cause.VETO: "forward (vetoed by the shield, not executed)",
    Cause.INVALID: "none (the reply was unreadable)",
}


class Prompt:
    """The agent's template, compiled. Raises InputError, with the line, for bad syntax or variables."""

    def __init__(self, agent: Agent, protocol: Protocol) -> None:
        self._agent = agent
        self._protocol = protocol
        self._path = _path(agent)
        source = prompt_source(agent)
        with _template_errors(self._path):
            self._template, used = _compiled(source)
        self._grounding, _ = _compiled("" if "regions" in used else grounding_source(agent))
        _check_names(used, set(self._variables(_sample(protocol, 0))), source, self._path)

    def render(self, observation: Observation) -> str:
        variables = self._variables(observation)
        with _template_errors(self._path):
            text = render(self._template, variables).strip()
        if not text:
            raise InputError(f"{self._path} gives an empty prompt. Start from a copy of config/prompt.j2.")
        *before, last = text.rsplit("\n\n", 1)  # The last paragraph says how to answer.
        found = render(self._grounding, variables).strip()
        return "\n\n".join([*before, found, last]) if found else text

    def _variables(self, observation: Observation) -> dict[str, Any]:
        """Plain values only, and as in the paper no bearing, collision flag or, unless `grounded`, depth."""
        agent, protocol, goal = self._agent, self._protocol, observation.goal
        recent = observation.history[-agent.history :] if agent.history else ()
        return {
            **_state(observation.step, observation.pose, goal),
            **protocol.model_dump(
                include={"max_steps", "stride", "turn_deg", "goal_radius", "stop_is_final"}
            ),
            "goal_x": goal.x,
            "goal_y": goal.y,
            "history": [_past(step, goal) for step in recent],
            "vetoed": any(step.cause is Cause.VETO for step in observation.history[-1:]),
            "moves": _moves(observation.pose.yaw, protocol),
            "camera_height": observation.mount.z,
            "image": agent.image,
            "top_down": agent.top_down,
            "regions": _regions(observation) if agent.grounded else [],
        }


def prompt_source(agent: Agent) -> str:
    """The text of the agent's template."""
    return read_text(_path(agent), MAX_TEMPLATE_BYTES)


def grounding_source(agent: Agent) -> str:
    """The template of the paragraph that `grounded` adds; empty without that setting."""
    return read_text(shipped("config") / "grounded.j2") if agent.grounded else ""


def check_prompt(agent: Agent) -> None:
    """Raise InputError, naming the file and line, if the template fails on a first or a later step."""
    for protocol in (Protocol(), Protocol(stop_is_final=True)):
        prompt = Prompt(agent, protocol)
        for steps in range(len(Cause) + 1):
            prompt.render(_sample(protocol, steps))


@lru_cache(maxsize=32)
def _compiled(source: str) -> tuple[Template, set[str]]:
    """The template, and the variables that it uses."""
    sandbox = Sandbox()
    sandbox.filters.update(number=_number, signed=_signed)
    return sandbox.template(source), meta.find_undeclared_variables(sandbox.parse(source))


def _compass(yaw: float) -> float:
    """The paper's heading in degrees: 0 west, 90 north, 180 east, 270 south."""
    return round(180.0 - math.degrees(yaw), 1) % 360.0


def _path(agent: Agent) -> Path:
    return user_path(agent.prompt) if agent.prompt else shipped("config") / "prompt.j2"


def _state(step: int, pose: Pose, goal: Point) -> dict[str, Any]:
    place = {"x": pose.x, "y": pose.y, "heading": _compass(pose.yaw)}
    return {"step": step + 1, **place, "distance": pose.distance_to(goal)}


def _past(step: PastStep, goal: Point) -> dict[str, Any]:
    return {**_state(step.step, step.pose, goal), "action": _TOLD_ACTIONS.get(step.cause, step.action.value)}


def _regions(observation: Observation) -> list[dict[str, Any]]:
    from industrynav_ros.control.regions import find_regions  # It loads SciPy.

    return [
        found.described()
        for found in find_regions(observation.depth, observation.intrinsics, observation.mount)
    ]


def _moves(yaw: float, protocol: Protocol) -> list[dict[str, float]]:
    """A row for each heading that turning can reach or, if those are many, for the nearest ones."""
    reach = range(-_MOST_TABLE_ROWS // 2, _MOST_TABLE_ROWS // 2 + 1)
    yaws = {_compass(yaw + turns * protocol.turn): yaw + turns * protocol.turn for turns in reach}
    return [_move(yaws[heading], protocol) for heading in sorted(yaws)]


def _move(yaw: float, protocol: Protocol) -> dict[str, float]:
    dx, dy, _ = Pose(0.0, 0.0, yaw).moved(protocol.stride)
    turned = {"left": _compass(yaw + protocol.turn), "right": _compass(yaw - protocol.turn)}
    return {"heading": _compass(yaw), "dx": dx, "dy": dy, **turned}


def _number(value: float) -> str:
    """At most two decimals, and no "-0"."""
    return f"{round(value + 0.0, 2) + 0.0:.2f}".rstrip("0").rstrip(".")


def _signed(value: float) -> str:
    return ("+" if round(value + 0.0, 2) > 0 else "") + _number(value)


def _sample(protocol: Protocol, steps: int) -> Observation:
    """A made-up observation after so many steps, for checking a template."""
    pose = Pose(1.0, 2.0, 0.0)
    causes = list(Cause)[:steps]
    history = tuple(PastStep(n, pose, Action.STOP, cause, Result.DONE) for n, cause in enumerate(causes))
    intrinsics = Intrinsics.from_fov(8, 8, 1.0)
    rgb, wall = np.zeros((8, 8, 3), np.uint8), np.full((8, 8), 2.0 if steps else np.inf, np.float32)
    return Observation(steps, pose, Point(9.0, 8.0), rgb, wall, intrinsics, protocol.mount, history)


def _check_names(used: set[str], known: set[str], source: str, path: Path) -> None:
    """Catch a misspelt variable now, even in a branch that the first steps would not take."""
    for line, kind, name in Sandbox().lex(source) if used - known else ():
        if kind == "name" and name in used - known:
            raise InputError(f"{path}, line {line}: {unknown('variable', name, known)}")


@contextmanager
def _template_errors(path: Path) -> Iterator[None]:
    """Turn any failure of the template into an InputError that names its file and line."""
    try:
        yield
    except TemplateSyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: this is not valid Jinja: {error.message}") from None
    except Exception as error:  # A template is a program, and can fail in any way.
        frames = [
            frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<template>"
        ]
        line = f", line {frames[-1].lineno}" if frames else ""
        raise InputError(f"{path}{line}: the template failed: {str(error) or type(error).__name__}") from None
