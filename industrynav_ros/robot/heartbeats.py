"""The watchdog's rules: which nodes are alive, and when to brake in the base controller's place."""

import math
from collections.abc import Iterable

from industrynav_ros.control.stops import Safety, Stop
from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.navigation.payloads import Heartbeat

BASE = "base_node"
LAUNCHER = "the command"
"""The process that the user started. It is no node, so the watchdog speaks for it."""
STEPS_ARE_KEPT = "Every finished step is kept."
_BURST = 1.0


class HeartbeatMonitor:
    """Tracks the nodes' heartbeats. Each counts from when it was sent, so queued ones prove nothing."""

    def __init__(self, names: Iterable[str], run: str, safety: Safety, now: float) -> None:
        self._run, self._safety, self._began = run, safety, now
        self._heard = dict.fromkeys(names, -math.inf)
        self._beats: dict[str, Heartbeat] = {}
        self._rival = self._base_lost = -math.inf
        self._is_braking = False

    @property
    def base(self) -> Heartbeat:
        return self._beats.get(BASE) or Heartbeat(BASE, self._run, stop=Stop.NO_BASE)

    def hear(self, sent: float, beat: Heartbeat, now: float) -> None:
        if beat.run != self._run:
            self._rival = now
        elif sent >= self._heard.get(beat.node, math.inf):
            self._heard[beat.node], self._beats[beat.node] = sent, beat

    def silent(self, now: float) -> list[str]:
        return [name for name, heard in self._heard.items() if now - heard > self._safety.node_timeout]

    def given_up(self, now: float) -> list[str]:
        """The nodes that have been silent for longer than `safety.patience`."""
        limit = max(self._safety.patience, self._safety.node_timeout)
        return [name for name, heard in self._heard.items() if now - max(heard, self._began) > limit]

    def stop(self, now: float) -> Stop | None:
        """What forbids motion: a second run, a silent node, or a stop that a node reports."""
        if now - self._rival < self._safety.node_timeout:
            return Stop.RIVAL
        said = (beat.stop for beat in self._beats.values() if beat.stop)
        return Stop.NODE_LOST if self.silent(now) else next(said, None)

    def calls_for_brake(self, now: float) -> bool:
        """Whether the watchdog must send zero velocity now.

        A silent base that stood is braked briefly, in case it had just set off; teleop may then take over. A
        base that moves may have missed the silence, so it is braked until it has given up its action.
        """
        silent, base = self.silent(now), self.base
        if BASE not in silent:
            self._base_lost = now
        just_lost = BASE in silent and BASE in self._beats and now - self._base_lost < _BURST
        is_unheeded = self._is_braking and not base.stop
        self._is_braking = just_lost or (base.moving and (bool(silent) or is_unheeded))
        return self._is_braking


def node_lost(how: str) -> IndustryNavError:
    return IndustryNavError(f"Stopped by {Stop.NODE_LOST}: {how} {STEPS_ARE_KEPT}")
