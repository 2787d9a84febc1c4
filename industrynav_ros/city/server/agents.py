"""The vehicles that the server offers, and who may read or drive each."""

import re
import secrets
from dataclasses import dataclass, field

from industrynav_ros.city.server.wire import Refusal
from industrynav_ros.city.vehicles.commands import Aim, Stop, VehicleCommand
from industrynav_ros.city.vehicles.vehicle import Vehicle
from industrynav_ros.core.errors import unknown

_KEY = re.compile(r"claim-[0-9a-f]{32}")
"""A key is known by its form, so that one from before a restart cannot pass for a token either."""


@dataclass
class Claim:
    """The sole right to drive an agent. It lapses when its key is not heard of for `seconds`."""

    seconds: float
    key: str = field(default_factory=lambda: f"claim-{secrets.token_hex(16)}")
    silence: float = 0.0
    """In the world's time, so that nobody loses an agent because the server stalled."""
    has_heartbeat: bool = False
    """A page holds it. Only its heartbeat then renews it, as a program with the key may outlive it."""
    session: str = ""
    """Of the program that the page's editor is running."""

    def note_use(self) -> None:
        if not self.has_heartbeat:
            self.silence = 0.0

    def note_heartbeat(self) -> None:
        self.has_heartbeat, self.silence = True, 0.0


@dataclass
class ServedVehicle:
    id: str
    vehicle: Vehicle
    claim: Claim | None = None
    command_count: int = 0
    """Counts what changed its course, so that whoever waits for a move knows when it was replaced."""
    command: VehicleCommand = field(default_factory=Stop)
    session: str = ""
    """The last command that changed its course, and the session that sent it, if any."""

    @property
    def is_under_way(self) -> bool:
        return self.command.is_open_ended or self.vehicle.busy

    def is_held_by(self, credential: str) -> bool:
        return self.claim is not None and _same(credential, self.claim.key)

    def obey(self, command: VehicleCommand, session: str = "") -> None:
        self.vehicle.obey(command)
        if not isinstance(command, Aim):
            self.command_count += 1
            self.command, self.session = command, session

    def release(self) -> None:
        self.claim = None
        self.obey(Stop())


class AgentRegistry:
    """A credential is the server's token or a claim's key. Without a token, all but a key passes for it.

    A session is one run of a program. Its end stops what it set moving, and its late commands are refused.
    """

    def __init__(self, vehicles: dict[str, Vehicle], token: str | None) -> None:
        self.agents = {name: ServedVehicle(name, vehicle) for name, vehicle in vehicles.items()}
        self._token = token
        self._connected: set[str] = set()

    def authenticate(self, credential: str) -> None:
        """Raise a Refusal unless the credential is the token or a live key. Using a key renews its claim."""
        if (held := self.held_by(credential)) and held.claim:
            held.claim.note_use()
        elif not self._is_token(credential):
            self.refuse_dead_key(credential)
            raise Refusal(401, "The token is missing or wrong.")

    def refuse_dead_key(self, credential: str) -> None:
        if _KEY.search(credential) and not (self.held_by(credential) or self._is_token(credential)):
            raise Refusal(
                401,
                "The claim of this key has lapsed, was released, or ended with a restart of the server. "
                "Claim the agent again, or take it again in the console.",
            )

    def held_by(self, credential: str) -> ServedVehicle | None:
        return next((agent for agent in self.agents.values() if agent.is_held_by(credential)), None)

    def for_reading(self, name: str, credential: str) -> ServedVehicle:
        self.authenticate(credential)
        if name not in self.agents:
            raise Refusal(404, unknown("agent", name[:40], self.agents))
        return self.agents[name]

    def for_driving(self, name: str, credential: str) -> ServedVehicle:
        agent = self.for_reading(name, credential)
        if agent.is_held_by(credential):
            return agent
        if agent.claim:
            raise Refusal(409, f"Agent {name} is taken, and obeys only the key of its claim. Choose another.")
        if not self._is_token(credential):
            raise Refusal(403, f"This key is for another agent. Claim agent {name}, or use the token.")
        return agent

    def claim(self, name: str, credential: str, seconds: float) -> Claim:
        agent = self.for_driving(name, credential)
        if agent.claim is None:
            if agent.vehicle.busy:
                raise Refusal(409, f"Agent {name} is carrying out a command. Wait, or choose another.")
            agent.obey(Stop())
            agent.claim = Claim(seconds)
        if not agent.claim.has_heartbeat:
            agent.claim.seconds = seconds
        return agent.claim

    def claims(self, keys: list[str]) -> list[Claim]:
        """The live claims that these keys hold."""
        return [agent.claim for agent in map(self.held_by, keys) if agent and agent.claim]

    def connect(self, session: str) -> None:
        self._connected.add(session)

    def require_open(self, session: str, agent: ServedVehicle) -> None:
        if session not in self._connected and not (agent.claim and agent.claim.session == session):
            raise Refusal(410, "The program that sent this command has ended.")

    def end(self, session: str) -> None:
        self._connected.discard(session)
        for agent in self.agents.values():
            if agent.claim and agent.claim.session == session:
                agent.claim.session = ""
            if agent.session == session and agent.is_under_way:
                agent.obey(Stop())

    def age_claims(self, seconds: float) -> None:
        for agent in self.agents.values():
            if agent.claim:
                agent.claim.silence += seconds
                if agent.claim.silence > agent.claim.seconds:
                    agent.release()

    def _is_token(self, credential: str) -> bool:
        return not _KEY.search(credential) if self._token is None else _same(credential, self._token)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode(errors="replace"))
