"""A user's own safety monitor on a robot. It says what is in the way; every other stop cause stays ours."""

import logging
import math
from dataclasses import replace

from industrynav_ros.control.stops import Safety, Stop
from industrynav_ros.core.pose import Pose
from industrynav_ros.navigation.payloads import Clearance, Verdict
from industrynav_ros.navigation.protocol import Protocol

log = logging.getLogger(__name__)


class OwnMonitor:
    def __init__(self, protocol: Protocol, safety: Safety) -> None:
        self._needed, self._timeout = protocol.stride + safety.gap, safety.node_timeout
        self._verdict, self._heard = Verdict(warning=False), -math.inf
        self._has_warned = False
        self._measured_at: Pose | None = None

    def hear(self, verdict: Verdict, now: float) -> None:
        if verdict.free is None and not self._has_warned:
            log.warning("safety/status has no `free`, in metres, so the robot takes its way for blocked.")
            self._has_warned = True
        self._verdict, self._heard, self._measured_at = verdict, now, None

    def applied_to(self, ours: Clearance, now: float) -> Clearance:
        """The clearance with the user's verdict in it. A monitor that falls silent is a lost node."""
        said, free = self._verdict, self._verdict.free or 0.0
        stop = ours.stop or (Stop.NODE_LOST if now - self._heard > self._timeout else None)
        self._measured_at = self._measured_at or ours.measured_at
        return replace(
            ours,
            measured_at=self._measured_at,
            warning=said.warning,
            nearest=said.nearest,
            free=free,
            can_turn=said.can_turn,
            free_turn=(math.tau, math.tau) if said.can_turn else (0.0, 0.0),
            corridor_clear=free >= self._needed and not stop,
            stop=stop,
        )
