"""The vehicles on offer, and who may see or drive each."""

import secrets
from dataclasses import dataclass, field

from industrynav_ros.core.errors import unknown
from industrynav_ros.server.refusal import Refusal
from industrynav_ros.sim.vehicles.commands import Aim, Command, Stop
from industrynav_ros.sim.vehicles.vehicle import Vehicle


@dataclass
class Claim:
    """The sole right to drive an agent. It lapses when its key is not heard of for `seconds`."""

    seconds: float
    key: str = field(default_factory=lambda: secrets.token_hex(16))
    silence: float = 0.0
    """In the world's time, so that nobody loses an agent because the server stalled."""
    has_heartbeat: bool = False
    """Its holder reports in by itself. An open request is then no sign of life, as its sender may be gone."""

    def renew(self) -> None:
        self.silence = 0.0


@dataclass
class Agent:
    id: str
    vehicle: Vehicle
    claim: Claim | None = None
    orders: int = 0
    """Counts what changed its course, so that whoever waits for a move knows when it was replaced."""

    def is_held_by(self, credential: str) -> bool:
        return self.claim is not None and _same(credential, self.claim.key)

    def obey(self, command: Command) -> None:
        self.vehicle.obey(command)
        self.orders += not isinstance(command, Aim)

    def release(self) -> None:
        self.claim = None
        self.obey(Stop())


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
        agent.claim.seconds = seconds
        return agent.claim

    def age_claims(self, seconds: float) -> None:
        for agent in self.agents.values():
            if agent.claim:
                agent.claim.silence += seconds
                if agent.claim.silence > agent.claim.seconds:
                    agent.release()

    def _is_token(self, credential: str) -> bool:
        return self._token is None or _same(credential, self._token)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode(errors="replace"))
