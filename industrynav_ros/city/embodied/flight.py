"""Navigation by instruction: the drone's six actions, and how a flight is measured."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from industrynav_ros.city.embodied.cases import Action, Case
from industrynav_ros.city.embodied.views import IN_FLIGHT, INTRINSICS, Eye, Views
from industrynav_ros.city.vehicles.commands import TOP_SPEED
from industrynav_ros.city.vehicles.simulation import Simulation
from industrynav_ros.core.errors import InputError
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.entries import Metres
from industrynav_ros.world.model import World

STRIDE = 10.0
USUAL_STEPS = 30
GOAL_RADIUS = 20.0
LONG_ROUTE = 100.0
_MOVES = {
    "forward": {"forward": STRIDE},
    "up": {"up": STRIDE},
    "down": {"up": -STRIDE},
    "left": {"turn": math.pi / 2},
    "right": {"turn": -math.pi / 2},
}
Position = tuple[Metres, Metres, Metres]


@dataclass(frozen=True)
class FlightStep:
    action: Action | None
    """None where a reply named no action. The step is then lost."""
    position: Position
    """Where it ended."""
    blocked: bool = False
    struck: bool | None = None
    """A mover touched the drone, and the move went on. None in what 0.1.0 stored."""


class Flight:
    def __init__(self, world: World, case: Case) -> None:
        if case.start is None:
            raise InputError("A flight needs a start.")
        x, y, z, yaw_deg = case.start
        self._simulation = Simulation(world, time=case.time)
        self._drone = self._simulation.add_drone(x, y, z, math.radians(yaw_deg % 360))
        if self._drone.state().landed:
            raise InputError("The start is on the ground or on a roof. Raise its z.")
        self.steps: list[FlightStep] = []

    def views(self, renderer: Renderer) -> Views:
        xy, z, yaw = self._drone.spot
        eye = Eye(xy.real, xy.imag, z + self._drone.camera_offset[2], yaw)
        movers = self._simulation.environment.crowd.states()
        return {name: renderer.view(eye.optical_to_map(name), INTRINSICS, movers)[0] for name in IN_FLIGHT}

    def fly(self, policy: Callable[["Flight"], Action | None], max_steps: int) -> tuple[FlightStep, ...]:
        while len(self.steps) < max_steps and not (self.steps and self.steps[-1].action == "stop"):
            self.steps.append(self._step(policy(self)))
        return tuple(self.steps)

    def follow(self, actions: Iterable[Action], max_steps: int) -> tuple[FlightStep, ...]:
        remaining = iter(actions)
        return self.fly(lambda _: next(remaining, "stop"), max_steps)

    def _step(self, action: Action | None) -> FlightStep:
        move, earlier = _MOVES.get(action or "stop"), self._drone.state().collisions
        blocked = move is not None and not self._make(move)
        state = self._drone.state()
        x, y, z = (round(part, 2) + 0.0 for part in state.position)
        return FlightStep(action, (x, y, z), blocked, struck=not blocked and state.collisions > earlier)

    def _make(self, move: dict[str, float]) -> bool:
        """A move that touches something is undone. Against a wall, every later one would scrape it."""
        xy, z, yaw = self._drone.spot
        self._drone.fly_by(**move, speed=TOP_SPEED)
        self._simulation.wait()
        if not self._drone.state().blocked:
            return True
        with suppress(InputError):  # A bus may have taken its place.
            self._drone.teleport(xy.real, xy.imag, z, yaw % math.tau)
        return False


def route_length(case: Case) -> float:
    return STRIDE * sum(action in ("forward", "up", "down") for action in case.route)


def route_class(case: Case) -> str:
    return "short" if route_length(case) < LONG_ROUTE else "long"


def path_of(case: Case, steps: Iterable[FlightStep]) -> list[Position]:
    x, y, z, _ = case.start or (0, 0, 0, 0)
    return [(x, y, z), *(step.position for step in steps)]


def score_flight(case: Case, steps: tuple[FlightStep, ...]) -> dict[str, float]:
    """safe_SR, SR and SPL in percent, and NE in metres."""
    path, length = path_of(case, steps), route_length(case)
    error = math.dist(path[-1], case.goal or path[0])
    flown = sum(math.dist(*pair) for pair in pairwise(path))
    success = 100.0 * (error < GOAL_RADIUS)
    collisions = sum(step.blocked or bool(step.struck) for step in steps)
    return {
        "safe_SR": 0.0 if collisions else success,
        "SR": success,
        "SPL": success * (length / round(flown, 1) if round(flown, 1) > length else 1),
        "NE": error,
        "collisions": collisions,
    }
