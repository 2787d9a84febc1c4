"""The rules of a robot's safety monitor: every depth frame and switch becomes a clearance for the base."""

from dataclasses import replace

from industrynav_ros.core.drivers import Drivers
from industrynav_ros.core.protocol import Protocol
from industrynav_ros.core.robot_settings import Safety
from industrynav_ros.core.samples import Contacts, DepthView, Odometry, Sample
from industrynav_ros.core.stops import Stop
from industrynav_ros.perception.guard import Guard
from industrynav_ros.perception.monitor import SafetyMonitor
from industrynav_ros.runs.robot.odometer import Odometer
from industrynav_ros.runs.wire.payloads import Clearance

_UNSEEN = Clearance(False, None, False, corridor_clear=False, free=0.0, can_turn=False, stop=Stop.STALE_DEPTH)


class Sentry:
    def __init__(self, protocol: Protocol, drivers: Drivers, safety: Safety, dry_run: bool = False) -> None:
        self._protocol, self._drivers, self._safety, self._dry_run = protocol, drivers, safety, dry_run
        self._guard = Guard(protocol.body, safety, protocol.stride, drivers.camera.min_range)
        self._odometer = Odometer(drivers.base.limits)
        self._seen = _UNSEEN
        self._latched: Stop | None = None
        self._in_episode = False

    def begin(self) -> None:
        self._in_episode = True

    def end(self) -> None:
        self._in_episode, self._latched = False, None

    def sense(self, odometry: Sample[Odometry]) -> None:
        jumped = self._odometer.add(odometry)
        if jumped or not self._in_episode:
            self._guard.forget(self._odometer.pose, everything=jumped)

    def look(self, view: DepthView) -> None:
        room = self._guard.look(self._odometer.pose, view)
        warning, nearest = SafetyMonitor(self._protocol, view.mount).warning(view.depth, view.intrinsics)
        is_clear = room.free >= self._protocol.stride + self._safety.gap
        stop = Stop.BLIND if room.blind else None
        self._seen = Clearance(warning, nearest, False, is_clear, room.free, room.can_turn, stop)

    def clearance(self, contacts: Contacts, depth_age: float, odometry_age: float) -> Clearance:
        switch = _switch(contacts)
        if switch and switch.is_final and self._dry_run:
            switch = None  # A dry run is best made with the robot docked, or with the stop pressed.
        if switch and switch.is_final and self._in_episode:
            self._latched = self._latched or switch
        silence = self._staleness(depth_age, odometry_age) or (Stop.STALE_SWITCH if contacts.silent else None)
        stop = self._latched or switch or silence or self._seen.stop
        collision = switch is not None and switch.is_contact
        return replace(
            self._seen,
            stop=stop,
            collision=collision,
            corridor_clear=self._seen.corridor_clear and not stop,
            bumper=contacts.bumper if contacts.has_bumper else None,
        )

    def _staleness(self, depth_age: float, odometry_age: float) -> Stop | None:
        if odometry_age > self._drivers.base.timeout:
            return Stop.STALE_ODOMETRY
        return Stop.STALE_DEPTH if depth_age > self._drivers.camera.timeout else None


def _switch(contacts: Contacts) -> Stop | None:
    if contacts.estop:
        return Stop.ESTOP
    if contacts.hazard:
        return Stop(contacts.hazard)
    if contacts.bumper:
        return Stop.BUMPER
    return Stop.DOCKED if contacts.docked else None
