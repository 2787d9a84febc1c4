"""Measure whether vision-language models can navigate a busy warehouse safely.

The names in `__all__` are the public API. Everything else is internal, and may change in any release.
"""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from industrynav_ros.api.evaluation import estimate, evaluate
    from industrynav_ros.api.robot import drive_robot
    from industrynav_ros.api.worlds import export_world, list_worlds, show_world
    from industrynav_ros.city.commands import generate_city, import_osm
    from industrynav_ros.city.embodied.commands import evaluate_cases, generate_cases, score_cases
    from industrynav_ros.city.server.client import AsyncClient, Client
    from industrynav_ros.city.vehicles.simulation import Simulation
    from industrynav_ros.control.actions import Action
    from industrynav_ros.control.intents import Pixel, Waypoint
    from industrynav_ros.core.errors import IndustryNavError, InputError, OutageError
    from industrynav_ros.navigation.demos.commands import finetune_planner, generate_demos
    from industrynav_ros.navigation.planners.base import Decision, Observation, Planner, PlannerContext
    from industrynav_ros.navigation.planners.learned.planner import LearnedPlanner
    from industrynav_ros.navigation.report.commands import make_report
    from industrynav_ros.navigation.results import score
    from industrynav_ros.navigation.verify.command import verify
    from industrynav_ros.navigation.worlds import (
        check_world,
        generate_world,
        import_map,
        import_scene,
        sign_world,
    )
    from industrynav_ros.qa.commands import answer_questions, finetune, generate_questions, score_answers

__all__ = [
    "Action",
    "AsyncClient",
    "Client",
    "Decision",
    "IndustryNavError",
    "InputError",
    "LearnedPlanner",
    "Observation",
    "OutageError",
    "Pixel",
    "Planner",
    "PlannerContext",
    "Simulation",
    "Waypoint",
    "answer_questions",
    "check_world",
    "drive_robot",
    "estimate",
    "evaluate",
    "evaluate_cases",
    "export_world",
    "finetune",
    "finetune_planner",
    "generate_cases",
    "generate_city",
    "generate_demos",
    "generate_questions",
    "generate_world",
    "import_map",
    "import_osm",
    "import_scene",
    "list_worlds",
    "make_report",
    "score",
    "score_answers",
    "score_cases",
    "show_world",
    "sign_world",
    "verify",
]

# Each is imported on first use, so that `--help` and a node start quickly.
_HOMES = {
    "city.commands": ("generate_city", "import_osm"),
    "city.embodied.commands": ("evaluate_cases", "generate_cases", "score_cases"),
    "api.evaluation": ("estimate", "evaluate"),
    "qa.commands": ("answer_questions", "finetune", "generate_questions", "score_answers"),
    "navigation.report.commands": ("make_report",),
    "api.robot": ("drive_robot",),
    "navigation.demos.commands": ("finetune_planner", "generate_demos"),
    "navigation.results": ("score",),
    "navigation.verify.command": ("verify",),
    "city.vehicles.simulation": ("Simulation",),
    "api.worlds": ("export_world", "list_worlds", "show_world"),
    "navigation.worlds": ("check_world", "generate_world", "import_map", "import_scene", "sign_world"),
    "control.actions": ("Action",),
    "control.intents": ("Pixel", "Waypoint"),
    "core.errors": ("IndustryNavError", "InputError", "OutageError"),
    "navigation.planners.base": ("Decision", "Observation", "Planner", "PlannerContext"),
    "navigation.planners.learned.planner": ("LearnedPlanner",),
    "city.server.client": ("AsyncClient", "Client"),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
