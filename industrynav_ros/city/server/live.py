"""One simulation in real time. All of it runs on the event loop, so that nothing needs a lock."""

import asyncio
import logging
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from industrynav_ros.city.server.agents import AgentRegistry, ServedVehicle
from industrynav_ros.city.server.wire import Refusal
from industrynav_ros.city.vehicles.commands import Stop
from industrynav_ros.city.vehicles.simulation import VehicleSimulation
from industrynav_ros.city.vehicles.vehicle import Vehicle
from industrynav_ros.core.errors import InputError

T = TypeVar("T")
log = logging.getLogger(__name__)

DRONES = tuple(map(str, range(8)))
CARS = ("car0", "car1")
_STEP_PERIOD = 0.02
_LONGEST_STEP = 0.25
"""On a machine that cannot keep up, the world slows down and requests are still answered."""
MAX_PICTURES = 256
_RENDER_PAUSE = 0.5
"""The pause after each picture, as a share of the time that it took."""


class LiveSimulation:
    def __init__(self, simulation: VehicleSimulation, token: str | None) -> None:
        self.simulation = simulation
        self.registry = AgentRegistry(_vehicles(simulation), token)
        self.instance = secrets.token_hex(8)
        """Differs with each start, which tells a page that its world may be out of date."""
        self.closing = False
        """uvicorn lets open requests finish before it ends, so none may then wait for a move or a picture."""
        self._render_lock, self._pictures, self._render_free_at = asyncio.Lock(), 0, 0.0

    def warm_up(self) -> None:
        """Load the renderer now, so that the first visitor does not stall the simulation."""
        vehicle = self.simulation.vehicles[0]
        vehicle.view(width=64, height=64)
        vehicle.gps()

    async def run(self) -> None:
        before = time.monotonic()
        while True:
            await asyncio.sleep(_STEP_PERIOD)
            now = time.monotonic()
            self.simulation.step(passed := min(now - before, _LONGEST_STEP))
            self.registry.age_claims(passed)
            before = now

    async def finish(self, agent: ServedVehicle, hung_up: Callable[[], Awaitable[bool]]) -> None:
        """Wait for the end of its move. If the caller hangs up, the move ends there."""
        order = agent.command_count
        while agent.vehicle.busy:
            await asyncio.sleep(_STEP_PERIOD)
            self._check_open()
            if await hung_up() and agent.command_count == order:
                agent.obey(Stop())
            if agent.command_count != order:
                raise Refusal(409, "The move was cut short by a later command, or by a release.")
            if agent.claim:
                agent.claim.note_use()

    async def draw(self, picture: Callable[[], T]) -> T:
        """Pictures take turns, with a pause between them in which everything else is served."""
        if self._pictures >= MAX_PICTURES:
            raise Refusal(429, f"{MAX_PICTURES} pictures are waiting to be drawn. Ask for fewer at once.")
        self._pictures += 1
        try:
            async with self._render_lock:
                await asyncio.sleep(max(self._render_free_at - time.monotonic(), 0))
                self._check_open()
                return self._timed(picture)
        finally:
            self._pictures -= 1

    def _check_open(self) -> None:
        if self.closing:
            raise Refusal(503, "The server is shutting down.")

    def _timed(self, picture: Callable[[], T]) -> T:
        began = time.monotonic()
        result = picture()
        self._render_free_at = (now := time.monotonic()) + (now - began) * _RENDER_PAUSE
        return result


def _vehicles(simulation: VehicleSimulation) -> dict[str, Vehicle]:
    """As many as there is room for."""
    vehicles: dict[str, Vehicle] = {}
    for names, add in ((DRONES, simulation.add_drone), (CARS, simulation.add_car)):
        with suppress(InputError):
            for name in names:
                vehicles[name] = add()
    if not vehicles:
        raise InputError(f"{simulation.world.name} has no room for a drone or a car. Choose another world.")
    if missing := [name for name in (*DRONES, *CARS) if name not in vehicles]:
        log.warning("%s has no room for the agents %s.", simulation.world.name, ", ".join(missing))
    return vehicles
