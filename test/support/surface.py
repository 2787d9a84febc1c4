"""Looks up in the code what test/stored/surface.txt pins."""

import ast
import dataclasses
import importlib
import inspect
import re
from typing import Literal, get_args, get_origin, get_type_hints

import click
import gymnasium
from pydantic import BaseModel

import industrynav_ros.gym
from industrynav_ros.api.qa_live import _Live
from industrynav_ros.city.embodied.settings import EmbodiedSettings
from industrynav_ros.city.vehicles.commands import COMMANDS
from industrynav_ros.cli.main import industrynav
from industrynav_ros.messages import topic as controls
from industrynav_ros.messages.topic import Topic
from industrynav_ros.navigation import display_topics, topics
from industrynav_ros.navigation.demos.settings import DemoSettings, DemoTraining
from industrynav_ros.navigation.environment import ResetOptions
from industrynav_ros.navigation.metrics import METRICS
from industrynav_ros.navigation.planners import registry
from industrynav_ros.navigation.report.commands import EXPORTS
from industrynav_ros.navigation.settings import Settings
from industrynav_ros.qa import topics as qa_topics
from industrynav_ros.qa.settings import QaSettings
from industrynav_ros.qa.training import Training
from industrynav_ros.robot.drivers import Drivers, shipped_drivers
from industrynav_ros.robot.realtime import base as live
from industrynav_ros.robot.realtime import vehicle
from industrynav_ros.robot.realtime.settings import LiveSettings
from industrynav_ros.robot.settings import RobotSettings
from industrynav_ros.ros.executables import EXECUTABLES, Wiring
from support.docs import ROOT

SETTINGS = {
    "eval": Settings,
    "robot": RobotSettings,
    "sim": LiveSettings,
    "qa answer": QaSettings,
    "qa finetune": Training,
    "demos": DemoSettings,
    "finetune": DemoTraining,
    "qa live": _Live,
    "embodied eval": EmbodiedSettings,
    "--drivers": Drivers,
    "NavigationEnv.reset": ResetOptions,
}


def find(dotted):
    """The function or class at a public name, such as `Simulation.add_drone` or `evaluate.summary`."""
    found = industrynav_ros
    for name in dotted.split("."):
        owner = result_of(found)
        member = getattr(owner, name, None)
        if isinstance(member, property):
            found = result_of(member.fget)
        elif callable(member) or inspect.ismodule(member):
            found = member
        else:
            found = _our_class(get_type_hints(owner)[name])
    return found


def result_of(found):
    """The class that a function returns. Anything else stands for itself."""
    return _our_class(get_type_hints(found)["return"]) if inspect.isfunction(found) else found


def _our_class(hint):
    return next(part for part in _parts(hint) if _is_ours(part))


def _is_ours(kind):
    return inspect.isclass(kind) and kind.__module__.startswith("industrynav_ros.")


def _parts(hint):
    """An annotation and all that is nested in it."""
    yield hint
    for argument in get_args(hint):
        yield from _parts(argument)


def attributes(dotted):
    kind = result_of(find(dotted))
    source = "".join(inspect.getsource(base) for base in kind.__mro__ if _is_ours(base))
    declared = [name for base in kind.__mro__ for name in inspect.get_annotations(base)]
    return [*dir(kind), *declared, *re.findall(r"self\.(\w+)(?::.*)? = ", source)]


def commands(line):
    command = industrynav
    for word in line.split()[1:]:
        command = command.get_command(click.Context(command), word)
    parameters = command.get_params(click.Context(command, **industrynav.context_settings))
    arguments = [each for each in parameters if isinstance(each, click.Argument)]
    for position, argument in enumerate(arguments, 1):
        yield f"ARGUMENT{position}{'...' if argument.nargs < 0 else ''}"
    for option in (each for each in parameters if isinstance(each, click.Option)):
        yield from (flag if option.is_flag else f"{flag}=" for flag in (*option.opts, *option.secondary_opts))


def launch_arguments(file):
    """Read, not run, since `launch` may not be installed."""
    paths = [ROOT / "launch" / file]
    if "describe(" in paths[0].read_text():  # That adds arguments of its own.
        paths.append(ROOT / "industrynav_ros" / "ros" / "launching" / "actions.py")
    for path in paths:
        values = [line.value for line in ast.parse(path.read_text()).body if isinstance(line, ast.Assign)]
        yield from ast.literal_eval(next(value for value in values if isinstance(value, ast.Dict)))


def parameters(node):
    executable, mode = node.split()
    program = EXECUTABLES[executable][mode]
    return [
        *Wiring.model_fields,
        *(key for key in _keys(program.schema) if key.split(".")[0] in program.keys),
    ]


def settings(command):
    return _keys(SETTINGS[command])


def _keys(schema, prefix=""):
    for name, field in schema.model_fields.items():
        yield (key := prefix + (field.alias or name))
        for part in _parts(field.annotation):
            if get_origin(part) is Literal:
                yield from (f"{key}={word}" for word in get_args(part))
            elif _is_ours(part) and issubclass(part, BaseModel):
                yield from _keys(part, f"{key}.")


def names(kind):
    return {
        "--config": lambda: [path.stem for path in (ROOT / "config").glob("*.yaml")],
        "--drivers": shipped_drivers,
        "--export": lambda: EXPORTS,
        "--planner": lambda: registry.NAMES,
        "--world": lambda: [world.name for world in industrynav_ros.list_worlds()],
        "IndustryNav-v0 observation": lambda: gymnasium.make("IndustryNav-v0", worlds=1).observation_space,
        "action": lambda: [controls.NAVIGATE_TO_POSE],
        "metric": lambda: METRICS,
        "environment variable": _quoted_capitals,
    }[kind]()


def _quoted_capitals():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "industrynav_ros").rglob("*.py"))
    return re.findall(r'"([A-Z_]+)"', source)


def topic(name):
    for module in (topics, live, vehicle, display_topics, qa_topics, controls):
        for found in vars(module).values():
            if isinstance(found, controls.Control) and found.name == name:
                yield from found.types
            elif isinstance(found, Topic) and found.name == name:
                yield from (found.type, "latched" if found.latched else "volatile", *_json_keys(found))


def _json_keys(topic):
    payload = inspect.isfunction(topic.decode) and inspect.getclosurevars(topic.decode).nonlocals.get(
        "payload"
    )
    return [field.name for field in dataclasses.fields(payload)] if payload else []


def routes(method):
    own, sdk = (
        importlib.import_module(f"industrynav_ros.city.server.{n}") for n in ("routes", "embodied_city")
    )
    for route in (*own.ROUTES, *sdk.ROUTES):
        if method in route.methods:
            yield from (
                route.path.replace("{name}", name) for name in (own.SENSORS if method == "GET" else COMMANDS)
            )
