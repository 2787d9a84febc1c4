"""The vehicles on offer, and who may see or drive each."""

import secrets
import time
from dataclasses import dataclass, field

from industrynav_ros.core.errors import unknown
from industrynav_ros.server.refusal import Refusal
from industrynav_ros.sim.vehicles.vehicle import Vehicle


@dataclass
class Claim:
    """The sole right to drive an agent. It lapses when its key is not heard of for `seconds`."""

    seconds: float
    key: str = field(default_factory=lambda: secrets.token_hex(16))
    heard: float = field(default_factory=time.monotonic)
    has_heartbeat: bool = False
    """Its holder reports in by itself. An open request is then no sign of life, as its sender may be gone."""

    def renew(self) -> None:
        self.heard = time.monotonic()


@dataclass
class Agent:
    id: str
    vehicle: Vehicle
    claim: Claim | None = None
    orders: int = 0
    """Counts what changed its course, so that whoever waits for a move knows when it was replaced."""

    def is_held_by(self, credential: str) -> bool:
        return self.claim is not None and _same(credential, self.claim.key)

    def release(self) -> None:
        self.claim = None
        self.orders += 1
        self.vehicle.stop()


class Roster:
    """A credential is the server's token or a claim's key. If there is no token, anything passes for it."""

    def __init__(self, vehicles: dict[str, Vehicle], token: str | None) -> None:
        self.agents = {name: Agent(name, vehicle) for name, vehicle in vehicles.items()}
        self._token = token

    def admit(self, credential: str) -> None:
        """Let someone look. A key that is used stays alive."""
        if (held := self.held_by(credential)) and held.claim:
            held.claim.renew()
        elif not self._is_token(credential):
            raise Refusal(401, "The token is missing or wrong, or is the key of a claim that has lapsed.")

    def held_by(self, credential: str) -> Agent | None:
        return next((agent for agent in self.agents.values() if agent.is_held_by(credential)), None)

    def seen(self, name: str, credential: str) -> Agent:
        self.admit(credential)
        if name not in self.agents:
            raise Refusal(404, unknown("agent", name[:40], self.agents))
        return self.agents[name]

    def driven(self, name: str, credential: str) -> Agent:
        agent = self.seen(name, credential)
        if agent.is_held_by(credential):
            return agent
        if agent.claim:
            raise Refusal(409, f"Agent {name} is taken, and obeys only the key of its claim. Choose another.")
        if not self._is_token(credential):
            raise Refusal(403, f"This key is for another agent. Claim agent {name}, or use the token.")
        return agent

    def claim(self, name: str, credential: str, seconds: float) -> Claim:
        agent = self.driven(name, credential)
        if agent.claim is None:
            if agent.vehicle.busy:
                raise Refusal(409, f"Agent {name} is carrying out a command. Wait, or choose another.")
            agent.vehicle.stop()
            agent.claim = Claim(seconds)
        return agent.claim

    def free_the_forsaken(self) -> None:
        for agent in self.agents.values():
            if agent.claim and time.monotonic() - agent.claim.heard > agent.claim.seconds:
                agent.release()

    def _is_token(self, credential: str) -> bool:
        return self._token is None or _same(credential, self._token)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode(errors="replace"))
