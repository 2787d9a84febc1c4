"""The controller on a real robot, whose readings come late and by other clocks, and whose camera may tilt."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from industrynav_ros.control.controller import Controller
from industrynav_ros.control.depth_grid import subsampled
from industrynav_ros.control.floor import agree
from industrynav_ros.control.footprint import as_points, outline_of, to_body
from industrynav_ros.control.intents import IntentStatus
from industrynav_ros.control.stops import Safety
from industrynav_ros.core.camera import Mount
from industrynav_ros.core.occupancy import OccupancyMap
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.readings import DepthView, Odometry, Sample, Scan
from industrynav_ros.robot.drivers import Drivers
from industrynav_ros.robot.localization import OdometryTracker, taken_at
from industrynav_ros.robot.orders import Request, Steering

VIEW_PERIOD = 0.09
"""The least seconds between two depth images, or two scans, for the controller."""
_VIEW_PIXELS = 160 * 120
_MARGIN = 0.02
"""Metres more than the gate keeps free, which then seldom has to step in."""
_WAY_OUT = 0.8
"""Metres back from a contact. Halfway there, the robot makes for its target."""
_LEEWAY = 0.5
"""Seconds beyond the drivers' time-outs. It is for the gate to find a sensor stale, and to name it."""


def thinned(view: DepthView) -> DepthView:
    """As many of its pixels as the controller looks at."""
    lens = view.intrinsics
    return subsampled(view, math.ceil(math.sqrt(lens.width * lens.height / _VIEW_PIXELS)))


class RobotController:
    """Feeds a `Controller`, and answers the gate's requests. Times are by the robot's clock."""

    def __init__(self, drivers: Drivers, safety: Safety) -> None:
        base = self._base = drivers.base
        gaps = {"gap": safety.gap + _MARGIN, "side_gap": safety.side_gap + _MARGIN}
        self._safety = safety.model_copy(update=gaps)
        self._timeout = max(base.timeout, drivers.camera.timeout, base.scan.timeout if base.scan else 0)
        self._tracker, self._controller = OdometryTracker(base.limits), self._new_controller()
        self._odometry: Sample[Odometry] | None = None
        self._mount: Mount | None = None
        self._scan_due = -math.inf
        self._request = self._followed = Request(0)
        self._refusal: IntentStatus | None = None
        self._hazards: Sequence[Point] = ()
        self._way_out: Point | None = None

    def sense(self, odometry: Sample[Odometry]) -> None:
        self._odometry = odometry
        if self._tracker.add(odometry):
            self._start_anew(odometry.arrived)
        self._controller.add_odometry(taken_at(odometry, odometry), odometry.value)

    def see_scan(self, scan: Sample[Scan]) -> None:
        if self._odometry and (taken := taken_at(scan, self._odometry)) >= self._scan_due:
            self._scan_due = taken + VIEW_PERIOD
            self._controller.add_scan(taken, scan.value)

    def see_view(self, taken: float, view: DepthView, hazards: Sequence[Point]) -> None:
        """`view` has the camera's pose as the monitor has corrected it."""
        if self._mount and not agree(self._mount, view.mount):  # It has taken floor for obstacles.
            self._start_anew(taken)
            self._mount = None
        self._mount, self._hazards = self._mount or view.mount, hazards
        self._controller.add_depth(taken, view)
        self._keep_out()

    def set_map(self, floor_map: OccupancyMap | None, origin: Pose) -> None:
        self._controller.set_map(floor_map, origin)

    def obey(self, request: Request, now: float) -> None:
        self._request, self._refusal = request, None
        if request.target is None:
            self._followed, self._way_out = request, None
            self._controller.cancel()
            return
        if request.target.point and request.target.heading is None:
            self._way_out = self._way_out or self._find_way_out()
        else:
            self._way_out = None
        self._follow(request, now)

    def step(self, now: float) -> Steering | None:
        """Call it at the controller's rate. None while the gate asks for nothing."""
        if self._way_out and self._tracker.pose.distance_to(self._way_out) < _WAY_OUT / 2:
            self._way_out = None
            self._follow(self._followed, now)
        controller, velocity = self._controller, self._controller.step(now)
        if self._request.target is None:
            return None
        return Steering(self._request.number, velocity, controller.status, self._refusal, controller.stop)

    def _follow(self, request: Request, now: float) -> None:
        if not (target := request.target):
            return
        self._keep_out()
        target = replace(target, point=self._way_out) if self._way_out else target
        if (status := self._controller.follow(now, target)).is_refusal:
            self._refusal = status
        else:
            self._followed = request

    def _find_way_out(self) -> Point | None:
        """From a contact the gate opens only the way back, which is too narrow for the controller's grid."""
        pose = self._tracker.pose
        places = to_body(pose, as_points(self._request.keep_out))
        touching = places[outline_of(self._base.footprint).contains(places, self._safety.side_gap)]
        if not len(touching):
            return None
        return pose.turned(float(np.angle(-touching.sum()))).moved(_WAY_OUT).point

    def _keep_out(self) -> None:
        contacts = () if self._way_out else self._request.keep_out
        self._controller.keep_out(as_points([*self._hazards, *contacts]))

    def _new_controller(self) -> Controller:
        base = self._base
        return Controller(base.footprint, base.limits.motion, self._safety, self._timeout + _LEEWAY)

    def _start_anew(self, now: float) -> None:
        """Forget all that was seen, but not the target."""
        self._controller, self._hazards = self._new_controller(), ()
        if self._odometry:
            self._controller.add_odometry(taken_at(self._odometry, self._odometry), self._odometry.value)
        self._follow(self._followed, now)
