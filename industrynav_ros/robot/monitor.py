"""A robot's safety monitor: depth frames and switches in, a clearance for the base controller out."""

import logging
from collections.abc import Callable
from dataclasses import replace

from industrynav_ros.control.settings import Safety
from industrynav_ros.control.stops import Stop
from industrynav_ros.core.camera import Mount, Rgb
from industrynav_ros.core.readings import Contacts, DepthView, Odometry, Sample
from industrynav_ros.navigation.monitor import SafetyMonitor
from industrynav_ros.navigation.payloads import Clearance
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.robot.drivers import Drivers
from industrynav_ros.robot.perception import Perception

log = logging.getLogger(__name__)
_SUDDEN = 0.1
"""Metres by which the way has shortened since the last frame. Driving takes far less."""
_UNSEEN = Clearance(False, None, False, corridor_clear=False, free=0.0, can_turn=False, stop=Stop.STALE_DEPTH)


class RobotMonitor:
    def __init__(self, protocol: Protocol, drivers: Drivers, safety: Safety, dry_run: bool = False) -> None:
        self._protocol, self._drivers, self._safety, self._dry_run = protocol, drivers, safety, dry_run
        self._perception = Perception(protocol, drivers, safety)
        self._seen = _UNSEEN
        self._latched: Stop | None = None
        self._in_episode = self._is_at_drop = False

    @property
    def mount(self) -> Mount | None:
        """The camera's pose as the floor in view has corrected it. None before the first frame."""
        return self._perception.mount

    def begin(self) -> None:
        self._in_episode = True

    def end(self) -> None:
        self._in_episode, self._latched = False, None
        self._perception.forget_motion()

    def sense(self, odometry: Sample[Odometry]) -> None:
        self._perception.sense(odometry, self._in_episode)

    def see_color(self, rgb: Rgb) -> None:
        self._perception.see_color(rgb)

    def look(self, view: DepthView, report: Callable[[bool], object] = lambda is_whole: None) -> None:
        """Check a depth frame.

        `report(True)` is called as soon as `clearance` knows the whole frame, before the slower checks.
        `report(False)` comes even sooner, if something has suddenly got in the way.
        """
        needed = self._protocol.stride + self._safety.gap

        def note_sudden_obstacle(free: float) -> None:
            if free < self._seen.free - _SUDDEN:
                self._seen = replace(self._seen, free=free, corridor_clear=free >= needed)
                report(False)

        room = self._perception.look(view, note_sudden_obstacle)
        warning, nearest = SafetyMonitor(self._protocol, self.mount).warning(view.depth, view.intrinsics)
        is_clear = room.free >= needed
        self._seen = Clearance(warning, nearest, False, is_clear, room.free, room.can_turn, None)
        report(True)
        self._perception.review(view)
        was_at_drop, self._is_at_drop = self._is_at_drop, room.at_drop and not is_clear
        if self._is_at_drop and not was_at_drop:
            log.warning(
                "The floor ahead is missing or gives no depth, which counts as an obstacle. If it is there, "
                "check the camera's pose with `doctor`."
            )

    def clearance(self, contacts: Contacts, depth_age: float, odometry_age: float) -> Clearance:
        """The free space ahead, and the gravest reason to stop. Ages are in seconds."""
        switch = _switch(contacts)
        if switch and switch.is_final and self._dry_run:
            switch = None  # A dry run is best made with the robot docked, or with the stop pressed.
        if switch and switch.is_final and self._in_episode:
            self._latched = self._latched or switch
        stale = self._staleness(depth_age, odometry_age)
        self._perception.note_lateness(stale is not None)
        seen = self._seen.stop or self._perception.stop
        if seen is Stop.STALL:
            self._latched = self._latched or seen
        stop = self._latched or switch or stale or (Stop.STALE_SWITCH if contacts.silent else None) or seen
        return replace(
            self._seen,
            stop=stop,
            collision=stop is Stop.STALL or (switch is not None and switch.is_contact),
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
