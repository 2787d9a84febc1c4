"""The public surface as the code has it now: a line for each thing that a user's program may rely on.

A compatible change only adds lines. Running this module adds them to surface.txt, and takes none away.
"""

import ast
import dataclasses
import importlib
import inspect
import re
from enum import Enum
from typing import Literal, get_args, get_origin, get_type_hints

import click
import gymnasium
from pydantic import BaseModel

import industrynav_ros
from industrynav_ros import gym
from industrynav_ros.api.qa_live import _Live
from industrynav_ros.city.embodied.settings import Evaluating
from industrynav_ros.city.vehicles.commands import COMMANDS
from industrynav_ros.cli.main import industrynav
from industrynav_ros.messages import controls
from industrynav_ros.messages.topic import Topic
from industrynav_ros.models.endpoint import PROVIDER_KEYS
from industrynav_ros.navigation import display_topics, topics
from industrynav_ros.navigation.agent import Agent
from industrynav_ros.navigation.metrics import METRICS
from industrynav_ros.navigation.planners import prompt, registry
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.report.exports import EXPORTS
from industrynav_ros.navigation.settings import Settings
from industrynav_ros.navigation.training.environment import ResetOptions
from industrynav_ros.qa import topics as qa_topics
from industrynav_ros.qa.settings import Answering
from industrynav_ros.qa.training import Training
from industrynav_ros.robot.drivers import Drivers, shipped_drivers
from industrynav_ros.robot.realtime import base as live
from industrynav_ros.robot.realtime import vehicle_topics
from industrynav_ros.robot.realtime.settings import LiveSettings
from industrynav_ros.robot.settings import RobotSettings
from industrynav_ros.world.library import shipped_cities, shipped_worlds
from support.docs import ROOT

PINNED = ROOT / "test" / "stored" / "surface.txt"
INTERNAL = {
    # Members that our own layers share, and the manual does not name.
    "Agent": {"planner_name"},
    "Decision": {"reply"},
    "IndustryNavError": {"exit_status"},
    "InputError": {"exit_status"},
    "Intrinsics": {"from_fov"},
    "Model": {"converse", "step"},
    "Planner": {"privileged"},
    "PlannerContext": {"gap", "seed", "world"},
    "Pose": {"carried", "distance_to", "moved", "point", "rounded", "turned"},
    "Protocol": {"falls_short", "intrinsics", "mount", "turn"},
    "Reply": {"bill", "cut", "is_finished", "request", "turn"},
    "Segmentation": {"of"},
    "Usage": {"total"},
    "environment": {
        *("INDUSTRYNAV_ARGUMENTS", "INDUSTRYNAV_PARENT"),  # Set by our launch files.
        *("RMW_IMPLEMENTATION", "ROS_DISCOVERY_SERVER", "ROS_DISTRO"),  # ROS's own.
    },
}
MADE_BY_USERS = {"AsyncClient", "Client", "Decision", "NavigationEnv", "Planner", "Simulation"}
SETTINGS = {
    "eval": Settings,
    "robot": RobotSettings,
    "sim": LiveSettings,
    "qa answer": Answering,
    "qa finetune": Training,
    "qa live": _Live,
    "embodied eval": Evaluating,
    "--drivers": Drivers,
    "NavigationEnv.reset": ResetOptions,
}


def python():
    """The exported names, and every class of ours that they take, hold or return."""
    waiting, seen = [], set()
    for module in (industrynav_ros, gym):
        for name in module.__all__:
            yield f"import {module.__name__}.{name}"
            waiting.append(getattr(module, name))
    while waiting:
        if (thing := waiting.pop()) not in seen:
            seen.add(thing)
            yield from (_class if inspect.isclass(thing) else _function)(thing.__name__, thing, waiting)


def _function(name, function, reached):
    hidden = INTERNAL.get(name, ())
    parameters = [
        p for p in inspect.signature(function).parameters.values() if p.name not in ("self", *hidden)
    ]
    yield f"{name}()"
    for position, parameter in enumerate(parameters, 1):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            yield f"{name}({'*' if parameter.kind is parameter.VAR_POSITIONAL else '**'})"
            continue
        place = "by keyword" if parameter.kind is parameter.KEYWORD_ONLY else f"at {position}"
        default = "" if parameter.default is parameter.empty else f"={_shown(parameter.default)}"
        yield f"{name}({parameter.name}{default}) {place}"
    reached += _our_classes(*get_type_hints(function).values())


def _shown(default):
    return "..." if callable(default) else repr(default)


def _class(name, kind, reached):
    if issubclass(kind, Enum):
        yield from (f"{name}.{member.name} = {member.value!r}" for member in kind)
        return
    if issubclass(kind, Exception | gymnasium.Env):
        yield f"{name} is a kind of {kind.__base__.__name__}"
    if issubclass(kind, tuple):
        yield f"{name} unpacks as {', '.join(kind._fields)}"
    if name in MADE_BY_USERS:
        yield from _function(name, kind.__init__, reached)
    for base in filter(_is_ours, kind.__mro__):
        reached += _our_classes(*(a for b in vars(base).get("__orig_bases__", ()) for a in get_args(b)))
        for member, hint in _members(base).items():
            if inspect.isfunction(found := inspect.getattr_static(kind, member, None)):
                yield from _function(f"{name}.{member}", found, reached)
            else:
                yield f"{name}.{member}"
                reached += _our_classes(get_type_hints(found.fget) if isinstance(found, property) else hint)
        yield from (f"{name} works in `{word}`" for way, word in _CONTEXTS.items() if way in vars(base))


_CONTEXTS = {"__enter__": "with", "__aenter__": "async with"}


def _members(kind):
    """Those that this very class declares or assigns to `self`, each with its annotation if it has one."""
    hints = inspect.get_annotations(kind, eval_str=True)
    tree = ast.parse(inspect.getsource(kind))
    assigned = [
        node.attr
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if ast.unparse(node.value) == "self"
    ]
    hidden = {*INTERNAL.get(kind.__name__, ()), "model_config", "model_fields", "model_computed_fields"}
    return {n: hints.get(n) for n in (*vars(kind), *hints, *assigned) if n[0] != "_" and n not in hidden}


def _is_ours(kind):
    return inspect.isclass(kind) and kind.__module__.startswith("industrynav_ros.")


def _our_classes(*hints):
    return [part for part in _parts(*hints) if _is_ours(part)]


def _parts(*hints):
    """Annotations and all that is nested in them."""
    for hint in hints:
        if isinstance(hint, dict | list):
            yield from _parts(*(hint.values() if isinstance(hint, dict) else hint))
        else:
            yield hint
            yield from _parts(*get_args(hint))


def command(words="industrynav", found=industrynav):
    context = click.Context(found, **industrynav.context_settings)
    yield words
    arguments = [each for each in found.params if isinstance(each, click.Argument)]
    for position, argument in enumerate(arguments, 1):
        yield f"{words} ARGUMENT{position}{'...' * (argument.nargs < 0)}{' required' * argument.required}"
    for option in (each for each in found.get_params(context) if isinstance(each, click.Option)):
        use = " VALUE" * (not option.is_flag) + " repeated" * option.multiple + " required" * option.required
        flags = [*option.opts, *option.secondary_opts]
        yield from (f"{words} {flag}{use}" for flag in flags if found is industrynav or "--help" not in flags)
    if isinstance(found, click.Group):
        for name in found.list_commands(context):
            yield from command(f"{words} {name}", found.get_command(context, name))


def setting():
    """With the fixed words that each takes, which are also the choices of the option of its name."""
    for owner, schema in SETTINGS.items():
        yield from (f"{owner}: {key}" for key in _keys(schema))


def _keys(schema, prefix=""):
    for name, field in schema.model_fields.items():
        yield (key := prefix + (field.alias or name))
        for part in _parts(field.annotation):
            if get_origin(part) is Literal:
                yield from (f"{key}={word}" for word in get_args(part))
            elif _is_ours(part) and issubclass(part, BaseModel):
                yield from _keys(part, f"{key}.")


def name():
    """The words that options, templates and results use for things."""
    env = gym.NavigationEnv(worlds=1)
    kinds = {
        "--config": [path.stem for path in (ROOT / "config").glob("*.yaml")],
        "--drivers": shipped_drivers(),
        "--export": EXPORTS,
        "--planner": registry.NAMES,
        "--world": shipped_worlds() | shipped_cities(),
        "gymnasium": [
            key for key, spec in gymnasium.registry.items() if "industrynav" in str(spec.entry_point)
        ],
        "gymnasium observation": env.observation_space,
        "metric": METRICS,
        "prompt variable": prompt.Prompt(Agent(), Protocol())._variables(prompt._sample(Protocol(), 0)),
    }
    yield from (f"{kind}: {word}" for kind, words in kinds.items() for word in words)


def launch_arguments(path):
    """Read, not run, since `launch` may not be installed."""
    tree = ast.parse(path.read_text())
    return next(ast.literal_eval(line.value) for line in tree.body if isinstance(line, ast.Assign))


def launch():
    for path in (ROOT / "launch").glob("*.launch.py"):
        yield from (f"{path.name} {argument}:=" for argument in launch_arguments(path))


def ros():
    """Topics and services. A topic that carries one of our records as JSON has a line for each key."""
    for module in (topics, live, vehicle_topics, display_topics, qa_topics, controls):
        for found in vars(module).values():
            if isinstance(found, controls.Control):
                yield from (f"{found.name} {kind}" for kind in found.types)
            elif isinstance(found, Topic) and not found.name.startswith(("step/", "heartbeat")):
                yield f"{found.name} {found.type}{' latched' * found.latched}"
                yield from (f"{found.name} key {key}" for key in _json_keys(found))


def _json_keys(topic):
    payload = inspect.isfunction(topic.decode) and inspect.getclosurevars(topic.decode).nonlocals.get(
        "payload"
    )
    return [field.name for field in dataclasses.fields(payload)] if payload else []


def route():
    routes, sdk = (
        importlib.import_module(f"industrynav_ros.city.server.{n}") for n in ("routes", "embodied_city")
    )
    ends = {"GET": {name: schema for name, (schema, _) in routes.SENSORS.items()}, "POST": COMMANDS}
    for found in (*routes.ROUTES, *sdk.ROUTES):
        for method in found.methods - {"HEAD"}:
            for end, schema in ends[method].items() if "{name}" in found.path else [("", None)]:
                yield (line := f"{method} {found.path.replace('{name}', end)}")
                yield from (f"{line} {key}" for key in (_keys(schema) if schema else ()))


def environment():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "industrynav_ros").rglob("*.py"))
    found = re.findall(r'(?:environ\.get\(|environ\[|getenv\(|(?="INDUSTRYNAV_))"([A-Z_]+)"', source)
    yield from {*found, *PROVIDER_KEYS.values()} - INTERNAL["environment"]


KINDS = {kind.__name__: kind for kind in (command, environment, launch, name, python, ros, route, setting)}


def current(kind):
    return {f"{kind} {line}" for line in KINDS[kind]()}


def pinned():
    return PINNED.read_text(encoding="utf-8").splitlines()


if __name__ == "__main__":
    lines = sorted(set(pinned()).union(*map(current, KINDS)))
    PINNED.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
