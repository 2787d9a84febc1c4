"""A robot's safety monitor: depth frames, scans and switches in, a clearance for the velocity gate out."""

import logging
import math
from collections.abc import Callable
from dataclasses import replace

from industrynav_ros.control.camera_check import CameraCheck, OdometryHistory
from industrynav_ros.control.depth_grid import DepthGrid
from industrynav_ros.control.floor import FloorTracker, misplacement, pose_text
from industrynav_ros.control.footprint import outline_of
from industrynav_ros.control.obstacle_guard import FreeSpace, ObstacleGuard
from industrynav_ros.control.scan_guard import ScanGuard
from industrynav_ros.control.stops import Safety, Stop
from industrynav_ros.core.camera import Mount, Rgb
from industrynav_ros.core.pose import Point, Pose, wrap
from industrynav_ros.core.readings import Contacts, DepthView, Odometry, Sample, Scan
from industrynav_ros.navigation.monitor import SafetyMonitor
from industrynav_ros.navigation.payloads import Clearance
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.robot.drivers import Drivers
from industrynav_ros.robot.localization import OdometryTracker
from industrynav_ros.robot.speed_limits import stopping_distance

log = logging.getLogger(__name__)
_FARTHEST_STOP = 3.0
"""Metres. A base that needs more to stop is slowed, as depth is no longer sure there."""
SENSOR_WARNINGS = {
    Stop.STALL: "Odometry says that the robot moves, but the view stands still: the wheels spin in place.",
    Stop.STALE_DEPTH: "Depth repeats one picture while the wheels turn: the camera is frozen, or they spin.",
    Stop.STALE_COLOR: "Colour repeats one picture while the robot moves: the camera is frozen.",
    Stop.STALE_SCAN: "The scan repeats while the wheels turn: the lidar is frozen, or they spin.",
}


class Perception:
    """What depth, the scan and odometry show: obstacles, drops, the camera's pose, frozen sensors and slip.

    Each depth frame goes to `look`, which finds obstacles, and then to `review`, which can wait.
    """

    def __init__(self, protocol: Protocol, drivers: Drivers, safety: Safety) -> None:
        base = drivers.base
        reach = max(protocol.stride, min(stopping_distance(base.limits), _FARTHEST_STOP))
        self._guard = ObstacleGuard(base.footprint, safety, reach, drivers.camera.min_range)
        self._trusted = self._guard.copy()
        """The guard as it was before the floor began to contradict the camera's pose."""
        self._odometry, self._floor = OdometryTracker(drivers.base.limits), FloorTracker()
        self._check = CameraCheck(drivers.camera.timeout, drivers.base.timeout)
        self._lidar: ScanGuard | None = None
        if base.scan:
            trail = OdometryHistory(base.scan.timeout, base.timeout)
            self._lidar = ScanGuard(outline_of(base.footprint), safety, reach, trail)
        self._taken_at = self._odometry.pose
        self._is_blind = self._has_warned = False
        self._told: set[Stop] = set()
        self.mount: Mount | None = None
        """Where the camera is taken to be, once it has given a frame."""

    @property
    def stop(self) -> Stop | None:
        return next(iter(self._stops()), None)

    def _stops(self) -> list[Stop]:
        """The stop causes that hold, the gravest first."""
        causes = {
            Stop.STALL: self._check.wheels_spin,
            Stop.CAMERA_POSE: self._floor.forbids_motion,
            Stop.BLIND: self._is_blind,
            Stop.STALE_DEPTH: self._check.depth.is_frozen,
            Stop.STALE_COLOR: self._check.color.is_frozen,
            Stop.STALE_SCAN: self._lidar and self._lidar.is_frozen,
        }
        return [stop for stop, holds in causes.items() if holds]

    def sense(self, odometry: Sample[Odometry], in_episode: bool) -> None:
        tracker = self._odometry
        jumped = tracker.add(odometry)
        self._check.trail.add(tracker.time, tracker.pose, jumped)
        if self._lidar:
            self._lidar.trail.add(tracker.time, tracker.pose, jumped)
        if jumped:
            self._taken_at = tracker.pose
        if jumped or not in_episode:
            for guard in (self._guard, self._trusted):
                guard.forget(tracker.pose, everything=jumped)
        if not in_episode:  # Whoever drives the robot between two goals may spin its wheels.
            self.forget_motion()

    def hazards(self) -> tuple[Point, ...]:
        places = self._guard.hazards(self._odometry.pose).round(3).tolist()
        return tuple(Point(place.real, place.imag) for place in places)

    def note_lateness(self, has_late_stream: bool) -> None:
        self._check.has_late_stream = has_late_stream

    def forget_motion(self) -> None:
        """No later view is compared with those so far."""
        self._check.restart()

    def look(self, view: DepthView, at_once: Callable[[float], object] = lambda free: None) -> FreeSpace:
        """The free space in a frame. `at_once` is as for `ObstacleGuard.look`."""
        self.mount = self._floor.mount(view.mount)
        self._check.see_depth(view.depth)
        if not self._check.depth.count:  # A repeated picture must not carry its obstacles along.
            self._taken_at = self._odometry.pose
        room = self._guard.look(self._odometry.pose, replace(view, mount=self.mount), self._taken_at, at_once)
        self._is_blind = room.blind
        return room

    def review(self, view: DepthView) -> None:
        """The slower checks of the same frame: drops, motion of the view, and the floor."""
        grid = DepthGrid(replace(view, mount=self._floor.mount(view.mount)))
        knows_a_drop = self._guard.look_for_drops(self._taken_at, grid)
        self._check.judge(grid)
        if self._floor.is_due(self._odometry.time):
            self._review_floor(view.mount, grid, knows_a_drop)
        self._log_warnings()

    def see_color(self, rgb: Rgb) -> None:
        self._check.see_color(rgb)
        self._log_warnings()

    def see_scan(self, scan: Scan, is_late: bool) -> FreeSpace:
        assert self._lidar, "The driver file names no scan."
        room = self._lidar.look(self._odometry.pose, scan, is_late or self._check.has_late_stream)
        self._log_warnings()
        return room

    def _log_warnings(self) -> None:
        """Log each new sensor fault once. Its stop cause is shared with others, and does not name it."""
        found = SENSOR_WARNINGS.keys() & self._stops()
        for stop in sorted(found - self._told):
            log.warning(SENSOR_WARNINGS[stop])
        self._told = found

    def _review_floor(self, told: Mount, grid: DepthGrid, knows_a_drop: bool) -> None:
        floor = self._floor
        if floor.update(self._odometry.time, self._taken_at, grid, knows_a_drop):
            self.mount, self._guard = floor.mount(told), self._trusted.copy()
            self._check.restart()
            if fault := misplacement(told, self.mount):
                log.warning("%s Until then, the measured pose is used.", fault)
            else:
                log.info("The floor in view puts the camera at %s again.", pose_text(self.mount))
        elif not floor.doubt:
            self._trusted = self._guard.copy()
        elif floor.is_far_off and not self._has_warned:
            log.warning("%s Until then, the robot stands.", misplacement(told, floor.doubt))
        self._has_warned = floor.is_far_off


_SUDDEN = 0.1
"""Metres by which the way has shortened since the last frame. Driving takes far less."""
_UNSEEN = Clearance(False, None, False, corridor_clear=False, free=0.0, can_turn=False, stop=Stop.STALE_DEPTH)


class RobotMonitor:
    """Joins what `Perception` finds with the switches and the sensors' ages, and latches final stops."""

    def __init__(self, protocol: Protocol, drivers: Drivers, safety: Safety, dry_run: bool = False) -> None:
        self._protocol, self._drivers, self._safety, self._dry_run = protocol, drivers, safety, dry_run
        self._perception = Perception(protocol, drivers, safety)
        self._seen = _UNSEEN
        self._scanned: FreeSpace | None = None
        self._pose = self._scanned_at = Pose(0.0, 0.0, 0.0)
        self._latched: Stop | None = None
        self._in_episode = self._is_at_drop = False

    @property
    def mount(self) -> Mount | None:
        """The camera's pose as the floor in view has corrected it. None before the first frame."""
        return self._perception.mount

    def hazards(self) -> tuple[Point, ...]:
        """The drops and the close obstacles that are remembered, in odometry's frame."""
        return self._perception.hazards()

    def begin(self) -> None:
        self._in_episode = True

    def end(self) -> None:
        self._in_episode, self._latched = False, None
        self._perception.forget_motion()

    def sense(self, odometry: Sample[Odometry]) -> None:
        self._pose = odometry.value.pose
        self._perception.sense(odometry, self._in_episode)

    def see_color(self, rgb: Rgb) -> None:
        self._perception.see_color(rgb)

    def see_scan(self, scan: Scan, taken_at: Pose | None = None, age: float = 0.0) -> None:
        """Check a scan without the robot's own parts. From the first one on, scans must keep coming."""
        self._scanned = self._perception.see_scan(scan, self._lacks_scan(age))
        self._scanned_at = taken_at or self._pose

    def look(
        self,
        view: DepthView,
        report: Callable[[bool], object] = lambda is_whole: None,
        taken_at: Pose | None = None,
    ) -> None:
        """Check a depth frame. `taken_at` is where odometry had the body for it, if that was earlier.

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
        self._seen = Clearance(
            warning,
            nearest,
            collision=False,
            corridor_clear=is_clear,
            free=room.free,
            can_turn=room.can_turn,
            stop=None,
            free_turn=room.free_turn,
            measured_at=taken_at or self._pose,
        )
        report(True)
        self._perception.review(view)
        was_at_drop, self._is_at_drop = self._is_at_drop, room.at_drop and not is_clear
        if self._is_at_drop and not was_at_drop:
            log.warning(
                "The floor ahead is missing or gives no depth, which counts as an obstacle. If it is there, "
                "check the camera's pose with `doctor`."
            )

    def clearance(
        self, contacts: Contacts, depth_age: float, odometry_age: float, scan_age: float = math.inf
    ) -> Clearance:
        """The space that depth and the scan leave free, and the gravest stop. Ages are in seconds."""
        switch = _switch(contacts)
        if switch and switch.is_final and self._dry_run:
            switch = None  # A dry run is best made with the robot docked, or with the stop pressed.
        if switch and switch.is_final and self._in_episode:
            self._latched = self._latched or switch
        stale = self._staleness(depth_age, odometry_age)
        self._perception.note_lateness(stale is not None)
        stale = stale or (Stop.STALE_SCAN if self._lacks_scan(scan_age) else None)
        seen = self._seen.stop or self._perception.stop
        if seen is Stop.STALL:
            self._latched = self._latched or seen
        stop = self._latched or switch or stale or (Stop.STALE_SWITCH if contacts.silent else None) or seen
        room = self._with_scan(self._seen)
        return replace(
            room,
            stop=stop,
            collision=stop is Stop.STALL or (switch is not None and switch.is_contact),
            corridor_clear=room.corridor_clear and not stop,
            bumper=contacts.bumper if contacts.has_bumper else None,
        )

    def _with_scan(self, seen: Clearance) -> Clearance:
        if not (scanned := self._scanned):
            return seen
        left, right = map(min, seen.free_turn, scanned.free_turn)
        return replace(
            seen,
            free=min(seen.free, scanned.free),
            corridor_clear=seen.corridor_clear and scanned.free >= self._protocol.stride + self._safety.gap,
            can_turn=seen.can_turn and scanned.can_turn,
            free_turn=(left, right),
            measured_at=max(seen.measured_at or self._pose, self._scanned_at, key=self._way_from),
        )

    def _way_from(self, pose: Pose) -> float:
        return self._pose.distance_to(pose) + abs(wrap(self._pose.yaw - pose.yaw))

    def _lacks_scan(self, age: float) -> bool:
        scan = self._drivers.base.scan
        return scan is not None and (scan.required or self._scanned is not None) and age > scan.timeout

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
